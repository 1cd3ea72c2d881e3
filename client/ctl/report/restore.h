/* Turns a record of a report file back into the report that it was written from, so that the
 * library words it, and rules match it, just as they did in the run. */
#ifndef SPVD_CTL_REPORT_RESTORE_H
#define SPVD_CTL_REPORT_RESTORE_H

#include <jansson.h>
#include <spvd/shim.h>

#include "common/buffer.h"

enum { RESTORED_NOTES = 32 };

/* It points into the record. */
struct restored {
    struct spvd_report report; /* of kind 0 if this release does not know the record's */
    struct spvd_note notes[RESTORED_NOTES];
    size_t note_count;
    struct spvd_buffer table;
};

/* False for a record that would be misread. A fault of a newer kind is not. */
bool report_check_record(const json_t *record, struct spvd_error *error);
void report_restore(const json_t *record, struct restored *out);
void restored_free(struct restored *restored);
/* For a page that shows the lines themselves. */
void restored_drop_source(struct restored *restored);

#endif
