/* A type as the flat run of its scalars, and which of an operand's scalars each of a result's comes
 * from. A device address is one scalar, and so is a cooperative matrix. */
#ifndef SPVD_PASSES_ANALYSIS_SCALARS_H
#define SPVD_PASSES_ANALYSIS_SCALARS_H

#include "passes/analysis/analysis.h"

#define SPVD_MAX_VALUE_SCALARS 64u
#define SPVD_MAX_TYPE_SCALARS 0x10000u
/* Stands in for the count of an array whose length is specialized, or of an array of those. */
#define SPVD_SPECIALIZED_SCALARS UINT32_MAX

/* 0 for a type that is too large, or that holds a handle or anything else that is opaque. It may
 * also be SPVD_SPECIALIZED_SCALARS, which no loop must count up to. */
uint32_t spvd_scalars_in(struct spvd_analysis *analysis, spvd_id type);
/* Also 0 beyond SPVD_MAX_VALUE_SCALARS, and for what is no value. */
uint32_t spvd_scalars_of(struct spvd_analysis *analysis, spvd_id value);
/* Moves type to one of its members or elements, and returns the count of the scalars before that.
 */
uint32_t spvd_enter_part(struct spvd_analysis *analysis, spvd_id *type, uint32_t index);

static inline bool spvd_is_cooperative(const struct spvd_module *module, spvd_id type)
{
    return spvd_def_op(module, type) == SPVD_OP_TYPE_MATRIX_KHR;
}

/* Of a scalar, vector or matrix of IEEE floats: the scalar type. Else 0. */
spvd_id spvd_float_type_in(const struct spvd_module *module, spvd_id type);

enum spvd_flow {
    SPVD_FLOW_NONE, /* the result is not made of the operands' values */
    SPVD_FLOW_MOVE,
    SPVD_FLOW_SELECT,
    SPVD_FLOW_DYNAMIC_MOVE, /* in or out of a vector, by a run-time index */
    SPVD_FLOW_COMPUTE,
    SPVD_FLOW_SHUFFLE, /* another invocation's value */
    SPVD_FLOW_REDUCE,  /* of the values of several invocations, by a scan too */
};
enum spvd_flow spvd_flow_of(struct spvd_analysis *analysis, const uint32_t *inst);

/* The words that hold what flows into the result. */
struct spvd_inputs {
    uint32_t first, end;
};
struct spvd_inputs spvd_inputs_of(struct spvd_analysis *analysis, const uint32_t *inst);

struct spvd_scalar_name {
    spvd_id value; /* 0 for none */
    uint32_t index;
};
/* Of a move. */
struct spvd_scalar_name spvd_moved_from(struct spvd_analysis *analysis, const uint32_t *inst,
                                        uint32_t index);

/* Whether each scalar of the result is the same operation on one scalar of each input. */
bool spvd_is_componentwise(struct spvd_analysis *analysis, const uint32_t *inst);
/* Of a computation: a bit for each scalar of the input at word that the result's depends on. */
uint64_t spvd_depends_on(struct spvd_analysis *analysis, const uint32_t *inst, uint32_t word,
                         uint32_t index);

static inline uint64_t spvd_first_bits(uint32_t count)
{
    return count < 64 ? (1ull << count) - 1 : UINT64_MAX;
}

#endif
