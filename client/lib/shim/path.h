/* Fills a site's path with the indices of one report, where they are known for certain. */
#ifndef SPVD_SHIM_PATH_H
#define SPVD_SHIM_PATH_H

#include <spvd/shim.h>
#include <stdbool.h>

#include "client/lib/shim/writer.h"

/* False if a buffer's offset is only known to be negative or about 4 GiB and more. */
bool shim_offset_is_exact(const struct spvd_report *report);

/* Whether the module gives a name to what the report is about. */
bool shim_has_path(const struct spvd_report *report);
/* Writes it escaped, such as particles.p[100].vel. */
void shim_put_path(struct shim_writer *out, const struct spvd_report *report);

#endif
