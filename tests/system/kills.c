/* The daemon is killed at random under load. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/clock.h"
#include "tests/system/fixture.h"

#define KILLS 200
/* A sanitized daemon is slow to start, and a killed one reports nothing. */
#define SANITIZED_KILLS 30
#define LONG_LIFE 20
#define THREADS 2
#define MAX_VARIANTS 20000

struct variant {
    _Atomic uint64_t fingerprint;
    atomic_uint answered_in; /* the life of the daemon that last answered for it */
    atomic_bool is_stored;
};

static struct variant variants[MAX_VARIANTS];
static atomic_uint variant_count, life, stored_hits;
static atomic_bool done;

static struct spvd_request request_for(const struct shader *own, uint32_t number)
{
    struct spvd_request request = shader_variant(own, number);
    request.validation = SPVD_VALIDATE_OFF;
    return request;
}

static void check_reply(struct variant *variant, bool was_stored, const struct spvd_result *result)
{
    uint64_t first = 0;
    if (!atomic_compare_exchange_strong(&variant->fingerprint, &first,
                                        result_fingerprint(result)) &&
        first != result_fingerprint(result))
        test_fail("two replies to one request differ");
    if (was_stored && (spvd_result_flags(result) & (SPVD_RESULT_CACHED | SPVD_RESULT_JOINED)) !=
                          SPVD_RESULT_CACHED)
        test_fail("a stored entry was lost");
    stored_hits += was_stored && !(spvd_result_flags(result) & SPVD_RESULT_HOT);
}

static void *make_load(void *argument)
{
    unsigned *seed = argument;
    const struct shader own = shader_load();
    while (!done) {
        const bool is_new = rand_r(seed) % 3 == 0 && variant_count < MAX_VARIANTS - THREADS;
        const uint32_t number = is_new ? variant_count++ : (uint32_t)rand_r(seed) % variant_count;
        struct variant *variant = &variants[number];
        const struct spvd_request request = request_for(&own, number);
        const unsigned life_before = life;
        const bool was_stored = variant->is_stored;
        struct spvd_result *result = NULL;
        struct spvd_error error;
        const int status = spvd_instrument(client, &request, &result, &error);
        if (status < 0 && status != SPVD_ERROR_NO_DAEMON && status != SPVD_ERROR_CONNECTION)
            test_fail("%s", error.message);
        if (result)
            check_reply(variant, was_stored, result);
        if (result && !(spvd_result_flags(result) & SPVD_RESULT_HOT) && life == life_before)
            variant->answered_in = life_before;
        spvd_result_free(result);
        usleep(status < 0 ? 2000 : 200);
    }
    free(own.code);
    return NULL;
}

static void wait_for_commit(void)
{
    ck_assert_int_eq(service_stat(&service, "not_stored") + service_stat(&service, "set_aside") +
                         service_stat(&service, "damaged"),
                     0);
}

/* What this daemon has answered before a commit must outlive it. */
static void commit_and_expect_stored(void)
{
    static bool answered[MAX_VARIANTS];
    for (size_t i = 0; i < MAX_VARIANTS; i++)
        answered[i] = variants[i].answered_in == life;
    wait_for_commit();
    for (size_t i = 0; i < MAX_VARIANTS; i++)
        if (answered[i])
            variants[i].is_stored = true;
}

/* Asking for the counters starts a commit, so that the kill may fall inside one. */
static void start_commit(void)
{
    struct sockaddr_un address;
    struct spvd_connection connection;
    spvd_socket_address(service.socket, &address, NULL);
    ck_assert_int_eq(spvd_connection_open(&connection, &address, SPVD_NO_DEADLINE, NULL), 0);
    spvd_socket_send(connection.fd, &(struct spvd_message){ .type = SPVD_MESSAGE_STATS }, 0);
    spvd_connection_close(&connection);
}

static void live_and_die(unsigned *seed)
{
    service_start(&service, "spvd", "--workers", "1", NULL);
    spvd_sleep_ms((uint32_t)rand_r(seed) % 30);
    if (life == LONG_LIFE) {
        for (const unsigned first = variant_count; variant_count < first + 20;)
            spvd_sleep_ms(1);
        commit_and_expect_stored();
    } else if (life == LONG_LIFE + 1) {
        /* On a slow machine, the short lives may all end before they serve from the store. */
        while (stored_hits == 0)
            spvd_sleep_ms(1);
    } else if (life % 5 == 0) {
        commit_and_expect_stored();
    } else {
        start_commit();
    }
    usleep((useconds_t)rand_r(seed) % 1500);
    service_kill(&service);
}

static size_t check_all_variants(bool against_store)
{
    size_t checked = 0;
    for (uint32_t number = 0; number < variant_count; number++) {
        if (variants[number].fingerprint == 0)
            continue;
        const struct spvd_request request = request_for(&shader, number);
        struct spvd_result *result = service_instrument(client, &request);
        check_reply(&variants[number], against_store && variants[number].is_stored, result);
        spvd_result_free(result);
        checked++;
    }
    return checked;
}

START_TEST(no_reply_is_wrong_and_nothing_stored_is_lost)
{
    pthread_t threads[THREADS];
    unsigned seeds[THREADS + 1] = { 1, 2, 3 };
    variant_count = life = 1;
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, make_load, &seeds[i]), 0);
    const unsigned kills = getenv("SPVD_TEST_SANITIZED") ? SANITIZED_KILLS : KILLS;
    for (; life <= kills; life++)
        live_and_die(&seeds[THREADS]);
    done = true;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_gt(stored_hits, 0);

    spvd_client_destroy(client);
    client = service_client(&service);
    service_start(&service, "spvd", NULL);
    struct spvd_received verdict = service_call(&service, SPVD_MESSAGE_VERIFY);
    spvd_received_free(&verdict);
    ck_assert_uint_ge(check_all_variants(true), 20);
    wait_for_commit();

    /* Every reply is also what a daemon that was never killed makes anew. */
    service_stop(&service);
    ck_assert_int_eq(unlink(service.cache), 0);
    service_start(&service, "spvd", NULL);
    const size_t checked = check_all_variants(false);
    ck_assert_int_eq(service_stat(&service, "jobs"), checked);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kills");
    tcase_add_test(add_case(suite, "kills"), no_reply_is_wrong_and_nothing_stored_is_lost);
    return suite;
}
