/* Other forms of a pipeline or a shader object. The store that writes a record, even if it never
 * runs, makes a driver shade every hidden fragment. Where early tests would show in some draws, as
 * with an alpha test or dynamic state, each draw takes the form that is right for it. */
#ifndef SPVD_LAYER_SHADERS_VARIANTS_H
#define SPVD_LAYER_SHADERS_VARIANTS_H

#include "draw_traits.h"
#include "shaders.h"

enum variant {
    VARIANT_OWN,   /* the one that the program has, with late tests: right for any draw */
    VARIANT_EARLY, /* with early tests */
    VARIANT_PROBE, /* has early tests and reports, but writes no attachment */
    VARIANT_QUIET, /* follows the probe, with a fragment shader that guards and does not report */
    /* As written. Under heaps it serves a draw whose unchecked stages need the root's push data. A
     * pipeline's binaries come from it too. */
    VARIANT_PLAIN,
    VARIANT_COUNT,
};

/* A probe turns dynamic colour masks off, and back on. No device has more. */
enum { MOST_COLOUR_MASKS = 8 };

/* Beside a plain one there are none, the early one, or the other two. A library with the output
 * state and no fragment shader has a probe alone. */
struct variants {
    uint64_t handles[VARIANT_COUNT]; /* that of VARIANT_OWN stays 0 */
    const struct gpu *gpu;           /* that they were made on */
    struct draw_traits traits;
};

static inline bool has_variants(const struct variants *variants)
{
    return variants->handles[VARIANT_EARLY] || variants->handles[VARIANT_PROBE];
}

/* Where it lacks that variant, its own stands in. */
static inline uint64_t variant_handle(const struct variants *variants, enum variant variant,
                                      uint64_t own)
{
    return variants->handles[variant] ? variants->handles[variant] : own;
}

bool variant_is_worth_having(enum variant variant, struct draw_traits traits);
void variants_destroy(struct variants *variants, enum object_kind kind);

/* The fragment shader of each variant, on its way through the daemon. */
struct variant_shaders {
    struct instrumenter *instrumenter;
    const struct layout *layout;
    enum variant first, end; /* those that are worth having */
    bool are_ready;          /* variant_shader_take() will not wait */
    struct shader_source sources[VARIANT_COUNT];
};

/* Chooses the variants of a shader that has been through shader_instrument(), and has the daemon
 * start on them. NULL if there are to be none. */
struct variant_shaders *variant_shaders_send(struct instrumenter *instrumenter,
                                             struct spvd_arena *arena, const struct layout *layout,
                                             const struct shader_source *source,
                                             struct draw_traits traits);
/* NULL if it failed. */
struct spvd_result *variant_shader_take(struct variant_shaders *shaders, enum variant variant);
/* Takes NULL. */
void variant_shaders_release(struct variant_shaders *shaders);

#endif
