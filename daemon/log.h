/* Printable lines on standard error, with a priority if that is the journal. For the main thread.
 */
#ifndef SPVD_DAEMON_LOG_H
#define SPVD_DAEMON_LOG_H

#include <syslog.h>

#include "common/macros.h"

/* priority is LOG_ERR, LOG_WARNING or LOG_INFO. A flood of lines is cut short. */
void log_line(int priority, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
