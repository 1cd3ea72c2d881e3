/* Holds what copies read to the rules of `draw`. Each does nothing unless that is on. */
#ifndef SPVD_LAYER_RECORD_INPUT_CHECKS_H
#define SPVD_LAYER_RECORD_INPUT_CHECKS_H

#include "inspections.h"

/* kind is JOB_COPIES or JOB_IMAGE_COPIES. Returns the entries that the command is to read. */
VkStridedDeviceAddressRangeKHR check_indirect_copies(struct command_buffer *commands,
                                                     const char *name, uint32_t kind,
                                                     uint32_t count,
                                                     VkStridedDeviceAddressRangeKHR entries);

/* Of a copy between memory and an image. */
struct mixed_region {
    struct buffer_range memory;
    uint32_t row_length, image_height;
    const VkImageSubresourceLayers *layers;
    VkExtent3D extent;
};
bool may_hold_bad_depths(const struct command_buffer *commands, VkImage handle);
/* Its job waits in the list for inspections_run(). */
void check_depths(struct command_buffer *commands, struct pending_list *list, const char *name,
                  VkImage handle, struct mixed_region region);

#endif
