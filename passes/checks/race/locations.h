/* Numbers the memory that an access touches, so that two numbers are equal only for the same. */
#ifndef SPVD_PASSES_CHECKS_RACE_LOCATIONS_H
#define SPVD_PASSES_CHECKS_RACE_LOCATIONS_H

#include "passes/checks/race/survey.h"
#include "passes/runtime/memory.h"

/* In bytes, texels or shared scalars. */
struct spvd_race_location {
    struct spvd_address start;
    spvd_id matters; /* it is in range, and the module may write it; or 0 for always */
};

/* Returns why an access to a resource or an address has no location, or NULL. */
const char *spvd_why_no_location(struct spvd_guard *g, const struct spvd_racer *racer,
                                 const struct spvd_probe *probe);
/* probe is NULL for shared memory. */
struct spvd_race_location spvd_locate(struct spvd_guard *g, struct spvd_survey *survey,
                                      const struct spvd_racer *racer,
                                      const struct spvd_probe *probe);

#endif
