/* Getting one shader instrumented, and finding it again when a record names it. */
#ifndef SPVD_LAYER_SHADERS_SHADERS_H
#define SPVD_LAYER_SHADERS_SHADERS_H

#include "shader_requests.h"

/* Lives as long as the process. */
struct shader {
    uint64_t hash; /* of the program's own code, so it is the same under any settings */
    uint8_t key[SPVD_KEY_SIZE]; /* in the daemon's cache; zeros for one from a binary */
    char name[NAME_SIZE];
    uint64_t table[];
};

/* Has its job queued, and waits for none. False if shader_instrument() would have to. */
bool shader_send(struct instrumenter *instrumenter, const struct layout *layout,
                 struct shader_source *source);
/* For one that was sent, and may not have been instrumented. */
void shader_source_release(struct shader_source *source);

/* NULL if the program's own code is to run. The tally then has the reason. layout may be NULL. */
struct spvd_result *shader_instrument(struct instrumenter *instrumenter,
                                      const struct layout *layout, struct shader_source *source);
/* For a shader that has been through that, and now has the flags of a variant: its code, or NULL.
 * Nothing is counted again. */
struct spvd_result *shader_instrument_variant(struct instrumenter *instrumenter,
                                              const struct layout *layout,
                                              struct shader_source *source);
/* The same for one that now asks to leave out what its full result says is provable. */
struct spvd_result *shader_instrument_lean(struct instrumenter *instrumenter,
                                           const struct layout *layout,
                                           struct shader_source *source,
                                           const struct spvd_result *full);
/* Takes back the tally's count of a result that will not run. */
void shader_withdraw(const struct spvd_result *result, const char *reason);
/* The same, and frees it, so that its source runs as written. */
void shader_discard(struct shader_source *source, struct spvd_result *result, const char *reason);
#define IS_REFUSED "the driver refused the instrumented code"

/* Makes known a shader that comes from a binary. False if it is too old, or memory ran out. */
bool shader_adopt(struct instrumenter *instrumenter, const struct spvd_site_table *table,
                  uint64_t hash);

/* Counts one whose binary was saved without checks. */
void shader_adopt_unchecked(const void *binary, size_t size, bool has_nothing_to_check);

const struct shader *shader_find(uint64_t id);

/* A daemon of another build may have taken over since the shader was kept. It may be NULL. */
bool shader_has_table(const struct shader *shader, const struct spvd_site_table *table);

static inline const struct spvd_site_table *shader_table(const struct shader *shader)
{
    return (const struct spvd_site_table *)shader->table;
}

#endif
