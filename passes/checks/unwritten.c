/* unwritten: a value from a buffer or an image that nothing wrote, once it is used. Every store
 * marks the resource's shadow, and a read that finds no mark there is a source. */
#include "passes/guard/describe.h"
#include "passes/guard/extent.h"
#include "passes/guard/mapped.h"
#include "passes/guard/samples.h"
#include "passes/runtime/written_buffers.h"
#include "passes/runtime/written_images.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/engine.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/undefined.h"

#define MOST_OFFSET 0x7fff0000u /* so that no run's end wraps */
#define MOST_TEXEL (MOST_OFFSET / 32)

static bool reads(const struct spvd_access *access)
{
    return access->kind != SPVD_ACCESS_WRITE && spvd_inst_op(access->inst) != SpvOpAtomicStore;
}

static bool may_write(const struct spvd_access *access)
{
    return spvd_access_writes(access) ||
           spvd_op_info(spvd_inst_op(access->inst))->op_class == SPVD_CLASS_UNKNOWN;
}

/* An attachment counts as written once its render pass begins. */
static bool may_be_unwritten(const struct spvd_module *module, const struct spvd_access *access)
{
    const uint32_t *image =
        spvd_access_has_handle(module, access) ? spvd_image_touched(module, access) : NULL;
    return reads(access) && spvd_touches_memory(module, access) &&
           !(image && image[SPVD_IMAGE_DIM] == SpvDimSubpassData);
}

static bool is_source(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    return info->op_class == SPVD_CLASS_ACCESS && !(info->flags & SPVD_OP_COOPERATIVE) &&
           !spvd_driver_may_end_loops(g->rt) &&
           spvd_scalars_of(g->analysis, spvd_inst_result(inst)) &&
           spvd_accesses_of(g->analysis, inst, accesses) && may_be_unwritten(g->module, accesses);
}

/* ---- Where an access goes ---- */

struct target {
    const struct spvd_access *access;
    spvd_id view;
    spvd_id offset; /* of bytes, or of a texel buffer's texel */
    struct spvd_runs runs;
    struct spvd_texel texel;
};

static const char *why_no_view(struct spvd_guard *g, const struct spvd_probe *probe)
{
    const struct spvd_access *access = probe->access;
    if (probe->problem)
        return probe->problem;
    if (!probe->is_address)
        return spvd_origin_is_opaque(access->origin)
                   ? "a descriptor buffer does not show which resource it is"
                   : spvd_why_no_entry(access->origin);
    return spvd_why_no_bits(g->module, access->inst[access->word]);
}

static const char *why_no_place(struct spvd_guard *g, struct target *target)
{
    const struct spvd_access *access = target->access;
    struct spvd_sampling sampling;
    if (!spvd_access_has_handle(g->module, access))
        return access->problem ? access->problem
                               : spvd_runs_of_access(g->analysis, access, true, &target->runs);
    if (access->footprint == SPVD_FOOTPRINT_TEXEL ||
        spvd_read_sampling(spvd_inst_op(access->inst), &sampling))
        return NULL;
    return spvd_texel_of(g->module, access, &target->texel) ? target->texel.problem
                                                            : "its texel is not known";
}

static spvd_id view_of(struct spvd_guard *g, const struct spvd_probe *probe)
{
    const spvd_id pointer = probe->access->inst[probe->access->word];
    if (probe->is_address)
        return spvd_view_at_address(
            g->rt, spvd_address_bits(g->b, pointer, spvd_type_of(g->module, pointer)));
    spvd_id slot = spvd_use(g->rt, probe->descriptor->fields[SPVD_FIELD_SLOT]);
    return spvd_view_of_slot(g->rt, slot, spvd_names_descriptor(g, probe->descriptor));
}

static void locate(struct spvd_guard *g, const struct spvd_probe *probe, struct target *target)
{
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = probe->access;
    target->view = view_of(g, probe);
    if (access->footprint == SPVD_FOOTPRINT_TEXEL) {
        spvd_id texel = spvd_index_component(b, access->operand, 0);
        texel = spvd_min(b, texel, spvd_u32(b, MOST_TEXEL));
        target->offset = spvd_math(b, SpvOpIMul, texel, SPVD_VIEW_FIELD(b, target->view, stride));
    } else if (probe->is_address) {
        target->offset = spvd_u32(b, 0);
    } else if (!spvd_access_has_handle(g->module, access)) {
        target->offset =
            spvd_use(g->rt, spvd_offset_of(g, access->origin, probe->descriptor, 0, MOST_OFFSET));
    }
}

/* Runs are taken a few words at a time. Returns false after the last such piece. */
static bool next_piece(const struct spvd_runs *runs, uint32_t *index, struct spvd_run *piece)
{
    const struct spvd_run *run = &runs->items[*index];
    uint32_t first = piece->size ? piece->first + piece->size : run->first;
    if (first == run->first + run->size) {
        if (++*index == runs->count)
            return false;
        first = (++run)->first;
    }
    *piece =
        (struct spvd_run){ first, MIN(run->first + run->size - first, SPVD_MOST_BYTES_AT_ONCE) };
    return true;
}

