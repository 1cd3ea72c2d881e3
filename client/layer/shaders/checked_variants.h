/* Making the fully checked variant of a pipeline from its recipe. */
#ifndef SPVD_LAYER_SHADERS_CHECKED_VARIANTS_H
#define SPVD_LAYER_SHADERS_CHECKED_VARIANTS_H

#include "executables.h"

/* Makes it on the first call, which any other waits for. NULL if that has failed. */
struct executable *checked_variant_of(struct recipe *recipe);

/* Call it when a command is recorded that waits for the host. lavapipe compiles nothing while a
 * command runs, so a later call that waited for a variant would wait for one that waits for it.
 * There this makes every variant now, and has later pipelines made fully checked. */
void checked_variants_make_ahead(struct instrumenter *instrumenter);

/* pipelines_create(), with the variants of libraries that it needs first. It also makes the new
 * pipelines' at once if another thread has meanwhile begun to make them ahead. */
VkResult pipelines_create_in_time(const struct pipeline_call *call);

/* Before a pipeline's destruction, once the background thread has let go of its recipe. */
void checked_variant_discard(struct recipe *recipe);

#endif
