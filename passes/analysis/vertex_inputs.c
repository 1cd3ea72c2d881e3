#include "passes/analysis/vertex_inputs.h"

#include "passes/analysis/calls.h"
#include "passes/analysis/locals.h"
#include "passes/analysis/locations.h"

uint32_t spvd_vertex_inputs_read(struct spvd_analysis *analysis, const uint32_t *inst)
{
    const uint32_t op = spvd_inst_op(inst);
    const struct spvd_entry_point *entry = spvd_lone_entry(analysis);
    if ((op != SpvOpLoad && op != SpvOpCopyMemory) || !entry ||
        entry->model != SpvExecutionModelVertex)
        return 0;
    const spvd_id pointer = inst[op == SpvOpLoad ? 3 : 2];
    const struct spvd_local_variable *input = spvd_local_of(analysis, pointer);
    if (!input || input->storage != SpvStorageClassInput)
        return 0;
    const uint32_t place = spvd_fixed_place(analysis, pointer);
    const spvd_id read = spvd_pointee(analysis->module, spvd_type_of(analysis->module, pointer));
    const uint32_t first = place == UINT32_MAX ? 0 : place;
    uint32_t locations = 0;
    for (uint32_t i = spvd_scalars_in(analysis, place == UINT32_MAX ? input->type : read);
         i-- > 0;) {
        const uint32_t at = spvd_location_at(analysis, input->id, first + i);
        locations |= at < 4 * SPVD_VERTEX_LOCATIONS ? 1u << at / 4 : 0;
    }
    return locations;
}
