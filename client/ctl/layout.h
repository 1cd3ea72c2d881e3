/* A descriptor layout as JSON. */
#ifndef SPVD_CLIENT_CTL_LAYOUT_H
#define SPVD_CLIENT_CTL_LAYOUT_H

#include <jansson.h>
#include <spvd/spvd.h>

#include "common/buffer.h"

/* Appends a struct spvd_binding to bindings for each in the file's bytes. name is for messages.
 * Returns a status. */
int ctl_layout_parse(const char *name, struct spvd_bytes saved, struct spvd_buffer *bindings,
                     struct spvd_error *error);

json_t *ctl_binding_json(const struct spvd_binding *binding);

#endif
