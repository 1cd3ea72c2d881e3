/* Clients that want word of a job's end, and not its result. They give it no priority. */
#ifndef SPVD_DAEMON_WATCHES_H
#define SPVD_DAEMON_WATCHES_H

#include "daemon/clients.h"

/* Starts as zero. */
LIST_HEAD(watches, watch);

/* Without watches to add it to, the request is answered at once. */
void watches_add(struct watches *watches, struct client *client,
                 const struct spvd_message *request);
void watches_end(struct watches *watches);

#endif
