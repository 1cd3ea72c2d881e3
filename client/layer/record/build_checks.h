/* Holds what builds of acceleration structures read to the rules of `draw`, and compares an update
 * with its build. Each does nothing unless that is on. */
#ifndef SPVD_LAYER_RECORD_BUILD_CHECKS_H
#define SPVD_LAYER_RECORD_BUILD_CHECKS_H

#include "commands.h"

/* ranges is NULL for indirect builds. */
void check_builds(struct command_buffer *commands, const char *name, uint32_t count,
                  const VkAccelerationStructureBuildGeometryInfoKHR *builds,
                  const VkAccelerationStructureBuildRangeInfoKHR *const *ranges);
/* source is null where the target is deserialized. */
void follow_structure_copy(struct command_buffer *commands, const char *name,
                           VkAccelerationStructureKHR source, VkAccelerationStructureKHR target);

#endif
