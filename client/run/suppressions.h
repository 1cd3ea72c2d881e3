/* Known faults: the file of --suppress, each line of which is a rule. */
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

/* Whether a rule that names nothing of the command, such as `pipeline` or `labels`, hides the
 * report. It then hides it in every command. */
bool is_always_suppressed(const struct spvd_report *report, const struct spvd_note *notes,
                          size_t note_count);

/* Whether any rule needs the command to judge what a shader has recorded. */
bool suppressions_name_commands(void);

/* For `spvctl run`, once its processes have ended. If any was checked, it says which rules none of
 * them matched. It clears the folder of what they shared. */
void suppressions_finish(const char *tally_folder, bool was_checked);

#endif
