/* A daemon reads its settings once, so it may lack what the user has set since. */
#ifndef SPVD_CLIENT_CTL_SETTINGS_CHECK_H
#define SPVD_CLIENT_CTL_SETTINGS_CHECK_H

#include "client/lib/connection.h"

/* Calls tell() for each setting of the file or the environment that the daemon does not have, and
 * for a mistake that would keep the next daemon from starting. SPVD_CACHE is named_cache.h's. */
void ctl_check_settings(struct spvd_connection *connection, uint64_t deadline_ms,
                        void (*tell)(void *user, const char *text), void *user);

#endif
