#include "daemon/server.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "common/memory_file.h"
#include "daemon/admin.h"
#include "daemon/admission.h"
#include "daemon/listener.h"
#include "daemon/log.h"
#include "daemon/outcomes.h"
#include "daemon/worker.h"
#include "ipc/request.h"

struct server {
    uv_loop_t loop;
    struct config config;
    bool stopping;

    struct listener listener;
    struct clients clients;
    struct results results;
    struct jobs jobs;
    struct admin admin;

    uv_signal_t signals[3];
    uv_timer_t idle_timer;
    uv_timer_t watchdog_timer;
};

static void drop_clients_and_jobs(struct server *server)
{
    hot_retire(&server->results.hot);
    results_collect_all_hits(&server->results, &server->clients);
    clients_close_all(&server->clients);
    jobs_cancel_all(&server->jobs);
    pool_dismiss_all(&server->jobs.pool);
}

static void stop(struct server *server, const char *reason)
{
    if (server->stopping)
        return;
    server->stopping = true;
    log_line(LOG_INFO, "stopping: %s", reason);
    sd_notify(0, "STOPPING=1");
    listener_stop(&server->listener);
    drop_clients_and_jobs(server);
    admin_end_lease(&server->admin);
    store_flush(&server->results.store);
    uv_timer_stop(&server->idle_timer);
}

/* ---- Messages ---- */

/* Both sides speak the older of their versions, and a released client accepts no other than its
 * own. */
static void greet(struct server *server, struct client *client, const struct spvd_message *message)
{
    if (message->version == 0) {
        client_dismiss(client, SPVD_ERROR_UNSUPPORTED, "its hello has no version");
        return;
    }
    client_introduce(client, message);
    const char *cache = server->config.cache;
    client_reply(client, message,
                 (struct spvd_message){ .version = MIN(message->version, SPVD_PROTOCOL_VERSION),
                                        .identity = spvd_hash_bytes(&server->results.identity),
                                        .text = { cache, strlen(cache) } });
}

static void instrument(struct server *server, struct client *client,
                       const struct spvd_message *message, struct spvd_buffer *frame)
{
    const struct spvd_hash digest = spvd_request_digest(message->parameters, message->body);
    const struct ask ask = { client, message, spvd_request_key(server->results.identity, digest) };
    if (!results_answer(&server->results, &ask))
        admission_submit(&server->jobs, &ask, frame);
}

/* A request that no socket would take at once comes as a file that holds its frame. */
static void queue_from_file(struct server *server, struct client *client, int file)
{
    const size_t size = spvd_memory_file_size(file);
    struct spvd_buffer frame = { 0 };
    uint8_t *room = size <= SPVD_MAX_REQUEST_FRAME ? spvd_buffer_reserve(&frame, size) : NULL;
    frame.size = room && pread(file, room, size, 0) == (ssize_t)size ? size : 0;
    struct spvd_message message;
    if (spvd_frame_decode(spvd_buffer_bytes(&frame), &message) &&
        message.type == SPVD_MESSAGE_QUEUE)
        instrument(server, client, &message, &frame);
    else
        client_dismiss(client, SPVD_ERROR_ARGUMENT, "the file that it passed holds no request");
    spvd_buffer_free(&frame);
}

static void watch(struct server *server, struct client *client, const struct spvd_message *message)
{
    struct spvd_hash digest;
    if (spvd_hash_read(message->key, &digest))
        admission_watch(
            &server->jobs,
            &(struct ask){ client, message, spvd_request_key(server->results.identity, digest) });
    else
        client_dismiss(client, SPVD_ERROR_ARGUMENT, "its request lacks a key");
}

static void stop_for(struct server *server, struct client *client,
                     const struct spvd_message *message)
{
    /* Never closed: the asker sees the end of its connection when this process has gone. */
    fcntl(client->channel.fd, F_DUPFD_CLOEXEC, 0);
    client_reply(client, message, (struct spvd_message){ 0 });
    stop(server, "a client asked");
}

