#include "passes/guard/clusters.h"

#include "passes/guard/cluster_judge.h"
#include "passes/guard/describe.h"
#include "passes/guard/lookups.h"

/* How many of a block's latest clusters an access may join. */
#define OPEN_CLUSTERS 8u
/* Values for reports that are not spilled all hold their registers from the first access on. */
#define MAX_SAVED_VALUES 16u

/* The operands of a cluster's test that change as accesses join. A test has only some. */
enum bound {
    BOUND_BEFORE,
    BOUND_END,
    BOUND_INDEX,
    BOUND_ALIGNED_START,
    BOUND_ODD_BITS,
    BOUND_COUNT
};

struct open_cluster {
    struct spvd_cluster *cluster;
    const struct spvd_block *block;
    struct spvd_access first;
    struct spvd_address_place place;
    spvd_id base_low, last_index;
    spvd_id path_indices[SPVD_PATH_INDICES];
    /* In bytes from the first access: all that is touched, and the most strictly aligned access. */
    int32_t start, end, aligned_start;
    uint32_t alignment;
    int32_t elements;                  /* the most that the last index goes on by */
    uint32_t bound_words[BOUND_COUNT]; /* in the builder's code */
    spvd_id hits;                      /* the quick test passed */
    spvd_id judged;                    /* otherwise: a bit for each member that passes */
};

struct spvd_clusters {
    struct open_cluster open[OPEN_CLUSTERS];
    uint32_t count;
    const struct open_cluster *latest; /* of the last access */
    const uint32_t *latest_inst;
};

static spvd_id with_bound(struct spvd_builder *b, struct open_cluster *open, uint32_t op,
                          spvd_id type, spvd_id value, enum bound bound)
{
    spvd_id result = spvd_value(b, op, type, value, 0);
    open->bound_words[bound] = b->code.count - 1;
    return result;
}

static void set_bounds(struct spvd_builder *b, const struct open_cluster *open)
{
    const int32_t bounds[BOUND_COUNT] = {
        [BOUND_BEFORE] = -open->start,
        [BOUND_END] = open->end,
        [BOUND_ALIGNED_START] = (int32_t)(open->place.offset + (uint32_t)open->aligned_start),
        [BOUND_ODD_BITS] = (int32_t)(open->alignment - 1),
        [BOUND_INDEX] = INT32_MAX - open->elements,
    };
    for (uint32_t i = 0; i < BOUND_COUNT; i++)
        if (open->bound_words[i])
            b->code.items[open->bound_words[i]] = spvd_u32(b, (uint32_t)bounds[i]);
    /* Indices that keep the alignment are left out of its test, which is then often uniform. */
    bool keeps_alignment = !(open->place.stride_bits & (open->alignment - 1));
    if (open->bound_words[BOUND_ALIGNED_START])
        b->code.items[open->bound_words[BOUND_ALIGNED_START] - 1] =
            keeps_alignment ? open->base_low : open->place.indexed.low;
}

static spvd_id lies_in_window(struct spvd_guard *g, struct open_cluster *open,
                              const struct spvd_cluster_inputs *first)
{
    struct spvd_builder *b = g->b;
    struct spvd_window window = spvd_window_of(g->rt, open->cluster->base);
    struct spvd_address base = spvd_address_subtract(b, first->base, window.start);
    struct spvd_address into = spvd_address_subtract(b, first->address, window.start);
    spvd_id furthest = spvd_glsl(b, GLSLstd450UMax, base.low, into.low);
    spvd_id room = spvd_math(b, SpvOpISub, window.span, into.low);

    spvd_id hits =
        spvd_test_k(b, SpvOpIEqual, spvd_math(b, SpvOpBitwiseOr, base.high, into.high), 0);
    hits = spvd_and(b, hits, spvd_test(b, SpvOpULessThanEqual, furthest, window.span));
    hits = spvd_and(
        b, hits, with_bound(b, open, SpvOpUGreaterThanEqual, b->bool_type, into.low, BOUND_BEFORE));
    return spvd_and(b, hits,
                    with_bound(b, open, SpvOpUGreaterThanEqual, b->bool_type, room, BOUND_END));
}

