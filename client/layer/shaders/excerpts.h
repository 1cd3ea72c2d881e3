/* For a module without lines: the instructions around a fault. The layer keeps no copy of a module,
 * so the daemon's is fetched when its first fault comes. */
#ifndef SPVD_LAYER_SHADERS_EXCERPTS_H
#define SPVD_LAYER_SHADERS_EXCERPTS_H

#include "client/layer/report/reporter.h"

/* The instructions of struct appendix. NULL if the finding has a line, if nobody would see them, or
 * if the daemon cannot give them. It may wait for the daemon, so do not hold the state's lock. */
const char *excerpt_for(const struct finding *finding);

#endif
