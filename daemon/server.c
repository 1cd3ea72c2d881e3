#include "daemon/server.h"

#include <signal.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "common/clock.h"
#include "daemon/log.h"
#include "daemon/worker.h"

static void on_signal(uv_signal_t *handle, int number)
{
    server_stop(handle->loop->data, strsignal(number));
}

static void on_idle(uv_timer_t *timer)
{
    server_stop(timer->loop->data, "idle");
}

static void on_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(0, "WATCHDOG=1");
}

void server_check_idle(struct server *server)
{
    if (server->stopping)
        return;
    if (server->clients.count == 0 && server->jobs.count == 0 && server->config.idle_exit_ms > 0)
        uv_timer_start(&server->idle_timer, on_idle, server->config.idle_exit_ms, 0);
    else
        uv_timer_stop(&server->idle_timer);
}

void server_change_identity(struct server *server, struct spvd_hash identity)
{
    log_line(LOG_INFO, "SPIRV-Tools has changed, so results are made anew from here on");
    server->identity = identity;
    /* Clients learn the identity when they connect, and ask again when a connection breaks. */
    clients_close_all(&server->clients);
    jobs_cancel_all(&server->jobs);
    pool_dismiss_all(&server->pool);
    hot_retire(&server->hot);
}

void server_stop(struct server *server, const char *reason)
{
    if (server->stopping)
        return;
    server->stopping = true;
    log_line(LOG_INFO, "stopping: %s", reason);
    sd_notify(0, "STOPPING=1");
    listener_stop(&server->listener);
    hot_retire(&server->hot);
    clients_close_all(&server->clients);
    jobs_cancel_all(&server->jobs);
    pool_dismiss_all(&server->pool);
    admin_close(server);
    store_flush(&server->store);
    uv_timer_stop(&server->idle_timer);
}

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
    uv_timer_init(&server->loop, &server->idle_timer);
    uv_timer_init(&server->loop, &server->lease_timer);
    list_init(&server->after_lease);
    clients_init(&server->clients, server);
    jobs_init(&server->jobs, server);
    pool_init(&server->pool, server);
    memo_init(&server->memo);
    hot_init(&server->hot, (size_t)server->config.hot_map_size);
    store_open(&server->store, server);
    uv_update_time(&server->loop);
    server_check_idle(server);

    log_line(LOG_INFO, "version " SPVD_VERSION " listens on %s, with the cache in %s",
             server->listener.address.sun_path, server->config.cache);
    sd_notify(0, "READY=1");
    uv_run(&server->loop, UV_RUN_DEFAULT);
    store_close(&server->store);
    memo_clear(&server->memo);
}

/* A daemon that stayed in its folder would keep that file system from being unmounted. */
static void leave_folder(struct server *server)
{
    char *folder = getcwd(NULL, 0), absolute[PATH_MAX];
    char *cache = server->config.cache;
    if (folder && *cache != '/' &&
        snprintf(absolute, sizeof(absolute), "%s/%s", folder, cache) < PATH_MAX)
        memcpy(cache, absolute, sizeof(absolute));
    free(folder);
    if (*cache == '/' && *server->listener.address.sun_path == '/' && chdir("/") < 0)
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
    server->identity = worker_identity();
    start_background(server);

    int exit_status = listener_open(&server->listener, server);
    if (exit_status == EXIT_SUCCESS) {
        server->started_ms = spvd_now_ms();
        leave_folder(server);
        serve(server);
    }
    uv_walk(&server->loop, close_handle, NULL);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    listener_release(&server->listener);
    free(server);
    return exit_status;
}
