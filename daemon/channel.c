#include "daemon/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/error.h"
#include "ipc/socket.h"

/* Memory grows with what arrives, not with what the prefix claims. */
#define READ_STEP ((size_t)256 << 10)
/* Far more frames than a client has under way, and an end for one that keeps sending. */
#define CATCH_UP_READS 4096

struct chunk {
    STAILQ_ENTRY(chunk) link;
    size_t size, sent;
    uint8_t bytes[];
};

static void on_ready(uv_poll_t *poll, int status, int events);

static void watch(struct channel *channel)
{
    int wanted = (channel->paused ? UV_DISCONNECT : UV_READABLE) |
                 (STAILQ_EMPTY(&channel->output) ? 0 : UV_WRITABLE);
    if (!channel->closing && wanted != channel->watched)
        uv_poll_start(&channel->poll, wanted, on_ready);
    channel->watched = wanted;
}

int channel_open(struct channel *channel, uv_loop_t *loop, int fd, size_t max_frame,
                 const struct channel_events *events)
{
    *channel =
        (struct channel){ .events = events, .fd = fd, .passed_fd = -1, .max_frame = max_frame };
    STAILQ_INIT(&channel->output);
    int r = uv_poll_init(loop, &channel->poll, fd);
    channel->closing = r < 0;
    watch(channel);
    return r;
}

static void on_closed(uv_handle_t *handle)
{
    struct channel *channel = CONTAINER_OF(handle, struct channel, poll);
    channel->events->closed(channel);
}

static void drop_first_chunk(struct channel *channel)
{
    struct chunk *chunk = STAILQ_FIRST(&channel->output);
    STAILQ_REMOVE_HEAD(&channel->output, link);
    channel->output_bytes -= chunk->size;
    free(chunk);
}

static void drop_output(struct channel *channel)
{
    while (!STAILQ_EMPTY(&channel->output))
        drop_first_chunk(channel);
}

void channel_close(struct channel *channel)
{
    if (channel->closing)
        return;
    channel->closing = true;
    uv_close((uv_handle_t *)&channel->poll, on_closed);
    close(channel->fd);
    spvd_buffer_free(&channel->input);
    drop_output(channel);
}

/* Shutting the socket down brings its end, after the frames that are still in it. */
static void stop_sending(struct channel *channel)
{
    channel->cannot_send = true;
    drop_output(channel);
    shutdown(channel->fd, SHUT_RDWR);
}

void channel_pause_reading(struct channel *channel, bool paused)
{
    channel->paused = paused;
    watch(channel);
}

static bool queue_rest(struct channel *channel, const struct spvd_frame *frame, size_t sent)
{
    const size_t in_head = MIN(sent, frame->head.size), in_tail = sent - in_head;
    const size_t head = frame->head.size - in_head, tail = frame->tail.size - in_tail;
    if (head + tail == 0)
        return true;
    struct chunk *chunk = malloc(sizeof(*chunk) + head + tail);
    if (!chunk)
        return false;
    chunk->size = head + tail;
    chunk->sent = 0;
    memcpy(chunk->bytes, frame->head.data + in_head, head);
    if (tail > 0)
        memcpy(chunk->bytes + head, (const uint8_t *)frame->tail.data + in_tail, tail);
    STAILQ_INSERT_TAIL(&channel->output, chunk, link);
    channel->output_bytes += chunk->size;
    return true;
}

bool channel_send(struct channel *channel, const struct spvd_message *message, int passed_fd)
{
    if (channel->closing || channel->cannot_send)
        return false;
    struct spvd_frame frame;
    ssize_t sent = spvd_frame_encode(message, &frame) ? 0 : -ENOMEM;
    if (sent == 0 && STAILQ_EMPTY(&channel->output))
        sent = spvd_socket_send_some(channel->fd, &frame, 0, passed_fd);
    const bool fd_went = sent > 0 && passed_fd >= 0;
    /* The user has too many descriptors in flight, which does not stop the bytes. */
    if (sent == -ETOOMANYREFS)
        sent = 0;
    if (sent < 0 || !queue_rest(channel, &frame, (size_t)sent))
        stop_sending(channel);
    spvd_buffer_free(&frame.head);
    watch(channel);
    return fd_went;
}

