/* bounds: bytes beyond a buffer's bound range, and texels beyond a texel buffer's view. */
#include "passes/analysis/mappings.h"
#include "passes/guard/block_reads.h"
#include "passes/guard/describe.h"
#include "passes/guard/extent.h"
#include "passes/guard/faults.h"
#include "passes/guard/handles.h"

static uint32_t robustness_of(uint32_t descriptor_type)
{
    switch (descriptor_type) {
    case SPVD_DESCRIPTOR_UNIFORM_BUFFER:
        return SPVD_ROBUST_UNIFORM_BUFFERS;
    case SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER:
        return SPVD_ROBUST_UNIFORM_TEXEL_BUFFERS;
    case SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER:
        return SPVD_ROBUST_STORAGE_TEXEL_BUFFERS;
    default:
        return SPVD_ROBUST_STORAGE_BUFFERS;
    }
}

/* Vulkan's "Robust Buffer Access" leaves some accesses out. */
static bool robustness_covers(const struct spvd_guard *g, const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    uint32_t op = spvd_inst_op(access->inst);
    if (origin->kind == SPVD_ORIGIN_RESOURCE &&
        (origin->resource->binding->type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK ||
         (origin->resource->path && spvd_is_data_source(origin->resource->path->source))))
        return false;
    if (op == SPVD_OP_VECTOR_LOAD || op == SPVD_OP_VECTOR_STORE || op == SPVD_OP_VECTOR_REDUCE_SUM)
        return false;
    /* A decode function reads through an address, which the device does not check. */
    if (spvd_kind_of(g->module, access->inst[access->word]) == SPVD_KIND_ADDRESS ||
        spvd_covers_reads(g, access->inst))
        return false;
    return (access->footprint != SPVD_FOOTPRINT_MATRIX &&
            access->footprint != SPVD_FOOTPRINT_TENSOR) ||
           g->request->robustness & SPVD_ROBUST_COOPERATIVE_MATRICES;
}

static bool is_robust(const struct spvd_guard *g, const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    const uint32_t *image = spvd_image_type(g->module, origin->object.type);
    uint32_t type = SPVD_DESCRIPTOR_STORAGE_BUFFER;
    if (origin->resource)
        type = origin->resource->row.type;
    else if (image)
        type = image[SPVD_IMAGE_SAMPLED] == 2 ? SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                                              : SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    return origin->is_robust ||
           (g->request->robustness & robustness_of(type) && robustness_covers(g, access));
}

/* Each of these returns one more than the end, which must be less than the state. */

static spvd_id texel_end(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = probe->access;
    spvd_id texel = spvd_index_component(b, access->operand, 0);
    probe->site.flags |= SPVD_SITE_TEXEL;
    probe->values[SPVD_VALUE_WHERE] = spvd_run_time(texel);
    if (spvd_origin_is_opaque(access->origin)) {
        spvd_require_capability(b, SpvCapabilityImageQuery);
        spvd_id size = spvd_value(b, SpvOpImageQuerySize, b->u32, spvd_image_here(g, access));
        probe->values[SPVD_VALUE_STATE] =
            spvd_run_time(spvd_limit_state(g, probe->descriptor, size, size));
    }
    return spvd_math_k(b, SpvOpIAdd, spvd_scale_bytes(b, texel, 1, SPVD_MOST_BYTES - 1), 2);
}

/* With one run-time index a report needs only that, and can give it exactly. */
static const struct spvd_step *only_index(const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    if (origin->kind != SPVD_ORIGIN_RESOURCE || origin->run_time_steps != 1 ||
        access->displacement || origin->offset < 0)
        return NULL;
    const struct spvd_step *step = origin->steps;
    while (!step->index)
        step = step->outer;
    return step->may_be_negative ? NULL : step;
}

static spvd_id bytes_end(struct spvd_guard *g, struct spvd_probe *probe, struct spvd_operand size)
{
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = probe->access;
    const struct spvd_origin *origin = access->origin;
    const struct spvd_step *step = only_index(access);
    bool is_sized = size.kind == SPVD_OPERAND_CONSTANT;
    uint32_t ceiling = SPVD_MOST_BYTES - (is_sized ? size.word : 0);
    uint32_t offset = probe->site.offset = (uint32_t)MIN(MAX(origin->offset, 0), ceiling);
    probe->site.size = is_sized ? size.word : 0;
    probe->values[SPVD_VALUE_SIZE] = size;

    if (step && is_sized) {
        spvd_id index = spvd_index_value(b, step->index);
        probe->site.flags |= SPVD_SITE_WHERE_IS_INDEX;
        probe->values[SPVD_VALUE_WHERE] = spvd_run_time(index);
        return spvd_math_k(b, SpvOpIAdd, spvd_scale_bytes(b, index, step->stride, ceiling - offset),
                           offset + size.word + 1);
    }
    struct spvd_operand start =
        spvd_offset_of(g, origin, probe->descriptor, access->displacement, ceiling);
    probe->values[SPVD_VALUE_WHERE] = start;
    if (start.kind == SPVD_OPERAND_CONSTANT)
        probe->site.offset = start.word;
    if (is_sized && start.kind == SPVD_OPERAND_CONSTANT)
        return spvd_u32(b, start.word + size.word + 1);
    if (is_sized)
        return spvd_math_k(b, SpvOpIAdd, start.word, size.word + 1);
    /* No bytes are in bounds wherever they start. */
    spvd_id end = spvd_add_bytes(b, spvd_use(g->rt, start), size.word, SPVD_MOST_BYTES);
    end = spvd_select(b, spvd_test_k(b, SpvOpIEqual, size.word, 0), spvd_u32(b, 1), end);
    return spvd_math_k(b, SpvOpIAdd, end, 1);
}

