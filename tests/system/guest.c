/* libspvd in a program that closes descriptors which it did not open. */
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "ipc/hotmap.h"
#include "tests/system/fixture.h"

#define MAX_FD 64

/* The bits of the test's number choose the streams. */
START_TEST(closed_standard_streams_stay_closed)
{
    service_start(&service, "spvd", NULL);
    int saved[STDERR_FILENO + 1];
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, MAX_FD);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (_i >> fd & 1)
            close(fd);
    ask(0);
    int closed = 0;
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        closed |= (fcntl(fd, F_GETFD) < 0) << fd;
        dup2(saved[fd], fd);
        close(saved[fd]);
    }
    ck_assert_int_eq(closed, _i);
    ask(1);
    ck_assert_int_eq(service_stat(&service, "requests"), 2);
}
END_TEST

/* The descriptor that the library opens next. */
static int lowest_free_fd(void)
{
    const int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    close(fd);
    return fd;
}

enum next_use { MISS, REPORT_OF_HITS, DESTRUCTION, END_OF_BACKOFF };

START_TEST(a_reused_descriptor_is_neither_used_nor_closed)
{
    service_start(&service, "spvd", NULL);
    int own[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, own), 0);
    /* The table of hits comes first, and then the connection. */
    const int table = lowest_free_fd();
    ck_assert_int_ge(dup2(own[0], table), 0);
    const int reused = lowest_free_fd();
    close(table);
    ask(0);
    ask(0);
    if (_i == END_OF_BACKOFF) {
        service_suspend(&service);
        struct spvd_request request = shader_variant(&shader, 2);
        request.timeout_ms = 50;
        ck_assert_int_eq(status_of(&request), SPVD_ERROR_TIMEOUT);
        kill(service.pid, SIGCONT);
    }
    ck_assert_int_ge(fcntl(reused, F_GETFD), 0);
    ck_assert_int_eq(dup2(own[0], reused), reused);
    ck_assert_int_ge(fcntl(table, F_GET_SEALS), 0);
    ck_assert_int_eq(dup2(own[0], table), table);
    ck_assert_int_eq(write(own[1], "mine", 4), 4);

    if (_i == REPORT_OF_HITS)
        spvd_sleep_ms(SPVD_HOTMAP_LEASE_MS * 6 / 10);
    /* Calls time out until the daemon has answered the back-off's new hello. */
    const struct spvd_request miss = shader_variant(&shader, 1);
    while (_i == END_OF_BACKOFF && status_of(&miss) == SPVD_ERROR_TIMEOUT)
        continue;
    if (_i != DESTRUCTION)
        ask(_i == REPORT_OF_HITS ? 0 : 1);
    spvd_client_destroy(client);
    client = NULL;

    char bytes[8];
    ck_assert_int_eq(read(reused, bytes, sizeof(bytes)), 4);
    ck_assert_int_lt(read(own[1], bytes, sizeof(bytes)), 0);
    ck_assert_int_eq(close(table), 0);
    close(reused);
    close(own[0]);
    close(own[1]);
}
END_TEST

/* As a program does that closes all it does not know, and then makes an event loop of its own. */
START_TEST(another_poller_in_the_place_of_ours_is_left_alone)
{
    service_start(&service, "spvd", NULL);
    const int first = lowest_free_fd(), ours = spvd_client_fd(client, NULL);
    ck_assert_int_ge(ours, first);
    for (int fd = first; fd <= ours + 1; fd++)
        close(fd);
    for (int fd = first; fd <= ours + 1; fd++)
        ck_assert_int_eq(epoll_create1(0), fd);

    struct spvd_request request = shader_variant(&shader, 0);
    request.flags |= SPVD_REQUEST_NO_WAIT;
    request.tag = 1;
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_ARGUMENT);
    ck_assert_uint_eq(spvd_client_next_finished(client), 0);
    ck_assert_int_eq(epoll_wait(ours, &(struct epoll_event){ 0 }, 1, 0), 0);
    spvd_client_destroy(client);
    client = NULL;
    for (int fd = first; fd <= ours + 1; fd++)
        ck_assert_int_eq(close(fd), 0);
}
END_TEST

START_TEST(a_limit_on_the_size_of_files_raises_no_signal)
{
    service_start(&service, "spvd", NULL);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 16 << 10, before.rlim_max });
    for (int i = 0; i < 3; i++)
        ask(0);
    setrlimit(RLIMIT_FSIZE, &before);
    ask(1);
    ck_assert_int_eq(service_stat(&service, "hits"), 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("guest");
    TCase *tests = add_case(suite, "descriptors");
    tcase_add_loop_test(tests, closed_standard_streams_stay_closed, 1, 8);
    tcase_add_loop_test(tests, a_reused_descriptor_is_neither_used_nor_closed, MISS,
                        END_OF_BACKOFF + 1);
    tcase_add_test(tests, another_poller_in_the_place_of_ours_is_left_alone);
    tcase_add_test(tests, a_limit_on_the_size_of_files_raises_no_signal);
    return suite;
}
