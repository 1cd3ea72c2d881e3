/* What a command needs to know of a pipeline or a shader object. */
#ifndef SPVD_LAYER_PROGRAMS_H
#define SPVD_LAYER_PROGRAMS_H

#include "shaders.h"

struct program {
    struct layout layout;
    uint64_t handle;
    bool needs_root;
    atomic_bool skipped;         /* its name says so, which comes too late to leave it unchanged */
    const struct shader *shader; /* of an instrumented shader object */
};

struct program *program_new(const struct layout *layout);
/* Takes NULL. */
void program_free(void *program);

void program_named(struct device *device, VkObjectType type, uint64_t handle, const char *name);
void program_forget(struct device *device, enum object_kind kind, uint64_t handle);

#endif
