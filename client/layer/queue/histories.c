#include "histories.h"

#include "client/layer/core/hash.h"
#include "client/run/settings.h"
#include "common/clock.h"
#include "common/macros.h"

#include <stdlib.h>

/* Shared memory needs room for all the workgroups that run at once. */
#define FIXED_SIZE_ON_A_GPU (UINT64_C(256) << 20)
#define FIXED_SIZE_ON_A_CPU (UINT64_C(64) << 20)
#define SIZE_FOR_EACH_BYTE 4 /* for both pools, and the shadows of `uninit` */

void histories_init(struct histories *histories, struct state *state, uint64_t extra_size)
{
    /* New memory may hold the records of an earlier process. */
    uint64_t now = spvd_clock_ns(CLOCK_REALTIME);
    *histories = (struct histories){ .state = state,
                                     .extra_size = extra_size,
                                     .most_order = SPVD_MOST_HISTORY_ORDER,
                                     .serial = (uint32_t)hash_bytes(&now, sizeof(now), 0) };
}

static void free_history(const struct gpu *gpu, struct history *history)
{
    gpu_free_local(gpu, &history->memory);
    free(history);
}

void histories_finish(struct histories *histories)
{
    for (struct history *history; (history = histories->newest);) {
        histories->newest = history->older;
        free_history(histories->state->gpu, history);
    }
}

static struct history *make_history(const struct histories *histories, uint32_t order)
{
    const struct gpu *gpu = histories->state->gpu;
    struct history *history = calloc(1, sizeof(*history));
    if (!history || !gpu_create_local(gpu, SPVD_HISTORY_SIZE(order) + histories->extra_size, 0,
                                      &history->memory)) {
        free(history);
        return NULL;
    }
    history->order = order;
    return history;
}

static uint32_t wanted_order(const struct histories *histories)
{
    const struct state *state = histories->state;
    const uint64_t sharers = settings.finds_races && settings.finds_hazards ? 2 : 1;
    const uint64_t each = SIZE_FOR_EACH_BYTE - settings.finds_unwritten;
    uint64_t size = (state->gpu->is_cpu ? FIXED_SIZE_ON_A_CPU : FIXED_SIZE_ON_A_GPU) +
                    each * state->places.writable_bytes / sharers + SPVD_HISTORY_SIZE(0);
    uint32_t order = histories->most_order;
    while (order >= SPVD_LEAST_HISTORY_ORDER && SPVD_HISTORY_SIZE(order) > size)
        order--;
    return order;
}

bool histories_sweep(struct histories *histories)
{
    bool is_any_left = false;
    for (struct history **link = &histories->newest, *history; (history = *link);) {
        bool is_kept = link == &histories->newest && history->order <= histories->most_order;
        is_any_left |= !is_kept && history->users > 0;
        if (is_kept || history->users > 0) {
            link = &history->older;
            continue;
        }
        *link = history->older;
        free_history(histories->state->gpu, history);
    }
    return is_any_left;
}

/* One that is twice too large stays, so that resources can come and go. */
static struct history *current_history(struct histories *histories)
{
    uint32_t order = wanted_order(histories);
    for (; order >= SPVD_LEAST_HISTORY_ORDER; histories->most_order = --order) {
        struct history *history = histories->newest;
        if (history && history->order >= order &&
            history->order <= MIN(order + 1, histories->most_order))
            return history;
        if (!(history = make_history(histories, order)))
            continue;
        history->older = histories->newest;
        return histories->newest = history;
    }
    return NULL;
}

struct history *histories_take(struct histories *histories)
{
    struct history *history = current_history(histories);
    if (history)
        history->users++;
    const bool has_room = history != NULL;
    histories_sweep(histories);
    return has_room ? histories->newest : NULL;
}

struct history *histories_lend(struct histories *histories, struct spvd_output *output,
                               uint32_t command_count)
{
    struct history *history = histories_take(histories);
    if (history) {
        histories->serial += histories->serial == 0;
        output->history = history->memory.address;
        output->history_order = history->order;
        output->serial = histories->serial;
        histories->serial += command_count;
    }
    return history;
}

bool histories_shrink(struct histories *histories)
{
    enum { ORDERS_GIVEN_UP = 3 };
    if (histories->newest)
        histories->most_order =
            MIN(histories->most_order, histories->newest->order - ORDERS_GIVEN_UP);
    return histories->newest;
}
