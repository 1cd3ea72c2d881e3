/* The formats of `spvctl report`. */
#ifndef SPVD_CTL_REPORT_FORMATS_H
#define SPVD_CTL_REPORT_FORMATS_H

#include "client/ctl/report/digest.h"
#include "client/ctl/report/sources.h"

void write_text(FILE *out, const struct digest *digest);
/* Returns the count of the errors that no rule can hide, which it names in comments. */
size_t write_baseline(FILE *out, const struct digest *digest);
/* source_folder is the one that shaders' relative file names start from, or NULL for this one. */
void write_sarif(FILE *out, const struct digest *digest, const char *source_folder);
void write_html(FILE *out, const struct digest *digest, struct sources *sources);

#endif
