/* Known faults. Each line of the file is a rule: words of the form FIELD=PATTERN, all of which must
 * match. */
#ifndef SPVD_RUN_SUPPRESSIONS_H
#define SPVD_RUN_SUPPRESSIONS_H

#include <spvd/shim.h>
#include <stdbool.h>

#define MAX_SUPPRESSIONS_SIZE ((size_t)64 << 20)

/* Says what is wrong with the file, and keeps the rules that are right, in place of any earlier
 * ones. False if any was not. */
bool suppressions_load(const char *path);

bool is_suppressed(const struct spvd_report *report, const struct spvd_note *notes,
                   size_t note_count);

/* Whether a rule that names nothing of the command, neither `pipeline` nor `labels`, hides the
 * report. It then hides it in every command. */
bool is_always_suppressed(const struct spvd_report *report, const struct spvd_note *notes,
                          size_t note_count);

/* Whether any rule names `pipeline` or `labels`. */
bool suppressions_name_commands(void);

#endif
