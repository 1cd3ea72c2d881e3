/* Frames on a socket, for the event loop: one frame a turn, so that no peer holds up another. It
 * stands on uv_poll_t, as libuv's pipes cannot pass a plain file. */
#ifndef SPVD_DAEMON_CHANNEL_H
#define SPVD_DAEMON_CHANNEL_H

#include <sys/queue.h>
#include <uv.h>

#include "common/macros.h"
#include "ipc/message.h"

struct channel;

struct channel_events {
    /* The message points into the frame, which the callee may keep by moving it out. */
    void (*received)(struct channel *channel, const struct spvd_message *message,
                     struct spvd_buffer *frame);
    /* What arrived is no frame, or too large. The channel closes after this. May be NULL. */
    void (*rejected)(struct channel *channel, int status, const struct spvd_error *error);
    /* Bytes came or went. May be NULL. */
    void (*moved)(struct channel *channel);
    /* The last call, and never from inside another function here. */
    void (*closed)(struct channel *channel);
};

struct channel {
    uv_poll_t poll;
    const struct channel_events *events;
    int fd;
    int watched;
    bool paused;
    bool closing;
    bool cannot_send; /* the peer reads no more, but what it has sent is still read */
    int passed_fd;    /* during received(): a descriptor that came with the frame, or -1 */
    size_t max_frame;
    struct spvd_buffer input;
    STAILQ_HEAD(, chunk) output;
    size_t output_bytes;
};

/* Takes the fd on success, which is 0. */
int channel_open(struct channel *channel, uv_loop_t *loop, int fd, size_t max_frame,
                 const struct channel_events *events);
/* Drops what is not yet sent. Every function here takes a channel that is closing. */
void channel_close(struct channel *channel);
/* Takes in at once what the peer has sent so far, where the loop would take a frame a round. */
void channel_catch_up(struct channel *channel);

/* Copies what the socket does not take at once; a failure sets cannot_send. Returns whether
 * passed_fd, which may be -1, went along: it never waits in the queue. */
bool channel_send(struct channel *channel, const struct spvd_message *message, int passed_fd);
void channel_pause_reading(struct channel *channel, bool paused);

#endif
