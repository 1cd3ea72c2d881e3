#include "daemon/log.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"

#define PERIOD_MS 30000
#define LINES_PER_PERIOD 100

static bool goes_to_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat file;
    if (!stream || fstat(STDERR_FILENO, &file) < 0)
        return false;
    char ours[48];
    snprintf(ours, sizeof(ours), "%llu:%llu", (unsigned long long)file.st_dev,
             (unsigned long long)file.st_ino);
    return strcmp(stream, ours) == 0;
}

void log_line(int priority, const char *format, ...)
{
    static uint64_t period_end_ms;
    static unsigned lines;
    if (spvd_now_ms() >= period_end_ms) {
        period_end_ms = spvd_now_ms() + PERIOD_MS;
        lines = 0;
    }
    if (lines == LINES_PER_PERIOD)
        return;
    const char *ending = ++lines == LINES_PER_PERIOD ? " (further lines are left out for now)" : "";

    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    spvd_make_printable(text);
    if (goes_to_journal())
        fprintf(stderr, "<%d>%s%s\n", priority, text, ending);
    else
        fprintf(stderr, "spvd: %s%s%s\n", priority == LOG_WARNING ? "warning: " : "", text, ending);
}
