/* Counting what the layer cannot follow, so that nothing passes in silence. */
#ifndef SPVD_LAYER_REPORT_UNCHECKED_H
#define SPVD_LAYER_REPORT_UNCHECKED_H

#include "client/run/tally.h"

void count_unchecked(enum unchecked_unit unit, const char *reason, uint64_t count);

/* Counts the structs of a create info's chain that are newer than the layer, and its flags if
 * unknown_flags has any. object is such as "a pipeline". */
void count_unknown_parts(const char *object, const void *chain, uint64_t unknown_flags);

#endif
