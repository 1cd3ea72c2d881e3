/* Changes a module an instruction at a time. Changes to bytes seldom get past the reader. */
#include <stdlib.h>
#include <string.h>

#include "common/macros.h"
#include "passes/ir/module.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/modules.h"
#include "tests/support/pass_names.h"

#define BOUND_WORD 3
#define MAX_COPIES 300

struct draft {
    uint32_t *words;
    uint32_t count, capacity;
    unsigned seed;
};

static uint32_t below(struct draft *draft, uint32_t end)
{
    return (uint32_t)rand_r(&draft->seed) % end;
}

static uint32_t length_at(const struct draft *draft, uint32_t at)
{
    return MIN(MAX(spvd_inst_words(draft->words + at), 1), draft->count - at);
}

static uint32_t any_instruction(struct draft *draft)
{
    uint32_t total = 0, at;
    for (at = SPVD_HEADER_WORDS; at < draft->count; at += length_at(draft, at))
        total++;
    at = SPVD_HEADER_WORDS;
    for (uint32_t skipped = below(draft, MAX(total, 1)); skipped; skipped--)
        at += length_at(draft, at);
    return at;
}

static bool insert(struct draft *draft, uint32_t at, const uint32_t *words, uint32_t count)
{
    if (count > draft->capacity - draft->count)
        return false;
    uint32_t *copy = fuzz_copy(words, count * sizeof(*words));
    memmove(draft->words + at + count, draft->words + at, (draft->count - at) * sizeof(*words));
    memcpy(draft->words + at, copy, count * sizeof(*words));
    draft->count += count;
    free(copy);
    return true;
}

static void erase(struct draft *draft, uint32_t at, uint32_t count)
{
    draft->count -= count;
    memmove(draft->words + at, draft->words + at + count, (draft->count - at) * sizeof(uint32_t));
}

/* The word that holds the instruction's result, or NULL. */
static uint32_t *result_at(struct draft *draft, uint32_t at)
{
    uint32_t word = spvd_op_info(spvd_inst_op(draft->words + at))->result_at;
    return word && word < length_at(draft, at) ? draft->words + at + word : NULL;
}

static void insert_renamed(struct draft *draft, uint32_t at, const uint32_t *words, uint32_t count)
{
    uint32_t *result = insert(draft, at, words, count) ? result_at(draft, at) : NULL;
    if (result)
        *result = draft->words[BOUND_WORD]++;
}

static uint32_t any_operand(struct draft *draft, uint32_t at)
{
    static const uint32_t edges[] = { 0,
                                      1,
                                      2,
                                      3,
                                      4,
                                      8,
                                      16,
                                      32,
                                      64,
                                      255,
                                      256,
                                      0xffff,
                                      0x10000,
                                      1u << 30,
                                      5349,
                                      12,
                                      1u << 31,
                                      INT32_MAX,
                                      UINT32_MAX - 3,
                                      UINT32_MAX };
    const uint32_t *own = result_at(draft, at);
    switch (below(draft, 6)) {
    case 0:
        return edges[below(draft, ARRAY_LEN(edges))];
    case 1:
        return own ? *own + below(draft, 5) - 2 : 0;
    case 2:
        return draft->words[below(draft, draft->count)];
    default:
        return below(draft, MAX(draft->words[BOUND_WORD], 1));
    }
}

static void change_operand(struct draft *draft, uint32_t at)
{
    const uint32_t length = length_at(draft, at);
    uint32_t *word = draft->words + at + below(draft, length);
    if (word != draft->words + at && word != result_at(draft, at))
        *word = any_operand(draft, at);
}

/* Mostly one whose result stands in the same word, so that the id stays defined. */
static void change_opcode(struct draft *draft, uint32_t at)
{
    const struct spvd_op_info *old = spvd_op_info(spvd_inst_op(draft->words + at));
    const bool same_class = below(draft, 2);
    uint32_t op = 0;
    for (int tries = 0; tries < 2000; tries++) {
        op = below(draft, below(draft, 2) ? SPVD_OP_LIMIT : 404);
        const struct spvd_op_info *info = spvd_op_info(op);
        if (info->op_class != SPVD_CLASS_UNKNOWN && info->result_at == old->result_at &&
            (!same_class || info->op_class == old->op_class))
            break;
    }
    uint32_t length = length_at(draft, at);
    while (length < spvd_op_info(op)->min_words &&
           insert(draft, at + length, &(uint32_t){ any_operand(draft, at) }, 1))
        length++;
    draft->words[at] = length << SpvWordCountShift | op;
}

