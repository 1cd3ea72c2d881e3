/* The options that make up a request, for the commands that take a module. */
#ifndef SPVD_CLIENT_CTL_REQUEST_H
#define SPVD_CLIENT_CTL_REQUEST_H

#include "client/ctl/ctl.h"

extern const struct spvd_option ctl_instrument_options[];
/* All of them but --output. */
#define CTL_REQUEST_OPTIONS (ctl_instrument_options + 1)

/* Sends the module in that file. Returns a status. */
int ctl_request_send(const struct ctl *ctl, const char *path, struct spvd_result **out,
                     struct spvd_error *error);

#endif
