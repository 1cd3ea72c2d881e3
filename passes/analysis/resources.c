#include "passes/analysis/resources.h"

#include <stdlib.h>
#include <string.h>

#include "common/binding.h"
#include "passes/analysis/mappings.h"

#define MAX_SET_SLOTS ((1u << SPVD_SLOT_BITS) - 1)

/* A mark's bit says which kind of variable it was, so that one shader's use does not hide another's
 * use of the same image as a different kind. */
enum { MARK_TEXEL_BUFFER = 21, MARK_OTHER = 24, MARK_MULTISAMPLED = 25 };

static const char *type_name(uint32_t type)
{
    static const char *const names[] = {
        "sampler",
        "combined image sampler",
        "sampled image",
        "storage image",
        "uniform texel buffer",
        "storage texel buffer",
        "uniform buffer",
        "storage buffer",
        "dynamic uniform buffer",
        "dynamic storage buffer",
        "input attachment",
    };
    if (type < ARRAY_LEN(names))
        return names[type];
    if (type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK)
        return "inline uniform block";
    if (type == SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE ||
        type == SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE_NV)
        return "acceleration structure";
    return NULL;
}

static bool type_fits(uint32_t wanted, uint32_t given)
{
    /* Mutable descriptors, and types newer than this code, are taken on trust. */
    if (wanted == given || !type_name(given) || !type_name(wanted))
        return true;
    switch (wanted) {
    case SPVD_DESCRIPTOR_SAMPLER:
    case SPVD_DESCRIPTOR_SAMPLED_IMAGE:
        return given == SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    case SPVD_DESCRIPTOR_UNIFORM_BUFFER:
        return given == SPVD_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC ||
               given == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK;
    case SPVD_DESCRIPTOR_STORAGE_BUFFER:
        return given == SPVD_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC;
    case SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE:
        return given == SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE_NV;
    default:
        return false;
    }
}

static void sort_bindings(struct spvd_resources *resources)
{
    for (uint32_t i = 1; i < resources->binding_count; i++)
        if (spvd_compare_bindings(&resources->bindings[i - 1], &resources->bindings[i]) > 0) {
            qsort(resources->bindings, resources->binding_count, sizeof(*resources->bindings),
                  spvd_compare_bindings);
            return;
        }
}

static bool is_part_of_combined(uint32_t type)
{
    return type_fits(type, SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER) && type_name(type);
}

static void reflect_layout(struct spvd_resources *resources)
{
    resources->bindings =
        SPVD_NEW(resources->module->context, struct spvd_binding, resources->count);
    for (uint32_t i = 0; i < resources->count; i++) {
        const struct spvd_variable *row = &resources->items[i].row;
        bool is_unsized = row->count == UINT32_MAX;
        if (!resources->items[i].problem)
            resources->bindings[resources->binding_count++] = (struct spvd_binding){
                .set = row->set,
                .binding = row->binding,
                .type = row->type,
                .count = is_unsized ? SPVD_REFLECTED_COUNT : row->count,
                .flags =
                    is_unsized ? SPVD_BINDING_PARTIALLY_BOUND | SPVD_BINDING_VARIABLE_COUNT : 0,
            };
    }
    sort_bindings(resources);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < resources->binding_count; i++) {
        const struct spvd_binding *alias = &resources->bindings[i];
        if (kept == 0 || spvd_compare_bindings(&resources->bindings[kept - 1], alias) != 0) {
            resources->bindings[kept++] = *alias;
            continue;
        }
        struct spvd_binding *binding = &resources->bindings[kept - 1];
        binding->count = MAX(binding->count, alias->count);
        binding->flags |= alias->flags;
        if (binding->type != alias->type)
            binding->type = is_part_of_combined(binding->type) && is_part_of_combined(alias->type)
                                ? SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER
                                : SPVD_DESCRIPTOR_MUTABLE;
    }
    resources->binding_count = kept;
}

static void take_layout(struct spvd_resources *resources, const struct spvd_request *request)
{
    struct spvd_context *context = resources->module->context;
    if (request->binding_count > SPVD_MAX_BINDINGS)
        spvd_fail(context, SPVD_ERROR_LIMIT, "the layout has %zu bindings, and %d are allowed",
                  request->binding_count, SPVD_MAX_BINDINGS);
    resources->binding_count = (uint32_t)request->binding_count;
    resources->bindings = SPVD_NEW(context, struct spvd_binding, resources->binding_count);
    for (uint32_t i = 0; i < resources->binding_count; i++)
        resources->bindings[i] = request->bindings[i];
    sort_bindings(resources);

    for (uint32_t i = 0; i < resources->binding_count; i++) {
        const struct spvd_binding *binding = &resources->bindings[i];
        if (binding->set >= SPVD_MAX_SETS)
            spvd_fail(context, SPVD_ERROR_LAYOUT,
                      "the layout has a set %u, and the last allowed is %d", binding->set,
                      SPVD_MAX_SETS - 1);
        if (i && spvd_compare_bindings(binding - 1, binding) == 0)
            spvd_fail(context, SPVD_ERROR_LAYOUT, "the layout has set %u, binding %u twice",
                      binding->set, binding->binding);
    }
}

static void take_heaps(struct spvd_resources *resources)
{
    resources->bindings = SPVD_NEW(resources->module->context, struct spvd_binding, 1);
    *resources->bindings = (struct spvd_binding){ .type = SPVD_DESCRIPTOR_MUTABLE, .count = 1 };
    resources->binding_count = 1;
    resources->are_in_heaps = true;
}

