/* Requests about the cache as a whole. Each runs on the store's thread, after every write that came
 * before it. */
#ifndef SPVD_DAEMON_ADMIN_H
#define SPVD_DAEMON_ADMIN_H

#include "daemon/stats.h"

struct admin {
    struct results *results;
    struct jobs *jobs;
    struct stats_sources sources;
    /* Clients may read the hot map of a killed predecessor until its lease runs out, so an early
     * removal is not answered before then. */
    bool lease_is_over;
    uv_timer_t lease_timer;
    SLIST_HEAD(, operation) after_lease;
};

void admin_init(struct admin *admin, uv_loop_t *loop, struct jobs *jobs,
                const struct clients *clients);
/* False if the message is not about the cache as a whole. */
bool admin_handle(struct admin *admin, struct client *client, const struct spvd_message *message);
/* From here on, no reply waits for the lease. */
void admin_end_lease(struct admin *admin);

#endif
