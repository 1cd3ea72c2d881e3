/* The checks of spvctl doctor that need no daemon. */
#ifndef SPVD_CLIENT_CTL_DOCTOR_CHECKS_H
#define SPVD_CLIENT_CTL_DOCTOR_CHECKS_H

#include <stdbool.h>
#include <sys/types.h>

#include "client/ctl/findings.h"

/* The settings in an environment, which ends with NULL, that keep shaders from being checked. */
void doctor_check_variables(struct doctor *doctor, char *const *environment);
/* The loader, the layer and the devices, as a program under `spvctl run` would find them. */
void doctor_check_vulkan(struct doctor *doctor);
void doctor_check_process(struct doctor *doctor, pid_t pid);

#endif
