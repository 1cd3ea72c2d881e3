/* What spvctl doctor says: a line on standard output for each finding. */
#ifndef SPVD_CLIENT_CTL_FINDINGS_H
#define SPVD_CLIENT_CTL_FINDINGS_H

#include "common/error.h"

enum finding { FINDING_OK, FINDING_HINT, FINDING_PROBLEM };

struct doctor {
    unsigned problems;
};

void doctor_say(struct doctor *doctor, enum finding finding, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
