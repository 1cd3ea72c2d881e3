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
    uint64_t queue_full; /* calls that would not wait, and found no room; they are no requests */
    uint64_t worker_deaths;
};

struct results {
    struct spvd_hash identity; /* of the build that makes new ones */
    struct counters counters;
    struct hot hot;
    struct memo memo;
    struct store store;
};

/* A request for a result, while its message is handled. */
struct ask {
    struct client *client;
    const struct spvd_message *message;
    struct spvd_hash key;
};

enum lookup { LOOKUP_HIT, LOOKUP_JOINED, LOOKUP_MISS };

/* False if nothing is known that answers it. */
bool results_answer(struct results *results, const struct ask *ask);
/* For the daemon and for the asker's program. */
void results_count(struct results *results, const struct ask *ask, enum lookup lookup);
/* The list of programs that its entry is to be known as used by. */
struct spvd_bytes results_users(const struct ask *ask);
/* Replies with a result, and with the hot map if the client lacks it. */
void results_deliver(const struct results *results, struct ticket *ticket,
                     const struct spvd_hash *key, struct spvd_bytes result, uint32_t flags);
/* Fails a request that gets no job, and counts and logs that. */
void results_refuse(struct results *results, const struct ask *ask, int status, const char *reason);
/* Takes the body of SPVD_MESSAGE_HITS. */
void results_count_hits(struct results *results, struct client *client, struct spvd_bytes report);
/* Takes the hits that a client has not reported out of its table. */
void results_collect_hits(struct results *results, struct client *client);
void results_collect_all_hits(struct results *results, const struct clients *clients);

#endif
