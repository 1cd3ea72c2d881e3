/* The program's objects on one device, and the memory in which shaders see them. */
#ifndef SPVD_LAYER_STATE_STATE_H
#define SPVD_LAYER_STATE_STATE_H

#include "places.h"
#include "ranges.h"
#include "written.h"

/* What a sampler makes of the level that a shader asks for. */
struct level_limits {
    float least, most;
    bool has_bias;
};

enum { CORE_FORMATS = VK_FORMAT_ASTC_12x12_SRGB_BLOCK + 1 };

struct state {
    const struct gpu *gpu;
    struct heap inputs;
    /* Apart, so that a build into a destroyed structure can spoil nothing but digests. */
    struct heap build_digests;
    struct table objects[OBJECT_KINDS];
    struct table interfaces; /* of sets, by content */
    struct places places;
    struct written written;
    struct catalogue *catalogue; /* NULL without descriptor buffers and heaps */
    struct layout *heap_layout;  /* stands in for the one that such pipelines lack; or NULL */
    /* The traits that a format does not rule out, in a buffer and in an image; 0 until asked for.
     */
    atomic_uint format_traits[CORE_FORMATS][2];

    /* Guards names, descriptor sets, the links between resources, and the rest of this struct. An
     * object that is found under it is not freed until it is let go. */
    pthread_mutex_t lock;
    struct ranges ranges;
    struct ranges structures; /* under `draw`: a byte at each that an instance may name */
    struct table identity_pools;
    uint64_t set_serial;
    struct { /* see reliances.h. The atomics may be read without the lock. */
        atomic_uint broken_count;
        uint64_t change_count; /* of descriptors in sets that something has relied on */
        LIST_HEAD(, reliance_log) open_logs;
        _Atomic(struct destruction *) put_off;
        bool has_lost_needed;       /* a resource that has just been forgotten is needed */
        atomic_bool are_distrusted; /* the program has run a command after spoiling its proof */
    } proofs;
    struct lifetime ending;          /* of the resource that is being destroyed, while it is */
    struct level_limits any_sampler; /* the narrowest of all that there have been */
};

void state_init(struct state *state, const struct gpu *gpu);
/* Frees the objects that the program has leaked. What they use has to last until then. */
void state_forget_all(struct state *state);
void state_finish(struct state *state);

#define FIND(state, kind, handle) table_find(&(state)->objects[kind], KEY(handle))

/* Files a new object, which may be NULL, under its handle, and returns what the handle maps to.
 * The object is released if that is not it: memory ran out, or equal objects share the handle. */
void *state_add(struct state *state, void *object, uint64_t handle);
void state_forget(struct state *state, enum object_kind kind, uint64_t handle);
/* The same, for a caller or a finish function that has the lock. */
void state_forget_locked(struct state *state, enum object_kind kind, uint64_t handle);

#endif
