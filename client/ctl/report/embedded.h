/* Gets the source that modules embed from the daemon's cache. */
#ifndef SPVD_CTL_REPORT_EMBEDDED_H
#define SPVD_CTL_REPORT_EMBEDDED_H

#include "client/ctl/ctl.h"
#include "client/ctl/report/digest.h"
#include "client/ctl/report/sources.h"

/* Adds the texts for the lines that the digest's causes name. It starts a daemon only if a module
 * has any, and goes on without them if none answers. */
void fetch_embedded_sources(struct ctl *ctl, const struct digest *digest, struct sources *sources);

#endif
