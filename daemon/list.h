/* Circular lists whose links lie inside their items. */
#ifndef SPVD_DAEMON_LIST_H
#define SPVD_DAEMON_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* A list is a link that lies in no item. */
struct link {
    struct link *previous, *next;
};

#define OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
/* The body may not remove the item. */
#define FOR_EACH_LINK(at, list)                                                                    \
    for (struct link * (at) = (list)->next; (at) != (list); (at) = (at)->next)

static inline void list_init(struct link *list)
{
    list->previous = list->next = list;
}

static inline bool list_is_empty(const struct link *list)
{
    return list->next == list;
}

static inline void list_append(struct link *list, struct link *item)
{
    *item = (struct link){ list->previous, list };
    list->previous->next = item;
    list->previous = item;
}

/* Harmless on an item that is in no list, if it was initialised or removed before. */
static inline void list_remove(struct link *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
    list_init(item);
}

/* Removes the first item and returns it, or NULL. */
static inline struct link *list_take(struct link *list)
{
    struct link *item = list->next;
    if (item == list)
        return NULL;
    list->next = item->next;
    item->next->previous = list;
    list_init(item);
    return item;
}

static inline void list_move_to_end(struct link *list, struct link *item)
{
    list_remove(item);
    list_append(list, item);
}

#endif