static void on_message(struct client *client, const struct spvd_message *message,
                       struct spvd_buffer *frame)
{
    static const char unknown[] = "spvd " SPVD_VERSION " does not know this request";
    struct server *server = CONTAINER_OF(client->clients, struct server, clients);
    hot_renew(&server->results.hot);
    if (message->type == SPVD_MESSAGE_HELLO)
        greet(server, client, message);
    else if (!client->greeted)
        client_dismiss(client, SPVD_ERROR_ARGUMENT, "its first message was not a hello");
    else if (message->type == SPVD_MESSAGE_QUEUE && client->channel.passed_fd >= 0)
        queue_from_file(server, client, client->channel.passed_fd);
    else if (message->type == SPVD_MESSAGE_INSTRUMENT || message->type == SPVD_MESSAGE_QUEUE)
        instrument(server, client, message, frame);
    else if (message->type == SPVD_MESSAGE_WATCH)
        watch(server, client, message);
    else if (message->type == SPVD_MESSAGE_HITS && message->body.size > SPVD_MAX_HITS_SIZE)
        client_dismiss(client, SPVD_ERROR_LIMIT, "it reported too many hits at once");
    else if (message->type == SPVD_MESSAGE_HITS)
        results_count_hits(&server->results, client, message->body);
    else if (message->type == SPVD_MESSAGE_STOP)
        stop_for(server, client, message);
    else if (!admin_handle(&server->admin, client, message))
        client_reply(client, message, spvd_reply_failure(SPVD_ERROR_UNSUPPORTED, unknown));
}

/* ---- Other events ---- */

static void on_signal(uv_signal_t *handle, int number)
{
    stop(handle->loop->data, strsignal(number));
}

/* Timers come before the poll, so after a stall a client may be waiting that has not been seen. */
static void on_idle(uv_timer_t *timer)
{
    struct server *server = timer->loop->data;
    listener_accept_waiting(&server->listener);
    if (server->clients.count == 0)
        stop(server, "idle");
}

static void on_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(0, "WATCHDOG=1");
}

static void check_idle(struct server *server)
{
    if (!server->stopping && server->clients.count == 0 && server->jobs.count == 0 &&
        server->config.idle_exit_ms > 0)
        uv_timer_start(&server->idle_timer, on_idle, server->config.idle_exit_ms, 0);
    else
        uv_timer_stop(&server->idle_timer);
}

static void on_accepted(struct listener *listener, int fd)
{
    clients_admit(&CONTAINER_OF(listener, struct server, listener)->clients, fd);
}

static void on_client_leaving(struct client *client)
{
    struct server *server = CONTAINER_OF(client->clients, struct server, clients);
    if (!server->stopping)
        results_collect_hits(&server->results, client);
}

static void on_clients_changed(struct clients *clients)
{
    check_idle(CONTAINER_OF(clients, struct server, clients));
}

static void on_job_ended(struct jobs *jobs)
{
    check_idle(CONTAINER_OF(jobs, struct server, jobs));
}

static void on_batch_ended(struct store *store)
{
    jobs_start_some(&CONTAINER_OF(store, struct server, results.store)->jobs);
}

static void on_not_stored(struct store *store, const struct spvd_hash *key,
                          struct spvd_buffer *result)
{
    memo_add_result(&CONTAINER_OF(store, struct results, store)->memo, key, result);
}

/* What was only ever in memory would go on being served from there, and never be stored. */
static void on_store_recovered(struct store *store)
{
    struct results *results = CONTAINER_OF(store, struct results, store);
    hot_retire(&results->hot);
    memo_forget_results(&results->memo);
}

/* Clients learn the identity when they connect, and ask again when a connection breaks. */
static void on_identity_changed(struct jobs *jobs, struct spvd_hash identity)
{
    log_line(LOG_INFO, "SPIRV-Tools has changed, so results are made anew from here on");
    jobs->results->identity = identity;
    drop_clients_and_jobs(CONTAINER_OF(jobs, struct server, jobs));
}

/* ---- The daemon's life ---- */

