#include "passes/guard/cluster_judge.h"

#include "passes/guard/describe.h"

enum parameter {
    BASE_LOW,
    BASE_HIGH,
    ADDRESS_LOW,
    ADDRESS_HIGH,
    NAMED_LOW,
    NAMED_HIGH,
    LAST_INDEX,
    PASSED,
    ROOM,
    PATH_INDICES,
    PARAMETER_COUNT = PATH_INDICES + SPVD_PATH_INDICES,
};

struct spvd_cluster_judge {
    SPVD_LIST(const struct spvd_cluster *) clusters;
};

/* The member that one round of the loop judges. */
struct turn {
    struct spvd_guard *g;
    const struct spvd_cluster *cluster;
    spvd_id bit;
    spvd_id parameters[PARAMETER_COUNT];
};

#define FIELD(turn, name) field_at(turn, offsetof(struct spvd_cluster_member, name))

/* A word of the member's struct. */
static spvd_id field_at(const struct turn *turn, size_t offset)
{
    uint32_t words[SPVD_MAX_CLUSTER_MEMBERS], count = turn->cluster->members.count;
    for (uint32_t i = 0; i < count; i++)
        memcpy(&words[i], (const char *)&turn->cluster->members.items[i] + offset, sizeof(*words));
    return spvd_constant_by_bit(turn->g->b, turn->bit, words, count);
}

static struct spvd_address moved(const struct turn *turn, enum parameter low, spvd_id bytes)
{
    struct spvd_builder *b = turn->g->b;
    struct spvd_address address = { turn->parameters[low], turn->parameters[low + 1] };
    if (bytes == spvd_u32(b, 0))
        return address;
    address = spvd_address_move(b, SpvOpIAddCarry, address, bytes);
    address.high =
        spvd_math(b, SpvOpIAdd, address.high, spvd_math_k(b, SpvOpShiftRightArithmetic, bytes, 31));
    return address;
}

struct spvd_address spvd_allow_for_wrap(struct spvd_builder *b, struct spvd_address address,
                                        spvd_id index, spvd_id elements, uint32_t stride)
{
    if (elements == spvd_u32(b, 0))
        return address;
    /* Not by the sum, which lavapipe may share with the shader's own, and keep from another round.
     */
    spvd_id most = spvd_math(b, SpvOpISub, spvd_u32(b, INT32_MAX), elements);
    spvd_id wraps = spvd_test(b, SpvOpSGreaterThan, index, most);
    spvd_id back = spvd_select(b, wraps, spvd_u32(b, stride), spvd_u32(b, 0));
    address.high = spvd_math(b, SpvOpISub, address.high, back);
    return address;
}

static void record_fault(const struct turn *turn, struct spvd_address address, spvd_id is_inside)
{
    struct spvd_builder *b = turn->g->b;
    const struct spvd_cluster *cluster = turn->cluster;
    spvd_id values[SPVD_FAULT_VALUES] = {
        [SPVD_VALUE_ADDRESS_LOW] = address.low, [SPVD_VALUE_ADDRESS_HIGH] = address.high
    };
    values[SPVD_VALUE_RANGE] = spvd_found_range(turn->g->rt, is_inside);
    spvd_id outside = spvd_range_verdict(b, moved(turn, NAMED_LOW, FIELD(turn, named_distance)));
    values[SPVD_VALUE_VERDICT] =
        spvd_select(b, is_inside, spvd_u32(b, SPVD_ADDRESS_MISALIGNED), outside);
    for (uint32_t i = 0; i < SPVD_PATH_INDICES; i++) {
        size_t offset = offsetof(struct spvd_cluster_member, path_distances) + i * sizeof(int32_t);
        values[spvd_path_index_value(i)] =
            spvd_math(b, SpvOpIAdd, turn->parameters[PATH_INDICES + i], field_at(turn, offset));
    }
    const struct spvd_failure *failures[SPVD_MAX_CLUSTER_MEMBERS];
    for (uint32_t i = 0; i < cluster->members.count; i++)
        failures[i] = cluster->members.items[i].failure;
    spvd_failure_emit_one_of(turn->g, failures, cluster->members.count, turn->bit, values);
}

static spvd_id search(const struct turn *turn, struct spvd_address address)
{
    struct spvd_runtime *rt = turn->g->rt;
    const struct spvd_cluster *cluster = turn->cluster;
    struct spvd_address base = moved(turn, BASE_LOW, FIELD(turn, distance.base_bytes));
    spvd_id size = FIELD(turn, size);
    if (cluster->has_lookup)
        return spvd_search_after_lookup(
            rt, spvd_test_k(rt->b, SpvOpINotEqual, turn->parameters[ROOM], 0), base, address, size);
    /* A lone member has just tried the window. */
    return spvd_search_ranges(rt, cluster->base, base, address, size, cluster->members.count > 1);
}

