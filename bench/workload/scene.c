/* A frame of a forward renderer: walls of textured spheres, one behind the other, in no order. */
#include <math.h>
#include <stdlib.h>

#include "bench/workload/workload.h"

enum { COLUMNS = 16, ROWS = 9, WALLS = 8, OBJECTS = COLUMNS * ROWS * WALLS };
enum { MATERIALS = 128, TEXTURES = 256, TEXTURE_SIDE = 128, LIGHTS = 16, MAX_LIGHTS = 32 };

#define NEAREST_WALL 16.0f
#define WALL_SPACING 2.0f

/* The shaders' own layouts. */
struct vertex {
    float position[3], uv[2];
};

struct camera {
    float to_clip[4][4], eye[4];
};

struct lighting {
    float ambient[3];
    uint32_t count;
    struct light {
        float position[3], range, colour[3], intensity;
    } lights[MAX_LIGHTS];
};

struct object {
    float to_world[4][4];
    uint32_t material, padding[3];
};

struct material {
    float tint[4];
    uint32_t maps[4];
    float roughness, metalness, glow, tiling;
};

struct scene {
    struct target target;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorSet sets[2];
    VkBuffer vertices, indices;
    uint32_t index_count;
};

static VkDescriptorBufferInfo upload(struct gpu *gpu, VkBufferUsageFlags usage,
                                     const void *contents, size_t size)
{
    return (VkDescriptorBufferInfo){ local_buffer(gpu, usage, contents, size), 0, size };
}

static void make_sphere(struct gpu *gpu, uint32_t rings, struct scene *scene)
{
    uint32_t segments = 2 * rings, vertex_count = (rings + 1) * (segments + 1);
    struct vertex *vertices = test_alloc(vertex_count, sizeof(*vertices));
    uint32_t *indices = test_alloc(vertex_count, 6 * sizeof(*indices));
    for (uint32_t i = 0; i < vertex_count; i++) {
        uint32_t ring = i / (segments + 1), segment = i % (segments + 1), below = i + segments + 1;
        float u = (float)segment / (float)segments, v = (float)ring / (float)rings;
        float around = 2 * (float)M_PI * u, down = (float)M_PI * v;
        vertices[i] =
            (struct vertex){ { sinf(down) * cosf(around), cosf(down), sinf(down) * sinf(around) },
                             { u, v } };
        const uint32_t quad[] = { i, i + 1, below, i + 1, below + 1, below };
        for (size_t j = 0; ring < rings && segment < segments && j < ARRAY_LEN(quad); j++)
            indices[scene->index_count++] = quad[j];
    }
    scene->vertices = local_buffer(gpu, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, vertices,
                                   vertex_count * sizeof(*vertices));
    scene->indices = local_buffer(gpu, VK_BUFFER_USAGE_INDEX_BUFFER_BIT, indices,
                                  scene->index_count * sizeof(*indices));
    free(indices);
    free(vertices);
}

/* From the origin along z. The nearest wall, whose cells are one unit wide, just fills the view. */
static VkDescriptorBufferInfo make_camera(struct gpu *gpu)
{
    const struct camera camera = {
        .to_clip = { { 2 * NEAREST_WALL / COLUMNS, 0, 0, 0 },
                     { 0, 2 * NEAREST_WALL / ROWS, 0, 0 },
                     { 0, 0, 1, 1 },
                     { 0, 0, -1, 0 } },
    };
    return upload(gpu, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, &camera, sizeof(camera));
}

static VkDescriptorBufferInfo make_lighting(struct gpu *gpu, uint32_t *seed)
{
    struct lighting lighting = { .ambient = { 0.1f, 0.1f, 0.15f }, .count = LIGHTS };
    for (struct light *light = lighting.lights; light < lighting.lights + LIGHTS; light++) {
        *light = (struct light){ .range = 30, .intensity = 4 };
        for (size_t i = 0; i < 3; i++) {
            light->position[i] = random_between(seed, -10, 10) + (i == 2 ? NEAREST_WALL - 5 : 0);
            light->colour[i] = random_between(seed, 0.2f, 1);
        }
    }
    return upload(gpu, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, &lighting, sizeof(lighting));
}

