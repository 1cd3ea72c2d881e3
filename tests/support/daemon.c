#include "tests/support/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.h"

#define START_SECONDS 30

/* Starts the daemon, waits for the test's end of the lifeline to close, and clears up. */
static _Noreturn void keep(const struct test_daemon *daemon, int lifeline)
{
    char *program = test_build_path("bin/spvd");
    char *cache = test_format("%s/cache.db", daemon->folder);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execl(program, program, "--socket", daemon->socket, "--cache", cache, "--workers", "1",
              (char *)NULL);
    }
    if (pid <= 0)
        test_fail("cannot start %s: %s", program, strerror(errno));

    char byte;
    while (read(lifeline, &byte, 1) < 0 && errno == EINTR)
        continue;
    int status = -1;
    kill(pid, SIGTERM);
    waitpid(pid, &status, 0);
    test_remove_folder(daemon->folder);
    _exit(status == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool accepts(const char *path)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
    close(fd);
    return connected;
}

void test_daemon_start(struct test_daemon *daemon)
{
    daemon->folder = test_make_folder();
    daemon->socket = test_format("%s/socket", daemon->folder);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        test_fail("cannot make a pipe: %s", strerror(errno));
    fflush(NULL);
    daemon->keeper = fork();
    if (daemon->keeper < 0)
        test_fail("cannot fork: %s", strerror(errno));
    if (daemon->keeper == 0) {
        close(ends[1]);
        keep(daemon, ends[0]);
    }
    close(ends[0]);
    daemon->lifeline = ends[1];

    for (double start = test_seconds(); !accepts(daemon->socket); usleep(2000))
        if (test_seconds() - start > START_SECONDS)
            test_fail("the daemon did not listen within %d s", START_SECONDS);
}

void test_daemon_stop(struct test_daemon *daemon)
{
    if (!daemon->folder)
        return;
    int status = -1;
    close(daemon->lifeline);
    waitpid(daemon->keeper, &status, 0);
    if (status != 0)
        test_fail("the daemon did not end cleanly");
    free(daemon->socket);
    free(daemon->folder);
    *daemon = (struct test_daemon){ 0 };
}