/* Returns passed, with the member's bit if it passes. */
static spvd_id judge_member(const struct turn *turn, spvd_id passed)
{
    struct spvd_guard *g = turn->g;
    struct spvd_builder *b = g->b;
    struct spvd_address address = moved(turn, ADDRESS_LOW, FIELD(turn, distance.bytes));
    address = spvd_allow_for_wrap(b, address, turn->parameters[LAST_INDEX],
                                  FIELD(turn, distance.elements), turn->cluster->stride);
    spvd_id is_inside = search(turn, address);
    spvd_id mask = spvd_math_k(b, SpvOpISub, FIELD(turn, alignment), 1);
    spvd_id odd_bits = spvd_math(b, SpvOpBitwiseAnd, address.low, mask);
    spvd_id passes = spvd_and(b, is_inside, spvd_test_k(b, SpvOpIEqual, odd_bits, 0));
    if (spvd_writes_records(g)) {
        spvd_id parts = FIELD(turn, earlier_parts);
        spvd_id is_first =
            spvd_test(b, SpvOpIEqual, spvd_math(b, SpvOpBitwiseAnd, passed, parts), parts);
        struct spvd_if fails = spvd_if_begin(b, spvd_and(b, is_first, spvd_not(b, passes)),
                                             SpvSelectionControlDontFlattenMask);
        record_fault(turn, address, is_inside);
        spvd_if_end(b, &fails);
    }
    passed = spvd_select(b, passes, spvd_math(b, SpvOpBitwiseOr, passed, turn->bit), passed);
    return spvd_select(b, is_inside, passed,
                       spvd_math_k(b, SpvOpBitwiseAnd, passed, ~SPVD_CLUSTER_IS_INSIDE));
}

static void build_judge(struct spvd_runtime *rt, spvd_id id, uint32_t number)
{
    struct spvd_guard *g = rt->user;
    struct spvd_builder *b = g->b;
    struct turn turn = { g, g->cluster_judge->clusters.items[number], spvd_u32(b, 1), { 0 } };
    spvd_id types[1 + PARAMETER_COUNT];
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        types[i] = b->u32;
    spvd_function_add(b, id, "spvd_judge_cluster", types, ARRAY_LEN(types), turn.parameters);
    uint32_t count = turn.cluster->members.count;
    if (count == 1) {
        spvd_function_return(b, judge_member(&turn, turn.parameters[PASSED]));
        return;
    }
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(turn.bit, turn.parameters[PASSED]));
    turn.bit = loop.values[0];
    spvd_id next[2];
    next[1] = judge_member(&turn, loop.values[1]);
    next[0] = spvd_math_k(b, SpvOpShiftLeftLogical, turn.bit, 1);
    spvd_loop_end(b, &loop, spvd_test_k(b, SpvOpINotEqual, next[0], 1u << count), next);
    spvd_function_return(b, next[1]);
}

spvd_id spvd_cluster_judge(struct spvd_guard *g, const struct spvd_cluster *cluster,
                           const struct spvd_cluster_inputs *inputs)
{
    struct spvd_builder *b = g->b;
    if (!g->cluster_judge)
        g->cluster_judge = SPVD_NEW(g->context, struct spvd_cluster_judge, 1);
    spvd_id function = spvd_helper(g->rt, build_judge, g->cluster_judge->clusters.count);
    *SPVD_APPEND(g->context, g->cluster_judge->clusters) = cluster;

    spvd_id passed = spvd_u32(b, SPVD_CLUSTER_IS_INSIDE);
    if (inputs->earlier_pass)
        passed = spvd_select(b, inputs->earlier_pass,
                             spvd_u32(b, SPVD_CLUSTER_IS_INSIDE | SPVD_BEFORE_CLUSTER), passed);
    spvd_id words[1 + PARAMETER_COUNT] = {
        function,
        [1 + BASE_LOW] = inputs->base.low,
        [1 + BASE_HIGH] = inputs->base.high,
        [1 + ADDRESS_LOW] = inputs->address.low,
        [1 + ADDRESS_HIGH] = inputs->address.high,
        [1 + NAMED_LOW] = inputs->named.low,
        [1 + NAMED_HIGH] = inputs->named.high,
        [1 + LAST_INDEX] = inputs->last_index,
        [1 + PASSED] = passed,
        [1 + ROOM] = inputs->room,
    };
    memcpy(words + 1 + PATH_INDICES, inputs->path_indices, sizeof(inputs->path_indices));
    return spvd_put_value(b, b->out, SpvOpFunctionCall, b->u32, words, ARRAY_LEN(words));
}
