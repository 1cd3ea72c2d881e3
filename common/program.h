/* The names by which the cache knows the programs that use it. */
#ifndef SPVD_COMMON_PROGRAM_H
#define SPVD_COMMON_PROGRAM_H

#include <sys/types.h>

#include "common/buffer.h"

struct spvd_program {
    char name[256]; /* printable; empty if it is not known */
};

/* That of its executable without the folder, or under Wine that of its .exe. 0 is this process. */
struct spvd_program spvd_program_of(pid_t pid);
/* From a name or a path that came from outside. */
struct spvd_program spvd_program_named(struct spvd_bytes text);

/* A list of programs is their names, each with its final zero. */

/* Takes the first name off the list. False at its end. */
bool spvd_programs_next(struct spvd_bytes *list, struct spvd_program *out);
/* Unless the name is empty, or there already. */
void spvd_programs_add(struct spvd_buffer *list, const char *name);

#endif
