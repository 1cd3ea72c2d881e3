/* One call of libspvd, for each place that its result can come from, beside the least that the same
 * work could cost. Rounds of the two alternate, and each figure is a median of single calls. */
#include <fcntl.h>
#include <limits.h>
#include <spvd/sites.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/samples.h"
#include "tests/support/service.h"

/* Distinct requests, so that the data does not stay in the first-level cache. */
#define VARIANTS 128
#define MEMORY_ROUNDS 100
#define SOCKET_ROUNDS 12

struct trial {
    struct service service;
    struct spvd_client *client;
    struct spvd_request requests[VARIANTS];
    void *results[VARIANTS];
    size_t result_size; /* the code and the site table */
    void *scratch;
    int echo;
};

static void use(const void *memory)
{
    __asm__ volatile("" : : "r"(memory) : "memory");
}

static struct spvd_hash hash_request(const struct spvd_request *request)
{
    return spvd_hash_join(
        spvd_hash_of((struct spvd_bytes){ request->code, request->code_size }),
        spvd_hash_of((struct spvd_bytes){ request->bindings,
                                          request->binding_count * sizeof(*request->bindings) }));
}

/* Each of these returns whether the call was of the kind that it measures. */

static bool do_nothing(struct trial *trial, size_t i)
{
    (void)trial, (void)i;
    return true;
}

static bool call_for(struct trial *trial, size_t i, uint32_t flags)
{
    struct spvd_result *result = service_instrument(trial->client, &trial->requests[i]);
    const uint32_t got = spvd_result_flags(result) & (SPVD_RESULT_CACHED | SPVD_RESULT_HOT);
    spvd_result_free(result);
    return got == flags;
}

static bool hot_hit(struct trial *trial, size_t i)
{
    return call_for(trial, i, SPVD_RESULT_CACHED | SPVD_RESULT_HOT);
}

static bool stored_hit(struct trial *trial, size_t i)
{
    return call_for(trial, i, SPVD_RESULT_CACHED);
}

static bool miss(struct trial *trial, size_t i)
{
    return call_for(trial, i, 0);
}

static bool hash_and_copy(struct trial *trial, size_t i)
{
    const struct spvd_hash key = hash_request(&trial->requests[i]);
    void *copy = malloc(trial->result_size);
    if (!copy)
        test_fail("out of memory");
    use(&key);
    use(memcpy(copy, trial->results[i], trial->result_size));
    free(copy);
    return true;
}

static void name_file(const struct trial *trial, size_t i, char path[PATH_MAX])
{
    const struct spvd_hash key = hash_request(&trial->requests[i]);
    snprintf(path, PATH_MAX, "%s/%s", trial->service.folder, spvd_hash_hex(&key).text);
}

static bool hash_and_read(struct trial *trial, size_t i)
{
    char path[PATH_MAX];
    name_file(trial, i, path);
    struct stat file;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    void *copy = fd >= 0 && fstat(fd, &file) == 0 ? malloc((size_t)file.st_size) : NULL;
    if (!copy || read(fd, copy, (size_t)file.st_size) != file.st_size)
        test_fail("cannot read %s", path);
    close(fd);
    free(copy);
    return true;
}

static bool round_trip(struct trial *trial, size_t i)
{
    const struct spvd_request *request = &trial->requests[i];
    return send(trial->echo, request->code, request->code_size, 0) == (ssize_t)request->code_size &&
           recv(trial->echo, trial->scratch, trial->result_size, MSG_WAITALL) ==
               (ssize_t)trial->result_size;
}

static pid_t start_echo(struct trial *trial)
{
    int ends[2];
    const pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
        test_fail("cannot start a process");
    close(ends[pid == 0 ? 0 : 1]);
    trial->echo = ends[0];
    if (pid > 0)
        return pid;
    while (recv(ends[1], trial->scratch, trial->requests[0].code_size, MSG_WAITALL) > 0)
        send(ends[1], trial->results[0], trial->result_size, MSG_NOSIGNAL);
    _exit(EXIT_SUCCESS);
}

static void time_round(struct trial *trial, bool (*call)(struct trial *, size_t),
                       struct samples *samples)
{
    for (size_t i = 0; i < VARIANTS; i++) {
        const double start = wall_us();
        const bool counts = call(trial, i);
        const double took = wall_us() - start;
        if (counts)
            samples_add(samples, took);
    }
}

/* Requests carry their layout, as the layer's do. Returns the result that the layout lies in. */
static struct spvd_result *make_requests(struct trial *trial, const struct shader *shader)
{
    const struct spvd_request reflection = shader_variant(shader, VARIANTS);
    struct spvd_result *reflected = service_instrument(trial->client, &reflection);
    const struct spvd_site_table *table = spvd_result_sites(reflected);
    for (uint32_t i = 0; i < VARIANTS; i++) {
        uint32_t *code = memcpy(test_alloc(shader->size, 1), shader->code, shader->size);
        code[2] = i;
        trial->requests[i] = *SPVD_REQUEST(.code = code, .code_size = shader->size,
                                           .bindings = spvd_binding_at(table, 0),
                                           .binding_count = table->bindings.count);
    }
    return reflected;
}

