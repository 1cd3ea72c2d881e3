#include "passes/analysis/vertex_inputs.h"

#include "passes/analysis/calls.h"
#include "passes/analysis/locals.h"
#include "passes/analysis/locations.h"

/* Some scalars of a variable. */
struct scalars {
    uint32_t first, count;
    bool may_be_others;
};

/* The element that a pointer goes into. If that varies it is the first, since an array whose length
 * is specialized is not sure to have any other. */
static struct scalars element_read(struct spvd_analysis *analysis, spvd_id array, spvd_id pointer)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t each = spvd_scalars_in(analysis, spvd_def(module, array)[2]);
    const struct spvd_step *step =
        spvd_origin_of(analysis, pointer, spvd_def(module, pointer))->steps;
    while (step && step->outer)
        step = step->outer;
    const uint64_t element = step && !step->index ? (uint64_t)step->value : 0;
    if (each == SPVD_SPECIALIZED_SCALARS || element >= SPVD_VERTEX_LOCATIONS)
        return (struct scalars){ .may_be_others = true };
    return (struct scalars){ (uint32_t)element * each, each, !step || step->index };
}

static struct scalars scalars_read(struct spvd_analysis *analysis, spvd_id input_type,
                                   spvd_id pointer)
{
    const uint32_t all = spvd_scalars_in(analysis, input_type);
    if (all == SPVD_SPECIALIZED_SCALARS)
        return element_read(analysis, input_type, pointer);
    const uint32_t place = spvd_fixed_place(analysis, pointer);
    if (place == UINT32_MAX)
        return (struct scalars){ .count = all };
    const spvd_id read = spvd_pointee(analysis->module, spvd_type_of(analysis->module, pointer));
    return (struct scalars){ .first = place,
                             .count = MIN(spvd_scalars_in(analysis, read), SPVD_MAX_TYPE_SCALARS) };
}

/* Built-ins have no location, and a block may have them on its members instead. */
static bool has_location(const struct spvd_module *module, const struct spvd_local_variable *input)
{
    uint32_t location;
    return spvd_find_decoration(module, input->id, SPVD_NO_MEMBER, SpvDecorationLocation,
                                &location) ||
           spvd_find_decoration(module, input->type, 0, SpvDecorationLocation, &location);
}

struct spvd_inputs_read spvd_vertex_inputs_read(struct spvd_analysis *analysis,
                                                const uint32_t *inst)
{
    struct spvd_inputs_read found = { 0 };
    const uint32_t op = spvd_inst_op(inst);
    const struct spvd_entry_point *entry = spvd_lone_entry(analysis);
    if ((op != SpvOpLoad && op != SpvOpCopyMemory) || !entry ||
        entry->model != SpvExecutionModelVertex)
        return found;
    const spvd_id pointer = inst[op == SpvOpLoad ? 3 : 2];
    const struct spvd_local_variable *input = spvd_local_of(analysis, pointer);
    if (!input || input->storage != SpvStorageClassInput || !has_location(analysis->module, input))
        return found;
    const struct scalars read = scalars_read(analysis, input->type, pointer);
    if (read.may_be_others)
        found.lack = "the length of this vertex input is specialized";
    for (uint32_t i = 0; i < read.count; i++) {
        const uint32_t at = spvd_interface_place(analysis, input->id, read.first + i);
        if (at < 4 * SPVD_VERTEX_LOCATIONS)
            found.locations |= 1u << at / 4;
        else
            found.lack = "this vertex input has 64-bit components, or a location beyond those that "
                         "are followed";
    }
    return found;
}
