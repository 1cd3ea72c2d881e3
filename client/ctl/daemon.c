#include "client/ctl/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/ctl/named_cache.h"
#include "client/ctl/settings_check.h"
#include "common/clock.h"

#define RETRY_MS 3
#define IDLE_EXIT_VARIABLE "SPVD_DEFAULT_IDLE_EXIT"
#define LOG_VARIABLE "SPVD_DEFAULT_LOG_FILE"
#define NOTIFY_SETTING "NOTIFY_SOCKET="

struct child {
    pid_t pid; /* 0 while there is none */
    int log;   /* its standard error, which says why it did not start */
};

/* The spvd beside this program, else the bare name for a search of PATH. The caller frees it. */
static char *find_daemon_program(void)
{
    char *self = realpath("/proc/self/exe", NULL), *beside = NULL;
    if (self && asprintf(&beside, "%.*s/spvd", (int)(strrchr(self, '/') - self), self) < 0)
        beside = NULL;
    free(self);
    if (beside && access(beside, X_OK) == 0)
        return beside;
    free(beside);
    return strdup("spvd");
}

/* Ours, with an idle exit and a log beside the socket unless the user has chosen others. It lacks
 * NOTIFY_SOCKET: the unit that we run in would take the daemon's start and end for its own. The
 * caller frees the array. */
static char **make_daemon_environment(const struct sockaddr_un *address)
{
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **settings = calloc(count + 3, sizeof(*settings));
    if (!settings)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], NOTIFY_SETTING, strlen(NOTIFY_SETTING)) != 0)
            settings[kept++] = environ[i];
    static char idle_exit[] = IDLE_EXIT_VARIABLE "=60";
    if (!getenv(IDLE_EXIT_VARIABLE))
        settings[kept++] = idle_exit;
    static char log_file[sizeof(LOG_VARIABLE "=.log") + sizeof(address->sun_path)];
    snprintf(log_file, sizeof(log_file), LOG_VARIABLE "=%s.log", address->sun_path);
    if (!getenv(LOG_VARIABLE))
        settings[kept] = log_file;
    return settings;
}

/* It outlives us, so it must hold nothing of ours: no terminal, no pipe that somebody waits on. */
static int spawn_detached(char *program, char **environment, int log, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    char *arguments[] = { program, NULL };
    int code = posix_spawnp(pid, program, &files, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return code;
}

static int start_child(struct child *child, const struct sockaddr_un *address)
{
    char *program = find_daemon_program(), **environment = make_daemon_environment(address);
    int log[2], code = ENOMEM;
    if (program && environment && pipe2(log, O_CLOEXEC | O_NONBLOCK) < 0) {
        code = errno;
    } else if (program && environment) {
        code = spawn_detached(program, environment, log[1], &child->pid);
        child->log = log[0];
        close(log[1]);
    }
    free(program);
    free(environment);
    return code == 0 ? EXIT_SUCCESS : spvd_complain("cannot start spvd: %s", strerror(code));
}

static void let_go(struct child *child)
{
    if (child->log >= 0)
        close(child->log);
    *child = (struct child){ .log = -1 };
}

/* A child that lost the race for the socket is no failure: the winner answers, or is leaving. */
static int check_child(struct child *child)
{
    int ending;
    if (waitpid(child->pid, &ending, WNOHANG) != child->pid)
        return EXIT_SUCCESS;
    char log[2048] = "";
    ssize_t length = read(child->log, log, sizeof(log) - 1);
    let_go(child);
    if (WIFEXITED(ending) &&
        (WEXITSTATUS(ending) == SPVD_EXIT_SOCKET_TAKEN || WEXITSTATUS(ending) == EXIT_SUCCESS))
        return EXIT_SUCCESS;
    return spvd_complain("the daemon did not start: %s", length > 0 ? log : "it gave no reason");
}

/* It ends the program, as `run` would go on without a hold, and its layer fill the wrong cache. */
static int check_cache(enum ctl_start start, struct spvd_connection *connection,
                       uint64_t deadline_ms, struct spvd_error *error)
{
    const int status = ctl_check_named_cache(connection, deadline_ms, error);
    if (status != SPVD_ERROR_ARGUMENT)
        return status;
    spvd_complain("%s", error->message);
    if (start == CTL_START_IF_NEEDED)
        exit(SPVD_EXIT_USAGE);
    return SPVD_OK;
}

static void complain_of(void *unused, const char *text)
{
    (void)unused;
    spvd_complain("%s", text);
}

int ctl_hold_daemon(enum ctl_start start, uint32_t timeout_ms, struct spvd_connection *out)
{
    *out = SPVD_CONNECTION_INIT;
    struct sockaddr_un address;
    struct spvd_error error;
    if (spvd_socket_address(NULL, &address, &error) < 0)
        return spvd_complain("%s", error.message);

    const uint64_t deadline_ms = spvd_now_ms() + timeout_ms;
    struct child child = { .log = -1 };
    int exit_status = EXIT_SUCCESS;
    while (exit_status == EXIT_SUCCESS) {
        int status = spvd_connection_open(out, &address, deadline_ms, &error);
        if (status == SPVD_OK)
            status = check_cache(start, out, deadline_ms, &error);
        if (status == SPVD_OK)
            ctl_check_settings(out, deadline_ms, complain_of, NULL);
        if (status == SPVD_OK && out->fd >= 0)
            break;
        if (status == SPVD_OK)
            status = SPVD_FAIL(&error, SPVD_ERROR_CONNECTION, "the daemon has stopped answering");
        bool may_come = status == SPVD_ERROR_NO_DAEMON || status == SPVD_ERROR_CONNECTION;
        if (start == CTL_MUST_BE_RUNNING || !may_come || spvd_now_ms() >= deadline_ms)
            exit_status = spvd_complain("%s", error.message);
        else
            exit_status = child.pid ? check_child(&child) : start_child(&child, &address);
        spvd_sleep_ms(RETRY_MS);
    }
    let_go(&child);
    return exit_status;
}

int ctl_call(struct spvd_connection *connection, struct spvd_message request,
             struct spvd_received *reply, struct spvd_error *error)
{
    return spvd_connection_call(connection, request, reply, spvd_now_ms() + CTL_CALL_TIMEOUT_MS,
                                error);
}

int ctl_check_output(struct spvd_connection *connection, const char *path)
{
    if (path && ctl_names_cache(connection, spvd_now_ms() + CTL_CALL_TIMEOUT_MS, path))
        return spvd_complain("cannot write %s: it is the cache", path);
    return EXIT_SUCCESS;
}

json_t *ctl_ask(struct spvd_connection *connection, uint32_t type, uint64_t *cursor)
{
    const struct spvd_message request = { .type = type, .cursor = cursor ? *cursor : 0 };
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    json_t *answer = NULL;
    if (ctl_call(connection, request, &reply, &error) < 0)
        spvd_complain("%s", error.message);
    else if (!(answer = json_loadb(reply.message.text.data, reply.message.text.size, 0, NULL)))
        spvd_complain("the daemon's reply makes no sense");
    if (cursor)
        *cursor = reply.message.cursor;
    spvd_received_free(&reply);
    return answer;
}
