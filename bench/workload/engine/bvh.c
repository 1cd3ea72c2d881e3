/* Traces a ray a pixel through a bounding-volume hierarchy, all of it reached by device address. */
#include <math.h>
#include <stdlib.h>

#include "bench/workload/engine/engine.h"

enum { GROUP_SIDE = 8, LEAF_TRIANGLES = 4, COLUMNS = 4, ROWS = 3, INSTANCES = COLUMNS * ROWS * 2 };

/* A leaf has count triangles from first. Any other node has two children there. */
struct node {
    float low[3];
    uint32_t first;
    float high[3];
    uint32_t count;
};

struct instance {
    struct vec4 bounds;
    uint64_t nodes, indices, vertices, padding;
};

struct bvh {
    struct step step;
    struct {
        uint64_t instances;
        uint32_t count;
        VkExtent2D extent;
    } push;
};

struct order {
    const struct sphere *sphere;
    size_t axis;
};

static float coordinate(const struct sphere *sphere, uint32_t vertex, size_t axis)
{
    struct vec4 position = sphere->vertices[vertex].position;
    return (const float[]){ position.x, position.y, position.z }[axis];
}

static int compare_triangles(const void *left, const void *right, void *data)
{
    const struct order *order = data;
    float a = coordinate(order->sphere, *(const uint32_t *)left, order->axis);
    float b = coordinate(order->sphere, *(const uint32_t *)right, order->axis);
    return (a > b) - (a < b);
}

/* Returns the longest axis. */
static size_t fit_box(const struct sphere *sphere, struct node *node)
{
    size_t longest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        node->low[axis] = INFINITY;
        node->high[axis] = -INFINITY;
        for (uint32_t i = 0; i < 3 * node->count; i++) {
            float value = coordinate(sphere, sphere->triangles[node->first + i / 3][i % 3], axis);
            node->low[axis] = fminf(node->low[axis], value);
            node->high[axis] = fmaxf(node->high[axis], value);
        }
        if (node->high[axis] - node->low[axis] > node->high[longest] - node->low[longest])
            longest = axis;
    }
    return longest;
}

/* Sorts the sphere's triangles into the leaves. Returns how many nodes it takes. */
static uint32_t build_tree(const struct sphere *sphere, struct node *nodes)
{
    uint32_t count = 1;
    nodes[0] = (struct node){ .count = sphere->triangle_count };
    for (struct node *node = nodes; node < nodes + count; node++) {
        struct order order = { sphere, fit_box(sphere, node) };
        if (node->count <= LEAF_TRIANGLES)
            continue;
        qsort_r(sphere->triangles + node->first, node->count, sizeof(*sphere->triangles),
                compare_triangles, &order);
        uint32_t half = node->count / 2;
        nodes[count] = (struct node){ .first = node->first, .count = half };
        nodes[count + 1] =
            (struct node){ .first = node->first + half, .count = node->count - half };
        node->first = count;
        node->count = 0;
        count += 2;
    }
    return count;
}

static uint64_t upload(struct gpu *gpu, const void *contents, size_t size)
{
    return address_of(gpu, storage_buffer(gpu, contents, size).buffer.buffer);
}

/* A buffer for an eighth of the contents, in memory that has room for them all. */
static uint64_t upload_cut_short(struct gpu *gpu, const void *contents, size_t size)
{
    VkMemoryRequirements needs;
    VkBuffer buffer =
        gpu_unbound_buffer(gpu, size / 8, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | TRANSFERS, &needs);
    needs.size += size;
    VK_MUST(vkBindBufferMemory(gpu->device, buffer,
                               gpu_allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    fill_buffer(gpu, buffer, contents, size / 8);
    return address_of(gpu, buffer);
}

/* Two walls of spheres, each sphere with buffers of its own. */
static uint64_t make_instances(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    struct sphere sphere = make_bumpy_sphere(scaled_length(work, 128));
    struct node *nodes = test_alloc(sphere.triangle_count, 2 * sizeof(*nodes));
    uint32_t seed = 1, node_count = build_tree(&sphere, nodes);
    struct vec4 *points = test_alloc(sphere.vertex_count, sizeof(*points));
    for (uint32_t i = 0; i < sphere.vertex_count; i++)
        points[i] = sphere.vertices[i].position;

    struct instance instances[INSTANCES];
    for (uint32_t i = 0; i < INSTANCES; i++) {
        uint32_t column = i % COLUMNS, row = i / COLUMNS % ROWS, wall = i / COLUMNS / ROWS;
        struct vec4 shift = random_point(&seed, 0.4f, 0);
        instances[i] = (struct instance){
            .bounds = { ((float)column - 1.5f) * 1.8f + shift.x, ((float)row - 1) * 2.2f + shift.y,
                        5 + 2.5f * (float)wall, 1.11f },
            .nodes = upload(gpu, nodes, node_count * sizeof(*nodes)),
            .indices =
                upload(gpu, sphere.triangles, sphere.triangle_count * sizeof(*sphere.triangles)),
            .vertices = (work->overruns ? upload_cut_short : upload)(
                gpu, points, sphere.vertex_count * sizeof(*points)),
        };
    }
    free(points);
    free(nodes);
    free_sphere(&sphere);
    return upload(gpu, instances, sizeof(instances));
}

static void record_rays(VkCommandBuffer commands, const void *data)
{
    const struct bvh *bvh = data;
    bind_step(commands, &bvh->step);
    push(commands, bvh->step.layout, &bvh->push, sizeof(bvh->push));
    vkCmdDispatch(commands, groups_for(bvh->push.extent.width, GROUP_SIDE),
                  groups_for(bvh->push.extent.height, GROUP_SIDE), 1);
}

void run_bvh(struct workload *work)
{
    struct bvh bvh = { .push = { make_instances(work), INSTANCES,
                                 scaled_extent(work, 1920, 1080) } };
    struct resource result = storage_image(&work->gpu, bvh.push.extent);
    bvh.step = make_step(work, &result, 1);
    print_device_time(work, NULL, record_rays, &bvh);
    save_image(work, &result.image, VK_IMAGE_LAYOUT_GENERAL);
}
