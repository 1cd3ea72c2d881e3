/* The cache's entries, as the daemon lists them. */
#ifndef SPVD_CLIENT_CTL_ENTRIES_H
#define SPVD_CLIENT_CTL_ENTRIES_H

#include "client/ctl/ctl.h"

/* An array of objects, most recently used first, or NULL after saying why. */
json_t *ctl_entries_list(struct spvd_connection *connection);
/* Never NULL. */
const char *ctl_entry_key(const json_t *entry);
/* Whether this build made it. Any other is never served, and waits for `warm`. */
bool ctl_entry_is_current(const json_t *entry);
/* Sends a message that takes a key, such as SPVD_MESSAGE_FETCH. Returns a status. */
int ctl_entry_call(struct spvd_connection *connection, uint32_t type, const json_t *entry,
                   struct spvd_received *reply, struct spvd_error *error);

#endif
