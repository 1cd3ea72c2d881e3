/* The fields by which a suppression rule knows a report. */
#ifndef SPVD_RUN_RULE_FIELDS_H
#define SPVD_RUN_RULE_FIELDS_H

#include <spvd/shim.h>
#include <stdbool.h>

enum rule_field {
    FIELD_KIND,
    FIELD_SEVERITY,
    FIELD_WHAT,
    FIELD_STAGE,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_FUNCTION,
    FIELD_SET,
    FIELD_BINDING,
    FIELD_PATH,
    FIELD_OPCODE,
    FIELD_WORD,
    FIELD_SOURCE,
    FIELD_OTHER_WORD,
    FIELD_OTHER_SOURCE,
    FIELD_SHADER,
    FIELD_HASH, /* from here on they are notes */
    FIELD_MODULE,
    FIELD_PIPELINE, /* from here on they are known only with the command */
    FIELD_LABELS,
    FIELD_ACTION,
    FIELD_OTHER_ACTION,
    FIELD_RESOURCE,
    FIELD_COUNT,
};

#define FIELD_BIT(field) (UINT32_C(1) << (field))
#define COMMAND_FIELDS (FIELD_BIT(FIELD_COUNT) - FIELD_BIT(FIELD_PIPELINE))

extern const char *const rule_field_names[FIELD_COUNT];

enum { RULE_VALUE_SIZE = 512 };

struct rule_values {
    const char *of[FIELD_COUNT]; /* NULL where the report has no such field */
    /* Stands for the report's line, or else its instruction; of a race, for both. Never 0. */
    uint32_t place;
    char room[8 * RULE_VALUE_SIZE];
    size_t room_used;
};

/* The values leave out what an edit or another run would change: a line's spaces and comment, a
 * path's indices, and a command's number. They may point into the report and the notes. */
void rule_values_read(struct rule_values *out, const struct spvd_report *report,
                      const struct spvd_note *notes, size_t note_count);

/* The same race as its other invocation would report it. False for any other report. */
bool race_from_other_side(const struct spvd_report *report, struct spvd_report *out);

#endif
