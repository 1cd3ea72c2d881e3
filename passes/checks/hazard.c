/* hazard: notes what each command really touches, and which other commands it meets there. The
 * layer knows the barriers, and judges. */
#include "passes/analysis/sync.h"
#include "passes/analysis/touched.h"
#include "passes/analysis/vertex_inputs.h"
#include "passes/checks/hazard/images.h"
#include "passes/checks/hazard/queue.h"
#include "passes/guard/describe.h"
#include "passes/guard/extent.h"
#include "passes/guard/mapped.h"
#include "passes/guard/rolled_loops.h"
#include "passes/guard/sites.h"

static enum spvd_use_of_memory use_of(struct spvd_guard *g, const struct spvd_access *access,
                                      const uint32_t *image)
{
    const struct spvd_resource *resource = access->origin->resource;
    if (image && image[SPVD_IMAGE_DIM] == SpvDimSubpassData)
        return SPVD_READS_INPUT_ATTACHMENT;
    if (image && image[SPVD_IMAGE_SAMPLED] == 1)
        return SPVD_READS_SAMPLED;
    if (resource && resource->row.type == SPVD_DESCRIPTOR_UNIFORM_BUFFER)
        return SPVD_READS_UNIFORM;
    const struct spvd_order order =
        spvd_order_at(g->analysis, access->inst, image ? SPVD_IN_IMAGES : SPVD_IN_BUFFERS);
    bool is_in_order = access->kind == SPVD_ACCESS_ATOMIC || order.is_locked ||
                       order.acquired == SPVD_REACHES_ALL || order.released == SPVD_REACHES_ALL;
    if (spvd_access_writes(access))
        return is_in_order ? SPVD_WRITES_IN_ORDER : SPVD_WRITES_STORAGE;
    return is_in_order ? SPVD_READS_IN_ORDER : SPVD_READS_STORAGE;
}

static const char *why_nothing_is_noted(struct spvd_guard *g)
{
    if (spvd_driver_may_end_loops(g->rt))
        return SPVD_COUNTS_OUR_LOOPS;
    if (g->b->function->flags & SPVD_FUNCTION_IS_CALLBACK)
        return "a matrix instruction calls the function";
    return g->sites->checked.count >> SPVD_ITEM_FORM_SHIFT
               ? "the module has too many sites to tell them all apart"
               : NULL;
}

static const char *why_not_noted(struct spvd_guard *g, const struct spvd_probe *probe,
                                 struct spvd_runs *runs)
{
    const struct spvd_access *access = probe->access;
    const char *problem =
        why_nothing_is_noted(g) ? why_nothing_is_noted(g) : spvd_why_no_entry(access->origin);
    if (problem || probe->problem || spvd_access_has_handle(g->module, access))
        return problem ? problem : probe->problem;
    problem = probe->is_address ? spvd_why_no_bits(g->module, access->inst[access->word]) : NULL;
    problem = problem ? problem : access->problem;
    return problem ? problem : spvd_runs_of_access(g->analysis, access, true, runs);
}

static spvd_id item_of(struct spvd_builder *b, uint32_t site, enum spvd_note_form form,
                       enum spvd_use_of_memory use)
{
    return spvd_u32(b, site | (uint32_t)form << SPVD_ITEM_FORM_SHIFT |
                           (uint32_t)use << SPVD_ITEM_USE_SHIFT);
}

static void queue_bytes(struct spvd_guard *g, const struct spvd_probe *probe,
                        const struct spvd_runs *runs, uint32_t site)
{
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = probe->access;
    const enum spvd_note_form form = probe->is_address ? SPVD_FORM_ADDRESS : SPVD_FORM_BUFFER;
    const spvd_id item = item_of(b, site, form, use_of(g, access, NULL));
    struct spvd_address start;
    spvd_id happens = probe->passes;
    if (probe->is_address) {
        start = spvd_pointer_bits(b, access->inst[access->word]);
    } else {
        /* So that no run's end wraps. */
        const uint32_t ceiling = INT32_MAX;
        start.low = spvd_use(g->rt, probe->descriptor->fields[SPVD_FIELD_SLOT]);
        start.high =
            spvd_use(g->rt, spvd_offset_of(g, access->origin, probe->descriptor, 0, ceiling));
        happens = spvd_test_k(b, SpvOpULessThan, start.high, ceiling);
        happens = spvd_and(b, happens, spvd_names_descriptor(g, probe->descriptor));
    }
    for (const struct spvd_run *run = runs->items; run < runs->items + runs->count; run++) {
        struct spvd_address at = start;
        if (probe->is_address)
            at = spvd_address_plus(b, start, run->first);
        else if (run->first)
            at.high = spvd_math_k(b, SpvOpIAdd, start.high, run->first);
        spvd_queue_access(
            g, (struct spvd_queued_access){ at.low, at.high, spvd_u32(b, run->size), item }, form,
            happens);
    }
}

