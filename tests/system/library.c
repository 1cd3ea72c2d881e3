/* libspvd against a real daemon. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "ipc/hotmap.h"
#include "tests/system/fixture.h"

#define THREADS 12
#define VARIANTS 40

static const struct spvd_binding layout[] = {
    { .set = 0, .binding = 0, .type = SPVD_DESCRIPTOR_STORAGE_BUFFER, .count = 4 },
    { .set = 1, .binding = 2, .type = SPVD_DESCRIPTOR_UNIFORM_BUFFER, .count = 1 },
    { .set = 2, .binding = 0, .type = SPVD_DESCRIPTOR_SAMPLER, .count = 1 },
};

static struct spvd_request with_layout(const struct spvd_binding *bindings)
{
    struct spvd_request request = shader_variant(&shader, 0);
    request.flags = 0;
    request.bindings = bindings;
    request.binding_count = ARRAY_LEN(layout);
    request.root_kind = SPVD_ROOT_DESCRIPTOR;
    request.root_set = 5;
    return request;
}

static struct spvd_hash key_of(const struct spvd_request *request, bool cached)
{
    struct spvd_result *result = service_instrument(client, request);
    struct spvd_hash key;
    memcpy(&key, spvd_result_key(result), sizeof(key));
    ck_assert_int_eq(!!(spvd_result_flags(result) & SPVD_RESULT_CACHED), cached);
    spvd_result_free(result);
    return key;
}

static struct spvd_hash seen_keys[64];
static size_t seen_count;

static void expect_new_key(const struct spvd_request *request)
{
    const struct spvd_hash key = key_of(request, false);
    for (size_t i = 0; i < seen_count; i++)
        ck_assert(!spvd_hash_equal(&key, &seen_keys[i]));
    ck_assert_uint_lt(seen_count, ARRAY_LEN(seen_keys));
    seen_keys[seen_count++] = key;
}

#define EXPECT_NEW_KEY_WITH(change)                                                                \
    do {                                                                                           \
        memcpy(bindings, layout, sizeof(layout));                                                  \
        request = with_layout(bindings);                                                           \
        (change);                                                                                  \
        expect_new_key(&request);                                                                  \
    } while (0)

START_TEST(each_input_changes_the_key)
{
    service_start(&service, "spvd", NULL);
    struct spvd_binding bindings[ARRAY_LEN(layout)];
    struct spvd_request request = with_layout(layout);
    expect_new_key(&request);
    EXPECT_NEW_KEY_WITH(shader.code[2]++);
    EXPECT_NEW_KEY_WITH(request.flags = SPVD_REQUEST_EARLY_FRAGMENT_TESTS);
    EXPECT_NEW_KEY_WITH(request.binding_count--);
    EXPECT_NEW_KEY_WITH(bindings[2].set++);
    EXPECT_NEW_KEY_WITH(bindings[2].binding++);
    EXPECT_NEW_KEY_WITH(bindings[2].type = SPVD_DESCRIPTOR_SAMPLED_IMAGE);
    EXPECT_NEW_KEY_WITH(bindings[2].count++);
    EXPECT_NEW_KEY_WITH(bindings[2].flags = SPVD_BINDING_PARTIALLY_BOUND);
    EXPECT_NEW_KEY_WITH(request.passes = "index");
    EXPECT_NEW_KEY_WITH(request.flags = SPVD_REQUEST_NO_PASSES);
    EXPECT_NEW_KEY_WITH(request.entry_point = "main");
    EXPECT_NEW_KEY_WITH(request.entry_stages = 0x20);
    EXPECT_NEW_KEY_WITH(request.robustness = SPVD_ROBUST_IMAGES);
    EXPECT_NEW_KEY_WITH(request.root_kind = SPVD_ROOT_PUSH_CONSTANT);
    EXPECT_NEW_KEY_WITH(request.root_set++);
    EXPECT_NEW_KEY_WITH(request.root_binding++);
    EXPECT_NEW_KEY_WITH(request.root_offset = 8);
    EXPECT_NEW_KEY_WITH(request.validation = SPVD_VALIDATE_STRICT);
    /* Every field that has been appended since, whatever its name, but for the tag and the
     * mappings. */
    const size_t tag = offsetof(struct spvd_request, tag),
                 sizes_at = offsetof(struct spvd_request, descriptor_sizes);
    for (size_t at = offsetof(struct spvd_request, timeout_ms) + sizeof(uint32_t);
         at < sizeof(request); at += sizeof(uint32_t))
        if (at < tag || at >= sizes_at + sizeof(void *))
            EXPECT_NEW_KEY_WITH(memcpy((char *)&request + at, &(uint32_t){ 2 }, sizeof(uint32_t)));
    struct spvd_mapping mapping = { .set = 2, .binding_count = 1, .resource_mask = 1 };
    uint32_t sizes[SPVD_DESCRIPTOR_CLASSES] = { 16 };
    request = with_layout(layout);
    request.mappings = &mapping;
    request.mapping_count = 1;
    request.descriptor_sizes = sizes;
    expect_new_key(&request);
    mapping.sampler.heap_offset = 16;
    expect_new_key(&request);
    sizes[0] = 32;
    expect_new_key(&request);

    service_stop(&service);
    service_start(&service, "spvd-faulty", NULL);
    request = with_layout(layout);
    expect_new_key(&request);
}
END_TEST

