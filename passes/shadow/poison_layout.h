/* Where the poison of poison.h lies in a shared variable, and how its bits are got at. A scalar of
 * 32 or 64 bits holds all of it. Fewer bits alone are too likely, so the neighbours in a vector or
 * an array that make up a word hold a share each. */
#ifndef SPVD_PASSES_SHADOW_POISON_LAYOUT_H
#define SPVD_PASSES_SHADOW_POISON_LAYOUT_H

#include "passes/shadow/tracer.h"

/* As a float it is about 4e-32, so that a shader which multiplies it by zero goes on working. */
#define SPVD_POISON 0x0b5d7a3cu
/* With this bit it stands for an undefined value that was stored. */
#define SPVD_POISON_WAS_STORED 1u
#define SPVD_MAX_POISON_DEPTH 8u

#define SPVD_ONLY_SHARED_WORDS                                                                     \
    "in shared memory only numbers that fill a word, alone or with their neighbours, are followed"

/* One scalar of a type, and the indices that lead to it. */
struct spvd_poison_scalar {
    spvd_id type;      /* 0 if it holds no poison */
    uint32_t per_word; /* 1, 2 or 4 */
    uint32_t path[SPVD_MAX_POISON_DEPTH], depth;
};
struct spvd_poison_scalar spvd_poison_scalar_at(struct spvd_analysis *analysis, spvd_id type,
                                                uint32_t index);
/* How many scalars of its word come before it. */
static inline uint32_t spvd_place_in_word(const struct spvd_poison_scalar *scalar)
{
    return scalar->per_word > 1 ? scalar->path[scalar->depth - 1] % scalar->per_word : 0;
}
/* A constant: its share of that word. */
spvd_id spvd_share_of(struct spvd_builder *b, uint32_t word,
                      const struct spvd_poison_scalar *scalar);
/* The same for a narrow element at an index that varies. */
spvd_id spvd_share_at(struct spvd_builder *b, uint32_t word, spvd_id type, spvd_id index);
spvd_id spvd_extract_scalar(struct spvd_builder *b, spvd_id whole,
                            const struct spvd_poison_scalar *scalar);
spvd_id spvd_insert_scalar(struct spvd_builder *b, spvd_id type, spvd_id whole,
                           const struct spvd_poison_scalar *scalar, spvd_id value);

/* Whether every scalar of a type holds poison. */
bool spvd_type_holds_poison(struct spvd_analysis *analysis, spvd_id type);
/* Whether a pointer names a narrow scalar that holds a share beside its neighbours. */
bool spvd_names_share(struct spvd_analysis *analysis, spvd_id pointer);
/* NULL if it can be filled. */
const char *spvd_why_no_poison(struct spvd_analysis *analysis,
                               const struct spvd_local_variable *variable);
/* Each invocation stores to every so many elements, from its own on. */
void spvd_fill_with_poison(struct spvd_guard *g, const struct spvd_local_variable *variable,
                           spvd_id invocations);

/* The word that one scalar of a value lies in, or 0 if it holds no poison. */
spvd_id spvd_word_in_value(struct spvd_guard *g, spvd_id value, spvd_id type, uint32_t index);
/* Where a pointer names a share: whether the value is that of the element at index. */
spvd_id spvd_is_share(struct spvd_guard *g, spvd_id pointer, spvd_id value, spvd_id index);
/* There, the word in memory that holds the value, or zero if the value is not its share. */
spvd_id spvd_word_in_memory(struct spvd_guard *g, spvd_id pointer, spvd_id value);
spvd_id spvd_is_poison(struct spvd_builder *b, spvd_id word);

#endif
