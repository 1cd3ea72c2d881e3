#include "tests/support/service.h"

#include <dirent.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <spawn.h>
#include <spvd/sites.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"

#define PATIENCE_MS 120000
#define MAX_ARGUMENTS 24

/* The latest, until it is destroyed. A test that fails or is skipped exits without doing that. */
static struct service *unfinished;
static pid_t unfinished_in;

static void clear_up(void)
{
    if (!unfinished || unfinished_in != getpid())
        return;
    if (unfinished->pid > 0 && kill(unfinished->pid, SIGKILL) == 0)
        waitpid(unfinished->pid, NULL, 0);
    test_remove_folder(unfinished->folder);
}

void service_create(struct service *service)
{
    if (!unfinished_in) {
        atexit(clear_up);
        at_quick_exit(clear_up);
    }
    unfinished = service;
    unfinished_in = getpid();
    *service = (struct service){ .folder = test_make_folder() };
    service->socket = test_format("%s/socket", service->folder);
    service->cache = test_format("%s/cache.db", service->folder);
}

void service_destroy(struct service *service)
{
    if (service->pid)
        service_stop(service);
    unfinished = NULL;
    test_remove_folder(service->folder);
    free(service->folder);
    free(service->socket);
    free(service->cache);
}

static _Noreturn void fail_with_log(const struct service *service, const char *what)
{
    test_fail("%s; its log:\n%s", what,
              (char *)test_read_file(test_format("%s/log", service->folder), NULL));
}

static int open_connection(const struct service *service, struct spvd_connection *out)
{
    struct sockaddr_un address;
    spvd_socket_address(service->socket, &address, NULL);
    return spvd_connection_open(out, &address, spvd_now_ms() + PATIENCE_MS, NULL);
}

void service_start(struct service *service, const char *program, ...)
{
    /* The idle exit is for a test that dies. */
    char *arguments[MAX_ARGUMENTS + 1] = { (char *)program, "--socket",     service->socket,
                                           "--cache",       service->cache, "--config",
                                           "/dev/null",     "--idle-exit",  "120" };
    size_t count = 0;
    while (arguments[count])
        count++;
    va_list options;
    va_start(options, program);
    while (count < MAX_ARGUMENTS && (arguments[count] = va_arg(options, char *)))
        count++;
    va_end(options);

    char *folder = test_build_path("bin"), *path = *program == '/'
                                                       ? test_format("%s", program)
                                                       : test_format("%s/%s", folder, program);
    char *log = test_format("%s/log", service->folder);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    if (posix_spawn(&service->pid, path, &files, NULL, arguments, environ) != 0)
        test_fail("cannot start %s", path);
    posix_spawn_file_actions_destroy(&files);
    free(log);
    free(path);
    free(folder);

    struct spvd_connection connection;
    for (uint64_t start = spvd_now_ms(); open_connection(service, &connection) < 0;) {
        if (waitpid(service->pid, NULL, WNOHANG) != 0)
            service->pid = 0;
        if (!service->pid || spvd_now_ms() > start + PATIENCE_MS)
            fail_with_log(service, "the daemon did not start");
        spvd_sleep_ms(1);
    }
    spvd_connection_close(&connection);
}

static int end_with(struct service *service, int signal_number)
{
    int ending = -1;
    /* Any later, it could cancel the stop that LeakSanitizer waits for at exit. */
    if (signal_number != SIGKILL)
        kill(service->pid, SIGCONT);
    kill(service->pid, signal_number);
    waitpid(service->pid, &ending, 0);
    service->pid = 0;
    return ending;
}

void service_stop(struct service *service)
{
    if (end_with(service, SIGTERM) != 0)
        fail_with_log(service, "the daemon did not end cleanly");
}

void service_kill(struct service *service)
{
    if (end_with(service, SIGKILL) != SIGKILL)
        fail_with_log(service, "the daemon had ended by itself");
}

void service_suspend(const struct service *service)
{
    kill(service->pid, SIGSTOP);
    waitpid(service->pid, NULL, WUNTRACED);
}

struct spvd_client *service_client(const struct service *service)
{
    struct spvd_client *client;
    struct spvd_error error;
    if (spvd_client_create(SPVD_CLIENT_OPTIONS(.socket_path = service->socket), &client, &error) <
        0)
        test_fail("%s", error.message);
    return client;
}

struct spvd_received service_call(const struct service *service, uint32_t type)
{
    struct spvd_connection connection;
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error = { "no connection" };
    if (open_connection(service, &connection) < 0 ||
        spvd_connection_call(&connection, (struct spvd_message){ .type = type }, &reply,
                             spvd_now_ms() + PATIENCE_MS, &error) < 0)
        fail_with_log(service, error.message);
    spvd_connection_close(&connection);
    return reply;
}

long long service_stat(const struct service *service, const char *name)
{
    struct spvd_received reply = service_call(service, SPVD_MESSAGE_STATS);
    json_t *stats = json_loadb(reply.message.text.data, reply.message.text.size, 0, NULL);
    if (!json_is_integer(json_object_get(stats, name)))
        test_fail("the daemon does not count %s", name);
    const long long value = json_integer_value(json_object_get(stats, name));
    json_decref(stats);
    spvd_received_free(&reply);
    return value;
}

struct spvd_result *service_instrument(struct spvd_client *client,
                                       const struct spvd_request *request)
{
    struct spvd_result *result;
    struct spvd_error error;
    if (spvd_instrument(client, request, &result, &error) < 0)
        test_fail("%s", error.message);
    return result;
}

uint64_t result_fingerprint(const struct spvd_result *result)
{
    const struct spvd_site_table *table = spvd_result_sites(result);
    const struct spvd_hash hash =
        spvd_hash_join(spvd_hash_of((struct spvd_bytes){ table, table->size }),
                       spvd_hash_of((struct spvd_bytes){ spvd_result_code(result),
                                                         spvd_result_code_size(result) }));
    return spvd_hash_prefix(&hash) | 1;
}

struct shader shader_load(void)
{
    struct shader shader;
    shader.code = test_read_shader("service.comp", &shader.size);
    return shader;
}

struct spvd_request shader_variant(const struct shader *shader, uint32_t number)
{
    shader->code[2] = number;
    return *SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .code = shader->code,
                         .code_size = shader->size);
}

size_t count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        test_fail("cannot list /proc/self/fd");
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}
