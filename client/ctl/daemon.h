/* Reaching the daemon, and starting one. Functions that return an exit status have said why. */
#ifndef SPVD_CLIENT_CTL_DAEMON_H
#define SPVD_CLIENT_CTL_DAEMON_H

#include "client/ctl/json.h"
#include "client/lib/connection.h"
#include "common/command.h"

enum ctl_start { CTL_NO_DAEMON, CTL_MUST_BE_RUNNING, CTL_START_IF_NEEDED };
#define CTL_CALL_TIMEOUT_MS 120000

/* Connects to the daemon, and returns an exit status. A daemon that this starts exits when idle,
 * and is not idle until the connection is closed, with spvd_connection_close(). If SPVD_CACHE names
 * another cache than the daemon's, it says so, and under CTL_START_IF_NEEDED ends the program. */
int ctl_hold_daemon(enum ctl_start start, uint32_t timeout_ms, struct spvd_connection *out);

/* spvd_connection_call(), with a deadline that suits a person's command. */
int ctl_call(struct spvd_connection *connection, struct spvd_message request,
             struct spvd_received *reply, struct spvd_error *error);
/* Refuses the cache itself as a file to write. path may be NULL. Returns an exit status. */
int ctl_check_output(struct spvd_connection *connection, const char *path);
/* The JSON that answers a request, or NULL after saying why. cursor may be NULL. */
json_t *ctl_ask(struct spvd_connection *connection, uint32_t type, uint64_t *cursor);

#endif
