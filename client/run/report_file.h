/* The file of --report, to which each process appends whole lines of JSON. */
#ifndef SPVD_RUN_REPORT_FILE_H
#define SPVD_RUN_REPORT_FILE_H

#include "shared_file.h"

#include <stddef.h>

/* Opens it for spvctl, which has to lock it. Returns 0 or an error of shared_file_open(). */
int report_file_open(struct shared_file *out);
/* Opens it for the layer, which never waits long for a reader, and opens it again if the program
 * closes its descriptor. on_failure is called for each write that is lost, from any thread. */
void report_file_open_as_guest(void (*on_failure)(int code));

/* Does nothing if there is no --report. The first failure is said. */
void report_file_write(const char *json, size_t size);
/* 0, or the first error. */
int report_file_error(void);

#endif
