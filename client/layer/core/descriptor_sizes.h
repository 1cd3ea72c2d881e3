/* What a device says of its descriptor buffers and heaps. */
#ifndef SPVD_LAYER_CORE_DESCRIPTOR_SIZES_H
#define SPVD_LAYER_CORE_DESCRIPTOR_SIZES_H

#include "gpu.h"

/* Fills in gpu's buffers and heaps, where the program enables them. It needs gpu's robustness. */
void read_descriptor_sizes(struct gpu *gpu, const struct instance_commands *next,
                           VkPhysicalDevice physical, const VkDeviceCreateInfo *info);

#endif
