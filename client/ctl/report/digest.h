/* What some report files say, taken together. A fault is a distinct record, with its repeats. A
 * cause is the faults of one kind at one access of one line, whatever their shader, resource or
 * process; without a shader, those of one kind of command. */
#ifndef SPVD_CTL_REPORT_DIGEST_H
#define SPVD_CTL_REPORT_DIGEST_H

#include <jansson.h>
#include <spvd/spvd.h>
#include <stdio.h>

#include "common/buffer.h"

struct cause {
    json_t *faults;   /* records, whose count takes in their repeats */
    json_t *first;    /* of those */
    json_int_t times; /* their counts, added up */
    bool is_error;
    const char *report_name; /* the file that has the first, and its line there */
    unsigned long report_line;
    size_t arrival;
};

struct digest {
    struct spvd_buffer causes;
    json_t *totals;    /* the numbers of the summaries, added up */
    json_t *unchecked; /* sentences: what went unchecked, and what the files lack */
    json_int_t processes, messages;
    size_t gap_count; /* so many of the first sentences say that faults may be missing */

    json_t *cause_numbers, *faults, *reasons; /* by their keys */
    json_t *unfinished;                       /* processes of this file that have no summary yet */
};

void digest_start(struct digest *digest);
/* name must outlive the digest. False if the file is no report. */
bool digest_read(struct digest *digest, FILE *file, const char *name, struct spvd_error *error);
/* Puts errors first, and then orders by file and line. Nothing may be read afterwards. */
void digest_finish(struct digest *digest);
void digest_free(struct digest *digest);

static inline size_t digest_cause_count(const struct digest *digest)
{
    return digest->causes.size / sizeof(struct cause);
}

static inline struct cause *digest_cause(const struct digest *digest, size_t number)
{
    return (struct cause *)(void *)digest->causes.data + number;
}

/* Counts come from a file, and so stop at the largest. */
json_int_t add_counts(json_int_t a, json_int_t b);

#endif
