#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/ctl/named_cache.h"
#include "client/load/load.h"
#include "common/clock.h"
#include "common/files.h"

/* Clients start together, once all of them have had time to be born. */
#define BIRTH_NS 2000000
#define GREETING_TIMEOUT_MS 30000

#define AT(member) .offset = offsetof(struct options, member)

static const struct spvd_option options[] = {
    { "corpus", "DIR", spvd_option_text, AT(corpus), "a folder of *.spv, which must be given" },
    { "clients", "N", spvd_option_count, AT(clients), "client processes", "4", 1, 4096 },
    { "seconds", "S", spvd_option_real, AT(seconds),
      "how long to run, after preparing for at most as long", "5", 0.001, 86400 },
    { "hit-ratio", "R", spvd_option_real, AT(hit_ratio),
      "the share of requests that repeat a known one", "0.95", 0, 1 },
    { "skew", "Z", spvd_option_real, AT(skew), "the Nth module is chosen in proportion to N^-Z",
      "1", 0, 16 },
    { "rate", "N", spvd_option_real, AT(rate),
      "requests a second in all, timed from when each was due (0: closed loop)", NULL, 0, 1e9 },
    { "storm", NULL, spvd_option_switch, AT(storm),
      "instead: each client is a game that starts, with a cold cache" },
    { "prefetch", NULL, spvd_option_switch, AT(prefetch),
      "a storm whose games queue all their shaders, and fetch each when it is done" },
    { "overlap", "R", spvd_option_real, AT(overlap),
      "the share of modules that every game of a storm uses", "0.5", 0, 1 },
    { "passes", "LIST", spvd_option_list, AT(passes), "names between commas", SPVD_DEFAULT_PASSES },
    { "validate", "MODE", spvd_option_validation, AT(validation), "strict, on or off", "on" },
    { "seed", "N", spvd_option_count, AT(seed), "for the choice of modules", "1", 0, 1e9 },
    { "json", NULL, spvd_option_switch, AT(json), "one JSON object" },
    { 0 },
};

static const struct spvd_command command = {
    .name = "spvd-load",
    .summary = "Loads the daemon on SPVD_SOCKET, and checks every reply. Its misses fill the "
               "daemon's cache.",
    .options = options,
};

static int run_clients(struct run *run)
{
    run->start_ns = spvd_clock_ns(CLOCK_MONOTONIC) + (uint64_t)run->options.clients * BIRTH_NS;
    int exit_status = EXIT_SUCCESS;
    for (unsigned i = 0; i < run->options.clients && exit_status == EXIT_SUCCESS; i++) {
        const pid_t pid = fork();
        if (pid < 0)
            exit_status = spvd_complain("cannot start client %u: %s", i + 1, strerror(errno));
        if (pid == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            /* A late wake-up would count as the daemon's latency. */
            prctl(PR_SET_TIMERSLACK, 1);
            client_run(run, i);
            _exit(EXIT_SUCCESS);
        }
    }
    for (int ending; wait(&ending) > 0;)
        if (ending != 0)
            exit_status = spvd_complain("a client died");
    return exit_status;
}

static int measure(struct run *run)
{
    const size_t tallies_size = run->options.clients * sizeof(struct tally);
    const size_t size = tallies_size + run->corpus.count * sizeof(*run->storm_results);
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return spvd_complain("out of memory");
    run->tallies = shared;
    run->storm_results = (void *)((char *)shared + tallies_size);
    uint64_t now = spvd_clock_ns(CLOCK_REALTIME);
    run->first_variant = (uint32_t)load_random(&now);

    int exit_status = run_clients(run);
    if (exit_status == EXIT_SUCCESS)
        exit_status = report_print(run);
    munmap(shared, size);
    return exit_status;
}

/* Misses fill the cache with made-up modules, which would push a user's own shaders out. */
static void insist_on_chosen_daemon(void)
{
    const char *socket = getenv("SPVD_SOCKET"), *cache = getenv("SPVD_CACHE");
    if (!(socket && *socket) && !(cache && *cache))
        exit(SPVD_WRONG_CALL(
            "it fills the daemon's cache, so SPVD_SOCKET or SPVD_CACHE must say which"));
    const uint64_t deadline_ms = spvd_now_ms() + GREETING_TIMEOUT_MS;
    struct sockaddr_un address;
    struct spvd_connection connection = SPVD_CONNECTION_INIT;
    struct spvd_error error;
    if (spvd_socket_address(NULL, &address, NULL) == SPVD_OK &&
        spvd_connection_open(&connection, &address, deadline_ms, NULL) == SPVD_OK &&
        ctl_check_named_cache(&connection, deadline_ms, &error) == SPVD_ERROR_ARGUMENT)
        exit(SPVD_WRONG_CALL("%s", error.message));
    spvd_connection_close(&connection);
}

int main(int argc, char **argv)
{
    spvd_reserve_standard_streams();
    signal(SIGCHLD, SIG_DFL);
    struct run run = { 0 };
    spvd_options_set_defaults(options, &run.options);
    spvd_command_parse(&command, argc, argv, &run.options);
    if (!run.options.corpus)
        return SPVD_WRONG_CALL("--corpus DIR is missing");
    insist_on_chosen_daemon();
    int exit_status = corpus_prepare(&run.options, &run.corpus);
    if (exit_status == EXIT_SUCCESS)
        exit_status = measure(&run);
    corpus_free(&run.corpus);
    return fflush(stdout) == 0 ? exit_status : spvd_complain("cannot write to standard output");
}
