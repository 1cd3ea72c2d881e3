/* mismatch: an instruction needs a trait that its descriptor lacks. One that holds another kind of
 * resource, or a structure that was never built, is guarded. The rest give only undefined values.
 */
#include "passes/analysis/touched.h"
#include "passes/guard/describe.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/faults.h"
#include "passes/guard/forecast.h"
#include "passes/runtime/command_state.h"
#include "passes/runtime/places.h"

enum { RECENT_TESTS = 32 };

/* A test is not reported again where it has been made already. */
struct tests {
    struct test {
        const struct spvd_descriptor *descriptor;
        uint32_t needs;
        struct spvd_walked_block block;
    } recent[RECENT_TESTS];
    uint32_t count;
};

static uint32_t image_operands(const uint32_t *inst)
{
    const uint32_t op = spvd_inst_op(inst);
    struct spvd_sampling sampling;
    if (spvd_read_sampling(op, &sampling))
        return spvd_inst_word(inst, sampling.operands_word);
    return spvd_op_names_texel(op) ? spvd_inst_word(inst, op == SpvOpImageWrite ? 4 : 5) : 0;
}

static bool compares(const uint32_t *inst)
{
    const uint32_t op = spvd_inst_op(inst);
    struct spvd_sampling sampling;
    return spvd_read_sampling(op, &sampling) && sampling.operands_word == 6 &&
           op != SpvOpImageGather && op != SpvOpImageSparseGather;
}

static uint32_t needs_of_sampler(const uint32_t *inst, const uint32_t *image)
{
    const uint32_t offsets = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
                             SpvImageOperandsConstOffsetsMask;
    struct spvd_sampling sampling;
    if (!spvd_read_sampling(spvd_inst_op(inst), &sampling))
        return 0;
    const bool is_plain = !compares(inst) && !sampling.projects &&
                          !(image_operands(inst) & offsets) &&
                          !(spvd_op_info(spvd_inst_op(inst))->flags & SPVD_OP_IMPLICIT_LOD) &&
                          image[SPVD_IMAGE_DIM] <= SpvDim2D && !image[SPVD_IMAGE_ARRAYED];
    return (compares(inst) ? SPVD_TRAIT_COMPARING : SPVD_TRAIT_NOT_COMPARING) |
           (is_plain ? 0 : SPVD_TRAIT_NORMALIZED);
}

/* An operand may say how to extend an integer, and the type's own sign then does not count. */
static uint32_t needs_of_numbers(const struct spvd_module *module, const uint32_t *inst,
                                 const uint32_t *image)
{
    const uint32_t *texel = spvd_def(module, image[SPVD_IMAGE_SAMPLED_TYPE]),
                   operands = image_operands(inst);
    if (spvd_inst_op(texel) != SpvOpTypeInt)
        return SPVD_TRAIT_FLOATS;
    const bool is_signed = operands & SpvImageOperandsSignExtendMask ||
                           (texel[3] && !(operands & SpvImageOperandsZeroExtendMask));
    return is_signed ? SPVD_TRAIT_SIGNED : SPVD_TRAIT_UNSIGNED;
}

static uint32_t needs_of_image(const struct spvd_module *module, const struct spvd_access *access,
                               const uint32_t *image)
{
    const uint32_t view_type = spvd_view_type_of(image);
    const uint32_t needs = needs_of_numbers(module, access->inst, image) |
                           (access->kind == SPVD_ACCESS_ATOMIC ? SPVD_TRAIT_ATOMICS : 0) |
                           (compares(access->inst) ? SPVD_TRAIT_COMPARABLE : 0);
    if (view_type == SPVD_NO_VIEW_TYPE)
        return needs |
               (image[SPVD_IMAGE_DIM] == SpvDimBuffer ? SPVD_TRAIT_TEXEL_BUFFER : SPVD_TRAIT_IMAGE);
    return needs | SPVD_TRAIT_IMAGE | SPVD_TRAIT_FIRST_VIEW << view_type |
           (image[SPVD_IMAGE_MULTISAMPLED] ? SPVD_TRAIT_SEVERAL_SAMPLES : SPVD_TRAIT_ONE_SAMPLE);
}

/* A catalogue tells the types of descriptor apart by itself. */
static bool may_be_of_any_kind(const struct spvd_origin *origin)
{
    const struct spvd_resource *resource =
        origin->kind == SPVD_ORIGIN_RESOURCE ? origin->resource : NULL;
    return resource && !resource->path && resource->binding->type == SPVD_DESCRIPTOR_MUTABLE;
}

/* A catalogue knows a structure only by its address. */
static bool is_structure_of_set(const struct spvd_module *module, const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    const spvd_id type = spvd_type_of(module, access->inst[access->word]);
    return spvd_inst_op(spvd_def(module, type)) == SpvOpTypeAccelerationStructureKHR &&
           !(origin->kind == SPVD_ORIGIN_RESOURCE && origin->resource->path);
}

