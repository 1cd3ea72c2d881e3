/* address: bytes behind a device address that lie in no live buffer or have left their pointer's,
 * or that are misaligned. */
#include "passes/guard/chains.h"
#include "passes/guard/clusters.h"
#include "passes/guard/describe.h"
#include "passes/guard/extent.h"
#include "passes/runtime/ranges.h"

/* An access's pointer, as a base that the run-time indices have moved, and chains from there that
 * add a constant. */
struct pointer {
    spvd_id type; /* of the base */
    struct spvd_address_place place;
    struct spvd_chains chains;
};

/* The pointer, or where is_good is false one into scratch memory. */
static spvd_id redirect(struct spvd_guard *g, const struct spvd_access *access,
                        const struct pointer *parts, spvd_id is_good)
{
    struct spvd_builder *b = g->b;
    int64_t half = access->kind == SPVD_ACCESS_READ ? 0 : SPVD_SCRATCH_HALF;
    struct spvd_address scratch = spvd_address_split(b, spvd_scratch_address(g->rt));
    spvd_id safe = spvd_address_join(b, spvd_address_plus(b, scratch, half - parts->place.offset));
    spvd_id own = spvd_address_join(b, parts->place.indexed);
    spvd_id pointer = spvd_address_from_bits(
        b, parts->type, spvd_select_typed(b, 0, b->uvec2, 2, is_good, own, safe));
    return spvd_chains_repeat(b, &parts->chains, pointer, 0);
}

static bool has_bits(const struct spvd_module *module, spvd_id pointer)
{
    return spvd_has_address_bits(module, spvd_type_of(module, pointer));
}

static struct spvd_address bytes_of_wide(struct spvd_builder *b, const struct spvd_step *step)
{
    struct spvd_address bytes;
    struct spvd_address index =
        spvd_address_split(b, spvd_value(b, SpvOpBitcast, b->uvec2, step->index));
    bytes.low =
        spvd_wide_math(b, SpvOpUMulExtended, index.low, spvd_u32(b, step->stride), &bytes.high);
    bytes.high =
        spvd_math(b, SpvOpIAdd, bytes.high, spvd_math_k(b, SpvOpIMul, index.high, step->stride));
    return bytes;
}

static struct spvd_address bytes_of(struct spvd_builder *b, const struct spvd_step *step)
{
    if (spvd_scalar_bits(b->module, spvd_type_of(b->module, step->index)) > 32)
        return bytes_of_wide(b, step);
    struct spvd_address bytes;
    spvd_id index = spvd_index_value(b, step->index);
    if (step->stride > 1 && !(step->stride & (step->stride - 1))) {
        uint32_t shift = (uint32_t)__builtin_ctz(step->stride);
        bytes.low = spvd_math_k(b, SpvOpShiftLeftLogical, index, shift);
        bytes.high = spvd_math_k(b, SpvOpShiftRightArithmetic, index, 32 - shift);
    } else {
        bytes.low =
            spvd_wide_math(b, SpvOpSMulExtended, index, spvd_u32(b, step->stride), &bytes.high);
    }
    return bytes;
}

static void place_by_indices(struct spvd_builder *b, const struct spvd_origin *origin,
                             struct spvd_address_place *place)
{
    place->indexed = spvd_pointer_bits(b, origin->root);
    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        if (!step->index)
            continue;
        place->indexed = spvd_address_add(b, place->indexed, bytes_of(b, step));
        place->stride_bits |= step->stride;
    }
}

/* The address is best worked out from the base, since some drivers let an index, or its product
 * with the stride, wrap at 32 bits. Returns why the pointer cannot be taken apart, or NULL. */
static const char *take_apart(struct spvd_guard *g, const struct spvd_access *access,
                              struct pointer *out)
{
    struct spvd_builder *b = g->b;
    const struct spvd_origin *origin = access->origin;
    struct spvd_address_place *place = &out->place;
    spvd_id pointer = access->inst[access->word];
    bool has_chains = spvd_chains_list(&out->chains, g->module, origin, pointer);
    spvd_id base = has_chains ? origin->root : pointer;
    const char *problem = spvd_why_no_bits(g->module, base);
    if (problem)
        return problem;
    out->type = spvd_type_of(g->module, base);
    out->chains.count = has_chains ? out->chains.count : 0;
    *place = (struct spvd_address_place){ .offset = has_chains ? (uint32_t)origin->offset : 0 };
    if (has_chains) {
        place_by_indices(b, origin, place);
        return NULL;
    }
    place->indexed = spvd_pointer_bits(b, pointer);
    place->stride_bits = UINT32_MAX;
    return NULL;
}