/* It tests the very words that become the pointer, and not the indices: where no invocation is
 * active, lavapipe may have worked the two out in different rounds. */
static spvd_id lies_in_room(struct spvd_builder *b, struct open_cluster *open,
                            const struct spvd_cluster_inputs *first)
{
    struct spvd_address indices = spvd_address_subtract(b, open->place.indexed, first->base);
    spvd_id end =
        with_bound(b, open, SpvOpIAdd, b->u32, spvd_u32(b, open->place.offset), BOUND_END);
    spvd_id hits = spvd_test(b, SpvOpULessThanEqual, end, first->room);
    hits = spvd_and(b, hits, spvd_test_k(b, SpvOpIEqual, indices.high, 0));
    spvd_id most = spvd_math(b, SpvOpISub, first->room, end);
    return spvd_and(b, hits, spvd_test(b, SpvOpULessThanEqual, indices.low, most));
}

static spvd_id all_surely_pass(struct spvd_guard *g, struct open_cluster *open,
                               const struct spvd_cluster_inputs *first)
{
    struct spvd_builder *b = g->b;
    spvd_id is_off = spvd_is_off(g->rt, spvd_checks_with(g, SPVD_NEEDS_RANGES));
    /* A quick test has just failed. */
    if (g->is_in_detour)
        return is_off;
    spvd_id hits =
        open->cluster->has_lookup ? lies_in_room(b, open, first) : lies_in_window(g, open, first);
    hits = spvd_and(
        b, hits,
        with_bound(b, open, SpvOpSLessThanEqual, b->bool_type, first->last_index, BOUND_INDEX));
    spvd_id odd_bits = with_bound(b, open, SpvOpIAdd, b->u32, 0, BOUND_ALIGNED_START);
    odd_bits = with_bound(b, open, SpvOpBitwiseAnd, b->u32, odd_bits, BOUND_ODD_BITS);
    hits = spvd_and(b, hits, spvd_test_k(b, SpvOpIEqual, odd_bits, 0));
    return spvd_test(b, SpvOpLogicalOr, hits, is_off);
}

static spvd_id index_or_zero(struct spvd_builder *b, spvd_id index)
{
    return index ? spvd_index_value(b, index) : spvd_u32(b, 0);
}

static void emit_test(struct spvd_guard *g, struct open_cluster *open,
                      const struct spvd_probe *probe)
{
    struct spvd_builder *b = g->b;
    struct spvd_address address = spvd_address_plus(b, open->place.indexed, open->place.offset);
    const struct spvd_origin *origin = open->first.origin;
    const struct spvd_step *last = spvd_run_time_step(origin->steps);
    spvd_id named = spvd_base_pointer(g->module, origin->root);
    struct spvd_cluster_inputs first = { .address = address, .earlier_pass = probe->earlier_pass };
    first.base = spvd_pointer_bits(b, origin->root);
    first.named = named == origin->root ? first.base : spvd_pointer_bits(b, named);
    open->base_low = first.base.low;
    open->last_index = first.last_index = index_or_zero(b, last ? last->index : 0);
    for (uint32_t i = 0; i < SPVD_PATH_INDICES; i++)
        first.path_indices[i] = index_or_zero(b, open->path_indices[i]);
    open->cluster->base = origin->root;
    open->cluster->stride = last ? last->stride : 0;
    const struct spvd_lookup *lookup = spvd_lookup_for(g, &open->first);
    open->cluster->has_lookup = lookup;
    first.room = lookup ? spvd_room_of(b, lookup, first.base) : spvd_u32(b, 0);
    open->hits = all_surely_pass(g, open, &first);
    spvd_id tag = spvd_math(b, SpvOpBitwiseXor, address.low, address.high);

    struct spvd_if miss =
        spvd_if_begin(b, spvd_not(b, open->hits), SpvSelectionControlDontFlattenMask);
    spvd_id judged = spvd_cluster_judge(g, open->cluster, &first);
    /* lavapipe also runs code with no invocation active. A phi is then zero or stale, and so is any
     * value that goes into one. So the verdict comes sealed with the address that it is for. */
    spvd_id seal = spvd_math(b, SpvOpBitwiseXor, judged, tag);
    spvd_if_end(b, &miss);
    spvd_id zero = spvd_u32(b, 0);
    judged = spvd_if_phi(b, &miss, 0, b->u32, judged, zero);
    seal = spvd_if_phi(b, &miss, 0, b->u32, seal, zero);
    spvd_id is_fresh = spvd_test(b, SpvOpIEqual, spvd_math(b, SpvOpBitwiseXor, seal, judged), tag);
    open->judged = spvd_select(b, is_fresh, judged, zero);
}

