#include "passes/analysis/runs.h"

#include "passes/analysis/origin.h"
#include "passes/analysis/scalars.h"

struct spvd_run spvd_scalar_bytes(struct spvd_analysis *analysis, struct spvd_memory_object object,
                                  uint32_t index)
{
    uint32_t offset = 0;
    for (uint32_t depth = 0;
         depth < SPVD_MAX_STEPS && !spvd_scalar_size(analysis->module, object.type); depth++) {
        if (spvd_def_op(analysis->module, object.type) != SpvOpTypeStruct) {
            uint32_t stride = spvd_enter_element(analysis->module, &object);
            uint32_t each = MAX(spvd_scalars_in(analysis, object.type), 1);
            offset += index / each * stride;
            index %= each;
            continue;
        }
        const struct spvd_struct_layout *layout = spvd_struct_layout(analysis, object.type);
        for (const struct spvd_member *member = layout->members;
             member < layout->members + layout->member_count; member++) {
            object = member->object;
            if (index < spvd_scalars_in(analysis, object.type)) {
                offset += member->offset;
                break;
            }
            index -= spvd_scalars_in(analysis, object.type);
        }
    }
    return (struct spvd_run){ offset, spvd_scalar_size(analysis->module, object.type) };
}

static bool add_scalar(struct spvd_runs *runs, struct spvd_run scalar)
{
    runs->unit = MIN(runs->unit, scalar.size);
    /* The columns of a row-major matrix add to each of its rows in turn. */
    for (struct spvd_run *run = runs->items; run < runs->items + runs->count; run++)
        if (run->first + run->size == scalar.first) {
            run->size += scalar.size;
            return true;
        }
    if (runs->count == SPVD_MAX_RUNS)
        return false;
    runs->items[runs->count++] = scalar;
    return true;
}

bool spvd_runs_of(struct spvd_analysis *analysis, struct spvd_memory_object object, bool has_layout,
                  uint64_t which, struct spvd_runs *out)
{
    uint32_t count = spvd_scalars_in(analysis, object.type);
    *out = (struct spvd_runs){ .unit = UINT32_MAX };
    if (count == 0 || count > SPVD_MAX_RUN_SCALARS)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (which != UINT64_MAX && (i >= 64 || !(which >> i & 1)))
            continue;
        struct spvd_run scalar =
            has_layout ? spvd_scalar_bytes(analysis, object, i) : (struct spvd_run){ i, 1 };
        if (scalar.size == 0 || !add_scalar(out, scalar))
            return false;
    }
    return true;
}