static void write_some(struct channel *channel)
{
    for (struct chunk *chunk; (chunk = STAILQ_FIRST(&channel->output));) {
        ssize_t sent = send(channel->fd, chunk->bytes + chunk->sent, chunk->size - chunk->sent,
                            MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && errno != EAGAIN && errno != EINTR) {
            stop_sending(channel);
            break;
        }
        chunk->sent += (size_t)MAX(sent, 0);
        if (chunk->sent < chunk->size)
            break;
        drop_first_chunk(channel);
    }
    watch(channel);
}

/* One read. True once the input has that size. */
static bool read_towards(struct channel *channel, size_t size)
{
    struct spvd_buffer *input = &channel->input;
    if (input->size >= size)
        return true;
    const size_t step = MIN(size - input->size, READ_STEP);
    uint8_t *room = spvd_buffer_reserve(input, step);
    const ssize_t got =
        room ? spvd_socket_receive_some(channel->fd, room, step, &channel->passed_fd) : -ENOMEM;
    if (got < 0)
        channel_close(channel);
    else
        input->size += (size_t)got;
    return got > 0 && input->size == size;
}

static void reject(struct channel *channel, int status, const struct spvd_error *error)
{
    if (channel->events->rejected)
        channel->events->rejected(channel, status, error);
    channel_close(channel);
}

static void read_frame(struct channel *channel)
{
    struct spvd_error error;
    if (!read_towards(channel, SPVD_FRAME_PREFIX_SIZE))
        return;
    const uint64_t size = spvd_frame_size(channel->input.data);
    if (size > channel->max_frame) {
        spvd_error_format(&error, "a frame of %llu bytes is beyond the limit of %zu",
                          (unsigned long long)size, channel->max_frame);
        reject(channel, SPVD_ERROR_LIMIT, &error);
        return;
    }
    if (!read_towards(channel, (size_t)size))
        return;

    struct spvd_buffer frame = channel->input;
    channel->input = (struct spvd_buffer){ 0 };
    struct spvd_message message;
    if (spvd_frame_decode(spvd_buffer_bytes(&frame), &message))
        channel->events->received(channel, &message, &frame);
    else
        reject(channel, SPVD_FAIL(&error, SPVD_ERROR_ARGUMENT, "the frame holds no message"),
               &error);
    spvd_buffer_free(&frame);
}

/* Half a frame keeps no descriptor. */
static void read_some(struct channel *channel)
{
    read_frame(channel);
    if (channel->passed_fd >= 0)
        close(channel->passed_fd);
    channel->passed_fd = -1;
}

static int unread_bytes(const struct channel *channel)
{
    int count = 0;
    return channel->closing || ioctl(channel->fd, FIONREAD, &count) < 0 ? 0 : count;
}

void channel_catch_up(struct channel *channel)
{
    for (int reads = 0; reads < CATCH_UP_READS && !channel->paused && unread_bytes(channel) > 0;
         reads++) {
        read_some(channel);
        if (!channel->closing && channel->events->moved)
            channel->events->moved(channel);
    }
}

/* A client that has gone may have left jobs. They are no more than its socket held. */
static void read_to_end(struct channel *channel)
{
    stop_sending(channel);
    while (!channel->closing)
        read_some(channel);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct channel *channel = CONTAINER_OF(poll, struct channel, poll);
    if (status < 0 || (events & UV_DISCONNECT))
        read_to_end(channel);
    if (!channel->closing && (events & UV_WRITABLE))
        write_some(channel);
    if (!channel->closing && !channel->paused && (events & UV_READABLE))
        read_some(channel);
    if (!channel->closing && channel->events->moved)
        channel->events->moved(channel);
}