/* The verdict on bytes that lie in no buffer. */
static struct spvd_operand range_verdict(struct spvd_guard *g, const struct spvd_origin *origin)
{
    struct spvd_builder *b = g->b;
    spvd_id base = spvd_base_pointer(g->module, origin->root);
    if (origin->kind != SPVD_ORIGIN_ADDRESS || !has_bits(g->module, base))
        return spvd_literal(SPVD_ADDRESS_OUT_OF_RANGE);
    return spvd_run_time(spvd_range_verdict(b, spvd_pointer_bits(b, base)));
}

/* The general test, for what no cluster takes. Returns whether the bytes lie in a live buffer. */
static spvd_id test_alone(struct spvd_guard *g, struct spvd_probe *probe,
                          const struct spvd_address_place *place, struct spvd_operand size)
{
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = probe->access;
    spvd_id root = access->origin->root;
    struct spvd_address address = spvd_address_plus(b, place->indexed, place->offset),
                        base = address;
    if (access->inst[access->word] != root && has_bits(g->module, root))
        base = spvd_pointer_bits(b, root);
    if (access->displacement)
        address = spvd_address_move(b, SpvOpIAddCarry, address,
                                    spvd_index_value(b, access->displacement));
    spvd_id is_inside = probe->passes =
        spvd_in_live_range(g->rt, SPVD_CHECK_ADDRESS, root, base, address, size);

    probe->values[SPVD_VALUE_ADDRESS_LOW] = spvd_run_time(address.low);
    probe->values[SPVD_VALUE_ADDRESS_HIGH] = spvd_run_time(address.high);
    probe->values[SPVD_VALUE_RANGE] = spvd_run_time(spvd_found_range(g->rt, is_inside));
    probe->values[SPVD_VALUE_VERDICT] = range_verdict(g, access->origin);
    if (access->alignment > 1) {
        spvd_id odd_bits = spvd_math_k(b, SpvOpBitwiseAnd, address.low, access->alignment - 1);
        spvd_id is_aligned = spvd_test(b, SpvOpLogicalOr, spvd_test_k(b, SpvOpIEqual, odd_bits, 0),
                                       spvd_is_off(g->rt, SPVD_CHECK_ADDRESS));
        probe->passes = spvd_and(b, is_inside, is_aligned);
        probe->values[SPVD_VALUE_VERDICT] =
            spvd_run_time(spvd_select(b, is_inside, spvd_u32(b, SPVD_ADDRESS_MISALIGNED),
                                      spvd_use(g->rt, probe->values[SPVD_VALUE_VERDICT])));
    }
    return is_inside;
}

static void check_address(struct spvd_guard *g, struct spvd_probe *probe)
{
    const struct spvd_access *access = probe->access;
    if (!probe->is_address)
        return;
    struct spvd_operand size = { 0 };
    const char *problem = probe->problem ? probe->problem : spvd_size_of(g, access, &size);
    struct pointer parts;
    if (!problem)
        problem = take_apart(g, access, &parts);
    if (problem) {
        spvd_probe_decline(probe, SPVD_CHECK_ADDRESS, problem);
        return;
    }
    probe->site.checks |= SPVD_CHECK_ADDRESS;
    probe->site.size = size.kind == SPVD_OPERAND_CONSTANT ? size.word : 0;
    probe->site.alignment = access->alignment;
    probe->values[SPVD_VALUE_SIZE] = size;
    bool fits_scratch = size.kind == SPVD_OPERAND_CONSTANT && size.word <= SPVD_SCRATCH_HALF &&
                        !access->displacement;
    bool may_cluster = fits_scratch && size.word && access->origin->kind == SPVD_ORIGIN_ADDRESS &&
                       has_bits(g->module, access->origin->root);
    spvd_id is_inside = may_cluster ? spvd_cluster_add(g, probe, &parts.place, size.word)
                                    : test_alone(g, probe, &parts.place, size);
    /* Programs that claim too much alignment work on most devices, and zeros would break them. */
    bool needs_no_alignment = fits_scratch && access->kind == SPVD_ACCESS_READ;

    /* Scratch memory gives a read its zeros and swallows a write, without a branch. A branch alone
     * would not do: lavapipe performs a uniform load that no invocation reaches. */
    probe->replacement =
        redirect(g, access, &parts, needs_no_alignment ? is_inside : probe->passes);
    if (!fits_scratch)
        probe->runs = probe->passes;
    else if (access->kind == SPVD_ACCESS_ATOMIC)
        probe->keeps = probe->passes;
}

const struct spvd_hooks spvd_address_hooks = { .access = check_address };
