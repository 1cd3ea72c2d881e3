#include "say.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

void write_quietly(int fd, const char *bytes, size_t size)
{
    int saved_errno = errno;
    sigset_t broken_pipe, old;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &old);
    while (size > 0) {
        ssize_t written = write(fd, bytes, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0 && errno == EPIPE && !sigismember(&old, SIGPIPE))
            sigtimedwait(&broken_pipe, NULL, &(struct timespec){ 0 });
        if (written <= 0)
            break;
        bytes += written;
        size -= (size_t)written;
    }
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    errno = saved_errno;
}

void say(const char *format, ...)
{
    char line[1536] = "spvd: ";
    size_t length = sizeof("spvd: ") - 1;
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(line + length, sizeof(line) - length, format, arguments);
    va_end(arguments);
    length = MIN(length + (size_t)MAX(added, 0), sizeof(line) - 1);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ')
            line[i] = ' ';
    line[length] = '\n';
    write_quietly(STDERR_FILENO, line, length + 1);
}
