/* The listening socket: systemd's, or our own under a lock. */
#ifndef SPVD_DAEMON_LISTENER_H
#define SPVD_DAEMON_LISTENER_H

#include <stdbool.h>
#include <sys/un.h>
#include <uv.h>

struct listener {
    uv_poll_t poll;
    uv_timer_t retry_timer;
    struct sockaddr_un address;
    void (*accepted)(struct listener *listener, int fd); /* takes the fd */
    int fd;
    int lock_fd; /* -1 for systemd's socket, which is not ours to remove */
};

/* An empty path is the default. Returns an exit status, having said why. Release it either way. */
int listener_open(struct listener *listener, uv_loop_t *loop, const char *path,
                  void (*accepted)(struct listener *listener, int fd));
/* Without waiting for the loop to see them. */
void listener_accept_waiting(struct listener *listener);
void listener_stop(struct listener *listener);
/* Lets the next daemon start, so it comes after the store is closed. */
void listener_release(struct listener *listener);

#endif
