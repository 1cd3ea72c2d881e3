/* A function's integers and booleans as expressions of its loops' counters. A counter is a phi in a
 * loop's header, or a local variable that the loop stores to. */
#ifndef SPVD_PASSES_LEGALIZE_TERMS_H
#define SPVD_PASSES_LEGALIZE_TERMS_H

#include "passes/legalize/paths.h"

#define SPVD_MAX_SLICE 256u

enum spvd_term_kind {
    SPVD_TERM_UNKNOWN,
    SPVD_TERM_CONSTANT,
    SPVD_TERM_OPERATION,
    SPVD_TERM_COUNTER, /* its operands are its first value and its next */
};

/* Terms name each other by number, and term 0 is unknown. An operation follows its operands. */
struct spvd_term {
    enum spvd_term_kind kind;
    uint32_t operation; /* see spvd_operation_of */
    uint32_t operands[3];
    uint32_t width; /* bits */
    uint32_t loop;  /* the innermost whose counter it depends on, or 0 */
    spvd_id source; /* a counter's phi or variable */
    uint32_t visit;
    uint64_t value; /* with zeros above its width */
};

struct spvd_terms {
    const struct spvd_module *module;
    const struct spvd_paths *paths;
    SPVD_LIST(struct spvd_term) all;
    struct spvd_map by_id, counters, local_numbers;
    SPVD_LIST(struct spvd_local) locals;
    uint32_t visit;
};

struct spvd_terms *spvd_terms_find(const struct spvd_paths *paths);
/* The term of a value that the block at that place uses. */
uint32_t spvd_term_at(struct spvd_terms *terms, spvd_id id, uint32_t place);

/* All that a term is computed from, in order. */
struct spvd_slice {
    uint32_t items[SPVD_MAX_SLICE];
    uint32_t count;
};
/* Returns false if that is too much, or includes something unknown. */
bool spvd_slice_find(struct spvd_terms *terms, uint32_t term, struct spvd_slice *slice);
/* Sets each term's value to that of the first round of a loop, or of its next round. The slice's
 * counters must all be that loop's. Returns false if a value is undefined. */
bool spvd_slice_run(struct spvd_terms *terms, const struct spvd_slice *slice, bool is_first);

/* ---- compute.c ---- */

/* A number for what an instruction computes, or 0 if spvd_compute cannot. Its operands start at
 * first_word. */
uint32_t spvd_operation_of(const struct spvd_module *module, const uint32_t *inst,
                           uint32_t *first_word);
/* From the values of the term's operands. Returns false where SPIR-V leaves it undefined. */
bool spvd_compute(const struct spvd_term *all, struct spvd_term *term);
int64_t spvd_term_signed(const struct spvd_term *term);

#endif
