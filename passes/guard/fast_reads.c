#include "passes/guard/fast_reads.h"

#include "passes/analysis/halves.h"
#include "passes/guard/chains.h"
#include "passes/guard/clusters.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/halves.h"
#include "passes/guard/lookups.h"
#include "passes/guard/rewrite.h"
#include "passes/runtime/memory.h"

#define MAX_READ_BYTES 256u

/* What the test of a read needs. Its outermost run-time index is compared with the elements that
 * the buffer has room for, and each other one with the length of its array. */
struct read {
    struct spvd_access access;
    const uint32_t *line;
    const struct spvd_step *outermost; /* or NULL */
    uint32_t end;                      /* of its bytes, where that index is zero */
    bool is_address;
    const struct spvd_lookup *lookup;
    struct spvd_descriptor *descriptor;
    spvd_id type, fast, guarded; /* as it goes through the phi */
};

struct spvd_fast_reads {
    struct spvd_read_run run;
    struct read reads[SPVD_MAX_RUN_READS];
};

static bool measure(const struct spvd_module *module, struct read *read)
{
    const struct spvd_access *access = &read->access;
    uint64_t end = (uint64_t)access->origin->offset + access->extent.size;
    for (const struct spvd_step *step = access->origin->steps; step; step = step->outer) {
        if (!step->index)
            continue;
        if (!step->stride || (read->is_address && step->stride % MAX(access->alignment, 1)))
            return false;
        if (read->outermost) {
            int64_t length = spvd_fixed_length(module, read->outermost->container);
            if (length <= 0 || length > SPVD_SCRATCH_HALF)
                return false;
            end += (uint64_t)(length - 1) * read->outermost->stride;
        }
        read->outermost = step;
    }
    read->end = (uint32_t)end;
    return end <= SPVD_SCRATCH_HALF;
}

static bool suits_phi(struct spvd_guard *g, const uint32_t *load)
{
    uint32_t count, scalar = spvd_inst_op(spvd_scalar_of(g->module, load[1], &count));
    return !(spvd_info(g->module, load[1])->flags & SPVD_ID_STORAGE_ONLY) ||
           scalar == SpvOpTypeInt ||
           (scalar == SpvOpTypeFloat &&
            spvd_half_use_of(g->analysis, load[2]) == SPVD_HALF_WIDENED);
}

static bool has_plain_descriptor(const struct spvd_guard *g, const struct spvd_origin *origin)
{
    return origin->kind == SPVD_ORIGIN_RESOURCE && !origin->is_array &&
           !spvd_origin_is_opaque(origin) &&
           (spvd_checks_with(g, SPVD_NEEDS_LIVENESS) || spvd_checks_with(g, SPVD_NEEDS_SIZES));
}

static bool describe_read(struct spvd_guard *g, const uint32_t *load, struct read *read)
{
    struct spvd_access accesses[SPVD_MAX_ACCESSES];
    enum spvd_kind kind = spvd_kind_of(g->module, load[3]);
    if ((kind != SPVD_KIND_BUFFER && kind != SPVD_KIND_ADDRESS) ||
        spvd_is_left_out(g->analysis, load) || spvd_accesses_of(g->analysis, load, accesses) != 1)
        return false;
    *read = (struct read){ .access = accesses[0], .is_address = kind == SPVD_KIND_ADDRESS };
    const struct spvd_access *access = &read->access;
    const struct spvd_origin *origin = access->origin;
    if (access->problem || origin->problem || access->footprint != SPVD_FOOTPRINT_BYTES ||
        access->displacement || access->extent.length || !access->extent.size ||
        access->extent.size > MAX_READ_BYTES || origin->offset < 0 || !suits_phi(g, load))
        return false;
    if (kind == SPVD_KIND_BUFFER)
        return has_plain_descriptor(g, origin) && measure(g->module, read);
    struct spvd_chains chains;
    return spvd_suits_lookup(g, access) && spvd_chains_list(&chains, g->module, origin, load[3]) &&
           measure(g->module, read);
}

static bool accepts(void *user, const uint32_t *load)
{
    struct read read;
    return describe_read(user, load, &read);
}

/* Its guard would also keep the index for a report in every round. */
static bool may_leave_member(const struct spvd_guard *g, const struct read *read)
{
    const struct spvd_step *step = read->outermost;
    return step && !g->runs_once && spvd_checks_with(g, SPVD_NEEDS_MEMBERS) &&
           spvd_def_op(g->module, step->container) == SpvOpTypeArray &&
           spvd_range_at(g->analysis, g->cfg, step->index, g->rpo).most >=
               spvd_fixed_length(g->module, step->container);
}

/* A lone read through a descriptor has one test and one branch either way. Code that runs once
 * gains only where reads can wait for memory together, and would pay for the rest in compile time.
 */
