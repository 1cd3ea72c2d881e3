/* Connections, and the limits that keep one client from costing the others. */
#ifndef SPVD_DAEMON_CLIENTS_H
#define SPVD_DAEMON_CLIENTS_H

#include "common/program.h"
#include "daemon/channel.h"
#include "ipc/hit_table.h"

enum stage { STAGE_PASSES, STAGE_VALIDATION, STAGES };

/* A process's requests whose jobs wait for one stage to start. */
struct queue {
    TAILQ_ENTRY(queue) turn;
    TAILQ_HEAD(, waiter) waiters;
    size_t bytes;
};

/* A process. It may have a connection for each of its threads, and gets no more turns for that. */
struct peer {
    LIST_ENTRY(peer) link;
    pid_t pid;
    size_t references; /* its clients, until they are freed */
    size_t open_count;
    struct queue queues[STAGES];
};

struct client {
    struct channel channel;
    struct clients *clients;
    struct peer *peer;
    TAILQ_ENTRY(client) link;
    TAILQ_HEAD(, ticket) tickets;
    size_t ticket_count, watch_count;
    struct spvd_program program;
    struct spvd_hit_table *hit_table; /* or NULL */
    size_t held_bytes;
    uint64_t map_sent; /* the id of the last hot map that went over this connection */
    bool greeted;
    bool counted; /* among the open ones; false once it has begun to close */
};

/* A request that awaits its reply. */
struct ticket {
    struct client *client; /* NULL once it is answered, or its client has gone */
    TAILQ_ENTRY(ticket) link;
    uint64_t id;
    uint64_t map;
    bool is_watch;                            /* and so holds no module */
    void (*abandoned)(struct ticket *ticket); /* or NULL */
};

struct clients_events {
    /* The callee may keep the frame by moving it out. */
    void (*received)(struct client *client, const struct spvd_message *message,
                     struct spvd_buffer *frame);
    /* The last call that has this client. */
    void (*leaving)(struct client *client);
    /* A client has come or gone. */
    void (*changed)(struct clients *clients);
};

struct clients {
    uv_loop_t *loop;
    const struct clients_events *events;
    TAILQ_HEAD(, client) all; /* the one that has been still for longest comes first */
    LIST_HEAD(, peer) peers;
    uint64_t dropped;
    size_t count, max_count;
    size_t held_bytes; /* in frames half read, and in replies not yet sent */
    bool is_catching_up;
    uint64_t catch_up_paid_ns; /* when the time that this has taken will have been earned */
};

/* Sets the limit on descriptors, with room for that many workers. */
void clients_init(struct clients *clients, uv_loop_t *loop, uint64_t max_count,
                  uint64_t worker_count, const struct clients_events *events);
/* Takes the fd. */
void clients_admit(struct clients *clients, int fd);
/* Handles what the others have sent already, which the asker's request would else overtake. */
void clients_catch_up(struct clients *clients, const struct client *asker);
void clients_close_all(struct clients *clients);
/* Takes from its hello who it is. */
void client_introduce(struct client *client, const struct spvd_message *hello);
/* The name that it gave, else that of its process. Empty if neither is known. */
const char *client_program(struct client *client);
/* Says why, if the socket takes that at once, and hangs up. */
void client_dismiss(struct client *client, int status, const char *reason);
/* For a request that is answered at once. */
void client_reply(struct client *client, const struct spvd_message *request,
                  struct spvd_message reply);

void ticket_issue(struct ticket *ticket, struct client *client, const struct spvd_message *request);
/* Each does nothing if the client has gone. The first returns whether passed_fd went along. */
bool ticket_reply(struct ticket *ticket, struct spvd_message reply, int passed_fd);
void ticket_fail(struct ticket *ticket, int status, const char *reason);

#endif