static void resize(struct draft *draft, uint32_t at)
{
    uint32_t length = length_at(draft, at);
    if (length > 1 && below(draft, 2)) {
        erase(draft, at + --length, 1);
    } else {
        const uint32_t operand = any_operand(draft, at);
        for (uint32_t n = below(draft, 8) ? 1 : below(draft, MAX_COPIES); n; n--)
            length += insert(draft, at + length, &operand, 1);
    }
    draft->words[at] = length << SpvWordCountShift | spvd_inst_op(draft->words + at);
}

/* Copies that each take the one before as an operand: deep types, and long chains of values. */
static void make_chain(struct draft *draft, uint32_t at)
{
    const uint32_t length = length_at(draft, at), link = below(draft, length);
    uint32_t *result = result_at(draft, at);
    if (!result || draft->words + at + link <= result)
        return;
    const uint32_t id = *result;
    for (uint32_t n = 1 + below(draft, below(draft, 4) ? 3 : MAX_COPIES); n; n--, at += length) {
        if (!insert(draft, at, draft->words + at, length))
            return;
        const uint32_t fresh = draft->words[BOUND_WORD]++;
        *result_at(draft, at) = fresh;
        draft->words[at + length + link] = fresh;
        *result_at(draft, at + length) = id;
    }
}

static void mutate(struct draft *draft)
{
    const uint32_t at = any_instruction(draft), other = any_instruction(draft);
    const uint32_t length = length_at(draft, at);
    switch (below(draft, 16)) {
    case 0:
        draft->words[OPTIONS_WORD] ^= 1u << below(draft, 32);
        break;
    case 1:
        draft->words[OMITTED_PASSES_WORD] ^= 1u << below(draft, ARRAY_LEN(pass_names));
        break;
    case 2:
        erase(draft, at, length);
        break;
    case 3:
        if (insert(draft, other, draft->words + at, length))
            erase(draft, at + (other <= at ? length : 0), length);
        break;
    case 4:
        insert_renamed(draft, other, draft->words + at, length);
        break;
    case 5:
    case 6:
        change_opcode(draft, at);
        break;
    case 7:
        resize(draft, at);
        break;
    case 8:
        make_chain(draft, at);
        break;
    default:
        change_operand(draft, at);
    }
}

static struct draft draft_of(const uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct draft draft = { .words = calloc(max_size + 1, 1),
                           .count = (uint32_t)(MIN(size, max_size) / 4),
                           .capacity = (uint32_t)(max_size / 4),
                           .seed = seed };
    REQUIRE(draft.words);
    memcpy(draft.words, data, draft.count * sizeof(uint32_t));
    return draft;
}

static size_t finish(struct draft *draft, uint8_t *out)
{
    memcpy(out, draft->words, draft->count * sizeof(uint32_t));
    free(draft->words);
    return draft->count * sizeof(uint32_t);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % 8 == 0 || MIN(size, max_size) / 4 <= SPVD_HEADER_WORDS)
        return LLVMFuzzerMutate(data, size, max_size);
    struct draft draft = draft_of(data, size, max_size, seed);
    mutate(&draft);
    return finish(&draft, data);
}

/* Takes one instruction from the second module. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed)
{
    struct draft draft = draft_of(first, first_size, max_size, seed);
    struct draft donor = draft_of(second, second_size, second_size, ~seed);
    if (MIN(draft.count, donor.count) > SPVD_HEADER_WORDS) {
        const uint32_t at = any_instruction(&donor);
        insert_renamed(&draft, any_instruction(&draft), donor.words + at, length_at(&donor, at));
    }
    free(donor.words);
    return finish(&draft, out);
}
