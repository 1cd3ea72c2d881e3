/* Whether a path that a user gave names the running daemon's cache. */
#ifndef SPVD_CLIENT_CTL_NAMED_CACHE_H
#define SPVD_CLIENT_CTL_NAMED_CACHE_H

#include "client/lib/connection.h"

/* SPVD_ERROR_ARGUMENT if SPVD_CACHE names another file than the daemon's cache. Returns a status.
 */
int ctl_check_named_cache(struct spvd_connection *connection, uint64_t deadline_ms,
                          struct spvd_error *error);
bool ctl_names_cache(struct spvd_connection *connection, uint64_t deadline_ms, const char *path);

#endif
