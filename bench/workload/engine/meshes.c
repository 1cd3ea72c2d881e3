/* Many objects drawn from front to back, a draw each: either coarse ones, deep and richly shaded,
 * or dense ones with trivial shading. */
#include <stdlib.h>

#include "bench/workload/engine/engine.h"

enum {
    LAMPS = 4,
    MAX_LAMPS = 8,
    TEXTURES = 12,
    TEXTURE_SIDE = 128,
    MATERIALS = 16,
    DRAWS_A_MATERIAL = 8
};

struct style {
    struct raster drawing;
    bool is_dense;
    uint32_t attributes; /* with none, the shader pulls the vertex and the object by address */
};

struct frame {
    struct mat4 to_clip;
    struct vec4 eye, ambient;
    uint32_t lamp_count, padding[3];
    struct {
        struct vec4 position_and_range, colour;
    } lamps[MAX_LAMPS];
};

struct object {
    struct mat4 to_world;
    uint32_t first_bone;
    uint8_t padding[188]; /* to the largest offset alignment that a device may ask for */
};

struct meshes {
    struct style style;
    struct target target;
    VkPipelineLayout layout;
    VkPipeline pipeline, prepass;
    struct set frame, materials[MATERIALS];
    VkBuffer vertices, indices;
    uint64_t vertices_at, objects_at;
    uint32_t count, index_count;
};

static struct resource make_frame(struct gpu *gpu, uint32_t *seed)
{
    struct frame frame = {
        .to_clip = { { { .x = 0.9f }, { .y = 1.6f }, { .z = 1.001f, .w = 1 }, { .z = -0.1f } } },
        .ambient = { 0.2f, 0.2f, 0.2f, 0 },
        .lamp_count = LAMPS,
    };
    for (size_t i = 0; i < MAX_LAMPS; i++) {
        struct vec4 at = random_point(seed, 9, 60);
        frame.lamps[i].position_and_range = (struct vec4){ at.x, at.y, (at.z + 9) / 2, at.w };
        frame.lamps[i].colour = (struct vec4){ 2, 2, 2, 0 };
    }
    return uniform_buffer(gpu, &frame, sizeof(frame));
}

static struct resource make_objects(struct gpu *gpu, uint32_t *seed, const struct meshes *meshes)
{
    struct object *objects = test_alloc(meshes->count, sizeof(*objects));
    for (uint32_t i = 0; i < meshes->count; i++) {
        float z = 10 + 20 * (float)i / (float)meshes->count;
        struct vec4 at = random_point(seed, z, 0);
        objects[i].to_world =
            placement(z * (meshes->style.is_dense ? 0.03f : 0.11f), 1.1f * at.x, 0.6f * at.y, z);
        objects[i].first_bone = i * SPHERE_JOINTS;
    }
    struct resource buffer = uniform_buffer(gpu, objects, meshes->count * sizeof(*objects));
    buffer.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    buffer.buffer.range = sizeof(*objects);
    buffer.parts = meshes->count;
    free(objects);
    return buffer;
}

static struct resource make_bones(struct gpu *gpu, uint32_t *seed, uint32_t count)
{
    struct mat4 *bones = test_alloc(count, sizeof(*bones));
    for (uint32_t i = 0; i < count; i++) {
        struct vec4 change = random_point(seed, 0.05f, 0);
        bones[i] = placement(1 + change.z, change.x, change.y, 0);
    }
    struct resource buffer = storage_buffer(gpu, bones, count * sizeof(*bones));
    free(bones);
    return buffer;
}

static void make_materials(struct workload *work, uint32_t *seed, VkDescriptorSetLayout *layout,
                           struct meshes *meshes)
{
    struct gpu *gpu = &work->gpu;
    struct resource textures[TEXTURES];
    for (size_t i = 0; i < TEXTURES; i++)
        textures[i] = wavy_texture(gpu, seed, (VkExtent2D){ TEXTURE_SIDE, TEXTURE_SIDE });
    for (size_t i = 0; i < MATERIALS; i++) {
        const struct {
            struct vec4 tint;
            float roughness, metalness, cutoff, padding;
        } material = { { 1, random_between(seed, 0.5f, 1), 1, 1 }, 0.8f, 0.3f, 0.25f, 0 };
        const struct resource resources[] = { uniform_buffer(gpu, &material, sizeof(material)),
                                              textures[i % TEXTURES], textures[(i + 4) % TEXTURES],
                                              textures[(i + 8) % TEXTURES] };
        meshes->materials[i] = set_of(work, layout, resources, ARRAY_LEN(resources));
    }
}

static void make_sets(struct workload *work, struct meshes *meshes)
{
    struct gpu *gpu = &work->gpu;
    uint32_t seed = 1;
    struct resource frame = make_frame(gpu, &seed);
    struct resource objects = make_objects(gpu, &seed, meshes);
    struct resource bones = make_bones(gpu, &seed, meshes->count * SPHERE_JOINTS);
    const struct resource shared[] = { cut_short(work, frame), objects, cut_short(work, bones) };
    VkDescriptorSetLayout layouts[2] = { 0 };
    meshes->frame = set_of(work, &layouts[0], shared, ARRAY_LEN(shared));
    make_materials(work, &seed, &layouts[1], meshes);
    meshes->layout = layout_of(work, layouts, ARRAY_LEN(layouts));
    meshes->objects_at = address_of(gpu, objects.buffer.buffer);
}

