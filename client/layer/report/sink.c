#include "sink.h"

#include "client/run/say.h"
#include "client/run/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int report_fd = -1;

int sink_start(void)
{
    if (!settings.report_path)
        return -1;
    report_fd = open(settings.report_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (report_fd < 0)
        say("cannot write %s: %s", settings.report_path, strerror(errno));
    return report_fd;
}

void sink_text(const char *text, size_t size)
{
    write_quietly(STDERR_FILENO, text, size);
}

void sink_json(const char *json, size_t size)
{
    if (report_fd >= 0)
        write_quietly(report_fd, json, size);
}

bool sink_has_json(void)
{
    return report_fd >= 0;
}
