/* Decides which reports are new, counts the others, and sends the new ones to standard error, the
 * report file and the program's messengers. There is one reporter for the process, and any thread
 * may call it, under any of the layer's locks. */
#ifndef SPVD_LAYER_REPORT_REPORTER_H
#define SPVD_LAYER_REPORT_REPORTER_H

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

void reporter_start(void);
/* Writes what is left. Later reports are ignored. */
void reporter_finish(void);

/* Whether the finding would fail the gate if no rule suppressed it. */
bool finding_is_error(const struct finding *finding);

/* Ask these in order, since each needs more to be known of a finding, which costs more. One that
 * returns true has counted the finding, and nothing is left to do. */
bool reporter_suppresses_site(const struct finding *finding);
bool reporter_suppresses_command(const struct finding *finding, const struct context *context);
bool reporter_counts_repeat(const struct finding *finding);

void reporter_publish(struct messengers *messengers, const struct finding *finding,
                      const struct context *context);

/* Writes to the file what the repeats have added up to. */
void reporter_flush_repeats(void);

#endif
