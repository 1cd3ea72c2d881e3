#include "daemon/backlog.h"

#include <stdlib.h>

void backlog_init(struct backlog *backlog)
{
    *backlog = (struct backlog){ 0 };
    TAILQ_INIT(&backlog->shares);
    TAILQ_INIT(&backlog->spare.items);
}

static struct backlog_share *share_of(struct backlog *backlog, pid_t pid)
{
    struct backlog_share *share;
    TAILQ_FOREACH (share, &backlog->shares, turn)
        if (share->pid == pid)
            return share;
    share = malloc(sizeof(*share));
    if (!share)
        return &backlog->spare;
    share->pid = pid;
    TAILQ_INIT(&share->items);
    return share;
}

void backlog_add(struct backlog *backlog, struct backlog_item *item, pid_t pid, size_t bytes)
{
    if (item->share)
        return;
    struct backlog_share *share = share_of(backlog, pid);
    if (TAILQ_EMPTY(&share->items))
        TAILQ_INSERT_TAIL(&backlog->shares, share, turn);
    TAILQ_INSERT_TAIL(&share->items, item, link);
    item->share = share;
    item->bytes = bytes;
    backlog->bytes += bytes;
}

void backlog_remove(struct backlog *backlog, struct backlog_item *item)
{
    struct backlog_share *share = item->share;
    if (!share)
        return;
    item->share = NULL;
    backlog->bytes -= item->bytes;
    TAILQ_REMOVE(&share->items, item, link);
    if (!TAILQ_EMPTY(&share->items))
        return;
    TAILQ_REMOVE(&backlog->shares, share, turn);
    if (share != &backlog->spare)
        free(share);
}

struct backlog_item *backlog_take(struct backlog *backlog)
{
    struct backlog_share *share = TAILQ_FIRST(&backlog->shares);
    if (!share)
        return NULL;
    TAILQ_REMOVE(&backlog->shares, share, turn);
    TAILQ_INSERT_TAIL(&backlog->shares, share, turn);
    struct backlog_item *item = TAILQ_FIRST(&share->items);
    backlog_remove(backlog, item);
    return item;
}
