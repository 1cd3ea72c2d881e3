/* Reads a file of --report, one record at a time. It takes whatever line ends and indentation an
 * editor or jq has left, and a last record that is cut off. */
#ifndef SPVD_CTL_REPORT_READER_H
#define SPVD_CTL_REPORT_READER_H

#include <jansson.h>
#include <spvd/spvd.h>
#include <stdbool.h>
#include <stdio.h>

/* Start with the first two. */
struct report_reader {
    FILE *file;
    const char *name;
    unsigned long line; /* where the last record began, from 1 */
    bool is_cut_off;    /* the file ends inside that record */

    unsigned long line_ends;
    int previous, last_visible; /* bytes that were read */
    bool has_begun_another_line;
};

/* Gives an object with a kind, for the caller to release, or NULL at the end. False for a file that
 * is no report; the error then names its line. */
bool report_reader_next(struct report_reader *reader, json_t **out, struct spvd_error *error);

#endif
