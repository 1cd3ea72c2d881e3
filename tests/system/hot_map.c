/* The hot map, as clients meet it. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "ipc/hit_table.h"
#include "ipc/hotmap.h"
#include "ipc/request.h"
#include "tests/system/fixture.h"

/* A stall of the machine can let the lease run out, and then one call goes to the daemon. */
static void make_hot(uint32_t number)
{
    for (int tries = 0; !(ask(number) & SPVD_RESULT_HOT); tries++)
        ck_assert_int_lt(tries, 10);
}

static void forbid_system_calls(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    const struct sock_fprog filter = { ARRAY_LEN(rules), rules };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) < 0)
        test_fail("seccomp is not available");
}

/* The first call fetches the map, and the second grows the heap. */
static int repeat_in_another_process(void)
{
    const pid_t child = fork();
    if (child == 0) {
        ask(0);
        bool hot = ask(0) & SPVD_RESULT_HOT;
        forbid_system_calls();
        for (uint32_t i = 0; i < 1000; i++)
            hot = hot && ask(i % 2) & SPVD_RESULT_HOT;
        syscall(SYS_exit_group, hot ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int ending = -1;
    waitpid(child, &ending, 0);
    return ending;
}

START_TEST(a_repeat_from_any_process_makes_no_system_call)
{
    service_start(&service, "spvd", NULL);
    ask(0);
    ask(1);
    /* A stall of half a second would make a report of hits due. */
    for (int tries = 0; repeat_in_another_process() != 0; tries++)
        ck_assert_int_lt(tries, 3);
}
END_TEST

START_TEST(a_client_cannot_write_it)
{
    service_start(&service, "spvd", "--hot-map-size", "1M", NULL);
    const struct spvd_request request = shader_variant(&shader, 0);
    struct spvd_buffer parameters = { 0 };
    struct sockaddr_un address;
    struct spvd_connection connection;
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    spvd_parameters_encode(&request, &parameters, NULL);
    spvd_socket_address(service.socket, &address, NULL);
    const struct spvd_message message = { .type = SPVD_MESSAGE_INSTRUMENT,
                                          .map = SPVD_NO_HOT_MAP,
                                          .parameters = spvd_buffer_bytes(&parameters),
                                          .body = { shader.code, shader.size } };
    ck_assert_int_eq(spvd_connection_open(&connection, &address, SPVD_NO_DEADLINE, NULL), 0);
    ck_assert_int_eq(spvd_connection_call(&connection, message, &reply, SPVD_NO_DEADLINE, NULL), 0);

    const size_t size = (size_t)1 << 20;
    ck_assert_int_eq(lseek(reply.fd, 0, SEEK_END), size);
    void *view = mmap(NULL, size, PROT_READ, MAP_SHARED, reply.fd, 0);
    ck_assert_ptr_ne(view, MAP_FAILED);
    ck_assert_int_lt(mprotect(view, size, PROT_READ | PROT_WRITE), 0);
    ck_assert_ptr_eq(mmap(NULL, size, PROT_WRITE, MAP_SHARED, reply.fd, 0), MAP_FAILED);
    ck_assert_int_lt(pwrite(reply.fd, "x", 1, 0), 0);
    ck_assert_int_lt(ftruncate(reply.fd, 0), 0);
    ck_assert_int_lt(fallocate(reply.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, 4096), 0);
    munmap(view, size);
    spvd_received_free(&reply);
    spvd_connection_close(&connection);
    spvd_buffer_free(&parameters);
}
END_TEST

static void clear(void)
{
    struct spvd_received reply = service_call(&service, SPVD_MESSAGE_CLEAR);
    spvd_received_free(&reply);
}

START_TEST(a_cleared_entry_is_never_served)
{
    service_start(&service, "spvd", NULL);
    make_hot(0);
    service_stat(&service, "entries");
    service_kill(&service);
    /* The client still has the dead daemon's map, which nobody can retire. */
    service_start(&service, "spvd", NULL);
    clear();
    ck_assert(!(ask(0) & SPVD_RESULT_CACHED));
    make_hot(0);
    clear();
    ck_assert(!(ask(0) & SPVD_RESULT_CACHED));
}
END_TEST

START_TEST(a_killed_daemons_map_expires)
{
    service_start(&service, "spvd", NULL);
    make_hot(0);
    service_kill(&service);
    spvd_sleep_ms(SPVD_HOTMAP_LEASE_MS);
    service_start(&service, "spvd-faulty", NULL);
    ck_assert(!(ask(0) & SPVD_RESULT_CACHED));
}
END_TEST

START_TEST(hot_hits_count_for_statistics_and_eviction)
{
    service_start(&service, "spvd", "--max-size", "1M", NULL);
    long long hot_hits = 0;
    uint32_t number = 0;
    ask(0);
    while (service_stat(&service, "evictions") < 20) {
        hot_hits += !!(ask(0) & SPVD_RESULT_HOT);
        ask(++number);
    }
    ck_assert_int_gt(hot_hits, number / 2);
    ck_assert_int_eq(service_stat(&service, "hot_hits"), hot_hits);
    service_stop(&service);
    service_start(&service, "spvd", "--max-size", "1M", NULL);
    ck_assert(ask(0) & SPVD_RESULT_CACHED);
    ck_assert(!(ask(1) & SPVD_RESULT_CACHED));
}
END_TEST

enum ending { STAYS, EXITS, IS_KILLED, OUTLIVES_THE_DAEMON };

START_TEST(hot_hits_count_though_the_client_is_never_destroyed)
{
    enum { REPEATS = 50 };
    service_start(&service, "spvd", NULL);
    ask(0);
    const pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < REPEATS; i++)
            ask(0);
        raise(_i == IS_KILLED ? SIGKILL : _i == EXITS ? 0 : SIGSTOP);
        _exit(EXIT_SUCCESS);
    }
    ck_assert_int_eq(waitpid(child, NULL, WUNTRACED), child);
    if (_i != OUTLIVES_THE_DAEMON) {
        ck_assert_int_gt(service_stat(&service, "hot_hits"), 0);
        ck_assert_int_eq(service_stat(&service, "hits"), REPEATS);
    }
    service_stop(&service);
    if (_i == STAYS || _i == OUTLIVES_THE_DAEMON) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    service_start(&service, "spvd", NULL);
    struct spvd_received programs = service_call(&service, SPVD_MESSAGE_PROGRAMS);
    const char *wanted = "\"hits\":50,\"misses\":1,";
    ck_assert(
        memmem(programs.message.text.data, programs.message.text.size, wanted, strlen(wanted)));
    spvd_received_free(&programs);
}
END_TEST

