/* What a client holds in one process: idle connections, the hot map, the hits not yet reported and
 * the requests that are pending. Every function is thread-safe, and none waits for the daemon while
 * it holds the lock. */
#ifndef SPVD_CLIENT_LIB_SESSION_H
#define SPVD_CLIENT_LIB_SESSION_H

#include "client/lib/backoff.h"
#include "client/lib/handover.h"
#include "client/lib/notices.h"

struct spvd_session;

/* A forked child cannot safely free its copy of the parent's session. The new one only keeps that
 * reachable, for a program that runs under a leak checker. */
struct spvd_session *spvd_session_create(const struct spvd_session *inherited);
/* Reports the last hits, if the socket takes them at once. Takes NULL. */
void spvd_session_destroy(struct spvd_session *session);

/* Returns a status. */
int spvd_session_connect(struct spvd_session *session, const struct sockaddr_un *address,
                         uint64_t deadline_ms, struct spvd_connection *out,
                         struct spvd_error *error);
/* A call has a connection to itself, so that it waits for no other. False if none is idle. */
bool spvd_session_take_connection(struct spvd_session *session, struct spvd_connection *out);
/* Takes a closed one too. */
void spvd_session_return_connection(struct spvd_session *session,
                                    struct spvd_connection *connection);

/* Calls that do not wait have one of their own: their short deadline must not cut a patient call's.
 */
struct spvd_backoff *spvd_session_backoff(struct spvd_session *session, bool waits);
/* As spvd_hand_over(). */
bool spvd_session_hand_over(struct spvd_session *session, const struct sockaddr_un *address,
                            struct spvd_message request);
void spvd_session_was_answered(struct spvd_session *session);
/* Made on first use. Returns a status. */
int spvd_session_notices(struct spvd_session *session, struct spvd_notices **out,
                         struct spvd_error *error);

/* A request that is pending has been counted, so that fetching its result is not a hit as well. */
bool spvd_session_is_pending(struct spvd_session *session, struct spvd_hash digest);
void spvd_session_set_pending(struct spvd_session *session, struct spvd_hash digest,
                              bool is_pending);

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
