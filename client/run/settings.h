/* What the SPVD_* variables say. They are read once, and never change afterwards. Each has an
 * option of `spvctl run`, which only sets the variable. */
#ifndef SPVD_RUN_SETTINGS_H
#define SPVD_RUN_SETTINGS_H

#include "patterns.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A text is NULL if it is not set. */
struct settings {
    const char *passes;
    const char *report_path;
    const char *coverage_path;
    const char *suppressions_path;
    const char *only, *skip; /* lists of patterns */
    const char *tally_folder;
    uint32_t timeout_ms;
    uint32_t output_kib;
    uint32_t loop_budget;    /* 0 leaves it to the device */
    uint32_t error_exitcode; /* 0 leaves the program's own */
    uint32_t allow_unchecked;
    uint32_t robust_is_fault;
};

enum setting_kind { SETTING_LIST, SETTING_PATH, SETTING_NUMBER, SETTING_SWITCH };

struct setting {
    const char *variable;
    const char *option; /* NULL for what spvctl sets by itself */
    enum setting_kind kind;
    uint32_t offset; /* in struct settings */
    uint32_t usual, least, most;
};

#define TALLY_FOLDER_VARIABLE "SPVD_TALLY_FOLDER"
/* Set if `spvctl run` had no standard error to pass on. */
#define STDERR_CLOSED_VARIABLE "SPVD_STDERR_CLOSED"

enum { SETTING_COUNT = 13 };
extern const struct setting setting_list[SETTING_COUNT];
extern struct settings settings;

/* Whether text is a number that the setting allows. */
bool setting_number(const struct setting *setting, const char *text, uint32_t *out);

/* Says what is wrong with a variable, uses the default in its place, and then returns false. */
bool settings_read(void);

/* Whether SPVD_DISABLE is set, and to something other than 0. */
bool layer_is_disabled(void);

#endif
