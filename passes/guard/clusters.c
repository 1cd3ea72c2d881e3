#include "passes/guard/clusters.h"

#include "passes/guard/cluster_judge.h"
#include "passes/guard/describe.h"
#include "passes/guard/extent.h"

/* How many of a block's latest clusters an access may join. */
#define OPEN_CLUSTERS 8u
/* The constant part of an offset. The run-time part gets what is left of 31 bits. */
#define MAX_CONSTANT_OFFSET (1u << 24)
#define MAX_RUN_TIME_OFFSET ((1u << 31) - 2 * MAX_CONSTANT_OFFSET)

/* The constants of a cluster's test, which change as accesses join. */
enum bound { BOUND_START, BOUND_SIZE, BOUND_ALIGNED_START, BOUND_ALIGNMENT_MASK, BOUND_COUNT };

struct open_cluster {
    struct spvd_cluster *cluster;
    const struct spvd_block *block;
    struct spvd_access first;
    spvd_id path_indices[SPVD_PATH_INDICES];
    /* In bytes from the first access: all that is touched, and the most strictly aligned access. */
    int32_t start, end, aligned_start;
    uint32_t alignment;
    uint32_t offset;                   /* of the first access, from what the test adds it to */
    uint32_t bound_words[BOUND_COUNT]; /* in the builder's code */
    spvd_id passes;                    /* a bit for each member */
};

struct spvd_clusters {
    struct open_cluster open[OPEN_CLUSTERS];
    uint32_t count;
    const struct open_cluster *latest; /* of the last access */
    const uint32_t *latest_inst;
};

/* How far the first access lies from its base. It counts only where is_near holds. */
struct offset {
    spvd_id bytes, is_near;
    spvd_id far_bits; /* they differ between far offsets that bytes cannot tell apart */
};

static struct offset offset_by_indices(struct spvd_builder *b, const struct spvd_origin *origin)
{
    struct offset offset = { spvd_u32(b, 0), 0, spvd_u32(b, 0) };
    for (const struct spvd_step *step = spvd_run_time_step(origin->steps); step;
         step = spvd_run_time_step(step->outer)) {
        spvd_id index = spvd_index_value(b, step->index);
        uint32_t most = MAX_RUN_TIME_OFFSET / origin->run_time_steps / MAX(step->stride, 1);
        spvd_id is_near =
            spvd_test_k(b, SpvOpULessThan, spvd_math_k(b, SpvOpIAdd, index, most), 2 * most);
        offset.is_near = spvd_and(b, offset.is_near, is_near);
        offset.bytes =
            spvd_math(b, SpvOpIAdd, offset.bytes, spvd_math_k(b, SpvOpIMul, index, step->stride));
        offset.far_bits = spvd_math(b, SpvOpIAdd, offset.far_bits,
                                    spvd_math_k(b, SpvOpShiftRightLogical, index, 16));
    }
    return offset;
}

static struct offset offset_by_address(struct spvd_builder *b, struct spvd_address base,
                                       struct spvd_address address)
{
    struct spvd_address distance = spvd_address_subtract(b, address, base);
    struct spvd_address biased =
        spvd_address_move(b, SpvOpIAddCarry, distance, spvd_u32(b, MAX_RUN_TIME_OFFSET));
    spvd_id is_near = spvd_and(b, spvd_test_k(b, SpvOpIEqual, biased.high, 0),
                               spvd_test_k(b, SpvOpULessThan, biased.low, 2 * MAX_RUN_TIME_OFFSET));
    return (struct offset){ distance.low, is_near, distance.high };
}

static spvd_id with_bound(struct spvd_builder *b, struct open_cluster *open, uint32_t op,
                          spvd_id value, enum bound bound)
{
    spvd_id result = spvd_math_k(b, op, value, 0);
    open->bound_words[bound] = b->code.count - 1;
    return result;
}

static void set_bounds(struct spvd_builder *b, const struct open_cluster *open)
{
    const uint32_t bounds[BOUND_COUNT] = {
        [BOUND_START] = open->offset + (uint32_t)open->start,
        [BOUND_SIZE] = (uint32_t)(open->end - open->start),
        [BOUND_ALIGNED_START] = open->offset + (uint32_t)open->aligned_start,
        [BOUND_ALIGNMENT_MASK] = open->alignment - 1,
    };
    for (uint32_t i = 0; i < BOUND_COUNT; i++)
        b->code.items[open->bound_words[i]] = spvd_u32(b, bounds[i]);
}

/* The base lies at most 2^31 bytes into the window and the offset is less than that either way, so
 * a start before the window wraps to 2^31 or more. */
