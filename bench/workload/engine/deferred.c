/* Deferred lighting, from a list of lights for each cluster of the view. */
#include <stdlib.h>

#include "bench/workload/engine/engine.h"

enum { GROUP_SIDE = 8, CLUSTER_PIXELS = 64, SLICES = 24, LIGHTS = 1024, SHADOWS = 16 };
enum { LEAST_IN_CLUSTER = 4, MOST_IN_CLUSTER = 27 };
enum { VIEW, CLUSTERS, INDICES, LIGHT_LIST, ALBEDO, NORMAL, DEPTH, ATLAS, RESULT, BINDINGS };

struct view {
    struct mat4 to_world;
    struct vec4 eye, sun_direction, sun_colour;
    uint32_t size[4], grid[4];
    struct mat4 shadows[SHADOWS];
};

struct light {
    struct vec4 position_and_radius, colour_and_cone;
    float direction[3];
    int32_t shadow;
};

struct deferred {
    struct step step;
    VkExtent2D extent;
};

static void make_clusters(struct gpu *gpu, uint32_t *seed, uint32_t count,
                          struct resource *resources)
{
    struct cluster {
        uint32_t first, count;
    } *clusters = test_alloc(count, sizeof(*clusters));
    uint32_t *indices = test_alloc(count, MOST_IN_CLUSTER * sizeof(*indices)), used = 0;
    for (uint32_t i = 0; i < count; i++) {
        clusters[i] = (struct cluster){
            used, LEAST_IN_CLUSTER + random_below(seed, MOST_IN_CLUSTER - LEAST_IN_CLUSTER + 1)
        };
        while (used < clusters[i].first + clusters[i].count)
            indices[used++] = random_below(seed, LIGHTS);
    }
    resources[CLUSTERS] = storage_buffer(gpu, clusters, count * sizeof(*clusters));
    resources[INDICES] = storage_buffer(gpu, indices, used * sizeof(*indices));
    free(indices);
    free(clusters);
}

/* Every third is a spot light, and every eighth casts a shadow. */
static struct resource make_lights(struct gpu *gpu, uint32_t *seed)
{
    struct light lights[LIGHTS];
    for (int32_t i = 0; i < LIGHTS; i++) {
        struct vec4 position = random_point(seed, 10, random_between(seed, 10, 25));
        struct vec4 tint = random_point(seed, 0.5f, 0);
        lights[i] = (struct light){
            .position_and_radius = { position.x, position.y, position.z / 2 + 5, position.w },
            .colour_and_cone = { tint.x + 0.5f, tint.y + 0.5f, tint.z + 0.5f, i % 3 ? 0 : 0.2f },
            .direction = { 0, 0, 1 },
            .shadow = i % 8 ? -1 : i / 8 % SHADOWS,
        };
    }
    return storage_buffer(gpu, lights, sizeof(lights));
}

static void record_lighting(VkCommandBuffer commands, const void *data)
{
    const struct deferred *deferred = data;
    bind_step(commands, &deferred->step);
    vkCmdDispatch(commands, groups_for(deferred->extent.width, GROUP_SIDE),
                  groups_for(deferred->extent.height, GROUP_SIDE), 1);
}

void run_deferred(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    uint32_t seed = 1;
    VkExtent2D extent = scaled_extent(work, 2560, 1440);
    struct view view = {
        .to_world = placement(10, 0, 0, 0),
        .eye = { .z = -20 },
        .sun_direction = { .x = 0.6f, .y = 0.8f },
        .sun_colour = { 1, 1, 1, 0 },
        .size = { extent.width, extent.height },
        .grid = { groups_for(extent.width, CLUSTER_PIXELS),
                  groups_for(extent.height, CLUSTER_PIXELS), SLICES, CLUSTER_PIXELS },
    };
    for (size_t i = 0; i < SHADOWS; i++) {
        struct vec4 shift = random_point(&seed, 0.2f, 0);
        view.shadows[i] = placement(0.03f, 0.5f + shift.x, 0.5f + shift.y, 0);
    }
    struct resource resources[BINDINGS];
    resources[VIEW] = uniform_buffer(gpu, &view, sizeof(view));
    make_clusters(gpu, &seed, view.grid[0] * view.grid[1] * SLICES, resources);
    resources[LIGHT_LIST] = cut_short(work, make_lights(gpu, &seed));
    for (size_t i = ALBEDO; i <= DEPTH; i++)
        resources[i] = wavy_texture(gpu, &seed, extent);
    resources[ATLAS] = wavy_texture(gpu, &seed, scaled_extent(work, 1024, 1024));
    resources[RESULT] = storage_image(gpu, extent);

    struct deferred deferred = { make_step(work, resources, BINDINGS), extent };
    print_device_time(work, NULL, record_lighting, &deferred);
    save_image(work, &resources[RESULT].image, VK_IMAGE_LAYOUT_GENERAL);
}
