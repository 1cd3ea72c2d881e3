#include "passes/analysis/touched.h"

#include "passes/analysis/demand.h"
#include "passes/analysis/scalars.h"

/* An untyped pointer may be read as any type. */
static struct spvd_memory_object object_of(const struct spvd_module *module,
                                           const struct spvd_access *access)
{
    const uint32_t *inst = access->inst;
    uint32_t op = spvd_inst_op(inst);
    spvd_id type = spvd_pointee(module, spvd_type_of(module, inst[access->word]));
    if (!type)
        type = op == SpvOpCopyMemory    ? spvd_copied_type(module, inst)
               : op == SpvOpStore       ? spvd_type_of(module, inst[2])
               : op == SpvOpAtomicStore ? spvd_type_of(module, inst[4])
                                        : inst[1];
    return type == access->origin->object.type ? access->origin->object
                                               : (struct spvd_memory_object){ .type = type };
}

/* Compilers load a whole vector or struct for a part of it, and drivers leave out the rest. */
static uint64_t scalars_touched(struct spvd_analysis *analysis, const uint32_t *inst)
{
    if (spvd_inst_op(inst) != SpvOpLoad || spvd_scalars_of(analysis, inst[2]) < 2)
        return UINT64_MAX;
    uint64_t used = spvd_demands_of(analysis, SPVD_DEMAND_KEPT)[inst[2]].maybe;
    return used ? used : UINT64_MAX;
}

const char *spvd_runs_of_access(struct spvd_analysis *analysis, const struct spvd_access *access,
                                bool has_layout, struct spvd_runs *out)
{
    const uint32_t *inst = access->inst;
    if (spvd_op_info(spvd_inst_op(inst))->flags & SPVD_OP_COOPERATIVE)
        return "which invocation touches which element is not known";
    if (spvd_inst_op(inst) == SpvOpCopyMemorySized ||
        !spvd_runs_of(analysis, object_of(analysis->module, access), has_layout,
                      scalars_touched(analysis, inst), out))
        return "it touches too many scalars at once, or too many apart";
    return NULL;
}
