/* What an entry point takes from the stage before it. */
#ifndef SPVD_PASSES_ANALYSIS_INPUTS_H
#define SPVD_PASSES_ANALYSIS_INPUTS_H

#include "passes/ir/module.h"

/* Built-ins count against a device's limit on input components. Whether one more vector of them
 * fits on every device that the entry point fits as it is. */
bool spvd_has_room_for_inputs(const struct spvd_module *module,
                              const struct spvd_entry_point *entry);

/* Whether any function loads a variable. */
bool spvd_is_loaded(const struct spvd_module *module, spvd_id variable);

#endif
