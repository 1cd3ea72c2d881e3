/* Word of the jobs that have ended, for a program's event loop. It comes over one connection, which
 * is never waited on. Every function is thread-safe. */
#ifndef SPVD_CLIENT_LIB_NOTICES_H
#define SPVD_CLIENT_LIB_NOTICES_H

#include "client/lib/connection.h"

struct spvd_notices;

/* Returns a status. */
int spvd_notices_create(struct spvd_notices **out, struct spvd_error *error);
/* Takes NULL. */
void spvd_notices_destroy(struct spvd_notices *notices);

int spvd_notices_fd(const struct spvd_notices *notices);
/* The tag comes back when no job has this digest, or the daemon has gone. Returns a status. */
int spvd_notices_watch(struct spvd_notices *notices, const struct sockaddr_un *address,
                       struct spvd_hash digest, uint64_t tag, struct spvd_error *error);
/* 0 if none has come back. */
uint64_t spvd_notices_take(struct spvd_notices *notices);

#endif
