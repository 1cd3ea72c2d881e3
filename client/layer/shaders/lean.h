/* The lean variant of a pipeline lacks the checks that a proof makes needless, and often has none.
 * It is the one that the program gets. */
#ifndef SPVD_LAYER_SHADERS_LEAN_H
#define SPVD_LAYER_SHADERS_LEAN_H

#include "executables.h"

/* Each source holds its fully checked result, if it has sites. Gives the executable its provers, if
 * they can be of use. Where it is to be lean it also gets a recipe, and each source the result, or
 * the lack of one, that goes with that. info is the program's own. */
void lean_plan(const struct pipeline_call *call, const void *info,
               const struct pipeline_parts *parts, struct shader_source *sources,
               struct executable *executable);

#endif
