#include "client/ctl/run_processes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/run/say.h"
#include "client/run/settings.h"
#include "client/run/suppressions.h"
#include "common/clock.h"
#include "common/command.h"

/* As a shell has them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

/* What a launcher leaves behind has this long to load the layer, or else counts as unrelated. After
 * a signal, processes have as long to end. */
enum { GRACE_MS = 3000, POLL_MS = 20 };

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

int run_processes_start(struct run_processes *run, char **arguments, pid_t daemon)
{
    *run = (struct run_processes){ .daemon = daemon, .folder = make_tally_folder() };
    if (!run->folder)
        return spvd_complain("cannot make a temporary folder: %s", strerror(errno));

    static const int watched[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
    sigset_t old;
    sigemptyset(&run->signals);
    for (size_t i = 0; i < ARRAY_LEN(watched); i++)
        sigaddset(&run->signals, watched[i]);
    signal(SIGCHLD, SIG_DFL); /* ignored, it would take the exit status with it */
    sigprocmask(SIG_BLOCK, &run->signals, &old);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    run_symbols_listen(&run->symbols, run->folder);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &old);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int code = posix_spawnp(&run->program, arguments[0], NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    if (code == 0) {
        run_symbols_serve(&run->symbols);
        return EXIT_SUCCESS;
    }
    run_symbols_finish(&run->symbols, run->folder);
    rmdir(run->folder);
    free(run->folder);
    spvd_complain("cannot run %s: %s", arguments[0], strerror(code));
    return code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* Returns a signal to pass on, or 0. One from the terminal reaches the program by itself. */
static int take_signal(struct run_processes *run, const struct timespec *timeout)
{
    siginfo_t taken;
    const int number = sigtimedwait(&run->signals, &taken, timeout);
    if (number <= 0 || number == SIGCHLD)
        return 0;
    struct sigaction action;
    sigaction(number, NULL, &action);
    /* Under nohup, SIGHUP is ignored. */
    run->told_to_end |= number != SIGUSR1 && number != SIGUSR2 && action.sa_handler != SIG_IGN;
    return taken.si_code == SI_KERNEL ? 0 : number;
}

static int wait_for_program(struct run_processes *run)
{
    int ending = 0;
    for (pid_t ended; (ended = waitpid(-1, &ending, WNOHANG)) >= 0 && ended != run->program;) {
        const int number =
            ended == 0 ? take_signal(run, run_progress_look(&run->progress, run->folder)) : 0;
        if (number)
            kill(run->program, number);
    }
    if (!WIFSIGNALED(ending))
        return WEXITSTATUS(ending);
    /* A shell would have said so, but it sees only our status. */
    if (WTERMSIG(ending) != SIGINT && WTERMSIG(ending) != SIGPIPE)
        spvd_complain("the program ended by a signal: %s", strsignal(WTERMSIG(ending)));
    return EXIT_SIGNAL_BASE + WTERMSIG(ending);
}

/* A process whose parent has ended becomes our child. */
static unsigned count_orphans(const struct run_processes *run)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    glob_t files;
    if (ended < 0 || glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &files) != 0)
        return 0;
    unsigned count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        /* "PID (NAME) STATE PARENT", where the name may hold anything. */
        char text[128] = "";
        const int fd = open(files.gl_pathv[i], O_RDONLY | O_CLOEXEC);
        const char *name_end = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
        count += name_end && strtol(name_end + 3, NULL, 10) == getpid() &&
                 strtol(text, NULL, 10) != run->daemon;
        if (fd >= 0)
            close(fd);
    }
    globfree(&files);
    return count;
}

/* Adds the tallies of the processes that have ended, whose locks are free, or else all, to the
 * outcome. Returns the number of a process that lives, or 0. */
static uint32_t collect_tallies(const char *path, bool all, struct run_outcome *outcome)
{
    uint32_t living = 0;
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int fd = *entry->d_name == '.' ? -1 : openat(dirfd(folder), entry->d_name, O_RDWR);
        if (fd < 0)
            continue;
        const bool has_ended = flock(fd, LOCK_EX | LOCK_NB) == 0;
        struct tally tally;
        const bool is_whole = read(fd, &tally, sizeof(tally)) == sizeof(tally);
        close(fd);
        if (!has_ended)
            living = is_whole && tally.pid ? tally.pid : UINT32_MAX;
        if (!all && !(has_ended && is_whole))
            continue;
        unlinkat(dirfd(folder), entry->d_name, 0);
        if (!is_whole)
            continue;
        if (has_ended && !tally.written)
            tally_write(&tally);
        outcome->processes++;
        outcome->unfinished += !has_ended;
        tally_merge(&outcome->total, &tally);
    }
    if (folder)
        closedir(folder);
    return living;
}

static void wait_for_the_rest(struct run_processes *run, struct run_outcome *outcome)
{
    bool has_said = false;
    for (uint64_t start_ms = spvd_now_ms(), deadline_ms = start_ms + GRACE_MS;;) {
        /* In this order, a process that starts another and ends cannot slip between the two. */
        const bool has_orphans = count_orphans(run) > 0;
        const uint32_t living = collect_tallies(run->folder, false, outcome);
        if (living && !run->told_to_end)
            deadline_ms = spvd_now_ms() + GRACE_MS;
        if ((!living && (!has_orphans || run->told_to_end)) || spvd_now_ms() >= deadline_ms)
            return;
        if (living && !has_said && spvd_now_ms() >= start_ms + GRACE_MS) {
            spvd_complain("waiting for process %u or a fork of it, which has the layer loaded",
                          living);
            has_said = true;
        }
        run_progress_look(&run->progress, run->folder);
        take_signal(run, &(struct timespec){ .tv_nsec = POLL_MS * 1000000 });
    }
}

static void print_unsaid(const char *folder)
{
    char path[PATH_MAX], text[4096];
    snprintf(path, sizeof(path), "%s/" UNSAID_FILE, folder);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    unlink(path);
    for (ssize_t size; (size = read(fd, text, sizeof(text))) > 0;)
        say_text(text, (size_t)size);
    close(fd);
}

int run_processes_finish(struct run_processes *run, struct run_outcome *out)
{
    *out = (struct run_outcome){ 0 };
    const int status = wait_for_program(run);
    wait_for_the_rest(run, out);
    collect_tallies(run->folder, true, out);
    suppressions_finish(run->folder, out->processes > 0);
    print_unsaid(run->folder);
    run_symbols_finish(&run->symbols, run->folder);
    rmdir(run->folder);
    free(run->folder);
    return status;
}
