/* A daemon of this build with a private socket and cache. It never outlives the test. */
#ifndef SPVD_TESTS_DAEMON_H
#define SPVD_TESTS_DAEMON_H

#include <sys/types.h>

struct test_daemon {
    char *folder; /* removed with the daemon, even if the test crashes */
    char *socket;
    pid_t keeper;
    int lifeline;
};

/* Returns once the socket accepts connections. Call it before starting any thread. */
void test_daemon_start(struct test_daemon *daemon);
/* Fails the test unless the daemon ends cleanly. Takes one that was never started. */
void test_daemon_stop(struct test_daemon *daemon);

#endif