static void make_geometry(struct workload *work, struct meshes *meshes)
{
    struct gpu *gpu = &work->gpu;
    struct sphere sphere = make_bumpy_sphere(scaled_length(work, meshes->style.is_dense ? 96 : 16));
    meshes->vertices = local_buffer(gpu, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, sphere.vertices,
                                    sphere.vertex_count * sizeof(*sphere.vertices));
    meshes->indices = local_buffer(gpu, VK_BUFFER_USAGE_INDEX_BUFFER_BIT, sphere.triangles,
                                   sphere.triangle_count * sizeof(*sphere.triangles));
    meshes->vertices_at = address_of(gpu, meshes->vertices);
    meshes->index_count = 3 * sphere.triangle_count;
    free_sphere(&sphere);
}

static void make_pipelines(struct workload *work, struct meshes *meshes)
{
    const VkVertexInputAttributeDescription attributes[] = {
        { 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(struct sphere_vertex, position) },
        { 1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(struct sphere_vertex, normal) },
        { 2, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(struct sphere_vertex, weights) },
        { 3, 0, VK_FORMAT_R32G32B32A32_UINT, offsetof(struct sphere_vertex, joints) },
    };
    const VkVertexInputBindingDescription binding = { .stride = sizeof(struct sphere_vertex) };
    VkPipelineVertexInputStateCreateInfo input = {
        VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .vertexBindingDescriptionCount = meshes->style.attributes != 0,
        .pVertexBindingDescriptions = &binding,
        .vertexAttributeDescriptionCount = meshes->style.attributes,
        .pVertexAttributeDescriptions = attributes,
    };
    struct raster drawing = meshes->style.drawing;
    meshes->pipeline = make_raster_pipeline(work, drawing, &meshes->target, meshes->layout, &input);
    if (drawing.pass != RASTER_AFTER_PREPASS)
        return;
    drawing.pass = RASTER_PREPASS;
    meshes->prepass = make_raster_pipeline(work, drawing, &meshes->target, meshes->layout, &input);
}

static void draw_all(VkCommandBuffer commands, const struct meshes *meshes, VkPipeline pipeline,
                     bool clear)
{
    bool pulls = meshes->style.attributes == 0;
    begin_rendering(commands, &meshes->target, clear);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindVertexBuffers(commands, 0, 1, &meshes->vertices, &(VkDeviceSize){ 0 });
    vkCmdBindIndexBuffer(commands, meshes->indices, 0, VK_INDEX_TYPE_UINT32);
    for (uint32_t i = 0; i < meshes->count; i++) {
        uint32_t offset = i * sizeof(struct object);
        const struct set sets[] = { meshes->frame,
                                    meshes->materials[i / DRAWS_A_MATERIAL % MATERIALS] };
        const uint64_t addresses[] = { meshes->vertices_at, meshes->objects_at + offset };
        if (!pulls || i == 0)
            bind_sets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, meshes->layout, sets,
                      ARRAY_LEN(sets), i);
        if (pulls)
            push(commands, meshes->layout, addresses, sizeof(addresses));
        vkCmdDrawIndexed(commands, meshes->index_count, 1, 0, 0, 0);
    }
    vkCmdEndRendering(commands);
}

static void record_prepass(VkCommandBuffer commands, const void *data)
{
    const struct meshes *meshes = data;
    draw_all(commands, meshes, meshes->prepass, true);
}

static void record_frame(VkCommandBuffer commands, const void *data)
{
    const struct meshes *meshes = data;
    draw_all(commands, meshes, meshes->pipeline, !meshes->prepass);
}

static void run_meshes(struct workload *work, struct style style)
{
    struct meshes meshes = {
        .style = style,
        .target = make_target(&work->gpu, scaled_extent(work, 1920, 1080)),
        .count = scaled_length(work, style.is_dense ? 200 : 600),
    };
    make_geometry(work, &meshes);
    make_sets(work, &meshes);
    make_pipelines(work, &meshes);
    print_device_time(work, meshes.prepass ? record_prepass : NULL, record_frame, &meshes);
    save_image(work, &meshes.target.colour, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
}

void run_forward(struct workload *work)
{
    run_meshes(work, (struct style){ { "mesh", "mesh", RASTER_ONLY_PASS }, .attributes = 2 });
}

void run_foliage(struct workload *work)
{
    run_meshes(work, (struct style){ { "mesh", "cutout", RASTER_ONLY_PASS }, .attributes = 2 });
}

void run_prepassed(struct workload *work)
{
    run_meshes(work, (struct style){ { "mesh", "cutout", RASTER_AFTER_PREPASS }, .attributes = 2 });
}

void run_skin(struct workload *work)
{
    run_meshes(work, (struct style){
                         { "skin", "flat", RASTER_ONLY_PASS }, .is_dense = true, .attributes = 4 });
}

void run_pull(struct workload *work)
{
    run_meshes(work, (struct style){
                         { "pull", "flat", RASTER_ONLY_PASS }, .is_dense = true, .attributes = 0 });
}
