#ifndef SPVD_LAYER_CHECKS_MISMATCH_H
#define SPVD_LAYER_CHECKS_MISMATCH_H

#include "client/layer/state/resources.h"

#include <spvd/sites.h>

/* Whether a resource does not fit the variable that used it. If so, text says how. */
bool describe_mismatch(const struct spvd_variable *variable, const struct resource *resource,
                       char *text, size_t size);

#endif
