/* A file of requests, as `spvctl export` writes it: a first line, a frame for each request, and a
 * frame that counts them. It holds no result, so a machine that imports it trusts no other's code.
 */
#ifndef SPVD_CLIENT_CTL_ARCHIVE_H
#define SPVD_CLIENT_CTL_ARCHIVE_H

#include <spvd/spvd.h>

#include "common/files.h"

struct ctl_archived {
    struct spvd_bytes parameters;
    struct spvd_bytes module;
    struct spvd_bytes programs; /* that have used it, as a list of common/program.h */
};

/* A failure is kept in the file. */
void ctl_archive_begin(struct spvd_new_file *file);
void ctl_archive_add(struct spvd_new_file *file, struct ctl_archived request);
void ctl_archive_end(struct spvd_new_file *file, uint64_t count);

bool ctl_archive_has_signature(struct spvd_bytes start);
/* Appends a struct ctl_archived, which points into bytes, to requests for each. Returns a status:
 * a file that is damaged anywhere is refused whole. */
int ctl_archive_parse(struct spvd_bytes bytes, struct spvd_buffer *requests,
                      struct spvd_error *error);

#endif
