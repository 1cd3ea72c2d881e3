/* The programs' own modules, as the cache has them. A report knows one by its `hash`. */
#ifndef SPVD_CLIENT_CTL_CACHED_MODULES_H
#define SPVD_CLIENT_CTL_CACHED_MODULES_H

#include "client/ctl/ctl.h"

struct report_id {
    char text[17];
};

/* The `hash` that a report gives for a module, and its `shader` for a stored request. */
struct report_id ctl_module_hash(struct spvd_bytes module);
struct report_id ctl_shader_id(const struct spvd_message *stored);

/* Gives each entry's stored request, whose body is the module, until visit returns false. An entry
 * that has gone since it was listed is left out. */
void ctl_each_module(struct spvd_connection *connection, const json_t *entries,
                     bool (*visit)(void *user, json_t *entry, const struct spvd_message *stored),
                     void *user);

/* spvd_instrument() for a module that is only to be looked at. It leaves no new entry, so that
 * `clear --program` still removes all of a program's source. */
int ctl_examine_module(struct ctl *ctl, struct spvd_bytes module, const char *passes,
                       uint32_t flags, struct spvd_result **out, struct spvd_error *error);

#endif