/* Each wall hides about three quarters of the view. */
static VkDescriptorBufferInfo make_objects(struct gpu *gpu, uint32_t *seed)
{
    static const float wall_order[WALLS] = { 3, 6, 1, 4, 7, 0, 5, 2 };
    struct object *objects = test_alloc(OBJECTS, sizeof(*objects));
    for (uint32_t i = 0; i < OBJECTS; i++) {
        uint32_t column = i % COLUMNS, row = i / COLUMNS % ROWS, wall = i / COLUMNS / ROWS;
        float z = NEAREST_WALL + WALL_SPACING * wall_order[wall], cell = z / NEAREST_WALL;
        float x = cell * ((float)column - COLUMNS / 2.0f + random_between(seed, 0.1f, 0.9f));
        float y = cell * ((float)row - ROWS / 2.0f + random_between(seed, 0.1f, 0.9f));
        float radius = cell * 0.55f;
        objects[i] = (struct object){
            .to_world = { { radius }, { 0, radius }, { 0, 0, radius }, { x, y, z, 1 } },
            .material = random_below(seed, MATERIALS),
        };
    }
    VkDescriptorBufferInfo buffer =
        upload(gpu, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, objects, OBJECTS * sizeof(*objects));
    free(objects);
    return buffer;
}

static VkDescriptorBufferInfo make_materials(struct gpu *gpu, uint32_t *seed)
{
    struct material materials[MATERIALS];
    for (struct material *material = materials; material < materials + MATERIALS; material++) {
        for (size_t i = 0; i < 4; i++) {
            material->tint[i] = random_between(seed, 0.2f, 1);
            material->maps[i] = random_below(seed, TEXTURES);
        }
        material->roughness = random_between(seed, 0.4f, 1);
        material->metalness = random_between(seed, 0, 1);
        material->glow = random_between(seed, 0, 0.05f);
        material->tiling = random_between(seed, 1, 4);
    }
    return upload(gpu, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, materials, sizeof(materials));
}

static void make_sets(struct gpu *gpu, struct scene *scene)
{
    uint32_t seed = 1;
    VkDescriptorBufferInfo camera = make_camera(gpu), lighting = make_lighting(gpu, &seed);
    VkDescriptorBufferInfo objects = make_objects(gpu, &seed);
    VkDescriptorBufferInfo materials = make_materials(gpu, &seed);
    VkDescriptorImageInfo textures[TEXTURES];
    make_textures(gpu, TEXTURE_SIDE, textures, TEXTURES);
    const struct binding frame[] = {
        { VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, .buffers = &camera },
        { VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, .buffers = &lighting },
        { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, .buffers = &objects },
    };
    const struct binding assets[] = {
        { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, .buffers = &materials },
        { VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, TEXTURES, .images = textures },
    };
    const struct binding *const sets[] = { frame, assets };
    const uint32_t counts[] = { ARRAY_LEN(frame), ARRAY_LEN(assets) };

    VkDescriptorSetLayout layouts[ARRAY_LEN(sets)];
    for (size_t i = 0; i < ARRAY_LEN(sets); i++) {
        layouts[i] = make_set_layout(gpu, VK_SHADER_STAGE_ALL_GRAPHICS, sets[i], counts[i]);
        VkDescriptorPool pool = make_pool(gpu, sets[i], counts[i], 1);
        scene->sets[i] = make_set(gpu, pool, layouts[i], sets[i], counts[i]);
    }
    scene->layout = gpu_pipeline_layout(gpu, ARRAY_LEN(layouts), layouts, 0, NULL);
}

/* A draw is a row of spheres, each with a material of its own. */
static void record_frame(VkCommandBuffer commands, const void *data)
{
    const struct scene *scene = data;
    begin_rendering(commands, &scene->target, true);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->layout, 0,
                            ARRAY_LEN(scene->sets), scene->sets, 0, NULL);
    vkCmdBindVertexBuffers(commands, 0, 1, &scene->vertices, &(VkDeviceSize){ 0 });
    vkCmdBindIndexBuffer(commands, scene->indices, 0, VK_INDEX_TYPE_UINT32);
    for (uint32_t first = 0; first < OBJECTS; first += COLUMNS)
        vkCmdDrawIndexed(commands, scene->index_count, COLUMNS, 0, 0, first);
    vkCmdEndRendering(commands);
}

void run_scene(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    VkExtent2D extent = { work->size, work->size / COLUMNS * ROWS };
    struct scene scene = { .target = make_target(gpu, extent) };
    make_sphere(gpu, MAX(work->size / 128, 3), &scene);
    make_sets(gpu, &scene);
    const VkVertexInputAttributeDescription attributes[] = {
        { 0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(struct vertex, position) },
        { 1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(struct vertex, uv) },
    };
    VkPipelineVertexInputStateCreateInfo input = {
        VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions =
            &(VkVertexInputBindingDescription){ .stride = sizeof(struct vertex) },
        .vertexAttributeDescriptionCount = ARRAY_LEN(attributes),
        .pVertexAttributeDescriptions = attributes,
    };
    scene.pipeline =
        make_raster_pipeline(work, (struct raster){ .vertex = "scene", .fragment = "scene" },
                             &scene.target, scene.layout, &input);

    print_device_time(work, NULL, record_frame, &scene);
    save_image(work, &scene.target.colour, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
}
