/* Leaves a job with a daemon that may not be reading, and waits for nothing. Each job gets a
 * connection of its own, whose bytes the kernel keeps for the daemon after this process has gone.
 */
#ifndef SPVD_CLIENT_LIB_HANDOVER_H
#define SPVD_CLIENT_LIB_HANDOVER_H

#include <stdatomic.h>

#include "client/lib/connection.h"

/* What a process has left since the daemon last answered it. Starts as zero. */
struct spvd_handovers {
    atomic_uint count, file_count, kib;
};

/* False if there is no daemon, or the daemon has not taken too many earlier ones. Thread-safe. */
bool spvd_hand_over(struct spvd_handovers *left, const struct sockaddr_un *address,
                    const struct spvd_program *program, struct spvd_message request);
/* When the daemon has answered. */
void spvd_handovers_forget(struct spvd_handovers *left);

#endif
