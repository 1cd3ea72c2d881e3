/* Calls that do not wait: what a miss costs the caller, and how soon one thread has a game's
 * shaders. With SPVD_BASELINE, the folder of another build, also hits beside that build's. */
#include <dlfcn.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/samples.h"
#include "tests/support/service.h"

#define MODULES 500
#define ROUNDS 5
#define CALLS 128
#define CALL_ROUNDS 15
#define HOT_REPEATS 20
#define PATIENCE_MS 60000

/* One build's daemon and library. */
struct build {
    char *daemon;
    struct service service;
    struct spvd_client *client;
    __typeof__(spvd_instrument) *instrument;
    __typeof__(spvd_result_flags) *result_flags;
    __typeof__(spvd_result_free) *result_free;
    __typeof__(spvd_client_destroy) *client_destroy;
};

static struct shader shader;

static void *symbol(void *library, const char *name)
{
    void *address = library ? dlsym(library, name) : NULL;
    if (!address)
        test_fail("%s", dlerror());
    return address;
}

/* Both builds are loaded in the same way, so that neither has its calls inlined. */
static void open_build(const char *folder, struct build *build)
{
    *build = (struct build){ .daemon = test_format("%s/bin/spvd", folder) };
    char *path = test_format("%s/lib/libspvd.so", folder);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    __typeof__(spvd_client_create) *create;
    *(void **)&create = symbol(library, "spvd_client_create");
    *(void **)&build->instrument = symbol(library, "spvd_instrument");
    *(void **)&build->result_flags = symbol(library, "spvd_result_flags");
    *(void **)&build->result_free = symbol(library, "spvd_result_free");
    *(void **)&build->client_destroy = symbol(library, "spvd_client_destroy");
    service_create(&build->service);
    if (create(SPVD_CLIENT_OPTIONS(.socket_path = build->service.socket), &build->client, NULL) < 0)
        test_fail("cannot make a client of %s", path);
    free(path);
}

static void close_build(struct build *build)
{
    build->client_destroy(build->client);
    service_destroy(&build->service);
    free(build->daemon);
}

static void restart(struct build *build)
{
    if (build->service.pid)
        service_stop(&build->service);
    service_start(&build->service, build->daemon, "--workers", "2", NULL);
}

/* Keeps the times of the calls that end as wanted: with those flags, or with that status. */
static void time_calls(struct build *build, uint32_t first, uint32_t flags, int wanted,
                       struct samples *samples)
{
    for (uint32_t number = first; number < first + CALLS; number++) {
        struct spvd_request request = shader_variant(&shader, number);
        request.flags |= flags;
        struct spvd_result *result = NULL;
        const double start = wall_us();
        int outcome = build->instrument(build->client, &request, &result, NULL);
        if (result)
            outcome = (int)(build->result_flags(result) & (SPVD_RESULT_CACHED | SPVD_RESULT_HOT));
        build->result_free(result);
        const double took = wall_us() - start;
        if (outcome == wanted && samples)
            samples_add(samples, took);
    }
}

static void wait_for_jobs(const struct service *service)
{
    while (service_stat(service, "running") + service_stat(service, "queued") > 0)
        usleep(50000);
}

static void print_ratio(const char *what, struct samples *samples, const char *other,
                        struct samples *others)
{
    const double us = samples_median(samples), other_us = samples_median(others);
    printf("  %-16s %9.2f us  %-24s %9.2f us %6.2fx\n", what, us, other, other_us, us / other_us);
}

/* The misses come one after another, and so while the workers are busy with those before. */
static void measure_misses(struct build *build)
{
    struct samples stored = { 0 }, queued = { 0 };
    restart(build);
    time_calls(build, 0, 0, 0, NULL);
    for (uint32_t round = 1; round <= CALL_ROUNDS; round++) {
        restart(build);
        time_calls(build, 0, 0, SPVD_RESULT_CACHED, &stored);
        time_calls(build, round * CALLS, SPVD_REQUEST_NO_WAIT, SPVD_ERROR_PENDING, &queued);
        wait_for_jobs(&build->service);
    }
    print_ratio("no-wait miss", &queued, "hit from SQLite", &stored);
}

