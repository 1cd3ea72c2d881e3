/* The environment in which `spvctl run` starts a program. */
#ifndef SPVD_CLIENT_CTL_RUN_ENVIRONMENT_H
#define SPVD_CLIENT_CTL_RUN_ENVIRONMENT_H

/* Reads the layer's settings, and makes the Vulkan loader find the layer. Returns an exit status.
 */
int ctl_run_environment(void);

#endif
