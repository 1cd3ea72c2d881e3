/* The file names of a report, as seen from the current folder. The caller frees each result. */
#ifndef SPVD_CTL_REPORT_PATHS_H
#define SPVD_CTL_REPORT_PATHS_H

#include <stdbool.h>

/* Also with a drive letter, as a shader that was built on Windows has it. */
bool path_is_absolute(const char *path);

/* Puts folder, which may be NULL, before a relative name, turns backslashes into slashes, and
 * takes out "." and "..". A file under the current folder gets a relative name. */
char *path_from_here(const char *folder, const char *name);

/* The end of path that follows the current folder, or NULL. */
const char *path_below_here(const char *path);

#endif
