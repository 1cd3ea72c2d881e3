/* The names that the program gives its objects. These need the device's state_lock. */
#ifndef SPVD_LAYER_STATE_NAMES_H
#define SPVD_LAYER_STATE_NAMES_H

#include "client/layer/entry/device.h"

enum { NAME_SIZE = 128 };

/* NULL for an object without one. */
const char *name_of(struct device *device, VkObjectType type, uint64_t handle);
void name_or_handle(struct device *device, VkObjectType type, uint64_t handle,
                    char text[NAME_SIZE]);
void name_forget_locked(struct device *device, VkObjectType type, uint64_t handle);

/* Takes the lock itself. */
void name_forget(struct device *device, VkObjectType type, uint64_t handle);

#endif
