/* Objects that the layer needs for longer than the program does. The program's call to destroy one
 * is put off, and made when the need has passed. The program's allocator need not last that long,
 * so modules, render passes and pipeline layouts are made without it. */
#ifndef SPVD_LAYER_STATE_PINS_H
#define SPVD_LAYER_STATE_PINS_H

#include "state.h"

struct destruction {
    struct destruction *next;
    void (*run)(VkDevice device, uint64_t handle, const VkAllocationCallbacks *allocator);
    uint64_t handle;
    bool has_allocator;
    VkAllocationCallbacks allocator;
};

/* On the heap. NULL if memory ran out. */
struct destruction *destruction_copy(const struct destruction *given);
/* Runs and frees a list. It may call the program's allocator, and so needs one of its threads. */
void destructions_run(struct destruction *list, VkDevice device);

/* Keeps it known and alive until it is unpinned as often. NULL if it is not known. */
void *object_pin(struct state *state, enum object_kind kind, uint64_t handle);
void object_unpin(struct state *state, struct object *object);
/* Returns whether it is pinned, and the last unpinning will run a copy of the destruction. */
bool object_put_off(struct state *state, enum object_kind kind, const struct destruction *given);

#endif
