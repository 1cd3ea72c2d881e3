/* The daemon as a whole. Everything but the store's tasks runs on the event loop's thread. */
#ifndef SPVD_DAEMON_SERVER_H
#define SPVD_DAEMON_SERVER_H

#include "daemon/clients.h"
#include "daemon/config.h"
#include "daemon/hot.h"
#include "daemon/jobs.h"
#include "daemon/listener.h"
#include "daemon/memo.h"
#include "daemon/pool.h"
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
    uint64_t dropped_clients;
};

struct server {
    uv_loop_t loop;
    struct config config;
    struct spvd_hash identity;
    struct counters counters;
    uint64_t started_ms;
    bool stopping;

    struct listener listener;
    struct clients clients;
    struct jobs jobs;
    struct pool pool;
    struct store store;
    struct memo memo;
    struct hot hot;

    uv_signal_t signals[3];
    uv_timer_t idle_timer;
    uv_timer_t watchdog_timer;
    uv_timer_t lease_timer;
    struct link after_lease; /* admin.c's replies that wait for it */
};

/* Serves until it is stopped. Returns an exit status. */
int server_run(const struct config *config);
void server_stop(struct server *server, const char *reason);
/* After a client or a job has come or gone. */
void server_check_idle(struct server *server);
/* A new worker loaded another SPIRV-Tools than the daemon did, as it does after an upgrade. */
void server_change_identity(struct server *server, struct spvd_hash identity);

/* requests.c: answers a message, now or later. It may keep the frame by moving it out. */
void requests_handle(struct client *client, const struct spvd_message *message,
                     struct spvd_buffer *frame);
/* requests.c: a result for the holder of a ticket. */
void requests_deliver(struct ticket *ticket, const struct spvd_hash *key, struct spvd_bytes result,
                      uint32_t flags);
/* requests.c: fails a request that gets no job, and counts that. */
void requests_refuse(struct client *client, const struct spvd_message *message, int status,
                     const char *reason);

/* admin.c: false if the message is not about the cache as a whole. */
bool admin_handle(struct client *client, const struct spvd_message *message);
void admin_close(struct server *server);

#endif
