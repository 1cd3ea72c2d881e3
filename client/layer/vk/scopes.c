#include "scopes.h"

#include "common/macros.h"

#define TASK_STAGE VK_PIPELINE_STAGE_2_TASK_SHADER_BIT_EXT
#define MESH_STAGE VK_PIPELINE_STAGE_2_MESH_SHADER_BIT_EXT
#define RAY_STAGE VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR
#define FRAGMENT_STAGES                                                                            \
    VK_PIPELINE_STAGE_2_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR, STAGE(EARLY_FRAGMENT_TESTS),     \
        STAGE(FRAGMENT_SHADER), STAGE(LATE_FRAGMENT_TESTS), STAGE(COLOR_ATTACHMENT_OUTPUT)

enum { PRIMITIVE_PIPELINE, MESH_PIPELINE, LONGEST_PIPELINE = 14 };

/* Each in its logical order, up to a zero. */
static const uint64_t pipelines[][LONGEST_PIPELINE] = {
    [PRIMITIVE_PIPELINE] = { STAGE(DRAW_INDIRECT), STAGE(INDEX_INPUT),
                             STAGE(VERTEX_ATTRIBUTE_INPUT), STAGE(VERTEX_SHADER),
                             STAGE(TESSELLATION_CONTROL_SHADER),
                             STAGE(TESSELLATION_EVALUATION_SHADER), STAGE(GEOMETRY_SHADER),
                             VK_PIPELINE_STAGE_2_TRANSFORM_FEEDBACK_BIT_EXT, FRAGMENT_STAGES },
    [MESH_PIPELINE] = { STAGE(DRAW_INDIRECT), TASK_STAGE, MESH_STAGE, FRAGMENT_STAGES },
    { STAGE(DRAW_INDIRECT), STAGE(COMPUTE_SHADER) },
    { STAGE(DRAW_INDIRECT), RAY_STAGE },
};

static uint64_t stages_of(const uint64_t *pipeline)
{
    uint64_t all = 0;
    while (*pipeline)
        all |= *pipeline++;
    return all;
}

uint64_t stages_named(uint64_t mask)
{
    if (mask & STAGE(ALL_COMMANDS))
        return UINT64_MAX;
    if (mask & STAGE(ALL_GRAPHICS))
        mask |= stages_of(pipelines[PRIMITIVE_PIPELINE]) | stages_of(pipelines[MESH_PIPELINE]);
    if (mask & STAGE(ALL_TRANSFER))
        mask |= STAGE(COPY) | STAGE(BLIT) | STAGE(RESOLVE) | STAGE(CLEAR);
    if (mask & STAGE(VERTEX_INPUT))
        mask |= STAGE(INDEX_INPUT) | STAGE(VERTEX_ATTRIBUTE_INPUT);
    if (mask & STAGE(PRE_RASTERIZATION_SHADERS))
        mask |= STAGE(VERTEX_SHADER) | STAGE(TESSELLATION_CONTROL_SHADER) |
                STAGE(TESSELLATION_EVALUATION_SHADER) | STAGE(GEOMETRY_SHADER) | TASK_STAGE |
                MESH_STAGE;
    return mask;
}

uint64_t stages_up_to(uint64_t mask)
{
    if (mask & STAGE(BOTTOM_OF_PIPE))
        return UINT64_MAX;
    const uint64_t named = stages_named(mask);
    uint64_t all = named ? named | STAGE(TOP_OF_PIPE) : 0;
    for (size_t i = 0; i < ARRAY_LEN(pipelines); i++) {
        uint64_t passed = 0;
        for (const uint64_t *stage = pipelines[i]; *stage; passed |= *stage++)
            all |= named & *stage ? passed : 0;
    }
    return all;
}

uint64_t stages_from(uint64_t mask)
{
    if (mask & STAGE(TOP_OF_PIPE))
        return UINT64_MAX;
    const uint64_t named = stages_named(mask);
    uint64_t all = named | STAGE(BOTTOM_OF_PIPE);
    for (size_t i = 0; i < ARRAY_LEN(pipelines); i++) {
        uint64_t passed = 0;
        for (const uint64_t *stage = pipelines[i]; *stage; passed |= *stage++)
            all |= named & passed ? *stage : 0;
    }
    return all;
}

