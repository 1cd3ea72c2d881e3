/* spvctl doctor: why a program is not being checked. */
#ifndef SPVD_CLIENT_CTL_DOCTOR_H
#define SPVD_CLIENT_CTL_DOCTOR_H

#include "client/ctl/ctl.h"

enum finding { FINDING_OK, FINDING_NOTE, FINDING_PROBLEM };

struct doctor {
    unsigned problems;
};

/* One line on standard output. */
void doctor_say(struct doctor *doctor, enum finding finding, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The settings in an environment, which ends with NULL, that keep shaders from being checked. */
void doctor_check_variables(struct doctor *doctor, char *const *environment);
/* The loader, the layer and the devices, as a program under `spvctl run` would find them. */
void doctor_check_vulkan(struct doctor *doctor);
void doctor_check_process(struct doctor *doctor, pid_t pid);

#endif