static spvd_id all_surely_pass(struct spvd_guard *g, struct open_cluster *open,
                               struct spvd_address base, struct offset offset)
{
    struct spvd_builder *b = g->b;
    spvd_id half = spvd_u32(b, 1u << 31);
    struct spvd_window window = spvd_window_of(g->rt, open->cluster->base);
    spvd_id span = spvd_min(b, window.span, half);
    struct spvd_address into = spvd_address_subtract(b, base, window.start);
    spvd_id holds_base = spvd_and(b, spvd_test_k(b, SpvOpIEqual, into.high, 0),
                                  spvd_test(b, SpvOpULessThanEqual, into.low, span));

    spvd_id start = spvd_math(b, SpvOpIAdd, into.low, offset.bytes);
    start = spvd_min(b, with_bound(b, open, SpvOpIAdd, start, BOUND_START), half);
    spvd_id end = with_bound(b, open, SpvOpIAdd, start, BOUND_SIZE);
    spvd_id fits = spvd_and(b, spvd_test(b, SpvOpULessThanEqual, end, span), offset.is_near);

    spvd_id odd_bits = spvd_math(b, SpvOpIAdd, base.low, offset.bytes);
    odd_bits = with_bound(b, open, SpvOpIAdd, odd_bits, BOUND_ALIGNED_START);
    odd_bits = with_bound(b, open, SpvOpBitwiseAnd, odd_bits, BOUND_ALIGNMENT_MASK);
    fits = spvd_and(b, fits, spvd_test_k(b, SpvOpIEqual, odd_bits, 0));
    return spvd_test(b, SpvOpLogicalOr, spvd_and(b, holds_base, fits),
                     spvd_is_off(g->rt, spvd_checks_with(g, SPVD_NEEDS_RANGES)));
}

static spvd_id index_or_zero(struct spvd_builder *b, spvd_id index)
{
    return index ? spvd_index_value(b, index) : spvd_u32(b, 0);
}

static spvd_id call_judge(struct spvd_guard *g, const struct open_cluster *open,
                          const struct spvd_probe *probe, spvd_id source, struct spvd_address base)
{
    struct spvd_builder *b = g->b;
    const struct spvd_origin *origin = open->first.origin;
    const struct spvd_step *last = spvd_run_time_step(origin->steps);
    spvd_id named = spvd_base_pointer(g->module, origin->root);
    struct spvd_cluster_inputs inputs = { .base = base, .earlier_pass = probe->earlier_pass };
    inputs.address = spvd_address_of(g, &open->first, source);
    inputs.named = named == origin->root ? base : spvd_pointer_bits(b, named);
    inputs.last_index = index_or_zero(b, last ? last->index : 0);
    for (uint32_t i = 0; i < SPVD_PATH_INDICES; i++)
        inputs.path_indices[i] = index_or_zero(b, open->path_indices[i]);
    open->cluster->stride = last ? last->stride : 0;
    return spvd_cluster_judge(g, open->cluster, &inputs);
}

static void emit_test(struct spvd_guard *g, struct open_cluster *open,
                      const struct spvd_probe *probe, spvd_id source)
{
    struct spvd_builder *b = g->b;
    const struct spvd_origin *origin = open->first.origin;
    struct spvd_address base = spvd_pointer_bits(b, origin->root);
    struct offset offset;
    if (source == origin->root && origin->offset <= MAX_CONSTANT_OFFSET) {
        open->offset = (uint32_t)origin->offset;
        offset = offset_by_indices(b, origin);
    } else {
        offset = offset_by_address(b, base, spvd_address_of(g, &open->first, source));
    }
    spvd_id hits = all_surely_pass(g, open, base, offset);
    spvd_id tag = spvd_math(b, SpvOpIAdd, base.low, offset.bytes);
    tag = spvd_math(b, SpvOpIAdd, spvd_math(b, SpvOpBitwiseXor, tag, base.high), offset.far_bits);

    struct spvd_if miss = spvd_if_begin(b, spvd_not(b, hits), SpvSelectionControlDontFlattenMask);
    spvd_id judged = call_judge(g, open, probe, source, base);
    spvd_if_end(b, &miss);
    /* lavapipe also runs code with no invocation active, and a phi is then zero or stale. So the
     * verdict comes with a tag of the address that it is for. */
    spvd_id zero = spvd_u32(b, 0);
    judged = spvd_if_phi(b, &miss, 0, b->u32, judged, zero);
    spvd_id judged_tag = spvd_if_phi(b, &miss, 0, b->u32, tag, zero);
    judged = spvd_select(b, spvd_test(b, SpvOpIEqual, judged_tag, tag), judged, zero);
    open->passes = spvd_select(b, hits, spvd_u32(b, UINT32_MAX), judged);
}

