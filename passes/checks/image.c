/* image: a read, write, fetch or atomic outside an image's extent, layers, levels or samples. */
#include "passes/analysis/texels.h"
#include "passes/guard/describe.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/faults.h"
#include "passes/guard/forecast.h"
#include "passes/guard/handles.h"

/* Of vector operations between a coordinate and the words that it is made of. */
#define MAX_COORDINATE_DEPTH 4

/* As words. The last coordinate may be a layer. */
struct position {
    spvd_id coordinates[4], level, sample;
};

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
                          spvd_id level, struct offender *first)
{
    spvd_id type = spvd_type_vector(b, b->u32, texel->dimensions + texel->is_arrayed);
    if (!texel->has_levels)
        return spvd_value(b, SpvOpImageQuerySize, type, image);
    spvd_id zero = spvd_u32(b, 0);
    compare(b, first, SPVD_AXIS_LEVEL, level, spvd_value(b, SpvOpImageQueryLevels, b->u32, image));
    return spvd_value(b, SpvOpImageQuerySizeLod, type, image,
                      spvd_select(b, spvd_test_k(b, SpvOpIEqual, first->axis, 0), level, zero));
}

static uint32_t coordinate_count(const struct spvd_texel *texel)
{
    return texel->dimensions + (texel->is_arrayed || texel->is_cube);
}

static struct position position_of(struct spvd_builder *b, const struct spvd_texel *texel)
{
    struct position at = { .level =
                               texel->level ? spvd_index_value(b, texel->level) : spvd_u32(b, 0) };
    at.sample = texel->sample ? spvd_index_value(b, texel->sample) : 0;
    for (uint32_t i = 0; i < coordinate_count(texel); i++) {
        at.coordinates[i] = spvd_index_component(b, texel->coordinate, i);
        if (texel->offset && i < texel->dimensions)
            at.coordinates[i] = spvd_math(b, SpvOpIAdd, at.coordinates[i],
                                          spvd_index_component(b, texel->offset, i));
    }
    return at;
}

/* A uvec3 of the fields of struct offender. */
static spvd_id find_offender(struct spvd_guard *g, const struct spvd_access *access,
                             const struct spvd_texel *texel, const struct position *at)
{
    struct spvd_builder *b = g->b;
    spvd_id zero = spvd_u32(b, 0);
    struct offender first = { zero, zero, zero };
    spvd_require_capability(b, SpvCapabilityImageQuery);
    spvd_id image = spvd_image_here(g, access);
    spvd_id size = query_size(b, texel, image, at->level, &first);
    spvd_id width = texel->dimensions + texel->is_arrayed == 1 ? size : spvd_extract(b, size, 0);

    for (uint32_t i = 0; i < texel->dimensions; i++)
        compare(b, &first, SPVD_AXIS_X + i, at->coordinates[i],
                i ? spvd_extract(b, size, i) : width);
    if (texel->is_arrayed || texel->is_cube) {
        spvd_id layers =
            texel->is_arrayed ? spvd_extract(b, size, texel->dimensions) : spvd_u32(b, 1);
        compare(b, &first, SPVD_AXIS_LAYER, at->coordinates[texel->dimensions],
                texel->is_cube ? spvd_math_k(b, SpvOpIMul, layers, 6) : layers);
    }
    if (texel->sample)
        compare(b, &first, SPVD_AXIS_SAMPLE, at->sample,
                spvd_value(b, SpvOpImageQuerySamples, b->u32, image));
    /* A null descriptor has no size, and is never a fault. */
    spvd_id axis = spvd_select(b, spvd_test_k(b, SpvOpIEqual, width, 0), zero, first.axis);
    return spvd_value(b, SpvOpCompositeConstruct, spvd_type_vector(b, b->u32, 3), first.value, axis,
                      first.limit);
}