static void measure_hits(struct build builds[2])
{
    struct samples stored[2] = { 0 }, hot[2] = { 0 };
    for (int round = 0; round < 2 * (CALL_ROUNDS + 1); round++) {
        const int side = round % 2;
        restart(&builds[side]);
        time_calls(&builds[side], 0, 0, SPVD_RESULT_CACHED, &stored[side]);
        for (int repeat = 0; repeat < HOT_REPEATS; repeat++)
            time_calls(&builds[side], 0, 0, SPVD_RESULT_CACHED | SPVD_RESULT_HOT, &hot[side]);
        service_stop(&builds[side].service);
    }
    print_ratio("hot hit", &hot[0], "the baseline's", &hot[1]);
    print_ratio("hit from SQLite", &stored[0], "the baseline's", &stored[1]);
}

static void ask_in_turn(struct spvd_client *client)
{
    for (uint32_t number = 0; number < MODULES; number++) {
        const struct spvd_request request = shader_variant(&shader, number);
        spvd_result_free(service_instrument(client, &request));
    }
}

/* Returns whether it is pending. */
static bool queue(struct spvd_client *client, uint32_t number)
{
    struct spvd_request request = shader_variant(&shader, number);
    request.flags |= SPVD_REQUEST_NO_WAIT;
    request.tag = number + 1;
    request.timeout_ms = PATIENCE_MS;
    struct spvd_result *result = NULL;
    struct spvd_error error;
    const int status = spvd_instrument(client, &request, &result, &error);
    if (status < 0 && status != SPVD_ERROR_PENDING)
        test_fail("%s", error.message);
    if (result && !(spvd_result_flags(result) & SPVD_RESULT_VALIDATED))
        test_fail("a result came before its verdict, so the two ways did unequal work");
    spvd_result_free(result);
    return status < 0;
}

static void prefetch(struct spvd_client *client)
{
    size_t pending = 0;
    for (uint32_t number = 0; number < MODULES; number++)
        pending += queue(client, number);
    struct pollfd finished = { spvd_client_fd(client, NULL), POLLIN, 0 };
    while (pending > 0 && poll(&finished, 1, -1) > 0)
        for (uint64_t tag; (tag = spvd_client_next_finished(client));)
            pending -= !queue(client, (uint32_t)tag - 1);
}

static double seconds_from_cold(void (*ask_for_all)(struct spvd_client *client))
{
    struct service service;
    service_create(&service);
    service_start(&service, "spvd", "--workers", "2", NULL);
    struct spvd_client *client = service_client(&service);
    const double start = wall_us();
    ask_for_all(client);
    const double took = wall_us() - start;
    spvd_client_destroy(client);
    service_destroy(&service);
    return took / 1e6;
}

static void measure_start(void)
{
    struct samples blocking = { 0 }, prefetching = { 0 }, ratios = { 0 };
    for (int round = 0; round < ROUNDS; round++) {
        const double in_turn = seconds_from_cold(ask_in_turn),
                     at_once = seconds_from_cold(prefetch);
        samples_add(&blocking, in_turn);
        samples_add(&prefetching, at_once);
        samples_add(&ratios, in_turn / at_once);
    }
    printf("  %d cold modules, two workers: prefetched %.2f s, blocking %.2f s: %.2fx as fast\n",
           MODULES, samples_median(&prefetching), samples_median(&blocking),
           samples_median(&ratios));
}

int main(void)
{
    shader.code = test_read_shader("typical.comp", &shader.size);
    printf("typical.comp, %zu bytes, on %ld cores; medians\n", shader.size,
           sysconf(_SC_NPROCESSORS_ONLN));
    char *own = test_build_path(".");
    const char *baseline = getenv("SPVD_BASELINE");
    static struct build builds[2];
    open_build(own, &builds[0]);
    if (baseline && *baseline) {
        open_build(baseline, &builds[1]);
        measure_hits(builds);
        close_build(&builds[1]);
    }
    measure_misses(&builds[0]);
    close_build(&builds[0]);
    measure_start();
    free(own);
    free(shader.code);
    return EXIT_SUCCESS;
}
