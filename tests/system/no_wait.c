/* Calls that do not wait, and work that outlives its caller. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spirv/unified1/spirv.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "tests/system/fixture.h"

#define MODULES 60
#define THREADS 4
/* Longer than Check allows a test, so that none can pass by waiting. */
#define FOR_EVER UINT32_MAX

static struct spvd_request no_wait(const struct shader *own, uint32_t number, uint64_t tag)
{
    struct spvd_request request = shader_variant(own, number);
    request.flags |= SPVD_REQUEST_NO_WAIT;
    request.timeout_ms = FOR_EVER;
    request.tag = tag;
    return request;
}

static int queue(uint32_t number, uint64_t tag)
{
    const struct spvd_request request = no_wait(&shader, number, tag);
    return status_of(&request);
}

static bool is_readable(int timeout_ms)
{
    return poll(&(struct pollfd){ spvd_client_fd(client, NULL), POLLIN, 0 }, 1, timeout_ms) > 0;
}

static uint64_t wait_for_tag(void)
{
    uint64_t tag = 0;
    while (tag == 0 && is_readable(-1))
        tag = spvd_client_next_finished(client);
    return tag;
}

static void wait_for_entries(long long count)
{
    while (service_stat(&service, "entries") < count)
        spvd_sleep_ms(5);
}

START_TEST(one_thread_prefetches_and_hears_of_each_job_once)
{
    service_start(&service, "spvd", "--hot-map-size", _i ? "0" : "64M", NULL);
    const uint64_t base = UINT64_MAX - MODULES;
    for (uint32_t number = 0; number < MODULES; number++)
        ck_assert_int_eq(queue(number, base + number), SPVD_ERROR_PENDING);
    bool fetched[MODULES] = { false };
    for (int i = 0; i < MODULES; i++) {
        const uint64_t number = wait_for_tag() - base;
        ck_assert(number < MODULES && !fetched[number]);
        fetched[number] = true;
        ck_assert_int_eq(queue((uint32_t)number, 1), SPVD_OK);
    }
    ck_assert(!is_readable(0));
    ck_assert_uint_eq(spvd_client_next_finished(client), 0);
    /* Fetching is no hit, or a cold start would seem half warm. */
    ck_assert_int_eq(service_stat(&service, "misses"), MODULES);
    ck_assert_int_eq(service_stat(&service, "hits"), 0);
    ck_assert(ask(0) & SPVD_RESULT_CACHED);
    ck_assert_int_eq(service_stat(&service, "hits"), 1);
}
END_TEST

START_TEST(it_waits_for_no_job_and_keeps_every_worker_busy)
{
    service_start(&service, "spvd-faulty", "--workers", "3", "--pass-timeout", "1h", NULL);
    char *entry_point = test_format("wait-for:%s/gate", service.folder);
    for (uint32_t i = 0; i < 10; i++) {
        struct spvd_request request = no_wait(&shader, i % 5, 7);
        request.entry_point = entry_point;
        ck_assert_int_eq(status_of(&request), SPVD_ERROR_PENDING);
    }
    ck_assert_int_eq(service_stat(&service, "running"), 3);
    ck_assert_int_eq(service_stat(&service, "queued"), 2);
    ck_assert_uint_eq(spvd_client_next_finished(client), 0);
    test_write_file(strchr(entry_point, ':') + 1, "", 0);
    for (int i = 0; i < 10; i++)
        ck_assert_uint_eq(wait_for_tag(), 7);
    free(entry_point);
}
END_TEST

START_TEST(a_failure_is_kept_for_whoever_asks_again)
{
    static const struct {
        const char *passes, *entry_point;
        size_t code_size;
        int status;
    } cases[] = {
        { .code_size = 24, .status = SPVD_ERROR_MODULE },
        { .passes = "no-such-pass", .status = SPVD_ERROR_ARGUMENT },
        { .entry_point = "crash", .status = SPVD_ERROR_INTERNAL },
        { .entry_point = "invalid", .status = SPVD_ERROR_INTERNAL },
    };
    service_start(&service, "spvd-faulty", NULL);
    struct spvd_request request = no_wait(&shader, 0, 5);
    request.passes = cases[_i].passes;
    request.entry_point = cases[_i].entry_point;
    request.code_size = cases[_i].code_size ? cases[_i].code_size : request.code_size;
    /* One death may have had another cause, so that request gets a second try. */
    for (int tries = _i == 2 ? 2 : 1; tries > 0; tries--) {
        ck_assert_int_eq(status_of(&request), SPVD_ERROR_PENDING);
        ck_assert_uint_eq(wait_for_tag(), 5);
        ck_assert_int_eq(status_of(&request), cases[_i].status);
    }
    ck_assert_int_eq(service_stat(&service, "errors"), _i == 2 ? 2 : 1);
    ck_assert_int_eq(status_of(&request), cases[_i].status);
}
END_TEST

