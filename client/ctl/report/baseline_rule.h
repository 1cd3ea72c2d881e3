/* The narrowest rule for a fault that still matches it after its shader is edited or rebuilt. */
#ifndef SPVD_CTL_REPORT_BASELINE_RULE_H
#define SPVD_CTL_REPORT_BASELINE_RULE_H

#include "client/ctl/report/restore.h"

/* Its words, without `places`, for the caller to free. NULL for a kind that no rule can hide. */
char *baseline_rule(const struct restored *fault);

#endif
