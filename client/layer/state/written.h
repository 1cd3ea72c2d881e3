/* The shadows of <spvd/written.h>: their table, and the device memory that they take. It has a lock
 * of its own, and each function does nothing unless it was started. */
#ifndef SPVD_LAYER_STATE_WRITTEN_H
#define SPVD_LAYER_STATE_WRITTEN_H

#include "range_tree.h"

#include <spvd/written.h>
#include <stdatomic.h>
#include <sys/queue.h>

/* A number is used again, and a tag is not. Zeros name no shadow. */
struct shadow_id {
    uint32_t number, tag;
};

/* The words of a shadow, for as long as shaders or recorded commands may reach them. */
struct shadow {
    LIST_ENTRY(shadow) link; /* among the large ones, and at last among the released */
    struct written *written;
    struct shadow_id id;
    uint32_t references;
    struct spvd_range range; /* of its buffer, if that has an address */
    uint64_t size;
    struct block *block; /* of a small one */
    struct local_memory own;
};
LIST_HEAD(shadows, shadow);

struct written {
    struct heap *heap;
    struct block *table; /* NULL unless it was started */
    atomic_bool has_stale_ranges;
    atomic_bool has_released; /* and not yet freed */

    pthread_mutex_t lock; /* guards the rest */
    struct shadow_slot *slots;
    uint32_t slot_count, first_free, newest_tag, newest_for_stores, excused_tag;
    struct range_tree ranges;
    struct shadows large, released;
    uint64_t small_size, large_size;
    uint32_t large_count;
    bool has_no_room, has_given_up;
};

/* False if memory ran out. */
bool written_start(struct written *written, struct heap *heap, uint32_t salt);
/* No work may be running. */
void written_finish(struct written *written, struct shadows *leaving);

/* For a resource that nothing has written. It gets none, and is counted, if there is no room. */
struct shadow_id written_add(struct written *written, uint64_t word_count, bool is_for_stores,
                             struct spvd_range range);
/* The resource counts as written from now on. */
void written_mark_whole(struct written *written, struct shadow_id id);
/* At the resource's end. */
void written_remove(struct written *written, struct shadow_id id);

/* For a command that fills its words. NULL if the resource counts as written. */
struct shadow *written_hold(struct written *written, struct shadow_id id);
void shadow_release(struct shadow *shadow);

/* Before work whose shaders do not mark their stores. */
void written_excuse_stores(struct written *written);
/* All that there is counts as written; with for_ever, also all that there will be. */
void written_excuse_all(struct written *written, const char *reason, bool for_ever);
void written_set_sure_levels(struct written *written, uint32_t count);

/* Shows shaders which addresses have shadows. Returns the tables that this replaces. */
struct block *written_publish_ranges(struct written *written);

/* Lets go of the large ones, for a program that needs the memory. False if there are none. */
bool written_give_up_memory(struct written *written);
/* Frees those in the list, which no work can reach, and puts there those released since. */
void written_free_and_renew(struct written *written, struct shadows *leaving);

#endif
