/* The options that shape a request, for the commands that take a module. */
#ifndef SPVD_CLIENT_CTL_REQUEST_H
#define SPVD_CLIENT_CTL_REQUEST_H

#include "client/ctl/ctl.h"

struct ctl_request {
    struct spvd_request request; /* without code */
    struct spvd_buffer bindings;
    const char *input;
    const char *output; /* -o, or NULL */
    bool json;
};

/* Returns an exit status. Free it either way. */
int ctl_request_parse(int argc, char **argv, struct ctl_request *out);
void ctl_request_free(struct ctl_request *request);

/* Sends the module in that file. Returns a status. */
int ctl_request_send(struct spvd_client *client, const struct ctl_request *request,
                     const char *path, struct spvd_result **out, struct spvd_error *error);

#endif
