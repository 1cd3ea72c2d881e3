/* --budget: which commands get a turn to be checked.
 *
 * Finished work earns its share of the device's time, which goes in equal parts to the pipelines
 * that are waiting for a turn, or are in debt. A checked command costs its pipeline the whole time
 * that it took. So a pipeline that is cheap or rare is always checked, and the others evenly. */
#ifndef SPVD_LAYER_RECORD_BUDGET_H
#define SPVD_LAYER_RECORD_BUDGET_H

#include "client/layer/core/object.h"

#include <sys/queue.h>

/* A pipeline's share of the budget, which starts with one turn. */
struct account {
    struct object object;
    SLIST_ENTRY(account) link;
    atomic_bool is_listed;
    _Atomic int64_t credit_ns;
    _Atomic int64_t cost_ns; /* of its latest turns, or 0 */
    /* Commands that were passed over: since it last earned, before that, and since its last turn.
     */
    atomic_uint passed, passed_before, passed_in_a_row;
    atomic_int to_skip;
};

struct budget {
    pthread_mutex_t lock; /* guards the list */
    SLIST_HEAD(, account) waiting;
    uint32_t waiting_count;
    _Atomic uint64_t random_count;
};

/* Returns what it has charged in advance, or 0 if the command gets no turn. */
int64_t budget_take_turn(struct budget *budget, struct account *account);
/* For a turn whose work has finished. cost_ns is 0 if it was not measured. */
void budget_settle(struct budget *budget, struct account *account, int64_t advance_ns,
                   int64_t cost_ns, int64_t guess_ns);
void budget_earn(struct budget *budget, int64_t device_ns);
void budget_finish(struct budget *budget);

#endif