static void lay_out_entries(struct spvd_resources *resources)
{
    struct spvd_context *context = resources->module->context;
    const struct spvd_binding *bindings = resources->bindings;
    resources->first_slots = SPVD_NEW(context, uint32_t, resources->binding_count);
    for (uint32_t first = 0, end = 0; first < resources->binding_count; first = end) {
        while (end < resources->binding_count && bindings[end].set == bindings[first].set)
            end++;
        uint64_t slot = end - first;
        for (uint32_t i = first; i < end; i++) {
            resources->first_slots[i] = (uint32_t)slot;
            slot += spvd_binding_entries(&bindings[i]);
            if (slot > MAX_SET_SLOTS)
                spvd_fail(context, SPVD_ERROR_LIMIT, "set %u has more than %u descriptors",
                          bindings[i].set, MAX_SET_SLOTS);
        }
    }
}

struct spvd_resources *spvd_resources_of(struct spvd_analysis *analysis)
{
    const struct spvd_module *module = analysis->module;
    if (analysis->resources)
        return analysis->resources;
    struct spvd_resources *resources = SPVD_NEW(module->context, struct spvd_resources, 1);
    resources->module = module;
    spvd_mappings_check(analysis);
    spvd_list_resources(analysis, resources);
    if (analysis->request->flags & SPVD_REQUEST_REFLECT_LAYOUT)
        reflect_layout(resources);
    else if (spvd_uses_heaps(analysis->request))
        take_heaps(resources);
    else
        take_layout(resources, analysis->request);
    lay_out_entries(resources);
    return analysis->resources = resources;
}

/* The first binding that is not before that one. */
static uint32_t lower_bound(const struct spvd_resources *resources, uint32_t set, uint32_t binding)
{
    const struct spvd_binding key = { .set = set, .binding = binding };
    uint32_t low = 0, high = resources->binding_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (spvd_compare_bindings(&resources->bindings[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct spvd_binding *spvd_binding_of(const struct spvd_resources *resources, uint32_t set,
                                           uint32_t binding)
{
    if (resources->are_in_heaps)
        return NULL;
    uint32_t at = lower_bound(resources, set, binding == UINT32_MAX ? 0 : binding);
    bool is_there = at < resources->binding_count && resources->bindings[at].set == set &&
                    (binding == UINT32_MAX || resources->bindings[at].binding == binding);
    return is_there ? &resources->bindings[at] : NULL;
}

bool spvd_binding_is_taken(const struct spvd_resources *resources, uint32_t set, uint32_t binding)
{
    bool any = binding == UINT32_MAX;
    for (uint32_t i = 0; i < resources->count; i++)
        if (resources->items[i].row.set == set &&
            (any || resources->items[i].row.binding == binding))
            return true;
    return spvd_binding_of(resources, set, binding) != NULL;
}

/* 0 once a binding's 32 bits are gone. */
static uint32_t take_mark(const struct spvd_variable *row, uint32_t *taken)
{
    uint32_t bit = MARK_OTHER;
    if (row->texel_kind)
        bit = (row->view_type == SPVD_NO_VIEW_TYPE ? MARK_TEXEL_BUFFER : row->view_type * 3) +
              row->texel_kind - SPVD_SCALAR_FLOAT;
    if (row->multisampled)
        bit = MARK_MULTISAMPLED + (row->view_type == SPVD_VIEW_TYPE_2D_ARRAY) * 3 + bit % 3;
    uint32_t mark = 1u << bit;
    if (*taken & mark)
        for (mark = 1u << 31; *taken & mark;)
            mark >>= 1;
    *taken |= mark;
    return mark;
}

void spvd_resource_use(struct spvd_resources *resources, struct spvd_resource *resource,
                       const uint32_t *user)
{
    if (resource->binding || resource->problem)
        return;
    const struct spvd_module *module = resources->module;
    struct spvd_variable *row = &resource->row;
    const uint64_t place = (uint64_t)row->set << 32 | row->binding | 1ull << 63;
    row->mark = take_mark(row, spvd_map_at(module->context, &resources->marks_taken, place));
    if (resources->are_in_heaps) {
        resource->binding = resources->bindings;
        return;
    }
    const struct spvd_binding *binding = spvd_binding_of(resources, row->set, row->binding);
    if (!binding || binding->binding != row->binding || binding->count == 0)
        spvd_fail(module->context, SPVD_ERROR_LAYOUT,
                  "the layout lacks set %u, binding %u, which %%%u '%s' needs at word %u", row->set,
                  row->binding, row->id, spvd_name_of(module, row->id),
                  spvd_inst_offset(module, user));
    if (!type_fits(row->type, binding->type))
        spvd_fail(module->context, SPVD_ERROR_LAYOUT,
                  "the layout gives set %u, binding %u the type '%s', but %%%u '%s' needs '%s'",
                  row->set, row->binding, type_name(binding->type), row->id,
                  spvd_name_of(module, row->id), type_name(row->type));

    uint32_t at = (uint32_t)(binding - resources->bindings);
    resource->binding = binding;
    resource->header_slot = at - lower_bound(resources, row->set, 0);
    resource->first_slot = resources->first_slots[at];
    row->count = MIN(row->count, spvd_binding_entries(binding));
}