/* These keep going while the last writes finish, and do not keep the loop alive. */
static void start_background(struct server *server)
{
    static const int numbers[ARRAY_LEN(server->signals)] = { SIGTERM, SIGINT, SIGHUP };
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
        struct sigaction inherited;
        if (numbers[i] == SIGHUP && sigaction(SIGHUP, NULL, &inherited) == 0 &&
            inherited.sa_handler == SIG_IGN)
            continue; /* nohup */
        uv_signal_init(&server->loop, &server->signals[i]);
        uv_signal_start(&server->signals[i], on_signal, numbers[i]);
        uv_unref((uv_handle_t *)&server->signals[i]);
    }
    uint64_t period_us = 0;
    uv_timer_init(&server->loop, &server->watchdog_timer);
    uv_unref((uv_handle_t *)&server->watchdog_timer);
    if (sd_watchdog_enabled(0, &period_us) > 0)
        uv_timer_start(&server->watchdog_timer, on_watchdog, 0, MAX(period_us / 2000, 1));
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void serve(struct server *server)
{
    static const struct clients_events clients_events = { on_message, on_client_leaving,
                                                          on_clients_changed };
    static const struct store_events store_events = { on_batch_ended, on_not_stored,
                                                      on_store_recovered };
    static const struct jobs_events jobs_events = { on_job_ended, on_identity_changed };
    uv_loop_t *loop = &server->loop;
    const struct config *config = &server->config;
    struct results *results = &server->results;
    results->identity = worker_identity();
    results->hot.size = (size_t)config->hot_map_size;
    memo_init(&results->memo);
    store_open(&results->store, loop, config, &store_events);
    uv_update_time(loop);
    clients_init(&server->clients, loop, config->max_connections, LANES * config->workers,
                 &clients_events);
    jobs_init(&server->jobs, loop, config, results, &jobs_events, &outcomes_events);
    admin_init(&server->admin, loop, &server->jobs, &server->clients);
    uv_timer_init(loop, &server->idle_timer);
    check_idle(server);

    log_line(LOG_INFO, "version " SPVD_VERSION " listens on %s, with the cache in %s",
             server->listener.address.sun_path, server->config.cache);
    sd_notify(0, "READY=1");
    uv_run(&server->loop, UV_RUN_DEFAULT);
    store_close(&results->store);
    memo_clear(&results->memo);
}

static bool make_absolute(char path[PATH_MAX])
{
    char *folder = getcwd(NULL, 0), absolute[PATH_MAX];
    if (folder && *path != '/' &&
        snprintf(absolute, sizeof(absolute), "%s/%s", folder, path) < PATH_MAX)
        memcpy(path, absolute, sizeof(absolute));
    free(folder);
    return *path == '/';
}

/* A daemon that stayed in its folder would keep that file system from being unmounted. */
static void leave_folder(struct server *server)
{
    struct config *config = &server->config;
    if (make_absolute(config->cache) && (!*config->log_file || make_absolute(config->log_file)) &&
        *server->listener.address.sun_path == '/' && chdir("/") < 0)
        log_line(LOG_WARNING, "cannot leave the current folder");
}

int server_run(const struct config *config)
{
    struct server *server = calloc(1, sizeof(*server));
    int r = server ? uv_loop_init(&server->loop) : UV_ENOMEM;
    if (r < 0) {
        log_line(LOG_ERR, "cannot start: %s", uv_strerror(r));
        free(server);
        return EXIT_FAILURE;
    }
    server->loop.data = server;
    server->config = *config;
    start_background(server);

    int exit_status = listener_open(&server->listener, &server->loop, config->socket, on_accepted);
    if (exit_status == EXIT_SUCCESS) {
        leave_folder(server);
        /* Not sooner, as whoever starts the daemon reads from standard error why that failed. */
        if (*server->config.log_file)
            log_to_file(server->config.log_file);
        serve(server);
    }
    uv_walk(&server->loop, close_handle, NULL);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    listener_release(&server->listener);
    free(server);
    return exit_status;
}