START_TEST(a_result_that_cannot_be_stored_is_kept_too)
{
    service_start(&service, "spvd", "--cache", "/dev/null/cache.db", "--hot-map-size", "0", NULL);
    ck_assert_int_eq(queue(0, 1), SPVD_ERROR_PENDING);
    wait_for_tag();
    ck_assert_int_eq(service_stat(&service, "not_stored"), 1);
    ck_assert_int_eq(queue(0, 1), SPVD_OK);
}
END_TEST

START_TEST(a_slow_validator_does_not_keep_it_pending)
{
    setenv("SPVD_TEST_VERDICTS", "/dev/null/never", 1);
    service_start(&service, "spvd-faulty", "--workers", "1", "--validate-timeout", "0.2", NULL);
    for (uint32_t i = 0; i < 3; i++)
        ck_assert_int_eq(queue(UINT32_MAX - i, i + 1), SPVD_ERROR_PENDING);
    for (int i = 0; i < 3; i++) {
        const struct spvd_request request =
            no_wait(&shader, UINT32_MAX - (uint32_t)(wait_for_tag() - 1), 0);
        struct spvd_result *result = service_instrument(client, &request);
        ck_assert_ptr_nonnull(strstr(spvd_result_warning(result), "not validated"));
        spvd_result_free(result);
    }
}
END_TEST

START_TEST(tags_come_back_when_the_daemon_goes)
{
    service_start(&service, "spvd-faulty", NULL);
    const int fd = spvd_client_fd(client, NULL);
    struct spvd_request request = no_wait(&shader, 0, 9);
    request.entry_point = "hang";
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_PENDING);
    service_kill(&service);
    ck_assert_uint_eq(wait_for_tag(), 9);
    ck_assert(!is_readable(0));
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_NO_DAEMON);

    service_start(&service, "spvd", NULL);
    ck_assert_int_eq(queue(1, 10), SPVD_ERROR_PENDING);
    ck_assert_int_eq(spvd_client_fd(client, NULL), fd);
    ck_assert_uint_eq(wait_for_tag(), 10);
}
END_TEST

/* Far more than a socket holds, while the daemon reads nothing. */
START_TEST(tags_that_are_not_taken_back_are_bounded_and_none_is_lost)
{
    service_start(&service, "spvd", NULL);
    service_suspend(&service);
    struct spvd_request request = no_wait(&shader, 0, 0);
    request.timeout_ms = 0;
    for (request.tag = 1; request.tag <= SPVD_MAX_TAGS; request.tag++)
        if (spvd_instrument(client, &request, &(struct spvd_result *){ NULL }, NULL) !=
            SPVD_ERROR_PENDING)
            ck_abort_msg("call %llu is not pending", (unsigned long long)request.tag);
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_LIMIT);
    kill(service.pid, SIGCONT);
    uint64_t sum = 0;
    for (int i = 0; i < SPVD_MAX_TAGS; i++)
        sum += wait_for_tag();
    ck_assert_uint_eq(sum, (uint64_t)SPVD_MAX_TAGS * (SPVD_MAX_TAGS + 1) / 2);
}
END_TEST

static atomic_uint fetched_count;

static void *prefetch_and_fetch(void *first)
{
    const struct shader own = shader_load();
    for (uint32_t number = *(uint32_t *)first; fetched_count < MODULES; number += THREADS) {
        const uint64_t tag = number < MODULES  ? number + 1
                             : is_readable(10) ? spvd_client_next_finished(client)
                                               : 0;
        if (tag == 0)
            continue;
        const struct spvd_request request = no_wait(&own, (uint32_t)tag - 1, tag);
        struct spvd_result *result = NULL;
        fetched_count += spvd_instrument(client, &request, &result, NULL) == SPVD_OK;
        spvd_result_free(result);
    }
    free(own.code);
    return NULL;
}

