#include "shader_requests.h"

#include "client/run/settings.h"
#include "common/module_names.h"
#include "common/stages.h"
#include "ipc/request.h"
#include "mappings.h"

#include <inttypes.h>
#include <stdio.h>

const char left_out_reason[] = "left out by --only or --skip";

static const char *shader_stage_name(VkShaderStageFlagBits stage)
{
    for (unsigned bit = 0; bit < SPVD_STAGE_BITS; bit++)
        if (stage == 1U << bit)
            return spvd_stage_name(spvd_stage_model(bit));
    return NULL;
}

static bool matches_number(const char *list, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof(digits), "%016" PRIx64, number);
    return list_matches(list, digits);
}

static bool is_listed(const char *list, const struct shader_source *source, uint64_t hash,
                      const struct spvd_request *request)
{
    uint64_t id;
    return list &&
           (matches_number(list, hash) || list_matches(list, source->name) ||
            list_matches(list, source->entry_point) ||
            list_matches(list, shader_stage_name(source->stage)) ||
            spvd_module_source_file(source->code, source->code_size / sizeof(uint32_t),
                                    list_matches, list) ||
            (spvd_request_shader_id(request, &id, NULL) == SPVD_OK && matches_number(list, id)));
}

static struct spvd_binding *gather_bindings(struct spvd_arena *arena, const struct layout *layout,
                                            size_t *count)
{
    size_t total = 1;
    for (uint32_t set = 0; set < layout->interfaces.count; set++)
        total += layout->interfaces.at[set] ? layout->interfaces.at[set]->binding_count : 0;
    struct spvd_binding *bindings = spvd_arena_alloc(arena, total, sizeof(*bindings));
    *count = 0;
    for (uint32_t set = 0; bindings && set < layout->interfaces.count; set++) {
        const struct set_interface *interface = layout->interfaces.at[set];
        for (uint32_t i = 0; interface && i < interface->binding_count; i++) {
            bindings[*count] = interface->bindings[i];
            bindings[(*count)++].set = set;
        }
    }
    return bindings;
}

struct spvd_request shader_make_request(struct instrumenter *instrumenter, struct spvd_arena *arena,
                                        const struct layout *layout,
                                        const struct shader_source *source)
{
    int32_t offset = layout->root_offsets[first_point(points_of_stages(source->stage))];
    const struct gpu *gpu = instrumenter->state->gpu;
    bool pushed = !layout->has_root_set;
    struct spvd_request request = {
        .struct_size = sizeof(request),
        .flags = source->flags | gpu->request_flags |
                 (gpu->subgroup_stages & source->stage ? gpu->subgroup_flags : 0),
        .code = source->code,
        .code_size = source->code_size,
        .passes = settings.passes,
        .entry_point = source->entry_point,
        .entry_stages = source->stage,
        .robustness = source->robustness,
        .root_kind = pushed ? SPVD_ROOT_PUSH_CONSTANT : SPVD_ROOT_DESCRIPTOR,
        .root_set = pushed ? 0 : gpu->root_set,
        .root_offset = pushed ? (uint32_t)offset : 0,
    };
    request.bindings = gather_bindings(arena, layout, &request.binding_count);
    if (!(layout->uses_heaps
              ? mappings_of_stage(instrumenter->state, arena, source->chain, &request)
              : mappings_of_sets(arena, layout, &request)))
        request.bindings = NULL;
    return request;
}

/* What the user has left out comes first, since no other reason then matters to the gate. */
const char *shader_why_not_sent(struct instrumenter *instrumenter, const struct layout *layout,
                                const struct shader_source *source, uint64_t hash,
                                const struct spvd_request *request)
{
    const char *device_reason = instrumenter->unchecked_reason;
    if (is_listed(settings.skip, source, hash, request) ||
        (settings.only && !is_listed(settings.only, source, hash, request)))
        return left_out_reason;
    if (device_reason || source->unchecked_reason)
        return device_reason ? device_reason : source->unchecked_reason;
    if (!shader_stage_name(source->stage))
        return "the layer does not know its stage";
    if (!layout_has_root(layout, first_point(points_of_stages(source->stage))))
        return layout->reason;
    if (layout->uses_heaps && layout->gpu->heaps.have_unseen_pushes)
        return "it uses heaps, on a device with NVIDIA's generated commands";
    if (!source->code)
        return "the program gives no SPIR-V";
    return request->bindings ? NULL : "the layer ran out of memory";
}
