/* The process's connection to the daemon. */
#ifndef SPVD_LAYER_SHADERS_SERVICE_H
#define SPVD_LAYER_SHADERS_SERVICE_H

#include "common/buffer.h"

#include <spvd/spvd.h>

/* NULL on failure, with a reason that suits the summary. */
struct spvd_result *service_instrument(const struct spvd_request *request,
                                       struct spvd_error *error);
/* Does not wait for a job. Returns a status. */
int service_queue(struct spvd_request request, struct spvd_result **result,
                  struct spvd_error *error);

/* The result's code is text. Returns a status, and tells nobody of a failure. */
int service_disassemble(struct spvd_bytes code, struct spvd_result **text);

#endif