static bool is_worth_a_test(const struct spvd_guard *g, const struct read *reads, uint32_t count)
{
    uint32_t gaining = 0;
    for (const struct read *read = reads; read < reads + count; read++)
        gaining +=
            read->is_address || may_leave_member(g, read) ? 2 : !g->runs_once || read->outermost;
    return gaining > 1;
}

static bool is_wanted(const struct spvd_guard *g)
{
    /* No read may pass a volatile one, and those of members are hard to tell. */
    return !g->module->has_volatile_member && g->rpo >= g->seldom_runs_until &&
           !spvd_checks_with(g, SPVD_NEEDS_EVERY_ROUND) &&
           !(g->request->flags & SPVD_REQUEST_SLOW_COMPILER);
}

const struct spvd_read_run *spvd_fast_reads_find(struct spvd_guard *g, const uint32_t *load)
{
    if (!is_wanted(g) || !accepts(g, load))
        return NULL;
    if (!g->fast_reads) {
        g->fast_reads = spvd_alloc_raw(g->context, 1, sizeof(*g->fast_reads));
        g->fast_reads->run.ran_early = SPVD_NEW(g->context, bool, g->module->bound);
    }
    struct spvd_read_run *run = &g->fast_reads->run;
    struct read *reads = g->fast_reads->reads, *read = reads;
    spvd_read_run_find(run, g->module, g->b->block, load, g->b->line, accepts, g);
    for (const struct spvd_run_inst *each = run->insts; each < run->insts + run->count; each++)
        if (each->role == SPVD_RUN_READS) {
            describe_read(g, each->inst, read);
            read++->line = each->line;
        }
    if (!is_worth_a_test(g, reads, run->read_count))
        return NULL;
    for (const struct spvd_run_inst *each = run->insts; each < run->insts + run->count; each++)
        if (each->role >= SPVD_RUN_MOVES)
            run->ran_early[each->inst[2]] = true;
    return run;
}

bool spvd_ran_early(const struct spvd_guard *g, const uint32_t *inst)
{
    return g->fast_reads && g->fast_reads->run.ran_early[spvd_inst_result(inst)];
}

static spvd_id subtract_or_zero(struct spvd_builder *b, spvd_id value, uint32_t amount)
{
    if (!amount)
        return value;
    return spvd_math_k(b, SpvOpISub, spvd_glsl(b, GLSLstd450UMax, value, spvd_u32(b, amount)),
                       amount);
}

static bool shares_test(const struct read *a, const struct read *b)
{
    if (a->descriptor != b->descriptor || a->access.origin->root != b->access.origin->root)
        return false;
    if (!a->outermost || !b->outermost)
        return a->outermost == b->outermost;
    return a->outermost->index == b->outermost->index &&
           a->outermost->stride == b->outermost->stride;
}

/* A misaligned base has none. A driver may take an offset for signed. */
static spvd_id room_of_address(struct spvd_builder *b, const struct read *read, uint32_t alignment)
{
    struct spvd_address base = spvd_pointer_bits(b, read->access.origin->root);
    spvd_id room = spvd_min(b, spvd_room_of(b, read->lookup, base), spvd_u32(b, INT32_MAX));
    spvd_id odd_bits = spvd_math_k(b, SpvOpBitwiseAnd, base.low, alignment - 1);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, odd_bits, 0), room, spvd_u32(b, 0));
}

/* For the first of the reads that share a test. It counts whole elements, so that one count serves
 * every run on an array. */
static spvd_id fits_in_buffer(struct spvd_guard *g, const struct read *read, const struct read *end)
{
    struct spvd_builder *b = g->b;
    uint32_t furthest = 0, alignment = 1;
    for (const struct read *other = read; other < end; other++)
        if (shares_test(read, other)) {
            furthest = MAX(furthest, other->end);
            alignment = MAX(alignment, other->access.alignment);
        }
    spvd_id room =
        read->is_address
            ? room_of_address(b, read, alignment)
            : spvd_empty_if_null(g, spvd_use(g->rt, read->descriptor->fields[SPVD_FIELD_STATE]));
    uint32_t bias = read->is_address ? 0 : SPVD_STATE_DESTROYED;
    if (!read->outermost)
        return spvd_test_k(b, SpvOpUGreaterThanEqual, room, furthest + bias);
    uint32_t stride = read->outermost->stride;
    room = subtract_or_zero(b, room, bias + furthest - MIN(furthest, stride));
    return spvd_test(b, SpvOpULessThan, spvd_index_value(b, read->outermost->index),
                     spvd_math_k(b, SpvOpUDiv, room, stride));
}

static spvd_id fits_in_arrays(struct spvd_guard *g, const struct read *read)
{
    struct spvd_builder *b = g->b;
    spvd_id fits = 0;
    for (const struct spvd_step *step = read->access.origin->steps;
         read->outermost && step != read->outermost; step = step->outer) {
        uint32_t length = (uint32_t)spvd_fixed_length(g->module, step->container);
        if (step->index && spvd_range_at(g->analysis, g->cfg, step->index, g->rpo).most >= length)
            fits = spvd_and(
                b, fits, spvd_test_k(b, SpvOpULessThan, spvd_index_value(b, step->index), length));
    }
    return fits;
}

