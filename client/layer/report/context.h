/* A report on its way to the reporter, and the notes that the layer adds to it. */
#ifndef SPVD_LAYER_REPORT_CONTEXT_H
#define SPVD_LAYER_REPORT_CONTEXT_H

#include "appendix.h"
#include "messengers.h"

#include <spvd/shim.h>

enum { MOST_NOTES = 16, NOTE_SIZE = 512 };

/* A report, and what tells it from others. */
struct finding {
    struct spvd_report report;
    uint64_t module_hash;
    const char *module_name;
    uint64_t resource; /* its identity, or 0 */
    /* Its work is still running, so the same record will come again, with its whole count. */
    bool provisional;
};

/* What the layer knows about a report beyond what the shader wrote. */
struct context {
    size_t note_count;
    uint32_t object_count, label_count;
    struct spvd_note notes[MOST_NOTES];
    char values[MOST_NOTES][NOTE_SIZE];
    VkDebugUtilsObjectNameInfoEXT objects[MOST_OBJECTS];
    VkDebugUtilsLabelEXT labels[MOST_LABELS]; /* outermost first */
    struct appendix appendix;
};

void context_clear(struct context *context);
/* Returns the room for the note's value. */
char *context_add_note(struct context *context, const char *name);
void context_add_module(struct context *context, const struct finding *finding);

#endif