START_TEST(any_thread_may_queue_and_fetch)
{
    service_start(&service, "spvd", NULL);
    pthread_t threads[THREADS];
    uint32_t firsts[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        firsts[i] = i;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, prefetch_and_fetch, &firsts[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(service_stat(&service, "requests"), MODULES);
}
END_TEST

/* The shader, and after it that many bytes of instructions that do nothing. */
static struct shader large_shader(size_t more)
{
    struct shader large = { test_alloc(shader.size + more, 1), shader.size + more };
    memcpy(large.code, shader.code, shader.size);
    for (size_t i = shader.size / sizeof(uint32_t); i < large.size / sizeof(uint32_t); i++)
        large.code[i] = 1u << SpvWordCountShift | SpvOpNoLine;
    return large;
}

enum caller { HURRIED, NOT_WAITING, HURRIED_AND_HUNG, NOT_WAITING_AND_HUNG };

static _Noreturn void ask_and_leave(enum caller caller)
{
    const struct shader large = large_shader((size_t)1 << 20);
    const bool waits = caller == HURRIED || caller == HURRIED_AND_HUNG;
    bool is_right = true;
    for (uint32_t number = 0; number < MODULES; number++) {
        struct spvd_request request = shader_variant(number % 20 ? &shader : &large, number);
        request.flags |= waits ? 0 : SPVD_REQUEST_NO_WAIT;
        request.timeout_ms = waits ? 1 : 0;
        request.validation = number % 20 ? SPVD_VALIDATE_ON : SPVD_VALIDATE_OFF;
        const int status = spvd_instrument(client, &request, &(struct spvd_result *){ NULL }, NULL);
        is_right &= status == (waits ? SPVD_ERROR_TIMEOUT : SPVD_ERROR_PENDING) ||
                    (caller == HURRIED && status == SPVD_OK);
    }
    _exit(is_right ? EXIT_SUCCESS : EXIT_FAILURE);
}

START_TEST(every_job_outlives_its_caller)
{
    service_start(&service, "spvd", NULL);
    if (_i >= HURRIED_AND_HUNG)
        service_suspend(&service);
    const pid_t child = fork();
    if (child == 0)
        ask_and_leave((enum caller)_i);
    int ending = -1;
    waitpid(child, &ending, 0);
    kill(service.pid, SIGCONT);
    ck_assert_int_eq(ending, 0);
    wait_for_entries(MODULES);
    ck_assert_int_eq(service_stat(&service, "jobs"), MODULES);
    ck_assert_int_eq(service_stat(&service, "dropped_clients"), 0);
    ck_assert(ask(1) & SPVD_RESULT_CACHED);
}
END_TEST

START_TEST(a_result_that_outlasts_the_deadline_is_not_pending_for_ever)
{
    service_start(&service, "spvd", "--hot-map-size", "0", NULL);
    const struct shader large = large_shader((size_t)24 << 20);
    struct spvd_request request = no_wait(&large, 0, 1);
    request.validation = SPVD_VALIDATE_OFF;
    request.flags |= SPVD_REQUEST_NO_PASSES;
    int status = status_of(&request);
    ck_assert_int_eq(status, SPVD_ERROR_PENDING);
    request.timeout_ms = 1;
    while (status == SPVD_ERROR_PENDING && wait_for_tag())
        status = status_of(&request);
    ck_assert_int_eq(status, SPVD_ERROR_TIMEOUT);
    request.flags &= ~(uint32_t)SPVD_REQUEST_NO_WAIT;
    request.timeout_ms = FOR_EVER;
    wait_for_entries(1);
    ck_assert_int_eq(status_of(&request), SPVD_OK);
    free(large.code);
}
END_TEST

static void *continue_daemon_later(void *unused)
{
    /* Longer than a daemon has to answer, once it is suspected of hanging. */
    spvd_sleep_ms(1500);
    kill(service.pid, SIGCONT);
    return unused;
}

START_TEST(a_call_that_did_not_wait_leaves_a_patient_one_its_deadline)
{
    service_start(&service, "spvd", NULL);
    service_suspend(&service);
    struct spvd_request request = no_wait(&shader, 0, 0);
    request.timeout_ms = 0;
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_PENDING);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, continue_daemon_later, NULL), 0);
    ask(0);
    pthread_join(thread, NULL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("no wait");
    TCase *tests = add_case(suite, "no wait");
    tcase_add_loop_test(tests, one_thread_prefetches_and_hears_of_each_job_once, 0, 2);
    tcase_add_test(tests, it_waits_for_no_job_and_keeps_every_worker_busy);
    tcase_add_loop_test(tests, a_failure_is_kept_for_whoever_asks_again, 0, 4);
    tcase_add_test(tests, a_result_that_cannot_be_stored_is_kept_too);
    tcase_add_test(tests, a_slow_validator_does_not_keep_it_pending);
    tcase_add_test(tests, tags_come_back_when_the_daemon_goes);
    tcase_add_test(tests, tags_that_are_not_taken_back_are_bounded_and_none_is_lost);
    tcase_add_test(tests, any_thread_may_queue_and_fetch);
    tcase_add_loop_test(tests, every_job_outlives_its_caller, HURRIED, NOT_WAITING_AND_HUNG + 1);
    tcase_add_test(tests, a_result_that_outlasts_the_deadline_is_not_pending_for_ever);
    tcase_add_test(tests, a_call_that_did_not_wait_leaves_a_patient_one_its_deadline);
    return suite;
}
