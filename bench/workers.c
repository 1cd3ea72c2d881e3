/* Misses a second with two workers, beside one. spvd-load makes them, from the corpus. */
#include <jansson.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/samples.h"
#include "tests/support/service.h"

#define ROUNDS 5

static json_t *run_load(const struct service *service)
{
    const char *named = getenv("SPVD_CORPUS");
    char *corpus = named && *named ? test_format("%s", named) : test_build_path("shaders");
    char *program = test_build_path("bin/spvd-load");
    char *arguments[] = { program,     "--corpus", corpus,        "--clients", "8",
                          "--seconds", "1.5",      "--hit-ratio", "0",         "--skew",
                          "0",         "--json",   NULL };
    char *variable = test_format("SPVD_SOCKET=%s", service->socket);
    int ends[2], ending = -1;
    pid_t pid;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (pipe(ends) < 0 || posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO) != 0 ||
        posix_spawn(&pid, program, &files, NULL, arguments, (char *[]){ variable, NULL }) != 0)
        test_fail("cannot start %s", program);
    close(ends[1]);
    json_t *figures = json_loadfd(ends[0], 0, NULL);
    if (waitpid(pid, &ending, 0) != pid || ending != 0 || !figures)
        test_fail("spvd-load failed");
    close(ends[0]);
    posix_spawn_file_actions_destroy(&files);
    free(variable);
    free(program);
    free(corpus);
    return figures;
}

/* spvd-load prepares as many modules as it can in its time, so the store stays from run to run. */
static double misses_per_second(struct service *service, const char *workers)
{
    service_start(service, "spvd", "--workers", workers, NULL);
    json_t *figures = run_load(service);
    const double rate =
        json_number_value(json_object_get(json_object_get(figures, "miss"), "per_second"));
    json_decref(figures);
    service_stop(service);
    return rate;
}

int main(void)
{
    if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
        test_skip("two workers need two cores");
    struct service service;
    struct samples one = { 0 }, two = { 0 }, ratios = { 0 };
    service_create(&service);
    for (int round = 0; round < ROUNDS; round++) {
        const double alone = misses_per_second(&service, "1");
        const double together = misses_per_second(&service, "2");
        samples_add(&one, alone);
        samples_add(&two, together);
        samples_add(&ratios, together / alone);
    }
    service_destroy(&service);
    printf("validated misses a second on %ld cores, medians of %d rounds\n",
           sysconf(_SC_NPROCESSORS_ONLN), ROUNDS);
    printf("  two workers %.0f, one worker %.0f: %.2fx\n", samples_median(&two),
           samples_median(&one), samples_median(&ratios));
    return EXIT_SUCCESS;
}
