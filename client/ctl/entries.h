/* The cache's entries, as the daemon lists them. */
#ifndef SPVD_CLIENT_CTL_ENTRIES_H
#define SPVD_CLIENT_CTL_ENTRIES_H

#include "client/ctl/ctl.h"

/* An array of objects, most recently used first, or NULL after saying why. */
json_t *ctl_entries_list(struct spvd_connection *connection);
/* The same, of those that the program has used. */
json_t *ctl_entries_of(struct spvd_connection *connection, const struct spvd_program *program);
/* The program that a user means, who may give its path, or another letter case. Returns a status,
 * and has said why; SPVD_ERROR_ARGUMENT is for none. */
int ctl_program_find(struct spvd_connection *connection, const char *typed,
                     struct spvd_program *out);

/* The one whose key starts so, or NULL after saying why. */
json_t *ctl_entry_find(const json_t *entries, const char *prefix);
/* Never NULL. */
const char *ctl_entry_key(const json_t *entry);
/* Whether this build made it. Any other is stale: it is never served, and waits for `warm`. */
bool ctl_entry_is_current(const json_t *entry);
/* Adds those that have used it to a list of common/program.h. */
void ctl_entry_programs(const json_t *entry, struct spvd_buffer *list);
/* Sends a message that takes a key, such as SPVD_MESSAGE_FETCH. Returns a status. */
int ctl_entry_call(struct spvd_connection *connection, struct spvd_message request,
                   const json_t *entry, struct spvd_received *reply, struct spvd_error *error);

#endif