static void queue_texels(struct spvd_guard *g, const struct spvd_probe *probe, uint32_t site)
{
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = probe->access;
    spvd_id zero = spvd_u32(b, 0);
    struct spvd_image_touch touch = { .form = SPVD_FORM_TEXEL_BUFFER,
                                      .detail = zero,
                                      .layer = zero };
    if (access->footprint == SPVD_FOOTPRINT_TEXEL)
        touch.number = spvd_index_component(b, access->operand, 0);
    else
        touch = spvd_locate_in_image(g, access, probe->descriptor);
    spvd_id item =
        item_of(b, site, touch.form, use_of(g, access, spvd_image_touched(g->module, access)));
    if (touch.layer != zero)
        item = spvd_math(b, SpvOpBitwiseOr, item,
                         spvd_math_k(b, SpvOpShiftLeftLogical, touch.layer, SPVD_ITEM_LAYER_SHIFT));
    spvd_id slot = spvd_use(g->rt, probe->descriptor->fields[SPVD_FIELD_SLOT]);
    spvd_id happens = spvd_and(b, touch.is_inside, spvd_names_descriptor(g, probe->descriptor));
    spvd_queue_access(g, (struct spvd_queued_access){ slot, touch.number, touch.detail, item },
                      touch.form, happens);
}

static void note_access(struct spvd_guard *g, struct spvd_probe *probe)
{
    const struct spvd_access *access = probe->access;
    if (!spvd_touches_memory(g->module, access))
        return;
    struct spvd_site site = spvd_site_of(g, access->inst, SPVD_CHECK_HAZARD);
    site.access = access->kind;
    spvd_site_describe(g, access->origin, &site);
    struct spvd_runs runs = { .count = 0 };
    const char *problem = why_not_noted(g, probe, &runs);
    if (problem) {
        spvd_sites_decline(g->sites, site, problem);
        return;
    }
    spvd_keep_loops_rolled(g);
    spvd_cursor_before(g->b, access->inst);
    if (spvd_access_has_handle(g->module, access))
        queue_texels(g, probe, spvd_site_add(g, &site));
    else
        queue_bytes(g, probe, &runs, spvd_site_add(g, &site));
}

static void note_vertex_inputs(struct spvd_guard *g, const uint32_t *load, uint32_t locations)
{
    struct spvd_builder *b = g->b;
    struct spvd_site site = spvd_site_of(g, load, SPVD_CHECK_HAZARD);
    site.access = SPVD_ACCESS_READ;
    if (why_nothing_is_noted(g)) {
        spvd_sites_decline(g->sites, site, why_nothing_is_noted(g));
        return;
    }
    spvd_cursor_before(b, load);
    spvd_id item =
        item_of(b, spvd_site_add(g, &site), SPVD_FORM_VERTEX_INPUT, SPVD_READS_VERTEX_INPUT);
    for (spvd_id zero = spvd_u32(b, 0); locations; locations &= locations - 1) {
        spvd_id location = spvd_u32(b, (uint32_t)__builtin_ctz(locations));
        spvd_queue_access(g, (struct spvd_queued_access){ location, zero, zero, item },
                          SPVD_FORM_VERTEX_INPUT, 0);
    }
}

static void check_instruction(struct spvd_guard *g, const uint32_t *inst)
{
    const struct spvd_inputs_read read = spvd_vertex_inputs_read(g->analysis, inst);
    if (read.lack)
        spvd_sites_decline_once(g->sites, spvd_site_of(g, inst, SPVD_CHECK_HAZARD), read.lack);
    if (read.locations)
        note_vertex_inputs(g, inst, read.locations);
    else if (spvd_inst_op(inst) == SpvOpFunctionCall)
        spvd_queue_before_call(g, inst);
}

const struct spvd_hooks spvd_hazard_hooks = {
    .access = note_access,
    .classes = SPVD_CLASS_BIT(ACCESS) | SPVD_CLASS_BIT(CALL),
    .instruction = check_instruction,
    .block_start = spvd_queue_enter_block,
    .block_end = spvd_queue_leave_block,
    .before_exit = spvd_queue_before_exit,
};