/* A bit for each byte of a piece that a scalar of the access takes. */
static uint32_t bytes_in_piece(struct spvd_guard *g, const struct spvd_access *access,
                               uint32_t index, struct spvd_run piece)
{
    const struct spvd_run scalar =
        spvd_scalar_bytes(g->analysis, spvd_object_accessed(g->module, access), index);
    const uint32_t first = MAX(scalar.first, piece.first);
    const uint32_t end = MIN(scalar.first + scalar.size, piece.first + piece.size);
    return first < end ? ((1u << (end - first)) - 1) << (first - piece.first) : 0;
}

static spvd_id level_of_texel(struct spvd_builder *b, const struct spvd_texel *texel)
{
    return texel->level ? spvd_index_value(b, texel->level) : spvd_u32(b, 0);
}

/* ---- Reads ---- */

/* An atomic that builds on what it finds uses that. An AND may be meant to clear it. */
static void give_shadow(struct spvd_tracer *t, uint32_t index, spvd_id shadow)
{
    const uint32_t op = spvd_inst_op(t->inst);
    if (spvd_op_info(op)->flags & SPVD_OP_ATOMIC && op != SpvOpAtomicLoad &&
        op != SpvOpAtomicExchange && op != SpvOpAtomicAnd)
        spvd_sink(t, shadow, spvd_number_sink(t, SPVD_CHECK_UNWRITTEN));
    else
        spvd_spoil(t, index, shadow);
}

/* A scalar with any written byte is taken for good, as a word that is filled field by field is. */
static void read_bytes(struct spvd_tracer *t, const struct target *target, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    struct spvd_run piece = { 0 };
    for (uint32_t run = 0; next_piece(&target->runs, &run, &piece);) {
        spvd_id unwritten = spvd_unwritten_bytes(
            t->g->rt, target->view, spvd_math_k(b, SpvOpIAdd, target->offset, piece.first),
            piece.size, target->runs.unit >= 4);
        for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, t->inst[2]); i++) {
            const uint32_t own = bytes_in_piece(t->g, target->access, i, piece);
            if (own)
                give_shadow(t, i,
                            spvd_shadow_if(
                                b,
                                spvd_test_k(b, SpvOpIEqual,
                                            spvd_math_k(b, SpvOpBitwiseAnd, unwritten, own), own),
                                shadow));
        }
    }
}

static spvd_id is_texel_unwritten(struct spvd_guard *g, const struct spvd_probe *probe,
                                  const struct target *target)
{
    struct spvd_builder *b = g->b;
    struct spvd_sampling sampling;
    if (target->offset)
        return spvd_test_k(b, SpvOpINotEqual,
                           spvd_unwritten_bytes(g->rt, target->view, target->offset, 1, false), 0);
    if (!spvd_read_sampling(spvd_inst_op(target->access->inst), &sampling)) {
        spvd_id level = level_of_texel(b, &target->texel);
        return spvd_is_level_unwritten(g->rt, target->view, level,
                                       spvd_layer_of_texel(b, &target->texel), false);
    }
    const uint32_t later_levels = (1u << SPVD_VIEW_LAYERS_SHIFT) - 2;
    spvd_id has_levels = spvd_has_bits(b, SPVD_VIEW_FIELD(b, target->view, extent), later_levels);
    const struct spvd_sampled at =
        spvd_locate_sample(g, target->access, sampling,
                           spvd_and(b, has_levels, spvd_descriptor_is_live(g, probe->descriptor)));
    return spvd_is_level_unwritten(g->rt, target->view, at.level, at.layer, true);
}

static void judge_read(struct spvd_tracer *t, const struct spvd_probe *probe,
                       const struct target *target, const struct spvd_site *site)
{
    struct spvd_builder *b = t->b;
    spvd_id shadow = spvd_source_shadow(
        t, site, SPVD_UNWRITTEN_SHADOW(target->offset ? SPVD_MEMORY_BUFFER : SPVD_MEMORY_IMAGE));
    if (probe->passes)
        shadow = spvd_shadow_if(b, probe->passes, shadow);
    if (target->runs.count) {
        read_bytes(t, target, shadow);
        return;
    }
    shadow = spvd_shadow_if(b, is_texel_unwritten(t->g, probe, target), shadow);
    /* A sparse read first says whether its texel is resident. */
    const bool is_sparse = spvd_def_op(t->module, t->inst[1]) == SpvOpTypeStruct;
    for (uint32_t i = is_sparse; i < spvd_scalars_of(t->analysis, t->inst[2]); i++)
        give_shadow(t, i, shadow);
}

/* ---- Stores ---- */

/* Whether a shadow is that of a plain copy. What shared memory seems to lack may yet be vetoed. */
static spvd_id is_undefined_copy(struct spvd_builder *b, spvd_id shadow)
{
    spvd_id memory = spvd_math_k(b, SpvOpBitwiseAnd, shadow, SPVD_SHADOW_WHAT(15));
    spvd_id is_sure = spvd_test_k(b, SpvOpINotEqual, memory, SPVD_SHADOW_WHAT(SPVD_MEMORY_SHARED));
    return spvd_and(b, is_sure, spvd_has_bits(b, shadow, SPVD_SHADOW_IS_COPY));
}

