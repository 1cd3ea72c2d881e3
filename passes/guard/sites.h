/* Makes the rows of the site table. */
#ifndef SPVD_PASSES_GUARD_SITES_H
#define SPVD_PASSES_GUARD_SITES_H

#include "passes/guard/guard.h"

/* A row with the instruction's location, for the caller to complete. */
struct spvd_site spvd_site_of(struct spvd_guard *g, const uint32_t *inst, uint32_t check);
/* For an instruction after the cursor: takes the line in force there, or failing that the next. */
void spvd_site_locate_ahead(struct spvd_guard *g, struct spvd_site *site);
/* Returns the site's number. */
uint32_t spvd_site_add(struct spvd_guard *g, const struct spvd_site *site);

#endif
