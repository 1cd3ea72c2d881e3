/* Sets of 32-bit words, and what a device's arithmetic makes of them. Every result holds all the
 * words that are possible, and perhaps more. */
#ifndef SPVD_CLIENT_LIB_PROOFS_WORDS_H
#define SPVD_CLIENT_LIB_PROOFS_WORDS_H

#include <spvd/proofs.h>
#include <stdbool.h>

#define WORD_COUNT ((int64_t)1 << 32)

/* The low words of least, least + stride and so on up to most, which is less than 2^32 further on.
 * So -1 to 3 is five words, whichever sign an instruction reads them with. */
struct words {
    int64_t least, most;
    int64_t stride; /* 0 for a single word */
};

#define ANY_WORD ((struct words){ 0, UINT32_MAX, 1 })
#define NO_WORD ((struct words){ 1, 0, 0 })

static inline struct words spvd_word(int64_t value)
{
    return (struct words){ (uint32_t)value, (uint32_t)value, 0 };
}

static inline bool spvd_words_are_none(struct words a)
{
    return a.least > a.most;
}

static inline bool spvd_words_are_one(struct words a)
{
    return a.least == a.most;
}

/* Of exact numbers, which may have more than 32 bits. None if most is below least. */
struct words spvd_words_between(int64_t least, int64_t most, int64_t stride);
/* A superset whose ends are numbers as a signed, or an unsigned, comparison would see them. */
struct words spvd_words_read(struct words a, bool is_signed);

struct words spvd_words_meet(struct words a, struct words b);
struct words spvd_words_join(struct words a, struct words b);
struct words spvd_words_add(struct words a, struct words b);
struct words spvd_words_subtract(struct words a, struct words b);

/* Of an operator that depends on its operands alone. None of them may be empty. */
struct words spvd_words_compute(enum spvd_operator kind, const struct words operands[3]);

#endif