static spvd_id undefined_words(struct spvd_guard *g, const struct spvd_access *access,
                               const struct spvd_shadow *stored, struct spvd_run piece)
{
    struct spvd_builder *b = g->b;
    spvd_id all = spvd_u32(b, 0);
    for (uint32_t i = 0; i < stored->count; i++) {
        const uint32_t bytes = stored->words[i] ? bytes_in_piece(g, access, i, piece) : 0;
        uint32_t words = 0;
        for (uint32_t word = 0; bytes >> 4 * word; word++)
            words |= (bytes >> 4 * word & 1) << word;
        if (words)
            all = spvd_select(b, is_undefined_copy(b, stored->words[i]),
                              spvd_math_k(b, SpvOpBitwiseOr, all, words), all);
    }
    return all;
}

static void mark_words(struct spvd_guard *g, const struct target *target)
{
    struct spvd_tracer *t = spvd_tracer_of(g, SPVD_CHECK_UNWRITTEN);
    const uint32_t *inst = target->access->inst;
    struct spvd_shadow stored = { 0 };
    if (t && spvd_inst_op(inst) == SpvOpStore &&
        spvd_traced(t, inst[2])->checks & t->checks_finding_unwritten)
        spvd_shadow_of(t, inst[2], &stored);
    struct spvd_run piece = { 0 };
    for (uint32_t run = 0; next_piece(&target->runs, &run, &piece);) {
        spvd_id offset = spvd_math_k(g->b, SpvOpIAdd, target->offset, piece.first);
        spvd_mark_words(g->rt, target->view, offset, piece.size / 4,
                        undefined_words(g, target->access, &stored, piece));
    }
}

static void mark(struct spvd_guard *g, const struct target *target)
{
    struct spvd_builder *b = g->b;
    const struct spvd_runs *runs = &target->runs;
    if (!target->offset) {
        spvd_id level = level_of_texel(b, &target->texel);
        spvd_mark_level(g->rt, target->view, level, spvd_layer_of_texel(b, &target->texel));
    } else if (!runs->count) {
        spvd_mark_bytes(g->rt, target->view, target->offset,
                        SPVD_VIEW_FIELD(b, target->view, stride));
    } else if (runs->unit >= 4) {
        mark_words(g, target);
    } else {
        for (const struct spvd_run *run = runs->items; run < runs->items + runs->count; run++) {
            spvd_id offset = spvd_math_k(b, SpvOpIAdd, target->offset, run->first);
            spvd_mark_bytes(g->rt, target->view, offset, spvd_u32(b, run->size));
        }
    }
}

/* ---- The walk ---- */

static const char *why_not_read(struct spvd_guard *g, const struct spvd_access *access)
{
    if (g->b->function->flags & SPVD_FUNCTION_IS_CALLBACK)
        return "a matrix instruction calls the function";
    return is_source(g, access->inst)
               ? NULL
               : "what it reads is too large to follow, or is copied to other memory";
}

static bool is_worth_reading(struct spvd_tracer *t, const struct spvd_access *access)
{
    return t && (access->kind == SPVD_ACCESS_ATOMIC || spvd_in_slice(t, access->inst[2]));
}

static void check_access(struct spvd_guard *g, struct spvd_probe *probe)
{
    const struct spvd_access *access = probe->access;
    const bool writes = may_write(access), may_miss = may_be_unwritten(g->module, access);
    if (!writes && !may_miss)
        return;
    struct spvd_site site = spvd_site_of(g, access->inst, SPVD_CHECK_UNWRITTEN);
    site.access = access->kind;
    spvd_site_describe(g, access->origin, &site);
    if (spvd_driver_may_end_loops(g->rt)) {
        spvd_sites_decline(g->sites, site, SPVD_COUNTS_OUR_LOOPS);
        return;
    }
    struct target target = { .access = access };
    const char *no_view = why_no_view(g, probe);
    const char *problem = no_view ? no_view : why_no_place(g, &target);
    const char *not_read = problem || !may_miss ? problem : why_not_read(g, access);
    if (not_read)
        spvd_sites_decline(g->sites, site, not_read);
    struct spvd_tracer *t = spvd_tracer_of(g, SPVD_CHECK_UNWRITTEN);
    const bool is_read = may_miss && !not_read && is_worth_reading(t, access);
    if (!is_read && !writes)
        return;

    spvd_cursor_before(g->b, access->inst);
    if (writes)
        spvd_site_add(g, &site);
    if (problem) {
        spvd_mark_whole(g->rt, no_view ? spvd_constant(g->b, SpvOpConstantNull, g->b->uvec4)
                                       : view_of(g, probe));
        return;
    }
    locate(g, probe, &target);
    if (is_read)
        judge_read(t, probe, &target, &site);
    if (writes)
        mark(g, &target);
}

const struct spvd_hooks spvd_unwritten_hooks = {
    .access = check_access,
    .tracing = &(const struct spvd_tracing){ &spvd_undefined_rules, is_source, .names_use = true,
                                             .finds_unwritten = true },
};
