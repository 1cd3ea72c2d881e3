/* Whether a shader is sent to the daemon, and with which request. */
#ifndef SPVD_LAYER_SHADERS_SHADER_REQUESTS_H
#define SPVD_LAYER_SHADERS_SHADER_REQUESTS_H

#include "client/layer/state/layouts.h"
#include "common/buffer.h"

/* One for each device. */
struct instrumenter {
    struct state *state;
    struct messengers *messengers;
    _Atomic(const char *) unchecked_reason;         /* why it instruments nothing, or NULL */
    atomic_bool compiles_ahead, has_compiled_ahead; /* see checked_variants_make_ahead() */
    /* Called for each instrumented shader. code is empty for one that comes from a binary. */
    void (*on_shader)(void *user, const struct spvd_site_table *table, struct spvd_bytes code);
    void *user;
};

/* What shader_instrument() has found out. */
struct shader_outcome {
    bool is_checked; /* it has checks, or needs none */
    uint32_t result_flags;
    struct spvd_fragment_inputs inputs;
};

struct shader_source {
    const void *code; /* NULL if the layer cannot see it */
    size_t code_size;
    const void *chain; /* the program's, with any mappings */
    const char *entry_point;
    VkShaderStageFlagBits stage;
    char name[NAME_SIZE];
    uint32_t robustness;
    uint32_t flags;               /* enum spvd_request_flag */
    const char *unchecked_reason; /* why it has to run as written, or NULL */
    struct shader_outcome outcome;
    /* What shader_send() got at once, if anything. shader_instrument() takes it. */
    struct spvd_result *result;
    char *refusal;
};

/* Its bindings are NULL if memory ran out. */
struct spvd_request shader_make_request(struct instrumenter *instrumenter, struct spvd_arena *arena,
                                        const struct layout *layout,
                                        const struct shader_source *source);

extern const char left_out_reason[];
/* NULL if it is to be sent. */
const char *shader_why_not_sent(struct instrumenter *instrumenter, const struct layout *layout,
                                const struct shader_source *source, uint64_t hash,
                                const struct spvd_request *request);

#endif
