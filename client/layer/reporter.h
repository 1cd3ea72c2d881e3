/* Where reports go: standard error, the report file and the program's messengers. There is one
 * reporter for the process, and any thread may call it. */
#ifndef SPVD_LAYER_REPORTER_H
#define SPVD_LAYER_REPORTER_H

#include "instance.h"

#include <spvd/shim.h>

enum { MOST_NOTES = 12, MOST_OBJECTS = 6, MOST_LABELS = 16 };

/* What the layer knows about a report beyond what the shader wrote. */
struct context {
    struct spvd_note notes[MOST_NOTES];
    size_t note_count;
    VkDebugUtilsObjectNameInfoEXT objects[MOST_OBJECTS];
    uint32_t object_count;
    VkDebugUtilsLabelEXT labels[MOST_LABELS]; /* outermost first */
    uint32_t label_count;
};

/* Writes what is left. Later reports are ignored. */
void reporter_finish(void);

/* Counts a report that was heard before, and says whether it was. Describing one costs more. */
bool reporter_absorb(const struct spvd_report *report);
void reporter_publish(struct instance *instance, const struct spvd_report *report,
                      const struct context *context);
/* Writes to the file what the repeats have added up to. */
void reporter_flush_repeats(void);

#endif
