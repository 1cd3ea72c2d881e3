/* A request's canonical bytes, and its key. A worker gets the parameters and the module and nothing
 * else, so no input can be missing from the key. */
#ifndef SPVD_IPC_REQUEST_H
#define SPVD_IPC_REQUEST_H

#include <spvd/spvd.h>

#include "common/hash.h"

/* Appends all of the request but its code, its deadline and its tag. Requests that differ only in
 * the order of bindings or passes, or in how the passes are spelt, give the same bytes. Returns a
 * status. */
int spvd_parameters_encode(const struct spvd_request *request, struct spvd_buffer *out,
                           struct spvd_error *error);

/* The request has no code. Its strings point into parameters, and its bindings into storage. */
int spvd_parameters_decode(struct spvd_bytes parameters, struct spvd_buffer *storage,
                           struct spvd_request *out, struct spvd_error *error);

/* For people: writes `all` in place of its members, in a decoded list that has each of them. */
void spvd_passes_shorten(char *list);

/* What a request is, whichever build answers it. */
struct spvd_hash spvd_request_digest(struct spvd_bytes parameters, struct spvd_bytes code);

/* The id that the result's site table and records will have. It leaves out the build and the
 * validation, which cannot change the code, so that a driver's cache goes on recognising the
 * shader; and the flags that change no site, so that a fault has one id. Returns a status. */
int spvd_request_shader_id(const struct spvd_request *request, uint64_t *out,
                           struct spvd_error *error);

static inline struct spvd_hash spvd_request_key(struct spvd_hash identity, struct spvd_hash digest)
{
    return spvd_hash_join(identity, digest);
}

#endif