static void keep_results(struct trial *trial)
{
    for (size_t i = 0; i < VARIANTS; i++) {
        struct spvd_result *result = service_instrument(trial->client, &trial->requests[i]);
        const struct spvd_site_table *table = spvd_result_sites(result);
        if (i == 0)
            trial->result_size = table->size + spvd_result_code_size(result);
        char *bytes = trial->results[i] = test_alloc(trial->result_size, 1);
        memcpy(bytes, table, table->size);
        memcpy(bytes + table->size, spvd_result_code(result), trial->result_size - table->size);
        char path[PATH_MAX];
        name_file(trial, i, path);
        test_write_file(path, bytes, trial->result_size);
        spvd_result_free(result);
    }
    trial->scratch = test_alloc(MAX(trial->result_size, trial->requests[0].code_size), 1);
}

static void print_row(const char *what, double us, const char *baseline, double baseline_us)
{
    printf("  %-20s %9.2f us  %-24s %7.2f us %8.2fx\n", what, us, baseline, baseline_us,
           us / baseline_us);
}

static void measure_hot(struct trial *trial, double clock_us)
{
    struct samples hot = { 0 }, copying = { 0 }, reading = { 0 };
    for (int round = 0; round < MEMORY_ROUNDS; round++) {
        time_round(trial, hot_hit, &hot);
        time_round(trial, hash_and_copy, &copying);
        time_round(trial, hash_and_read, &reading);
    }
    const double hot_us = samples_median(&hot) - clock_us;
    print_row("hot hit", hot_us, "hash and copy", samples_median(&copying) - clock_us);
    print_row("hot hit", hot_us, "hash and read a file", samples_median(&reading) - clock_us);
}

/* Each round has a new daemon, so each hit is read, unpacked, checked and put into the hot map. */
static double measure_stored(struct trial *trial)
{
    const pid_t echo = start_echo(trial);
    struct samples stored = { 0 }, bare = { 0 };
    for (int round = 0; round < SOCKET_ROUNDS; round++) {
        service_stop(&trial->service);
        service_start(&trial->service, "spvd", NULL);
        time_round(trial, stored_hit, &stored);
        time_round(trial, round_trip, &bare);
    }
    close(trial->echo);
    waitpid(echo, NULL, 0);
    const double stored_us = samples_median(&stored);
    print_row("hit from SQLite", stored_us, "bare socket round trip", samples_median(&bare));
    return stored_us;
}

static void measure(const char *name, struct shader shader)
{
    struct trial trial = { .echo = -1 };
    service_create(&trial.service);
    service_start(&trial.service, "spvd", NULL);
    trial.client = service_client(&trial.service);
    struct spvd_result *reflected = make_requests(&trial, &shader);
    struct samples misses = { 0 }, clock = { 0 };
    time_round(&trial, miss, &misses);
    time_round(&trial, do_nothing, &clock);
    keep_results(&trial);
    service_stat(&trial.service, "entries");

    const struct spvd_site_table *table = spvd_result_sites(reflected);
    printf("%s: %zu bytes, its result %zu; %u sites, %u unchecked\n", name, shader.size,
           trial.result_size, table->sites.count, table->unchecked.count);
    measure_hot(&trial, samples_median(&clock));
    const double stored_us = measure_stored(&trial);
    print_row("miss, validated", samples_median(&misses), "hit from SQLite", stored_us);

    for (size_t i = 0; i < VARIANTS; i++) {
        free((void *)trial.requests[i].code);
        free(trial.results[i]);
    }
    free(trial.scratch);
    free(shader.code);
    spvd_result_free(reflected);
    spvd_client_destroy(trial.client);
    service_destroy(&trial.service);
}

static int by_size(const void *a, const void *b)
{
    struct stat left = { 0 }, right = { 0 };
    stat(*(char *const *)a, &left);
    stat(*(char *const *)b, &right);
    return (left.st_size > right.st_size) - (left.st_size < right.st_size);
}

static struct shader median_of_corpus(void)
{
    size_t count;
    char **paths = test_corpus_paths(&count);
    qsort(paths, count, sizeof(*paths), by_size);
    struct shader shader;
    shader.code = test_read_file(paths[count / 2], &shader.size);
    test_free_paths(paths);
    return shader;
}

int main(void)
{
    struct shader typical;
    typical.code = test_read_shader("typical.comp", &typical.size);
    measure("typical.comp", typical);
    measure("the corpus's module of median size", median_of_corpus());
    return EXIT_SUCCESS;
}