static spvd_id all_surely_pass(struct spvd_guard *g, struct read *reads, struct read *end)
{
    spvd_id all = 0;
    for (struct read *read = reads; read < end; read++) {
        if (read->is_address) {
            read->lookup = spvd_look_up(g, &read->access);
            continue;
        }
        read->descriptor = spvd_descriptor_of(g, read->access.origin);
        if (!read->descriptor)
            return spvd_constant(g->b, SpvOpConstantFalse, g->b->bool_type);
        all = spvd_and(g->b, all, spvd_use_unchecked(g, read->descriptor));
    }
    for (const struct read *read = reads; read < end; read++) {
        const struct read *first = reads;
        while (!shares_test(first, read))
            first++;
        if (first == read)
            all = spvd_and(g->b, all, fits_in_buffer(g, read, end));
        all = spvd_and(g->b, all, fits_in_arrays(g, read));
        for (uint32_t i = 0; i < g->checker_count; i++)
            if (g->checkers[i].hooks->fast_read)
                all = spvd_and(g->b, all, g->checkers[i].hooks->fast_read(g, &read->access));
    }
    return all;
}

static spvd_id load_through(struct spvd_builder *b, const struct read *read, spvd_id pointer)
{
    uint32_t *copy = spvd_emit_copy(b, read->access.inst);
    spvd_id value = copy[2] = spvd_new_id(b);
    copy[3] = pointer;
    spvd_inherit(b, value, read->access.inst[2]);
    return value;
}

/* From scratch memory unless hits, and in no branch: lavapipe performs a uniform load that no
 * invocation reaches. */
static spvd_id load_by_address(struct spvd_guard *g, const struct read *read, spvd_id hits)
{
    struct spvd_builder *b = g->b;
    const struct spvd_origin *origin = read->access.origin;
    spvd_id type = spvd_type_of(g->module, origin->root);
    spvd_id own = spvd_address_bits(b, origin->root, type);
    spvd_id bits = spvd_select_typed(b, 0, b->uvec2, 2, hits, own, spvd_scratch_address(g->rt));
    struct spvd_chains chains;
    spvd_chains_list(&chains, g->module, origin, read->access.inst[3]);
    return load_through(
        b, read, spvd_chains_repeat(b, &chains, spvd_address_from_bits(b, type, bits), hits));
}

/* A conversion waits for its load, so all loads come first. */
static void load_unguarded(struct spvd_guard *g, struct read *reads, const struct read *end)
{
    for (struct read *read = reads; read < end; read++)
        if (!read->is_address)
            read->fast = load_through(g->b, read, read->access.inst[3]);
    for (struct read *read = reads; read < end; read++) {
        const uint32_t *load = read->access.inst;
        read->type = spvd_phi_type(g, load);
        if (read->type != load[1])
            read->fast = spvd_convert(g->b, 0, read->type, read->fast, load[1]);
    }
}

/* Nothing that is made here may be relied on afterwards. */
static void load_guarded(struct spvd_guard *g, struct read *reads, const struct read *end)
{
    const uint32_t *line = g->b->line;
    bool runs_once = g->runs_once;
    g->runs_once = false;
    g->is_in_detour = true;
    spvd_clusters_close(g);
    for (struct read *read = reads; read < end; read++) {
        g->b->line = read->line;
        spvd_cursor_jump(g->b, read->access.inst);
        read->guarded = spvd_guard_read(g, read->access.inst);
    }
    spvd_clusters_close(g);
    g->is_in_detour = false;
    g->runs_once = runs_once;
    g->b->line = line;
}

void spvd_fast_reads_emit(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const struct spvd_read_run *run = &g->fast_reads->run;
    struct read *reads = g->fast_reads->reads, *end = reads + run->read_count;
    spvd_id hits = all_surely_pass(g, reads, end);
    for (struct read *read = reads; read < end; read++)
        if (read->is_address)
            read->fast = load_by_address(g, read, hits);
    struct spvd_if branch = spvd_if_begin(b, hits, SpvSelectionControlDontFlattenMask);
    load_unguarded(g, reads, end);
    spvd_else(b, &branch);
    load_guarded(g, reads, end);
    spvd_if_end(b, &branch);

    for (struct read *read = reads; read < end; read++) {
        const uint32_t *load = read->access.inst;
        read->fast = spvd_if_phi(b, &branch, read->type == load[1] ? load[2] : 0, read->type,
                                 read->fast, read->guarded);
    }
    if (g->last_access.passes)
        g->last_access.passes =
            spvd_if_phi(b, &branch, 0, b->bool_type,
                        spvd_constant(b, SpvOpConstantTrue, b->bool_type), g->last_access.passes);
    for (const struct read *read = reads; read < end; read++)
        if (read->type != read->access.inst[1])
            spvd_narrow_result(g, read->access.inst, 0, 0, read->fast);
}
