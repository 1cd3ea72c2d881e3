#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/ctl/named_cache.h"
#include "client/load/load.h"
#include "common/clock.h"
#include "common/error.h"
#include "common/files.h"
#include "ipc/request.h"
#include "ipc/socket.h"

/* Clients start together, once all of them have had time to be born. */
#define BIRTH_NS 2000000
#define GREETING_TIMEOUT_MS 30000

static const char usage[] =
    "usage: spvd-load --corpus DIR [OPTION...]\n\n"
    "Loads the daemon on SPVD_SOCKET, and checks every reply. Its misses fill the daemon's "
    "cache.\n\n"
    "  --corpus DIR      a folder of *.spv\n"
    "  --clients N       client processes (4)\n"
    "  --seconds S       how long to run, after preparing for at most as long (5)\n"
    "  --hit-ratio R     the share of requests that repeat a known one, from 0 to 1 (0.95)\n"
    "  --skew Z          the Nth module is chosen in proportion to N^-Z; 0 is evenly (1)\n"
    "  --rate N          requests a second in all, timed from when each was due (0: closed loop)\n"
    "  --storm           instead: each client is a game that starts, with a cold cache\n"
    "  --overlap R       the share of modules that every game of a storm uses (0.5)\n"
    "  --passes LIST     names between commas (" SPVD_DEFAULT_PASSES ")\n"
    "  --validate MODE   strict, on or off (on)\n"
    "  --seed N          for the choice of modules (1)\n"
    "  --json            one JSON object\n";

int load_fail(const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fprintf(stderr, "spvd-load: %s\n", spvd_make_printable(text));
    return EXIT_FAILURE;
}

static _Noreturn void wrong_call(void)
{
    fputs("spvd-load --help lists the options\n", stderr);
    exit(SPVD_EXIT_USAGE);
}

static double number(const char *name, double least, double most, bool whole)
{
    char *end;
    const double value = strtod(optarg, &end);
    if (end > optarg && !*end && value >= least && value <= most &&
        (!whole || value == floor(value)))
        return value;
    load_fail("--%s takes a %snumber from %g to %g, not '%s'", name, whole ? "whole " : "", least,
              most, optarg);
    wrong_call();
}

static uint32_t validation_mode(void)
{
    static const char *const modes[] = {
        [SPVD_VALIDATE_ON] = "on", [SPVD_VALIDATE_STRICT] = "strict", [SPVD_VALIDATE_OFF] = "off"
    };
    for (uint32_t mode = 0; mode < ARRAY_LEN(modes); mode++)
        if (spvd_names_match(optarg, modes[mode]))
            return mode;
    load_fail("--validate takes strict, on or off, not '%s'", optarg);
    wrong_call();
}

static void take_option(int letter, const char *name, struct options *options)
{
    switch (letter) {
    case 'c':
        options->corpus = optarg;
        break;
    case 'n':
        options->clients = (unsigned)number(name, 1, 4096, true);
        break;
    case 's':
        options->seconds = number(name, 0.001, 86400, false);
        break;
    case 'i':
        options->hit_ratio = number(name, 0, 1, false);
        break;
    case 'z':
        options->skew = number(name, 0, 16, false);
        break;
    case 'r':
        options->rate = number(name, 0, 1e9, true);
        break;
    case 'o':
        options->overlap = number(name, 0, 1, false);
        break;
    case 'e':
        options->seed = (uint64_t)number(name, 0, 1e9, true);
        break;
    case 'p':
        options->passes = optarg;
        if (spvd_list_is_empty(optarg)) {
            load_fail("--passes has an empty list");
            wrong_call();
        }
        break;
    case 'v':
        options->validation = validation_mode();
        break;
    case 't':
        options->storm = true;
        break;
    case 'j':
        options->json = true;
        break;
    default:
        fputs(letter == 'h' ? usage : "spvd-load " SPVD_VERSION "\n", stdout);
        exit(EXIT_SUCCESS);
    }
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {
        { "corpus", required_argument, NULL, 'c' },
        { "clients", required_argument, NULL, 'n' },
        { "seconds", required_argument, NULL, 's' },
        { "hit-ratio", required_argument, NULL, 'i' },
        { "skew", required_argument, NULL, 'z' },
        { "rate", required_argument, NULL, 'r' },
        { "overlap", required_argument, NULL, 'o' },
        { "seed", required_argument, NULL, 'e' },
        { "passes", required_argument, NULL, 'p' },
        { "validate", required_argument, NULL, 'v' },
        { "storm", no_argument, NULL, 't' },
        { "json", no_argument, NULL, 'j' },
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'V' },
        { 0 },
    };
    struct options options = {
        .clients = 4, .seconds = 5, .hit_ratio = 0.95, .skew = 1, .overlap = 0.5, .seed = 1
    };
    for (int letter, index = 0; (letter = getopt_long(argc, argv, "h", known, &index)) != -1;) {
        if (letter == '?')
            wrong_call();
        take_option(letter, known[index].name, &options);
    }
    if (optind < argc)
        load_fail("'%s' is not an option", argv[optind]);
    else if (!options.corpus)
        load_fail("--corpus DIR is missing");
    else
        return options;
    wrong_call();
}

static int run_clients(struct run *run)
{
    run->start_ns = spvd_clock_ns(CLOCK_MONOTONIC) + (uint64_t)run->options.clients * BIRTH_NS;
    int exit_status = EXIT_SUCCESS;
    for (unsigned i = 0; i < run->options.clients && exit_status == EXIT_SUCCESS; i++) {
        const pid_t pid = fork();
        if (pid < 0)
            exit_status = load_fail("cannot start client %u: %s", i + 1, strerror(errno));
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
            exit_status = load_fail("a client died");
    return exit_status;
}

static int measure(struct run *run)
{
    const size_t tallies_size = run->options.clients * sizeof(struct tally);
    const size_t size = tallies_size + run->corpus.count * sizeof(*run->storm_results);
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return load_fail("out of memory");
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
    if (!(socket && *socket) && !(cache && *cache)) {
        load_fail("it fills the daemon's cache, so SPVD_SOCKET or SPVD_CACHE must say which");
        wrong_call();
    }
    const uint64_t deadline_ms = spvd_now_ms() + GREETING_TIMEOUT_MS;
    struct sockaddr_un address;
    struct spvd_connection connection = SPVD_CONNECTION_INIT;
    struct spvd_error error;
    if (spvd_socket_address(NULL, &address, NULL) == SPVD_OK &&
        spvd_connection_open(&connection, &address, deadline_ms, NULL) == SPVD_OK &&
        ctl_check_named_cache(&connection, deadline_ms, &error) == SPVD_ERROR_ARGUMENT) {
        load_fail("%s", error.message);
        wrong_call();
    }
    spvd_connection_close(&connection);
}

int main(int argc, char **argv)
{
    spvd_reserve_standard_streams();
    signal(SIGCHLD, SIG_DFL);
    struct run run = { .options = read_options(argc, argv) };
    insist_on_chosen_daemon();
    int exit_status = corpus_prepare(&run.options, &run.corpus);
    if (exit_status == EXIT_SUCCESS)
        exit_status = measure(&run);
    corpus_free(&run.corpus);
    return fflush(stdout) == 0 ? exit_status : load_fail("cannot write to standard output");
}
