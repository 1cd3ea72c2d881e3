/* All that the daemon can answer without a job: the hot map, the memo and the store. */
#ifndef SPVD_DAEMON_RESULTS_H
#define SPVD_DAEMON_RESULTS_H

#include "daemon/clients.h"
#include "daemon/hot.h"
#include "daemon/memo.h"
#include "daemon/store.h"

/* Each request is a miss or one of the three kinds of hit. */
struct counters {
    uint64_t hot_hits;    /* that clients read from the hot map and reported */
    uint64_t served_hits; /* that the daemon had in memory or in the store */
    uint64_t joined;
    uint64_t misses;
    uint64_t jobs;
    uint64_t errors;
    uint64_t worker_deaths;
};

struct results {
    struct spvd_hash identity; /* of the build that makes new ones */
    struct counters counters;
    struct hot hot;
    struct memo memo;
    struct store store;
};

/* False if nothing is known that answers it. */
bool results_answer(struct results *results, struct client *client,
                    const struct spvd_message *message, const struct spvd_hash *key);
/* Replies with a result, and with the hot map if the client lacks it. */
void results_deliver(const struct results *results, struct ticket *ticket,
                     const struct spvd_hash *key, struct spvd_bytes result, uint32_t flags);
/* Fails a request that gets no job, and counts that. */
void results_refuse(struct results *results, struct client *client,
                    const struct spvd_message *message, int status, const char *reason);
/* Takes the body of SPVD_MESSAGE_HITS. */
void results_count_hits(struct results *results, struct spvd_bytes report);

#endif
