/* Jobs that nobody waits for, in the order that they start in: the processes that asked take turns,
 * also after they have gone. */
#ifndef SPVD_DAEMON_BACKLOG_H
#define SPVD_DAEMON_BACKLOG_H

#include <stdbool.h>
#include <sys/queue.h>
#include <sys/types.h>

#define FULL_BACKLOG "the daemon has 128 MiB of modules that nobody waits for; ask again later"

/* Starts as zero. */
struct backlog_item {
    TAILQ_ENTRY(backlog_item) link;
    struct backlog_share *share; /* NULL unless it is in a backlog */
    size_t bytes;
};

struct backlog_share {
    TAILQ_ENTRY(backlog_share) turn;
    TAILQ_HEAD(, backlog_item) items;
    pid_t pid;
    size_t bytes;
};

struct backlog {
    TAILQ_HEAD(, backlog_share) shares;
    struct backlog_share spare; /* for any process, when memory has run out */
    size_t bytes;
};

void backlog_init(struct backlog *backlog);
/* By the limits for modules, which leave room for the jobs that somebody waits for. */
bool backlog_has_room(const struct backlog *backlog, pid_t pid, size_t bytes);
/* Each does nothing if that is so already. */
void backlog_add(struct backlog *backlog, struct backlog_item *item, pid_t pid, size_t bytes);
void backlog_remove(struct backlog *backlog, struct backlog_item *item);
/* Removes the item whose turn it is. NULL if there is none. */
struct backlog_item *backlog_take(struct backlog *backlog);

#endif
