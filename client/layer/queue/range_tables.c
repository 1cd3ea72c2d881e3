#include "range_tables.h"

static bool is_pending_up_to(const struct work *work, uint64_t serial)
{
    for (const struct queue *queue = work->queues; queue; queue = queue->next)
        if (!TAILQ_EMPTY(&queue->pending) && TAILQ_FIRST(&queue->pending)->serial <= serial)
            return true;
    return false;
}

/* A replaced table waits for the work that could reach it. Then it waits for the work that ran
 * beside that, whose caches may hold its old bytes and would hide the next ones. */
void work_free_old_tables(struct work *work)
{
    struct state *state = work->reader.state;
    while ((work->replaced_tables || work->tables_in_use || work->tables_in_caches) &&
           !is_pending_up_to(work, work->tables_serial)) {
        for (struct block *table = work->tables_in_caches, *next; table; table = next) {
            next = table->next;
            heap_free(&state->inputs, table);
        }
        work->tables_in_caches = work->tables_in_use;
        work->tables_in_use = work->replaced_tables;
        work->replaced_tables = NULL;
        work->tables_serial = work->serial;
    }
}

bool work_free_old_shadows(struct work *work)
{
    struct written *written = &work->reader.state->written;
    while (written->has_released && !is_pending_up_to(work, work->shadows_serial)) {
        written_free_and_renew(written, &work->leaving_shadows);
        work->shadows_serial = work->serial;
    }
    return written->has_released;
}

static void add_replaced(struct work *work, struct block *replaced)
{
    for (struct block *next; replaced; replaced = next) {
        next = replaced->next;
        replaced->next = work->replaced_tables;
        work->replaced_tables = replaced;
    }
}

void work_publish_ranges(struct work *work)
{
    struct state *state = work->reader.state;
    const bool is_stale = state->ranges.stale && state->ranges.are_read;
    const bool has_stale_structures = state->structures.stale && state->structures.are_read;
    if (!is_stale && !has_stale_structures && !state->written.has_stale_ranges)
        return;
    pthread_mutex_lock(&work->lock);
    pthread_mutex_lock(&state->lock);
    if (is_stale)
        add_replaced(work, ranges_publish(&state->ranges));
    if (has_stale_structures)
        add_replaced(work, ranges_publish(&state->structures));
    pthread_mutex_unlock(&state->lock);
    add_replaced(work, written_publish_ranges(&state->written));
    work_free_old_tables(work);
    pthread_mutex_unlock(&work->lock);
}
