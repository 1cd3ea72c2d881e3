/* The roots of actions. */
#ifndef SPVD_LAYER_RECORD_ROOT_H
#define SPVD_LAYER_RECORD_ROOT_H

#include "bindings.h"

#include <spvd/shader.h>

/* Those of struct spvd_root that do not depend on what is bound. */
struct root_fields {
    uint64_t output, ranges, scratch, counters;
    uint32_t loop_budget;
};

/* Adds an action to the recording, with a root for what is bound at the point. action comes with
 * its name, label, number and program. The span is empty if memory ran out. */
struct span root_add_action(struct recording *recording, struct heap *inputs, size_t alignment,
                            struct bind_point *point, const struct root_fields *fields,
                            const struct action *action);

/* A root that turns every check off. It lasts as long as the table of them, so that any command
 * buffer can give the same address. */
struct span root_find_disabled(struct table *roots, struct heap *inputs,
                               const struct layout_interface *interfaces,
                               const struct root_fields *fields);

#endif
