#include "daemon/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"

#define PERIOD_MS 30000
#define LINES_PER_PERIOD 100
/* Then the file becomes FILE.old, and a new one begins. */
#define MAX_FILE_SIZE ((off_t)1 << 20)

struct allowance {
    uint64_t period_end_ms;
    unsigned lines;
};

static int level = LOG_INFO;
static const char *file_path; /* NULL while the log is standard error */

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

void log_set_level(int priority)
{
    level = priority;
}

/* The default lies beside the socket, perhaps in a folder that other users can write. Workers
 * inherit standard error, so their last words go to the file too. */
static bool open_as_standard_error(const char *path)
{
    const int fd =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    struct stat file;
    const bool is_ours =
        fstat(fd, &file) == 0 && (S_ISCHR(file.st_mode) || file.st_uid == geteuid());
    if (is_ours)
        dup2(fd, STDERR_FILENO);
    close(fd);
    errno = EPERM;
    return is_ours;
}

void log_to_file(const char *path)
{
    if (open_as_standard_error(path))
        file_path = path;
    else
        log_line(LOG_WARNING, "cannot log to %s: %s", path, strerror(errno));
}

static void write_to_file(const char *kind, const char *text)
{
    struct stat file;
    char old[PATH_MAX + 8], when[32] = "";
    snprintf(old, sizeof(old), "%s.old", file_path);
    if (fstat(STDERR_FILENO, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > MAX_FILE_SIZE) {
        rename(file_path, old);
        open_as_standard_error(file_path);
    }
    struct tm local;
    if (localtime_r(&(time_t){ time(NULL) }, &local))
        strftime(when, sizeof(when), "%Y-%m-%d %H:%M:%S", &local);
    fprintf(stderr, "%s %s%s\n", when, kind, text);
}

static void write_line(struct allowance *allowance, int priority, char *text)
{
    if (spvd_now_ms() >= allowance->period_end_ms)
        *allowance = (struct allowance){ .period_end_ms = spvd_now_ms() + PERIOD_MS };
    if (priority > level || allowance->lines == LINES_PER_PERIOD)
        return;
    char line[2100];
    snprintf(line, sizeof(line), "%s%s", spvd_make_printable(text),
             ++allowance->lines == LINES_PER_PERIOD ? " (further lines are left out for now)" : "");
    const char *kind = priority == LOG_WARNING ? "warning: " : "";
    if (file_path)
        write_to_file(kind, line);
    else if (goes_to_journal())
        fprintf(stderr, "<%d>%s\n", priority, line);
    else
        fprintf(stderr, "spvd: %s%s\n", kind, line);
}

void log_line(int priority, const char *format, ...)
{
    static struct allowance usual, for_debugging;
    if (priority > level)
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    write_line(priority == LOG_DEBUG ? &for_debugging : &usual, priority, text);
}

void log_failed_request(const char *program, const struct spvd_hash *key, int status,
                        const char *reason)
{
    static struct allowance allowance;
    char text[2048];
    snprintf(text, sizeof(text), "request %s of %s failed: %s", spvd_hash_hex(key).text,
             *program ? program : "an unknown program", reason);
    write_line(&allowance, status == SPVD_ERROR_INTERNAL ? LOG_ERR : LOG_WARNING, text);
}