static atomic_bool has_asked_enough;

static void *collect_hits(void *unused)
{
    while (!has_asked_enough)
        service_stat(&service, "hits");
    return unused;
}

/* Long enough for the client to fill its socket with reports. */
static void *hold_up_the_daemon(void *unused)
{
    kill(service.pid, SIGSTOP);
    usleep(500000);
    kill(service.pid, SIGCONT);
    return unused;
}

/* More keys than the table has rows, so that the client refills it under the daemon's eyes. */
START_TEST(hits_that_both_sides_take_are_counted_once)
{
    enum { KEYS = SPVD_HIT_TABLE_ROWS + 50, ROUNDS = 8 };
    service_start(&service, "spvd", NULL);
    pthread_t collector;
    for (uint32_t i = 0; i < (1 + ROUNDS) * KEYS; i++) {
        if (i == KEYS)
            ck_assert_int_eq(
                pthread_create(&collector, NULL, _i ? hold_up_the_daemon : collect_hits, NULL), 0);
        struct spvd_request request = shader_variant(&shader, i % KEYS);
        request.validation = SPVD_VALIDATE_OFF;
        request.flags |= SPVD_REQUEST_NO_PASSES;
        spvd_result_free(service_instrument(client, &request));
    }
    has_asked_enough = true;
    pthread_join(collector, NULL);
    ck_assert_int_eq(service_stat(&service, "hits"), ROUNDS * KEYS);
}
END_TEST

START_TEST(a_full_map_is_replaced)
{
    service_start(&service, "spvd", "--hot-map-size", "128K", NULL);
    for (uint32_t number = 0; number < 100; number++)
        make_hot(number);
    ck_assert_int_le(service_stat(&service, "hot_bytes"), 128 << 10);
    ck_assert_int_lt(service_stat(&service, "hot_entries"), 100);
    ck_assert_uint_eq(ask(0) & (SPVD_RESULT_CACHED | SPVD_RESULT_HOT), SPVD_RESULT_CACHED);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("hot map");
    TCase *tests = add_case(suite, "hot map");
    /* A sanitizer's allocator makes system calls of its own. */
    if (!getenv("SPVD_TEST_SANITIZED"))
        tcase_add_test(tests, a_repeat_from_any_process_makes_no_system_call);
    tcase_add_test(tests, a_client_cannot_write_it);
    tcase_add_test(tests, a_cleared_entry_is_never_served);
    tcase_add_test(tests, a_killed_daemons_map_expires);
    tcase_add_test(tests, hot_hits_count_for_statistics_and_eviction);
    tcase_add_loop_test(tests, hot_hits_count_though_the_client_is_never_destroyed, STAYS,
                        OUTLIVES_THE_DAEMON + 1);
    tcase_add_loop_test(tests, hits_that_both_sides_take_are_counted_once, 0, 2);
    tcase_add_test(tests, a_full_map_is_replaced);
    return suite;
}