/* Only a live descriptor may be asked for its size. Any other gives zeros. */
static spvd_id find_offender_if_live(struct spvd_guard *g, const struct spvd_access *access,
                                     const struct spvd_descriptor *descriptor,
                                     const struct spvd_texel *texel, struct position at)
{
    struct spvd_builder *b = g->b;
    spvd_id uvec3 = spvd_type_vector(b, b->u32, 3);
    struct spvd_if live = spvd_if_begin(b, spvd_descriptor_is_live(g, descriptor), 0);
    spvd_id offender = find_offender(g, access, texel, &at);
    spvd_if_end(b, &live);
    return spvd_if_phi(b, &live, 0, uvec3, offender, spvd_zero(b, uvec3));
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
    spvd_id offender =
        find_offender_if_live(g, probe->access, probe->descriptor, &texel, position_of(b, &texel));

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

/* The most that a component of a coordinate can be, as spvd_foresee_bound gives it. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_COORDINATE_DEPTH */
static spvd_id foresee_component(struct spvd_guard *g, struct spvd_forecast *forecast,
                                 spvd_id value, uint32_t i, int depth)
{
    struct spvd_builder *b = g->b;
    const struct spvd_module *module = g->module;
    const uint32_t *def = spvd_def(module, value);
    spvd_id type = spvd_type_of(module, value);
    uint32_t count, op = depth < MAX_COORDINATE_DEPTH ? spvd_inst_op(def) : SpvOpNop;
    bool has_words = spvd_inst_op(spvd_scalar_of(module, type, &count)) == SpvOpTypeInt &&
                     spvd_scalar_bits(module, type) == 32;
    if (count == 1 || !has_words)
        return spvd_foresee_bound(forecast, value, SPVD_MOST);
    if (spvd_change_of(forecast->loop, value) == SPVD_UNCHANGING) {
        if (!forecast->intervals)
            return 0;
        spvd_id words = spvd_early_value(forecast->intervals, value),
                uvec = spvd_type_vector(b, b->u32, count);
        return spvd_extract(b, type == uvec ? words : spvd_value(b, SpvOpBitcast, uvec, words), i);
    }
    if (op == SpvOpCompositeConstruct && spvd_inst_words(def) == 3 + count && i < count)
        return spvd_foresee_bound(forecast, def[3 + i], SPVD_MOST);
    if (op == SpvOpBitcast && spvd_scalar_bits(module, spvd_type_of(module, def[3])) == 32)
        return foresee_component(g, forecast, def[3], i, depth + 1);
    if (op != SpvOpIAdd)
        return spvd_foresee_bound(forecast, value, SPVD_MOST);
    spvd_id left = foresee_component(g, forecast, def[3], i, depth + 1);
    spvd_id right = foresee_component(g, forecast, def[4], i, depth + 1);
    return left && right ? spvd_exact(forecast->intervals, SpvOpIAddCarry, left, right) : 0;
}

/* Whether spvd_image_here can get the image before the loop. */
static bool is_at_hand(const struct spvd_counted_loop *loop, spvd_id image)
{
    const struct spvd_loop_inst *def = spvd_loop_def(loop, image);
    if (def && spvd_inst_op(def->inst) == SpvOpImage)
        def = spvd_loop_def(loop, def->inst[3]);
    return !def || (spvd_inst_op(def->inst) == SpvOpLoad && !spvd_loop_def(loop, def->inst[3]));
}

/* Every texel is inside if the furthest is, on the smallest level. */
static void foresee_texel(struct spvd_guard *g, struct spvd_forecast *forecast,
                          const struct spvd_access *access)
{
    struct spvd_builder *b = g->b;
    struct spvd_texel texel;
    if (!spvd_texel_of(g->module, access, &texel) || texel.problem || spvd_why_no_query(g, access))
        return;
    const uint32_t *pointer = access->origin->texel_pointer;
    forecast->is_refused |=
        texel.offset || !(pointer ? !spvd_loop_def(forecast->loop, pointer[3])
                                  : is_at_hand(forecast->loop, access->inst[access->word]));
    struct position most = { .level = texel.level
                                          ? spvd_foresee_bound(forecast, texel.level, SPVD_MOST)
                                          : 0 };
    most.sample = texel.sample ? spvd_foresee_bound(forecast, texel.sample, SPVD_MOST) : 0;
    for (uint32_t i = 0; i < coordinate_count(&texel); i++)
        most.coordinates[i] = foresee_component(g, forecast, texel.coordinate, i, 0);
    if (!forecast->intervals)
        return;
    most.level = most.level ? most.level : spvd_u32(b, 0);
    spvd_id offender =
        find_offender_if_live(g, access, spvd_descriptor_of(g, access->origin), &texel, most);
    spvd_forecast_require(forecast, spvd_test_k(b, SpvOpIEqual, spvd_extract(b, offender, 1), 0));
}

static void foresee_instruction(struct spvd_guard *g, struct spvd_forecast *forecast,
                                const uint32_t *inst)
{
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    if (spvd_op_info(spvd_inst_op(inst))->op_class != SPVD_CLASS_ACCESS)
        return;
    for (uint32_t i = spvd_accesses_of(g->analysis, inst, accesses); i-- > 0;)
        foresee_texel(g, forecast, &accesses[i]);
}

const struct spvd_hooks spvd_image_hooks = { .access = check_texel,
                                             .foresee = foresee_instruction };
