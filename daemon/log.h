/* Printable lines on standard error, with a priority if that is the journal, or in a file of
 * bounded size. For the main thread. */
#ifndef SPVD_DAEMON_LOG_H
#define SPVD_DAEMON_LOG_H

#include <syslog.h>

#include "common/hash.h"
#include "common/macros.h"

/* Lines of a lower priority are left out. */
void log_set_level(int priority);
/* The path must last. If the file cannot be opened, that is logged, and the log stays where it is.
 */
void log_to_file(const char *path);

/* priority is LOG_ERR, LOG_WARNING, LOG_INFO or LOG_DEBUG. A flood of lines is cut short. */
void log_line(int priority, const char *format, ...) PRINTF_LIKE(2, 3);
/* A flood of these crowds out no other line. */
void log_failed_request(const char *program, const struct spvd_hash *key, int status,
                        const char *reason);

#endif