static const char *find_opaque_limit(struct spvd_guard *g, struct spvd_probe *probe)
{
    spvd_id state =
        spvd_opaque_state(g, probe->access->origin, probe->descriptor, &probe->site.rounding);
    if (!state)
        return "the descriptor is opaque, and its block has no run-time array to measure it by";
    probe->values[SPVD_VALUE_STATE] = spvd_run_time(state);
    probe->site.flags |= SPVD_SITE_LIMIT_ROUNDED;
    return NULL;
}

/* Whether each run-time index into an array of fixed length lies inside it; 0 if there is none. A
 * block's member of length 1 is taken for a run-time array. */
static spvd_id is_inside_arrays(struct spvd_guard *g, const struct spvd_origin *origin)
{
    struct spvd_builder *b = g->b;
    spvd_id is_inside = 0;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        const uint32_t *array = spvd_def(g->module, step->container);
        int64_t length = 0;
        if (!step->index || spvd_inst_op(array) != SpvOpTypeArray)
            continue;
        spvd_constant_length(g->module, array[3], &length);
        if (length != 1 || !step->outer || step->outer->outer)
            is_inside = spvd_and(b, is_inside,
                                 spvd_test(b, SpvOpULessThan, spvd_index_value(b, step->index),
                                           spvd_length_value(b, array[3])));
    }
    return is_inside;
}

/* Robust access covers the descriptor's range, and no array in it. An access that is past both is
 * a fault of a site of its own, and is guarded. */
static void refuse_excuse_past_arrays(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    spvd_id is_inside = is_inside_arrays(g, probe->access->origin);
    if (!is_inside)
        return;
    spvd_id is_live = spvd_descriptor_is_live(g, probe->descriptor);
    spvd_id is_defined = spvd_test(b, SpvOpLogicalOr, probe->passes, is_inside);
    spvd_id passes = spvd_test(b, SpvOpLogicalOr, is_defined, spvd_not(b, is_live));
    struct spvd_site site = probe->site;
    spvd_site_describe(g, probe->access->origin, &site);
    spvd_expect(g, &site, passes, probe->values);
    probe->passes = spvd_test(b, SpvOpLogicalOr, probe->passes, spvd_not(b, passes));
    probe->runs = spvd_and(b, is_defined, is_live);
}

static void check_bounds(struct spvd_guard *g, struct spvd_probe *probe)
{
    const struct spvd_access *access = probe->access;
    if (probe->is_address || access->footprint == SPVD_FOOTPRINT_DESCRIPTOR)
        return;
    bool is_texel = access->footprint == SPVD_FOOTPRINT_TEXEL;
    struct spvd_operand size = { 0 };
    const char *problem = probe->problem;
    if (!problem && !is_texel)
        problem = spvd_size_of(g, access, &size);
    if (!problem && spvd_origin_is_opaque(access->origin))
        problem = is_texel ? spvd_why_no_query(g, access) : find_opaque_limit(g, probe);
    if (problem) {
        spvd_probe_decline(probe, SPVD_CHECK_BOUNDS, problem);
        return;
    }

    spvd_id end = is_texel ? texel_end(g, probe) : bytes_end(g, probe, size);
    probe->site.checks |= SPVD_CHECK_BOUNDS;
    spvd_id state = spvd_use(g->rt, probe->values[SPVD_VALUE_STATE]);
    if (!is_robust(g, access)) {
        /* A fault here is an error, which an access through a null descriptor never is. */
        spvd_id fits = spvd_test(g->b, SpvOpULessThan, end, state);
        probe->runs = probe->passes = spvd_or(g->b, fits, spvd_state_is_null(g, state));
        return;
    }
    probe->passes = spvd_test(g->b, SpvOpULessThan, end, spvd_empty_if_null(g, state));
    if (!access->origin->is_robust)
        refuse_excuse_past_arrays(g, probe);
    probe->site.flags |= SPVD_SITE_ROBUST;
}

const struct spvd_hooks spvd_bounds_hooks = { .access = check_bounds };