START_TEST(order_alignment_and_the_way_of_asking_leave_the_key_alone)
{
    service_start(&service, "spvd", NULL);
    struct spvd_request request = with_layout(layout);
    const struct spvd_hash first = key_of(&request, false);

    const struct spvd_binding shuffled[] = { layout[2], layout[0], layout[1] };
    char *odd = test_alloc(shader.size + 1, 1);
    request.code = memcpy(odd + 1, shader.code, shader.size);
    request.bindings = shuffled;
    request.passes = "Printf, index\tBOUNDS address,index,\n";
    request.timeout_ms = 99999;
    request.flags |= SPVD_REQUEST_NO_WAIT;
    request.tag = UINT64_MAX;
    const struct spvd_hash second = key_of(&request, true);
    ck_assert(spvd_hash_equal(&first, &second));
    free(odd);
}
END_TEST

START_TEST(wrong_calls_and_other_struct_sizes)
{
    service_start(&service, "spvd", NULL);
    struct {
        struct spvd_request request;
        uint64_t future;
    } newer = { shader_variant(&shader, 0), 0 };
    newer.request.struct_size = sizeof(newer);
    ck_assert_int_eq(status_of(&newer.request), SPVD_OK);
    newer.future = 1;
    ck_assert_int_eq(status_of(&newer.request), SPVD_ERROR_UNSUPPORTED);
    newer.request.struct_size = offsetof(struct spvd_request, array_limit) + sizeof(uint32_t);
    ck_assert_int_eq(status_of(&newer.request), SPVD_OK);
    newer.request.struct_size -= sizeof(uint32_t);
    ck_assert_int_eq(status_of(&newer.request), SPVD_ERROR_ARGUMENT);

    struct spvd_request empty = shader_variant(&shader, 0);
    empty.passes = "";
    ck_assert_int_eq(status_of(&empty), SPVD_ERROR_ARGUMENT);
    empty.passes = " ,\t";
    ck_assert_int_eq(status_of(&empty), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(status_of(NULL), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(status_of(SPVD_REQUEST(.code_size = 4)), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(status_of(SPVD_REQUEST(.binding_count = 1)), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(status_of(SPVD_REQUEST(.code = "", .code_size = SPVD_MAX_CODE_SIZE + 4)),
                     SPVD_ERROR_LIMIT);
    ck_assert_int_eq(service_stat(&service, "jobs"), 1);
}
END_TEST

START_TEST(without_a_daemon_it_says_so_and_later_connects)
{
    struct spvd_request request = shader_variant(&shader, 0);
    /* Longer than Check allows the test, so it cannot pass by waiting. */
    request.timeout_ms = UINT32_MAX;
    struct spvd_result *result = NULL;
    errno = EDOM;
    const int status = spvd_instrument(client, &request, &result, NULL), errno_after = errno;
    ck_assert_int_eq(status, SPVD_ERROR_NO_DAEMON);
    ck_assert_int_eq(errno_after, EDOM);

    service_start(&service, "spvd", NULL);
    ck_assert(!(ask(1) & SPVD_RESULT_CACHED));
    service_stop(&service);
    service_start(&service, "spvd", NULL);
    ck_assert_uint_eq(ask(1), SPVD_RESULT_CACHED | SPVD_RESULT_VALIDATED);
    service_kill(&service);
    request = shader_variant(&shader, 2);
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_NO_DAEMON);
}
END_TEST

/* By its reply it has answered whoever connected earlier, and that ends a client's back-off. */
static void resume_daemon(void)
{
    kill(service.pid, SIGCONT);
    service_stat(&service, "jobs");
}

START_TEST(a_stopped_daemon_costs_the_deadline_and_its_late_reply_is_never_used)
{
    service_start(&service, "spvd", NULL);
    ask(0);
    service_suspend(&service);
    struct spvd_request request = shader_variant(&shader, 1);
    request.timeout_ms = 50;
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_TIMEOUT);
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_TIMEOUT);
    resume_daemon();
    ck_assert(!(ask(2) & SPVD_RESULT_CACHED));
}
END_TEST

static void suspend_daemon_and_miss_a_deadline(void)
{
    service_suspend(&service);
    struct spvd_request request = shader_variant(&shader, 1);
    request.timeout_ms = 50;
    ck_assert_int_eq(status_of(&request), SPVD_ERROR_TIMEOUT);
}

/* Longer than Check allows the test, so it cannot pass by waiting. */
static int status_without_deadline(uint32_t number)
{
    struct spvd_request request = shader_variant(&shader, number);
    request.timeout_ms = UINT32_MAX;
    return status_of(&request);
}

START_TEST(a_hung_daemon_costs_one_deadline_and_its_hot_map_serves_on)
{
    service_start(&service, "spvd", NULL);
    ask(0);
    suspend_daemon_and_miss_a_deadline();
    for (uint32_t number = 2; number < 1000; number++)
        ck_assert_int_eq(status_without_deadline(number), SPVD_ERROR_TIMEOUT);
    spvd_sleep_ms(SPVD_HOTMAP_LEASE_MS);
    ck_assert(ask(0) & SPVD_RESULT_HOT);

    resume_daemon();
    ck_assert_int_eq(status_without_deadline(2), SPVD_OK);
}
END_TEST

START_TEST(the_successor_of_a_hung_daemon_is_used_at_once)
{
    service_start(&service, "spvd", NULL);
    ask(0);
    suspend_daemon_and_miss_a_deadline();
    service_kill(&service);
    ck_assert_int_eq(status_without_deadline(2), SPVD_ERROR_NO_DAEMON);
    service_start(&service, "spvd", NULL);
    ck_assert_int_eq(status_without_deadline(2), SPVD_OK);
}
END_TEST

START_TEST(a_missed_deadline_alone_is_no_hang)
{
    service_start(&service, "spvd-faulty", "--workers", "4", NULL);
    for (uint32_t number = 0; number < 3; number++) {
        struct spvd_request request = shader_variant(&shader, number);
        request.entry_point = "hang";
        request.timeout_ms = 50;
        ck_assert_int_eq(status_of(&request), SPVD_ERROR_TIMEOUT);
        ck_assert_int_eq(status_without_deadline(number), SPVD_OK);
    }
}
END_TEST

START_TEST(a_validator_that_outlasts_the_deadline_costs_only_the_verdict)
{
    setenv("SPVD_TEST_VERDICTS", "/dev/null/never", 1);
    service_start(&service, "spvd-faulty", "--validate-timeout", "1h", NULL);
    struct spvd_request request = shader_variant(&shader, UINT32_MAX);
    request.timeout_ms = 6000;
    struct spvd_result *result = service_instrument(client, &request);
    ck_assert_uint_eq(spvd_result_flags(result), 0);
    ck_assert_ptr_nonnull(strstr(spvd_result_warning(result), "not validated yet"));
    spvd_result_free(result);
    ck_assert_uint_eq(ask(UINT32_MAX), SPVD_RESULT_CACHED | SPVD_RESULT_JOINED);
}
END_TEST

static void *ask_for_all(void *argument)
{
    uint64_t *fingerprints = argument;
    const struct shader own = shader_load();
    for (uint32_t i = 0; i < 5 * VARIANTS; i++) {
        const struct spvd_request request = shader_variant(&own, i % VARIANTS);
        struct spvd_result *result = service_instrument(client, &request);
        fingerprints[i % VARIANTS] += result_fingerprint(result);
        spvd_result_free(result);
    }
    free(own.code);
    return NULL;
}

static void *ask_behind_gate(void *entry_point)
{
    const struct shader own = shader_load();
    struct spvd_request request = shader_variant(&own, 0);
    request.entry_point = entry_point;
    spvd_result_free(service_instrument(client, &request));
    free(own.code);
    return NULL;
}

START_TEST(threads_do_not_wait_on_each_others_misses)
{
    /* A map this small is replaced again and again under the readers. */
    service_start(&service, "spvd-faulty", "--workers", "2", "--pass-timeout", "1h",
                  "--hot-map-size", "128K", NULL);
    char *entry_point = test_format("wait-for:%s/gate", service.folder);
    pthread_t held, threads[THREADS];
    ck_assert_int_eq(pthread_create(&held, NULL, ask_behind_gate, entry_point), 0);
    while (service_stat(&service, "running") == 0)
        spvd_sleep_ms(1);

    static uint64_t fingerprints[THREADS][VARIANTS];
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, ask_for_all, fingerprints[i]), 0);
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_mem_eq(fingerprints[i], fingerprints[0], sizeof(fingerprints[0]));
    }
    ck_assert_int_eq(service_stat(&service, "running"), 1);
    ck_assert_int_eq(service_stat(&service, "jobs"), 1 + VARIANTS);
    test_write_file(strchr(entry_point, ':') + 1, "", 0);
    pthread_join(held, NULL);
    free(entry_point);
}
END_TEST

