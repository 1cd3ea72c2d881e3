/* What spvctl needs of a client, beyond <spvd/spvd.h>. */
#ifndef SPVD_CLIENT_LIB_CLIENT_H
#define SPVD_CLIENT_LIB_CLIENT_H

#include <spvd/spvd.h>

#include "common/buffer.h"

/* What is known of a request that was stored before. */
struct spvd_history {
    struct spvd_bytes programs; /* that have used it, as a list of common/program.h */
    uint64_t used_us;           /* since 1970; 0 is now */
};

/* As spvd_instrument(), but only the store or a job answers, and no program gets a hit or a miss.
 */
int spvd_restore(struct spvd_client *client, const struct spvd_request *request,
                 const struct spvd_history *history, struct spvd_result **out,
                 struct spvd_error *error);

#endif