static struct open_cluster *start_cluster(struct spvd_guard *g, const struct spvd_probe *probe,
                                          const spvd_id *path_indices, spvd_id source)
{
    struct open_cluster *open = &g->clusters->open[g->clusters->count++ % OPEN_CLUSTERS];
    *open = (struct open_cluster){
        .cluster = SPVD_NEW(g->context, struct spvd_cluster, 1),
        .block = g->b->block,
        .first = *probe->access,
        .alignment = 1,
    };
    memcpy(open->path_indices, path_indices, sizeof(open->path_indices));
    open->cluster->base = probe->access->origin->root;
    emit_test(g, open, probe, source);
    return open;
}

/* Whether the function that judges the cluster could work this access out from the first. */
static bool place_in(struct spvd_guard *g, const struct open_cluster *open,
                     const struct spvd_access *access, const spvd_id *path_indices,
                     struct spvd_cluster_member *member)
{
    const struct spvd_origin *origin = access->origin;
    struct spvd_distance *distance = &member->distance;
    if (open->block != g->b->block || open->cluster->members.count == SPVD_MAX_CLUSTER_MEMBERS ||
        !spvd_access_distance(g->analysis, open->block, &open->first, access, distance))
        return false;
    /* The test knows one base. Another must lie among the bytes that it covers. */
    if (distance->base_bytes &&
        (origin->run_time_steps || origin->offset < 0 || origin->offset > SPVD_MAX_DISTANCE))
        return false;
    /* The strictest alignment must imply the others. */
    if ((uint32_t)(distance->bytes - open->aligned_start) &
        (MIN(open->alignment, member->alignment) - 1))
        return false;
    for (uint32_t i = 0; i < SPVD_PATH_INDICES; i++)
        if (path_indices[i] &&
            (!open->path_indices[i] ||
             !spvd_value_distance(g->analysis, open->block, open->path_indices[i], path_indices[i],
                                  &member->path_distances[i])))
            return false;
    return spvd_value_distance(g->analysis, open->block,
                               spvd_base_pointer(g->module, open->first.origin->root),
                               spvd_base_pointer(g->module, origin->root), &member->named_distance);
}

static struct open_cluster *find_cluster(struct spvd_guard *g, const struct spvd_probe *probe,
                                         const spvd_id *path_indices,
                                         struct spvd_cluster_member *member)
{
    struct spvd_clusters *clusters = g->clusters;
    for (uint32_t age = 1; age <= MIN(clusters->count, OPEN_CLUSTERS); age++) {
        struct open_cluster *open = &clusters->open[(clusters->count - age) % OPEN_CLUSTERS];
        /* Whether it is a fault depends on the parts of its whole before it. */
        if (probe->earlier_pass &&
            (open != clusters->latest || clusters->latest_inst != g->last_access.access.inst))
            continue;
        struct spvd_cluster_member placed = *member;
        if (place_in(g, open, probe->access, path_indices, &placed)) {
            *member = placed;
            return open;
        }
    }
    return NULL;
}

static void widen(struct open_cluster *open, const struct spvd_cluster_member *member,
                  const struct spvd_origin *origin)
{
    int32_t start = member->distance.bytes;
    open->end = MAX(open->end, start + (int32_t)member->size);
    open->start =
        MIN(open->start, start - (member->distance.base_bytes ? (int32_t)origin->offset : 0));
    if (member->alignment > open->alignment) {
        open->alignment = member->alignment;
        open->aligned_start = start;
    }
}

void spvd_cluster_add(struct spvd_guard *g, struct spvd_probe *probe, spvd_id source, uint32_t size)
{
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = probe->access;
    if (!g->clusters)
        g->clusters = SPVD_NEW(g->context, struct spvd_clusters, 1);
    spvd_id path_indices[SPVD_PATH_INDICES];
    spvd_path_indices(g, access->origin, path_indices);

    struct spvd_cluster_member member = { .size = size, .alignment = MAX(access->alignment, 1) };
    struct open_cluster *open = find_cluster(g, probe, path_indices, &member);
    if (!open)
        open = start_cluster(g, probe, path_indices, source);
    struct spvd_cluster *cluster = open->cluster;
    uint32_t count = cluster->members.count;
    if (probe->earlier_pass)
        member.earlier_parts =
            count ? cluster->members.items[count - 1].earlier_parts | 1u << (count - 1)
                  : SPVD_BEFORE_CLUSTER;
    member.failure = probe->failure = SPVD_NEW(g->context, struct spvd_failure, 1);
    *SPVD_APPEND(g->context, cluster->members) = member;
    widen(open, &member, access->origin);
    set_bounds(b, open);
    g->clusters->latest = open;
    g->clusters->latest_inst = access->inst;

    probe->passes = spvd_test_k(b, SpvOpINotEqual,
                                spvd_math_k(b, SpvOpBitwiseAnd, open->passes, 1u << count), 0);
    /* Only the judge has their ids. */
    probe->values[SPVD_VALUE_ADDRESS_LOW] = probe->values[SPVD_VALUE_ADDRESS_HIGH] =
        probe->values[SPVD_VALUE_VERDICT] = spvd_run_time(0);
}
