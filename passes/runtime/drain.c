#include "passes/runtime/drain.h"

#include "passes/runtime/records.h"

/* Takes a fault unless an earlier queue has given one. Returns whether any has by now. */
static spvd_id take_turn(struct spvd_builder *b, const struct spvd_fault_queue *queue,
                         spvd_id is_taken, struct spvd_taken_fault *fault)
{
    struct spvd_taken_fault own;
    spvd_id takes = spvd_and(b, queue->has_any(queue), is_taken ? spvd_not(b, is_taken) : 0);
    struct spvd_if turn = spvd_if_begin(b, takes, 0);
    queue->take(queue, &own);
    spvd_if_end(b, &turn);
    fault->site = spvd_if_phi(b, &turn, 0, b->u32, own.site, fault->site);
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++)
        fault->values[i] = spvd_if_phi(b, &turn, 0, b->u32, own.values[i], fault->values[i]);
    return is_taken ? spvd_test(b, SpvOpLogicalOr, is_taken, takes) : takes;
}

static void emit_loop(struct spvd_runtime *rt, const struct spvd_fault_queue *queues,
                      uint32_t count)
{
    struct spvd_builder *b = rt->b;
    spvd_id any = queues->has_any(queues), zero = spvd_u32(b, 0), is_taken = 0;
    for (uint32_t i = 1; i < count; i++)
        any = spvd_test(b, SpvOpLogicalOr, any, queues[i].has_any(&queues[i]));
    struct spvd_taken_fault fault = { spvd_u32(b, SPVD_NO_SITE),
                                      { zero, zero, zero, zero, zero, zero } };

    struct spvd_if pending = spvd_if_begin(b, any, SpvSelectionControlDontFlattenMask);
    struct spvd_loop loop = spvd_loop_begin(b, NULL, 0);
    for (uint32_t i = 0; i < count; i++)
        is_taken = take_turn(b, &queues[i], is_taken, &fault);
    struct spvd_if is_fault =
        spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, fault.site, SPVD_NO_SITE),
                      SpvSelectionControlDontFlattenMask);
    spvd_write_fault_here(rt, fault.site, fault.values);
    spvd_if_end(b, &is_fault);
    spvd_loop_end(b, &loop, is_taken, NULL);
    spvd_if_end(b, &pending);
}

void spvd_drain_emit(struct spvd_runtime *rt, const struct spvd_drain *drain)
{
    const struct spvd_fault_queue *queues = drain->queues.items;
    const uint32_t count = drain->queues.count;
    /* Such a driver may have only one round left for each loop. */
    const uint32_t together = spvd_driver_may_end_loops(rt) ? 1 : count;
    for (uint32_t i = 0; i < count; i += together)
        emit_loop(rt, queues + i, together);
    for (uint32_t i = 0; i < count; i++)
        if (queues[i].after_drain)
            queues[i].after_drain(&queues[i]);
}
