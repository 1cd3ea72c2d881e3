/* What the SPVD_* variables say. They are read once, and never change afterwards. Each has an
 * option of `spvctl run`, which only sets the variable. */
#ifndef SPVD_RUN_SETTINGS_H
#define SPVD_RUN_SETTINGS_H

#include "common/option.h"
#include "patterns.h"

/* The library's default, with local. A list may name it as `default`. */
#define LAYER_DEFAULT_PASSES "address,bounds,index,local,printf"

enum proof_mode { PROOFS_ON, PROOFS_OFF, PROOFS_VERIFY };

/* A text is NULL if it is not set. */
struct settings {
    const char *passes; /* as the daemon takes them, and never NULL */
    const char *report_path;
    const char *coverage_path;
    const char *suppressions_path;
    const char *only, *skip; /* lists of patterns */
    const char *tally_folder;
    double budget;   /* in percent; 0 without one */
    uint32_t proofs; /* enum proof_mode */
    uint32_t timeout_ms;
    uint32_t output_kib;
    uint32_t print_at[3];    /* as struct spvd_output has it */
    uint32_t stall_ms;       /* 0 is never */
    uint32_t loop_budget;    /* 0 leaves it to the device */
    uint32_t error_exitcode; /* 0 leaves the program's own */
    bool allow_unchecked;
    bool robust_is_fault;
    bool shows_stacks, breaks, leaves_breadcrumbs;
    /* Whether passes has the check of that name. */
    bool finds_races, finds_hazards, finds_unwritten, finds_mismatches, checks_draws, counts_lines;
    bool names_race_or_hazard; /* and not only through `all` */
};

#define TALLY_FOLDER_VARIABLE "SPVD_TALLY_FOLDER"
/* Set if `spvctl run` had no standard error to pass on. */
#define STDERR_CLOSED_VARIABLE "SPVD_STDERR_CLOSED"

extern const struct spvd_option run_options[];
extern struct settings settings;

/* Says what is wrong with a variable, uses the default instead, and then returns false. */
bool settings_read(void);
/* Turns a list that SPVD_PASSES takes into one that the daemon takes, for the caller to free. NULL
 * if memory ran out. */
char *passes_for_daemon(const char *given, bool adds_cover);

/* Whether SPVD_DISABLE is set, and to something other than 0. */
bool layer_is_disabled(void);

#endif
