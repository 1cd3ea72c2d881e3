/* Culls instances by the frustum and a depth pyramid, and appends a draw for each that is left. */
#include <stdlib.h>

#include "bench/workload/engine/engine.h"

enum { GROUP_SIZE = 64, MESH_COUNT = 2048, LODS = 8, PYRAMID_SIDE = 1024 };
enum { FRUSTUM, INSTANCES, MESHES, DRAWS, DRAW_COUNT, VISIBLE, PYRAMID, BINDINGS };

struct frustum {
    struct mat4 view;
    struct vec4 planes[6];
    float lod_target, pyramid_side;
    uint32_t count, padding;
};

struct instance {
    struct vec4 position_and_scale, rotation;
    uint32_t mesh, padding[3];
};

struct mesh {
    struct vec4 bounds;
    uint32_t vertex_offset, lod_count, padding[2];
    struct lod {
        uint32_t first, count;
        float error;
        uint32_t padding;
    } lods[LODS];
};

struct cull {
    struct resource resources[BINDINGS];
    struct step step;
    uint32_t count;
};

static struct resource make_instances(struct gpu *gpu, uint32_t *seed, uint32_t count)
{
    struct instance *instances = test_alloc(count, sizeof(*instances));
    for (uint32_t i = 0; i < count; i++) {
        struct vec4 at = random_point(seed, 10, random_between(seed, 0.5f, 2));
        instances[i] =
            (struct instance){ .position_and_scale = { 6 * at.x, at.y, 5 * at.z + 20, at.w },
                               .rotation = { 0, 0.6f, 0, 0.8f },
                               .mesh = random_below(seed, MESH_COUNT) };
    }
    struct resource buffer = storage_buffer(gpu, instances, count * sizeof(*instances));
    free(instances);
    return buffer;
}

static struct resource make_meshes(struct gpu *gpu, uint32_t *seed)
{
    struct mesh *meshes = test_alloc(MESH_COUNT, sizeof(*meshes));
    for (uint32_t i = 0; i < MESH_COUNT; i++) {
        meshes[i] = (struct mesh){ .bounds = { 0, 1, 0, random_between(seed, 0.5f, 2) },
                                   .vertex_offset = 100 * i,
                                   .lod_count = 3 + i % 6 };
        for (uint32_t lod = 0; lod < LODS; lod++)
            meshes[i].lods[lod] =
                (struct lod){ random_below(seed, 9999), 3000u >> lod, 0.5f * (float)lod, 0 };
    }
    struct resource buffer = storage_buffer(gpu, meshes, MESH_COUNT * sizeof(*meshes));
    free(meshes);
    return buffer;
}

static void record_reset(VkCommandBuffer commands, const void *data)
{
    const struct cull *cull = data;
    clear_buffer(commands, &cull->resources[DRAW_COUNT]);
}

static void record_culling(VkCommandBuffer commands, const void *data)
{
    const struct cull *cull = data;
    bind_step(commands, &cull->step);
    vkCmdDispatch(commands, groups_for(cull->count, GROUP_SIZE), 1, 1);
}

static int compare_draws(const void *left, const void *right)
{
    const VkDrawIndexedIndirectCommand *a = left, *b = right;
    return (a->firstInstance > b->firstInstance) - (a->firstInstance < b->firstInstance);
}

/* In the order of their instances, since an atomic counter shuffles them. */
static void save_draws(struct workload *work, const struct resource *resources)
{
    if (!work->result_path)
        return;
    const uint32_t *count =
        read_buffer(&work->gpu, resources[DRAW_COUNT].buffer.buffer, sizeof(*count));
    VkDrawIndexedIndirectCommand *draws =
        read_buffer(&work->gpu, resources[DRAWS].buffer.buffer, resources[DRAWS].buffer.range);
    qsort(draws, *count, sizeof(*draws), compare_draws);
    test_write_file(work->result_path, draws, *count * sizeof(*draws));
}

void run_cull(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    uint32_t seed = 1, count = scaled_count(work, 1000000);
    const struct frustum frustum = {
        .view = placement(1, 0, 0, 0),
        .planes = { { 0.7f, 0, 0.7f, 0 },
                    { -0.7f, 0, 0.7f, 0 },
                    { 0, 0.7f, 0.7f, 0 },
                    { 0, -0.7f, 0.7f, 0 },
                    { 0, 0, 1, 0 },
                    { 0, 0, -1, 100 } },
        .lod_target = 0.05f,
        .pyramid_side = PYRAMID_SIDE,
        .count = count,
    };
    struct cull cull = { .count = count };
    struct resource *resources = cull.resources;
    resources[FRUSTUM] = uniform_buffer(gpu, &frustum, sizeof(frustum));
    resources[INSTANCES] = make_instances(gpu, &seed, count);
    resources[MESHES] = cut_short(work, make_meshes(gpu, &seed));
    resources[DRAWS] = storage_buffer(gpu, NULL, count * sizeof(VkDrawIndexedIndirectCommand));
    resources[DRAW_COUNT] = storage_buffer(gpu, NULL, sizeof(uint32_t));
    resources[VISIBLE] = storage_buffer(gpu, NULL, count * sizeof(uint32_t));
    resources[PYRAMID] = wavy_texture(gpu, &seed, scaled_extent(work, PYRAMID_SIDE, PYRAMID_SIDE));
    cull.step = make_step(work, resources, BINDINGS);

    print_device_time(work, record_reset, record_culling, &cull);
    save_draws(work, resources);
}