static uint32_t needs_of(const struct spvd_module *module, const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    const spvd_id used = access->inst[access->word];
    if (is_structure_of_set(module, access))
        return SPVD_TRAIT_BUILT;
    const uint32_t *image = origin->texel_pointer ? spvd_image_type(module, origin->object.type)
                            : spvd_access_has_handle(module, access)
                                ? spvd_image_type(module, spvd_type_of(module, used))
                                : NULL;
    if (!image)
        return may_be_of_any_kind(origin) && spvd_kind_of(module, used) == SPVD_KIND_BUFFER
                   ? SPVD_TRAIT_BUFFER
                   : 0;
    if (spvd_origin_is_sampler(origin))
        return needs_of_sampler(access->inst, image);
    return needs_of_image(module, access, image) |
           (origin->sampler ? 0 : needs_of_sampler(access->inst, image));
}

static bool is_tested(struct spvd_guard *g, const struct spvd_descriptor *descriptor,
                      uint32_t needs)
{
    struct tests *tests = spvd_check_state(g, SPVD_CHECK_MISMATCH, sizeof(*tests));
    for (const struct test *test = tests->recent; test < tests->recent + RECENT_TESTS; test++)
        if (test->descriptor == descriptor && !(needs & ~test->needs) &&
            spvd_has_passed(g, test->block))
            return true;
    tests->recent[tests->count++ % RECENT_TESTS] = (struct test){ descriptor, needs, spvd_here(g) };
    return false;
}

static spvd_id lacks_none(struct spvd_builder *b, spvd_id lacked, uint32_t needs)
{
    return spvd_test_k(b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, lacked, needs), 0);
}

static spvd_id lacked_traits(struct spvd_guard *g, const struct spvd_descriptor *descriptor)
{
    struct spvd_builder *b = g->b;
    spvd_id slot = spvd_use(g->rt, descriptor->fields[SPVD_FIELD_SLOT]);
    spvd_id lacked = spvd_load_for_slot(g->rt, SPVD_VIEW_WORDS,
                                        SPVD_COMMAND_ADDRESS(g->rt, lacked_traits), slot);
    return spvd_select(b, spvd_descriptor_is_live(g, descriptor), lacked, spvd_u32(b, 0));
}

static void check_traits(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    const struct spvd_origin *origin = probe->access->origin;
    const uint32_t needs = probe->is_address ? 0 : needs_of(g->module, probe->access);
    if (needs && probe->problem)
        spvd_probe_decline(probe, SPVD_CHECK_MISMATCH, probe->problem);
    if (!needs || probe->problem)
        return;
    if (origin->resource && origin->resource->sampler_path && needs >= SPVD_TRAIT_COMPARING)
        spvd_probe_decline(probe, SPVD_CHECK_MISMATCH,
                           "the sampler of a combined variable in a heap is not matched");
    const bool is_new = !is_tested(g, probe->descriptor, needs);
    const uint32_t guarded =
        needs & (SPVD_TRAIT_BUILT | (may_be_of_any_kind(origin) ? SPVD_TRAIT_KINDS : 0));
    if (!is_new && !guarded)
        return;
    spvd_id lacked = lacked_traits(g, probe->descriptor);
    if (guarded)
        probe->runs = spvd_and(
            b, probe->runs,
            spvd_or(b, lacks_none(b, lacked, guarded), spvd_is_off(g->rt, SPVD_CHECK_MISMATCH)));
    if (!is_new)
        return;
    struct spvd_site site = spvd_site_of(g, probe->access->inst, SPVD_CHECK_MISMATCH);
    site.access = probe->access->kind;
    site.index = probe->site.index;
    spvd_site_describe(g, origin, &site);
    site.size = needs;
    const struct spvd_operand values[SPVD_FAULT_VALUES] = {
        [SPVD_VALUE_INDEX] = probe->values[SPVD_VALUE_INDEX],
        [SPVD_VALUE_VARIABLE] = probe->values[SPVD_VALUE_VARIABLE],
        [SPVD_VALUE_WHAT] = spvd_run_time(lacked),
        [SPVD_VALUE_COUNT] = probe->values[SPVD_VALUE_COUNT],
    };
    spvd_expect_if_on(g, &site, lacks_none(b, lacked, needs), values);
}

/* An image in a mutable descriptor has a state that any read fits. */
static spvd_id has_traits(struct spvd_guard *g, const struct spvd_access *access)
{
    const uint32_t needs = needs_of(g->module, access);
    return needs ? lacks_none(g->b, lacked_traits(g, spvd_descriptor_of(g, access->origin)), needs)
                 : 0;
}

static void refuse_fast_loop(struct spvd_guard *g, struct spvd_forecast *forecast,
                             const uint32_t *inst)
{
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    if (spvd_op_info(spvd_inst_op(inst))->op_class != SPVD_CLASS_ACCESS)
        return;
    for (uint32_t i = spvd_accesses_of(g->analysis, inst, accesses); i-- > 0;)
        forecast->is_refused |= needs_of(g->module, &accesses[i]) != 0;
}

const struct spvd_hooks spvd_mismatch_hooks = {
    .access = check_traits,
    .fast_read = has_traits,
    .foresee = refuse_fast_loop,
};
