/* The shell patterns of --only, --skip and suppressions. Letter case makes no difference. */
#ifndef SPVD_RUN_PATTERNS_H
#define SPVD_RUN_PATTERNS_H

#include <stdbool.h>

enum { MOST_KINDS = 64 };

/* SPIR-V numbers its execution models from 0, and those of extensions in this range. */
enum { CORE_MODELS = 7, FIRST_EXTENSION_MODEL = 5267, LAST_EXTENSION_MODEL = 5365 };

bool pattern_matches(const char *pattern, const char *text);
bool matches_a_report_kind(const char *pattern);
/* The same, among the kinds that only a shader can report. */
bool matches_a_kind_of_shaders(const char *pattern);
bool matches_a_stage(const char *pattern);

/* Whether any pattern of the list matches text. Both may be NULL. Patterns stand between commas.
 * Since debug names have spaces, those separate only stages, hashes and file names. */
bool list_matches(const char *list, const char *text);

#endif
