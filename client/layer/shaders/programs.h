/* What a command needs to know of a pipeline or a shader object. */
#ifndef SPVD_LAYER_SHADERS_PROGRAMS_H
#define SPVD_LAYER_SHADERS_PROGRAMS_H

#include "shaders.h"

struct program {
    struct object object;
    struct layout *layout;              /* NULL only if it needs no root */
    struct layout_interface interfaces; /* of its layout, and of its libraries' */
    bool needs_root;
    bool has_nothing_to_check; /* of a shader object */
    bool writes_log;           /* it prints, or logs which descriptors it uses */
    uint32_t site_count;
    atomic_bool skipped;         /* its name says so, which comes too late to leave it unchanged */
    const struct shader *shader; /* of an instrumented shader object */
    atomic_uint sites_by_set[SPVD_MAX_SETS]; /* until they are counted as unchecked */
};

/* layout may be NULL. */
struct program *program_new(enum object_kind kind, struct layout *layout);

/* For each of its shaders that is instrumented. */
void program_add_sites(struct program *program, const struct spvd_site_table *table);
/* A command has it run without a set whose descriptors the layer knows. */
void program_count_unknown_set(struct program *program, uint32_t set);

/* Switches its checks off if --skip lists the name. */
void program_named(struct program *program, const char *name);

#endif