/* The specification once listed uniform buffers under SHADER_READ, and programs still rely on it.
 */
uint64_t accesses_named(uint64_t mask)
{
    const uint64_t writes = ACCESS(SHADER_WRITE) | ACCESS(SHADER_STORAGE_WRITE) |
                            ACCESS(TRANSFER_WRITE) | ACCESS(COLOR_ATTACHMENT_WRITE) |
                            ACCESS(DEPTH_STENCIL_ATTACHMENT_WRITE);
    uint64_t all = mask;
    if (mask & ACCESS(MEMORY_READ))
        all |= ~writes;
    if (mask & ACCESS(MEMORY_WRITE))
        all |= writes;
    if (mask & ACCESS(SHADER_READ))
        all |= ACCESS(SHADER_SAMPLED_READ) | ACCESS(SHADER_STORAGE_READ) | ACCESS(UNIFORM_READ);
    if (mask & ACCESS(SHADER_WRITE))
        all |= ACCESS(SHADER_STORAGE_WRITE);
    return all;
}

struct named_bit {
    uint64_t bit;
    const char *name;
};

static const char *name_in(const struct named_bit *names, uint64_t mask)
{
    while (names->bit && !(names->bit & mask))
        names++;
    return names->name;
}

const char *stage_name(uint64_t mask)
{
#define ROW(name)                                                                                  \
    {                                                                                              \
        STAGE(name), #name                                                                         \
    }
    static const struct named_bit names[] = {
        ROW(DRAW_INDIRECT),
        { STAGE(INDEX_INPUT) | STAGE(VERTEX_ATTRIBUTE_INPUT), "VERTEX_INPUT" },
        ROW(VERTEX_SHADER),
        ROW(TESSELLATION_CONTROL_SHADER),
        ROW(TESSELLATION_EVALUATION_SHADER),
        ROW(GEOMETRY_SHADER),
        { TASK_STAGE, "TASK_SHADER" },
        { MESH_STAGE, "MESH_SHADER" },
        ROW(FRAGMENT_SHADER),
        ROW(COLOR_ATTACHMENT_OUTPUT),
        { STAGE(LATE_FRAGMENT_TESTS), "EARLY_FRAGMENT_TESTS|LATE_FRAGMENT_TESTS" },
        ROW(COMPUTE_SHADER),
        { RAY_STAGE, "RAY_TRACING_SHADER" },
        { STAGE(CLEAR) | STAGE(COPY) | STAGE(BLIT) | STAGE(RESOLVE), "TRANSFER" },
        { 0, "ALL_COMMANDS" },
    };
#undef ROW
    return name_in(names, mask);
}

const char *access_name(uint64_t mask)
{
#define ROW(name)                                                                                  \
    {                                                                                              \
        ACCESS(name), #name                                                                        \
    }
    static const struct named_bit names[] = {
        { ACCESS(SHADER_STORAGE_WRITE), "SHADER_WRITE" },
        ROW(TRANSFER_WRITE),
        ROW(COLOR_ATTACHMENT_WRITE),
        ROW(DEPTH_STENCIL_ATTACHMENT_WRITE),
        ROW(INDIRECT_COMMAND_READ),
        ROW(INDEX_READ),
        ROW(VERTEX_ATTRIBUTE_READ),
        ROW(UNIFORM_READ),
        ROW(INPUT_ATTACHMENT_READ),
        { ACCESS(SHADER_SAMPLED_READ) | ACCESS(SHADER_STORAGE_READ), "SHADER_READ" },
        ROW(TRANSFER_READ),
        ROW(COLOR_ATTACHMENT_READ),
        ROW(DEPTH_STENCIL_ATTACHMENT_READ),
        { 0, "NONE" },
    };
#undef ROW
    return name_in(names, mask);
}
