/* The process's connection to the daemon. */
#ifndef SPVD_LAYER_SHADERS_SERVICE_H
#define SPVD_LAYER_SHADERS_SERVICE_H

#include <spvd/spvd.h>

/* NULL on failure, with a reason that suits the summary. */
struct spvd_result *service_instrument(const struct spvd_request *request,
                                       struct spvd_error *error);
/* Does not wait for a job. Returns a status. */
int service_queue(struct spvd_request request, struct spvd_result **result,
                  struct spvd_error *error);

#endif
