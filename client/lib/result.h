#ifndef SPVD_CLIENT_LIB_RESULT_H
#define SPVD_CLIENT_LIB_RESULT_H

#include <spvd/spvd.h>

#include "common/hash.h"

/* Copies the bytes, then checks the copy, so that nobody can change what was checked. flags say
 * where they came from. Returns a status. */
int spvd_result_create(const struct spvd_hash *key, struct spvd_bytes bytes, uint32_t flags,
                       struct spvd_result **out, struct spvd_error *error);

/* Returns it, for one more owner to free. */
struct spvd_result *spvd_result_share(struct spvd_result *result);

#endif
