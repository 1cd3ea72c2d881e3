/* Integer and boolean arithmetic, as a device does it. */
#ifndef SPVD_PASSES_ANALYSIS_COMPUTE_H
#define SPVD_PASSES_ANALYSIS_COMPUTE_H

#include "passes/ir/module.h"

enum spvd_term_kind {
    SPVD_TERM_UNKNOWN,
    SPVD_TERM_OPAQUE, /* nothing is known but that it equals itself */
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
    uint32_t loop;  /* the innermost in whose rounds it may change, or 0 */
    spvd_id source; /* a counter's phi or variable, or an opaque term's id */
    uint32_t visit;
    uint64_t value; /* with zeros above its width */
};

#define SPVD_GLSL_OPERATION(name) (0x10000u + GLSLstd450##name)

/* What an integer comparison other than an equality asks of its first operand and its second. */
struct spvd_ordering {
    bool is_signed, is_inclusive, is_less;
};

static inline bool spvd_is_ordering(uint32_t op)
{
    return op >= SpvOpUGreaterThan && op <= SpvOpSLessThanEqual;
}

/* The eight opcodes are numbered by these three bits. */
static inline struct spvd_ordering spvd_ordering_of(uint32_t op)
{
    const uint32_t bits = op - SpvOpUGreaterThan;
    return (struct spvd_ordering){ bits & 1, bits & 2, bits & 4 };
}

/* The comparison that gives the same with its operands swapped. */
static inline uint32_t spvd_mirrored_comparison(uint32_t op)
{
    return spvd_is_ordering(op) ? SpvOpUGreaterThan + ((op - SpvOpUGreaterThan) ^ 4) : op;
}

static inline uint32_t spvd_negated_comparison(uint32_t op)
{
    return spvd_is_ordering(op) ? SpvOpUGreaterThan + ((op - SpvOpUGreaterThan) ^ 6)
                                : SpvOpIEqual + SpvOpINotEqual - op;
}

/* A number for what an instruction computes, or 0 if spvd_compute cannot. Its operands start at
 * first_word. */
uint32_t spvd_operation_of(const struct spvd_module *module, const uint32_t *inst,
                           uint32_t *first_word);
/* From the values of the term's operands. Returns false where SPIR-V leaves it undefined. */
bool spvd_compute(const struct spvd_term *all, struct spvd_term *term);
int64_t spvd_term_signed(const struct spvd_term *term);

#endif
