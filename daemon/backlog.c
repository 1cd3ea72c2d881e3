#include "daemon/backlog.h"

#include <stdlib.h>

/* One process that fills the backlog leaves each other a modest share. */
#define MAX_BYTES ((size_t)128 << 20)
#define MAX_BYTES_WITH_MODEST ((size_t)192 << 20)
#define MODEST_SHARE_BYTES ((size_t)8 << 20)

void backlog_init(struct backlog *backlog)
{
    *backlog = (struct backlog){ 0 };
    TAILQ_INIT(&backlog->shares);
    TAILQ_INIT(&backlog->spare.items);
}

static struct backlog_share *find_share(const struct backlog *backlog, pid_t pid)
{
    struct backlog_share *share;
    TAILQ_FOREACH (share, &backlog->shares, turn)
        if (share->pid == pid)
            return share;
    return NULL;
}

bool backlog_has_room(const struct backlog *backlog, pid_t pid, size_t bytes)
{
    const struct backlog_share *share = find_share(backlog, pid);
    const bool is_modest = (share ? share->bytes : 0) + bytes <= MODEST_SHARE_BYTES;
    return backlog->bytes + bytes <= (is_modest ? MAX_BYTES_WITH_MODEST : MAX_BYTES);
}

static struct backlog_share *share_of(struct backlog *backlog, pid_t pid)
{
    struct backlog_share *share = find_share(backlog, pid);
    if (share)
        return share;
    share = malloc(sizeof(*share));
    if (!share)
        return &backlog->spare;
    *share = (struct backlog_share){ .pid = pid };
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
    share->bytes += bytes;
    backlog->bytes += bytes;
}

void backlog_remove(struct backlog *backlog, struct backlog_item *item)
{
    struct backlog_share *share = item->share;
    if (!share)
        return;
    item->share = NULL;
    share->bytes -= item->bytes;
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
