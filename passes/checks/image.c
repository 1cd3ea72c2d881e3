/* image: a read, write, fetch or atomic outside an image's extent, layers, levels or samples. */
#include "passes/analysis/texels.h"
#include "passes/guard/describe.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/faults.h"
#include "passes/guard/handles.h"

/* The first number that is out of range. Its axis is 0 while there is none. */
struct offender {
    spvd_id value, axis, limit;
};

static void compare(struct spvd_builder *b, struct offender *first, enum spvd_axis axis,
                    spvd_id value, spvd_id limit)
{
    spvd_id replaces = spvd_and(b, spvd_test_k(b, SpvOpIEqual, first->axis, 0),
                                spvd_test(b, SpvOpUGreaterThanEqual, value, limit));
    first->value = spvd_select(b, replaces, value, first->value);
    first->limit = spvd_select(b, replaces, limit, first->limit);
    first->axis = spvd_select(b, replaces, spvd_u32(b, axis), first->axis);
}

static spvd_id query_size(struct spvd_builder *b, const struct spvd_texel *texel, spvd_id image,
                          struct offender *first)
{
    spvd_id type = spvd_type_vector(b, b->u32, texel->dimensions + texel->is_arrayed);
    if (!texel->has_levels)
        return spvd_value(b, SpvOpImageQuerySize, type, image);
    spvd_id zero = spvd_u32(b, 0);
    spvd_id level = texel->level ? spvd_index_value(b, texel->level) : zero;
    compare(b, first, SPVD_AXIS_LEVEL, level, spvd_value(b, SpvOpImageQueryLevels, b->u32, image));
    return spvd_value(b, SpvOpImageQuerySizeLod, type, image,
                      spvd_select(b, spvd_test_k(b, SpvOpIEqual, first->axis, 0), level, zero));
}

/* A uvec3 of the fields of struct offender. */
static spvd_id find_offender(struct spvd_guard *g, const struct spvd_access *access,
                             const struct spvd_texel *texel)
{
    struct spvd_builder *b = g->b;
    spvd_id zero = spvd_u32(b, 0);
    struct offender first = { zero, zero, zero };
    spvd_require_capability(b, SpvCapabilityImageQuery);
    spvd_id image = spvd_image_here(g, access);
    spvd_id size = query_size(b, texel, image, &first);
    spvd_id width = texel->dimensions + texel->is_arrayed == 1 ? size : spvd_extract(b, size, 0);

    for (uint32_t i = 0; i < texel->dimensions; i++) {
        spvd_id value = spvd_index_component(b, texel->coordinate, i);
        if (texel->offset)
            value = spvd_math(b, SpvOpIAdd, value, spvd_index_component(b, texel->offset, i));
        compare(b, &first, SPVD_AXIS_X + i, value, i ? spvd_extract(b, size, i) : width);
    }
    if (texel->is_arrayed || texel->is_cube) {
        spvd_id layers =
            texel->is_arrayed ? spvd_extract(b, size, texel->dimensions) : spvd_u32(b, 1);
        compare(b, &first, SPVD_AXIS_LAYER,
                spvd_index_component(b, texel->coordinate, texel->dimensions),
                texel->is_cube ? spvd_math_k(b, SpvOpIMul, layers, 6) : layers);
    }
    if (texel->sample)
        compare(b, &first, SPVD_AXIS_SAMPLE, spvd_index_value(b, texel->sample),
                spvd_value(b, SpvOpImageQuerySamples, b->u32, image));
    /* A null descriptor has no size, and is never a fault. */
    spvd_id axis = spvd_select(b, spvd_test_k(b, SpvOpIEqual, width, 0), zero, first.axis);
    return spvd_value(b, SpvOpCompositeConstruct, spvd_type_vector(b, b->u32, 3), first.value, axis,
                      first.limit);
}

static void check_texel(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    struct spvd_texel texel;
    if (!spvd_texel_of(g->module, probe->access, &texel))
        return;
    const char *problem = probe->problem  ? probe->problem
                          : texel.problem ? texel.problem
                                          : spvd_why_no_query(g, probe->access);
    if (problem) {
        spvd_probe_decline(probe, SPVD_CHECK_IMAGE, problem);
        return;
    }
    /* Only a live descriptor may be asked for its size. */
    spvd_id uvec3 = spvd_type_vector(b, b->u32, 3);
    struct spvd_if live = spvd_if_begin(b, spvd_descriptor_is_live(g, probe->descriptor), 0);
    spvd_id offender = find_offender(g, probe->access, &texel);
    spvd_if_end(b, &live);
    offender = spvd_if_phi(b, &live, 0, uvec3, offender, spvd_zero(b, uvec3));

    struct spvd_site site = probe->site;
    struct spvd_operand values[SPVD_FAULT_VALUES] = {
        [SPVD_VALUE_INDEX] = probe->values[SPVD_VALUE_INDEX],
        [SPVD_VALUE_VARIABLE] = probe->values[SPVD_VALUE_VARIABLE],
    };
    values[SPVD_VALUE_WHERE] = spvd_run_time(spvd_extract(b, offender, 0));
    values[SPVD_VALUE_WHAT] = spvd_run_time(spvd_extract(b, offender, 1));
    values[SPVD_VALUE_LIMIT] = spvd_run_time(spvd_extract(b, offender, 2));
    site.checks = SPVD_CHECK_IMAGE;
    site.flags = g->request->robustness & SPVD_ROBUST_IMAGES ? SPVD_SITE_ROBUST : 0;
    spvd_site_describe(g, probe->access->origin, &site);
    spvd_id passes = spvd_expect_if_on(
        g, &site, spvd_test_k(b, SpvOpIEqual, values[SPVD_VALUE_WHAT].word, 0), values);
    if (!(site.flags & SPVD_SITE_ROBUST))
        probe->runs = spvd_and(b, probe->runs, passes);
}

const struct spvd_hooks spvd_image_hooks = { .access = check_texel };
