/* What a client holds in one process: idle connections, the hot map and the hits not yet reported.
 * Every function is thread-safe, and none waits for the daemon while it holds the lock. */
#ifndef SPVD_CLIENT_LIB_SESSION_H
#define SPVD_CLIENT_LIB_SESSION_H

#include "client/lib/backoff.h"

struct spvd_session;

/* A forked child cannot safely free its copy of the parent's session. The new one only keeps that
 * reachable, for a program that runs under a leak checker. */
struct spvd_session *spvd_session_create(const struct spvd_session *inherited);
/* Reports the last hits, if the socket takes them at once. Takes NULL. */
void spvd_session_destroy(struct spvd_session *session);

/* A call has a connection to itself, so that it waits for no other. False if none is idle. */
bool spvd_session_take_connection(struct spvd_session *session, struct spvd_connection *out);
/* Takes a closed one too. */
void spvd_session_return_connection(struct spvd_session *session,
                                    struct spvd_connection *connection);

struct spvd_backoff *spvd_session_backoff(struct spvd_session *session);

/* A daemon that hangs cannot renew its map's lease, and yet the results there hold. */
enum spvd_lease { SPVD_LEASE_NEEDED, SPVD_LEASE_WAIVED };

/* NULL unless the hot map is live and has it. Makes no system call, but to report a batch. */
struct spvd_result *spvd_session_find(struct spvd_session *session, struct spvd_hash digest,
                                      enum spvd_lease lease);
/* For a request's map field. */
uint64_t spvd_session_map_id(struct spvd_session *session);
/* Ignores a file that is not a sound map. The fd stays the caller's. */
void spvd_session_adopt_map(struct spvd_session *session, int fd);
/* Never waits: the hits are lost, and the connection closed, if the daemon is not reading. */
void spvd_session_report_hits(struct spvd_session *session, struct spvd_connection *connection);

#endif