static struct open_cluster *start_cluster(struct spvd_guard *g, const struct spvd_probe *probe,
                                          const spvd_id *path_indices,
                                          const struct spvd_address_place *place)
{
    struct open_cluster *open = &g->clusters->open[g->clusters->count++ % OPEN_CLUSTERS];
    *open = (struct open_cluster){
        .cluster = SPVD_NEW(g->context, struct spvd_cluster, 1),
        .block = g->b->block,
        .first = *probe->access,
        .place = *place,
        .alignment = 1,
    };
    memcpy(open->path_indices, path_indices, sizeof(open->path_indices));
    emit_test(g, open, probe);
    return open;
}

static bool is_full(const struct spvd_cluster *cluster)
{
    uint32_t saved = 0;
    for (uint32_t i = 0; i < cluster->members.count; i++) {
        const struct spvd_failure *failure = cluster->members.items[i].failure;
        saved += failure->is_spilled ? 0 : failure->store_count;
    }
    return cluster->members.count == SPVD_MAX_CLUSTER_MEMBERS || saved >= MAX_SAVED_VALUES;
}

/* Whether the function that judges the cluster could work this access out from the first. */
static bool place_in(struct spvd_guard *g, const struct open_cluster *open,
                     const struct spvd_access *access, const spvd_id *path_indices,
                     struct spvd_cluster_member *member)
{
    const struct spvd_origin *origin = access->origin;
    struct spvd_distance *distance = &member->distance;
    if (open->block != g->b->block || is_full(open->cluster) || spvd_driver_may_end_loops(g->rt) ||
        !spvd_access_distance(g->analysis, open->block, &open->first, access, distance))
        return false;
    /* The test knows one base. Another must lie among the bytes that it covers. */
    if (distance->base_bytes &&
        (origin->run_time_steps || origin->offset < 0 || origin->offset > SPVD_MAX_DISTANCE))
        return false;
    if (open->cluster->has_lookup &&
        (distance->base_bytes || (int64_t)open->place.offset + distance->bytes < 0))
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
    open->elements = MAX(open->elements, member->distance.elements);
    if (member->alignment > open->alignment) {
        open->alignment = member->alignment;
        open->aligned_start = start;
    }
}

static spvd_id hits_or_has_bit(struct spvd_builder *b, const struct open_cluster *open,
                               uint32_t bits)
{
    spvd_id found = spvd_math_k(b, SpvOpBitwiseAnd, open->judged, bits);
    return spvd_test(b, SpvOpLogicalOr, open->hits, spvd_test_k(b, SpvOpINotEqual, found, 0));
}

spvd_id spvd_cluster_add(struct spvd_guard *g, struct spvd_probe *probe,
                         struct spvd_address_place *place, uint32_t size)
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
        open = start_cluster(g, probe, path_indices, place);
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

    /* From the first, since that is what was tested. */
    int64_t bytes = (int64_t)open->place.offset + member.distance.bytes - place->offset;
    place->indexed =
        spvd_allow_for_wrap(b, spvd_address_plus(b, open->place.indexed, bytes), open->last_index,
                            spvd_u32(b, (uint32_t)member.distance.elements), cluster->stride);
    probe->passes = hits_or_has_bit(b, open, 1u << count);
    /* Only the judge has their ids. */
    probe->values[SPVD_VALUE_ADDRESS_LOW] = probe->values[SPVD_VALUE_ADDRESS_HIGH] =
        probe->values[SPVD_VALUE_VERDICT] = probe->values[SPVD_VALUE_RANGE] = spvd_run_time(0);
    return hits_or_has_bit(b, open, 1u << count | SPVD_CLUSTER_IS_INSIDE);
}

void spvd_clusters_close(struct spvd_guard *g)
{
    if (g->clusters)
        g->clusters->count = 0;
}