START_TEST(a_forked_child_has_connections_of_its_own)
{
    service_start(&service, "spvd", "--hot-map-size", "0", NULL);
    ask(0);
    const pid_t child = fork();
    ck_assert_int_ge(child, 0);
    /* On a shared connection each would get some of the other's replies, and ask again. */
    for (uint32_t i = 0; i < 300; i++)
        ask(child ? 1 : 2);
    if (child == 0)
        _exit(EXIT_SUCCESS);
    int ending = -1;
    waitpid(child, &ending, 0);
    ck_assert_int_eq(ending, 0);
    ck_assert_int_eq(service_stat(&service, "requests"), 601);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("library");
    TCase *tests = add_case(suite, "calls");
    tcase_add_test(tests, each_input_changes_the_key);
    tcase_add_test(tests, order_alignment_and_the_way_of_asking_leave_the_key_alone);
    tcase_add_test(tests, wrong_calls_and_other_struct_sizes);
    tcase_add_test(tests, without_a_daemon_it_says_so_and_later_connects);
    tcase_add_test(tests, a_stopped_daemon_costs_the_deadline_and_its_late_reply_is_never_used);
    tcase_add_test(tests, a_hung_daemon_costs_one_deadline_and_its_hot_map_serves_on);
    tcase_add_test(tests, the_successor_of_a_hung_daemon_is_used_at_once);
    tcase_add_test(tests, a_missed_deadline_alone_is_no_hang);
    tcase_add_test(tests, a_validator_that_outlasts_the_deadline_costs_only_the_verdict);
    tcase_add_test(tests, threads_do_not_wait_on_each_others_misses);
    tcase_add_test(tests, a_forked_child_has_connections_of_its_own);
    return suite;
}
