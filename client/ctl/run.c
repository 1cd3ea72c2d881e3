/* spvctl run: starts a program under the layer, and keeps the daemon for as long as it lives. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/ctl/ctl.h"
#include "client/run/settings.h"
#include "client/run/tally.h"

/* As a shell has them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

struct outcome {
    unsigned processes; /* that loaded the layer */
    bool faulted;
};

/* Only the daemon knows the passes. It is asked with a valid module, whose result it keeps, so that
 * asking again is no job. */
static int check_passes(void)
{
    /* clang-format off */
    static const uint32_t empty_shader[] = {
        SpvMagicNumber, 0x10000, 0, 5, 0,
        2 << 16 | SpvOpCapability, SpvCapabilityShader,
        3 << 16 | SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450,
        4 << 16 | SpvOpEntryPoint, SpvExecutionModelVertex, 1, 'm',
        2 << 16 | SpvOpTypeVoid, 2,
        3 << 16 | SpvOpTypeFunction, 3, 2,
        5 << 16 | SpvOpFunction, 2, 1, 0, 3,
        2 << 16 | SpvOpLabel, 4,
        1 << 16 | SpvOpReturn,
        1 << 16 | SpvOpFunctionEnd,
    };
    /* clang-format on */
    const struct spvd_request *request =
        SPVD_REQUEST(.code = empty_shader, .code_size = sizeof(empty_shader),
                     .passes = settings.passes, .timeout_ms = settings.timeout_ms);
    struct spvd_client *client = NULL;
    struct spvd_result *result = NULL;
    struct spvd_error error;
    bool wrong = spvd_client_create(NULL, &client, NULL) == SPVD_OK &&
                 spvd_instrument(client, request, &result, &error) == SPVD_ERROR_ARGUMENT;
    spvd_result_free(result);
    spvd_client_destroy(client);
    return wrong ? ctl_wrong_call("%s", error.message) : EXIT_SUCCESS;
}

static char *make_tally_folder(void)
{
    const char *const parents[] = { getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR"), "/tmp" };
    for (size_t i = 0; i < ARRAY_LEN(parents); i++) {
        char *folder;
        if (!parents[i] || *parents[i] != '/' ||
            asprintf(&folder, "%s/spvd-run-XXXXXX", parents[i]) < 0)
            continue;
        if (mkdtemp(folder) && setenv(TALLY_FOLDER_VARIABLE, folder, 1) == 0)
            return folder;
        free(folder);
    }
    return NULL;
}

/* A signal from the terminal reaches the program by itself. Any other is passed on. */
static int wait_for(pid_t child, const sigset_t *signals)
{
    int ending = 0;
    while (waitpid(child, &ending, WNOHANG) == 0) {
        siginfo_t heard;
        if (sigwaitinfo(signals, &heard) > 0 && heard.si_signo != SIGCHLD &&
            heard.si_code != SI_KERNEL)
            kill(child, heard.si_signo);
    }
    if (!WIFSIGNALED(ending))
        return WEXITSTATUS(ending);
    /* A shell would have said so, but it sees only our status. */
    if (WTERMSIG(ending) != SIGINT && WTERMSIG(ending) != SIGPIPE)
        ctl_fail("the program ended by a signal: %s", strsignal(WTERMSIG(ending)));
    return EXIT_SIGNAL_BASE + WTERMSIG(ending);
}

static int run_program(char **arguments, bool *started)
{
    static const int watched[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
    sigset_t signals, old;
    sigemptyset(&signals);
    for (size_t i = 0; i < ARRAY_LEN(watched); i++)
        sigaddset(&signals, watched[i]);
    signal(SIGCHLD, SIG_DFL); /* ignored, it would take the exit status with it */
    sigprocmask(SIG_BLOCK, &signals, &old);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &old);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int code = posix_spawnp(&child, arguments[0], NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    *started = code == 0;
    if (*started)
        return wait_for(child, &signals);
    ctl_fail("cannot run %s: %s", arguments[0], strerror(code));
    return code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* The layer holds a lock on its tally, so a free one belongs to a process that has ended. */
static void collect_tally(int fd, int report_fd, struct outcome *outcome)
{
    bool ended = lockf(fd, F_TEST, 0) == 0;
    struct tally tally;
    if (read(fd, &tally, sizeof(tally)) != sizeof(tally))
        return;
    outcome->processes++;
    outcome->faulted |= tally.faults > 0;
    if (ended && !tally.written)
        tally_write(&tally, report_fd);
}

static struct outcome collect_tallies(const char *path, int report_fd)
{
    struct outcome outcome = { 0 };
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int fd = *entry->d_name == '.' ? -1 : openat(dirfd(folder), entry->d_name, O_RDWR);
        if (fd < 0)
            continue;
        collect_tally(fd, report_fd, &outcome);
        close(fd);
        unlinkat(dirfd(folder), entry->d_name, 0);
    }
    if (folder)
        closedir(folder);
    rmdir(path);
    return outcome;
}

/* Each process adds to it. */
static int empty_coverage_file(void)
{
    struct stat status;
    int fd = open(settings.coverage_path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return ctl_fail("cannot write %s: %s", settings.coverage_path, strerror(errno));
    bool is_plain = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    close(fd);
    return is_plain ? EXIT_SUCCESS : ctl_fail("%s is not a plain file", settings.coverage_path);
}

static int run_and_sum_up(char **arguments)
{
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
    int report_fd = settings.report_path ? open(settings.report_path, flags, 0666) : -1;
    if (settings.report_path && report_fd < 0)
        return ctl_fail("cannot write %s: %s", settings.report_path, strerror(errno));
    char *folder = make_tally_folder();
    int status =
        folder ? EXIT_SUCCESS : ctl_fail("cannot make a temporary folder: %s", strerror(errno));
    if (folder) {
        bool started;
        status = run_program(arguments, &started);
        struct outcome outcome = collect_tallies(folder, report_fd);
        if (started && outcome.processes == 0)
            ctl_fail("nothing was checked: %s made no Vulkan instance with the layer", *arguments);
        if (outcome.faulted && settings.error_exitcode)
            status = (int)settings.error_exitcode;
    }
    free(folder);
    if (report_fd >= 0)
        close(report_fd);
    return status;
}

int ctl_run(int argc, char **argv)
{
    int status = ctl_run_environment(argc, argv);
    if (status != EXIT_SUCCESS)
        return status;
    /* Without a daemon the program still runs, and its summary says what that cost. */
    struct spvd_connection daemon;
    if (ctl_hold_daemon(CTL_START_IF_NEEDED, settings.timeout_ms, &daemon) == EXIT_SUCCESS &&
        settings.passes)
        status = check_passes();
    if (status == EXIT_SUCCESS && settings.coverage_path)
        status = empty_coverage_file();
    if (status == EXIT_SUCCESS)
        status = run_and_sum_up(argv + optind);
    spvd_connection_close(&daemon);
    return status;
}
