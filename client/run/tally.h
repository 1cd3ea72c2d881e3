/* The figures of one process's summary. Under `spvctl run` they live in a mapped file, so that they
 * outlast a crash and decide the exit status. 32-bit and 64-bit processes agree on the layout. */
#ifndef SPVD_RUN_TALLY_H
#define SPVD_RUN_TALLY_H

#include <stdint.h>

enum unchecked_unit {
    UNCHECKED_SHADERS,  /* chosen ones that ran as written, which fail the gate */
    UNCHECKED_LEFT_OUT, /* shaders that --only or --skip left out, which fail it if they are all */
    UNCHECKED_COMMANDS, /* those whose shaders ran unchecked, which fail it */
    UNCHECKED_ACCESSES, /* those that a check declined, which do not */
    UNCHECKED_DETAILS,  /* anything else that was declined, such as a format or a flag; likewise */
    UNCHECKED_UNITS,
};

/* What went unchecked for one reason. */
struct unchecked_reason {
    uint64_t count;
    uint32_t unit; /* enum unchecked_unit */
    char reason[244];
};

enum { TALLY_REASONS = 32 };

/* Draws, dispatches and traces, each time that they are submitted. */
struct command_counts {
    uint64_t commands;
    uint64_t proved;      /* those that needed no check at all */
    uint64_t sampled_out; /* those that a budget left unchecked */
};

static inline void command_counts_add(struct command_counts *total, struct command_counts more)
{
    total->commands += more.commands;
    total->proved += more.proved;
    total->sampled_out += more.sampled_out;
}

struct tally {
    uint64_t shaders, instrumented, sites, unchecked;
    uint64_t faults;             /* distinct errors */
    uint64_t failures;           /* their counts, added up */
    uint64_t warnings;           /* distinct ones, which are not among the faults */
    uint64_t robust;             /* likewise */
    uint64_t suppressed;         /* likewise */
    uint64_t dropped;            /* records of any kind that did not fit */
    uint64_t lost_faults;        /* those of them that were faults, which fail the gate */
    uint64_t unread_submissions; /* a gauge of the work whose records have not been read yet */
    /* Instrumented pipelines and shader objects that have been used, by whether --skip names them.
     */
    uint64_t ran_checked, ran_skipped;
    struct command_counts counts;
    uint32_t lacks_named_pass; /* the driver cannot run one that was asked for by name */
    uint32_t pid;
    uint32_t written;              /* the summary is out */
    _Atomic uint32_t report_error; /* the error of a write to the report file that failed */
    uint32_t padding;
    struct unchecked_reason reasons[TALLY_REASONS];
    uint64_t uncached; /* requests that took a job */
    uint64_t awaited;  /* a gauge of those that a thread is waiting for */
};

void tally_add_unchecked(struct tally *tally, enum unchecked_unit unit, const char *reason,
                         uint64_t count);

/* Adds those of another process's figures that the gate judges. */
void tally_merge(struct tally *total, const struct tally *part);

/* Writes the summary to standard error and to the report file. */
void tally_write(struct tally *tally);

#endif
