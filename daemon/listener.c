#include "daemon/listener.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "common/command.h"
#include "common/files.h"
#include "daemon/log.h"
#include "ipc/socket.h"

#define ACCEPTS_PER_TURN 16
#define RETRY_MS 100

static int fail(const struct listener *listener, const char *cause)
{
    log_line(LOG_ERR, "cannot listen on %s: %s", listener->address.sun_path, cause);
    return EXIT_FAILURE;
}

static int taken(const struct listener *listener)
{
    log_line(LOG_ERR, "another daemon serves %s", listener->address.sun_path);
    return SPVD_EXIT_SOCKET_TAKEN;
}

/* Anybody can make a folder of that name in /tmp before we do. */
static bool folder_is_safe(const char *path)
{
    char folder[64];
    size_t length = (size_t)snprintf(folder, sizeof(folder), SPVD_FALLBACK_FOLDER, geteuid());
    if (strncmp(path, folder, length) != 0 || path[length] != '/')
        return true;
    struct stat file;
    return lstat(folder, &file) == 0 && S_ISDIR(file.st_mode) && file.st_uid == geteuid() &&
           !(file.st_mode & (S_IWGRP | S_IWOTH));
}

/* systemd holds its socket without our lock. */
static bool somebody_listens(const struct sockaddr_un *address)
{
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return false;
    bool listens =
        connect(probe, (const struct sockaddr *)address, sizeof(*address)) == 0 || errno == EAGAIN;
    close(probe);
    return listens;
}

/* The lock's file says which socket the last daemon made. That socket may outlive a killed daemon,
 * in a worker between fork and exec, and is then not worth asking. */
struct socket_identity {
    int64_t inode, seconds, nanoseconds;
};

static struct socket_identity identity_of(const struct stat *file)
{
    return (struct socket_identity){ (int64_t)file->st_ino, file->st_mtim.tv_sec,
                                     file->st_mtim.tv_nsec };
}

static bool is_left_over(const struct listener *listener, const struct stat *file)
{
    struct socket_identity recorded, found = identity_of(file);
    return pread(listener->lock_fd, &recorded, sizeof(recorded), 0) == sizeof(recorded) &&
           memcmp(&recorded, &found, sizeof(recorded)) == 0;
}

static void record_own_socket(const struct listener *listener)
{
    struct stat file;
    if (lstat(listener->address.sun_path, &file) < 0)
        return;
    const struct socket_identity own = identity_of(&file);
    if (pwrite(listener->lock_fd, &own, sizeof(own), 0) < 0)
        log_line(LOG_WARNING, "cannot write beside the socket: %s", strerror(errno));
}

static int bind_own_socket(struct listener *listener)
{
    const char *path = listener->address.sun_path;
    int r = spvd_make_parents(path, 0700);
    if (r < 0)
        return fail(listener, strerror(-r));
    if (!folder_is_safe(path))
        return fail(listener, "its folder is not this user's alone");
    struct stat old;
    const bool exists = lstat(path, &old) == 0;
    if (exists && !S_ISSOCK(old.st_mode))
        return fail(listener, "a file that is no socket has that name");

    char lock[sizeof(listener->address.sun_path) + 8];
    snprintf(lock, sizeof(lock), "%s.lock", path);
    r = spvd_file_lock(lock);
    if (r < 0)
        return r == -EAGAIN ? taken(listener) : fail(listener, strerror(-r));
    listener->lock_fd = r;
    if (exists && !is_left_over(listener, &old) && somebody_listens(&listener->address))
        return taken(listener);
    unlink(path);

    listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener->fd < 0 ||
        bind(listener->fd, (struct sockaddr *)&listener->address, sizeof(listener->address)) < 0 ||
        listen(listener->fd, SOMAXCONN) < 0)
        return fail(listener, strerror(errno));
    record_own_socket(listener);
    return EXIT_SUCCESS;
}

static int adopt_socket(struct listener *listener, int count)
{
    socklen_t size = sizeof(listener->address) - 1;
    if (count != 1 || sd_is_socket_unix(SD_LISTEN_FDS_START, SOCK_STREAM, 1, NULL, 0) <= 0 ||
        getsockname(SD_LISTEN_FDS_START, (struct sockaddr *)&listener->address, &size) < 0) {
        log_line(LOG_ERR, "systemd must pass one listening Unix stream socket (Accept=no)");
        return EXIT_FAILURE;
    }
    listener->fd = SD_LISTEN_FDS_START;
    return EXIT_SUCCESS;
}

static void on_connection(uv_poll_t *poll, int status, int events);

static void on_retry(uv_timer_t *timer)
{
    uv_poll_start(&CONTAINER_OF(timer, struct listener, retry_timer)->poll, UV_READABLE,
                  on_connection);
}

void listener_accept_waiting(struct listener *listener)
{
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (fd >= 0) {
            listener->accepted(listener, fd);
            continue;
        }
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
            /* The socket stays readable, so without a rest this would spin. */
            log_line(LOG_WARNING, "cannot accept a client: %s", strerror(errno));
            uv_poll_stop(&listener->poll);
            uv_timer_start(&listener->retry_timer, on_retry, RETRY_MS, 0);
        }
        break;
    }
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    listener_accept_waiting(CONTAINER_OF(poll, struct listener, poll));
}

int listener_open(struct listener *listener, uv_loop_t *loop, const char *path,
                  void (*accepted)(struct listener *listener, int fd))
{
    *listener = (struct listener){ .accepted = accepted, .fd = -1, .lock_fd = -1 };
    struct spvd_error error;
    const int passed = sd_listen_fds(1);
    if (passed <= 0 && spvd_socket_address(path, &listener->address, &error) < 0) {
        log_line(LOG_ERR, "%s", error.message);
        return SPVD_EXIT_USAGE;
    }
    int exit_status = passed > 0 ? adopt_socket(listener, passed) : bind_own_socket(listener);
    if (exit_status != EXIT_SUCCESS)
        return exit_status;
    int r = uv_poll_init(loop, &listener->poll, listener->fd);
    if (r < 0)
        return fail(listener, uv_strerror(r));
    uv_timer_init(loop, &listener->retry_timer);
    on_retry(&listener->retry_timer);
    return EXIT_SUCCESS;
}

void listener_stop(struct listener *listener)
{
    uv_timer_stop(&listener->retry_timer);
    uv_close((uv_handle_t *)&listener->poll, NULL);
    if (listener->lock_fd >= 0)
        unlink(listener->address.sun_path);
    close(listener->fd);
    listener->fd = -1;
}

void listener_release(struct listener *listener)
{
    if (listener->fd >= 0)
        close(listener->fd);
    if (listener->lock_fd >= 0)
        close(listener->lock_fd);
}
