/* The mesh that is drawn and traced. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload/engine/engine.h"

enum { STRIP_ROWS = 4, LEAST_SIDE = 8, JOINTS_A_SIDE = 8 };

static struct sphere_vertex vertex_at(uint32_t column, uint32_t row, uint32_t side)
{
    float u = (float)column / (float)side, v = (float)row / (float)side;
    float around = 2 * (float)M_PI * u, down = 0.05f + 3.04f * v;
    float radius = 1 + 0.1f * sinf(7 * around) * sinf(9 * down);
    struct vec4 normal = { sinf(down) * cosf(around), cosf(down), sinf(down) * sinf(around), v };
    struct sphere_vertex vertex = {
        .position = { radius * normal.x, radius * normal.y, radius * normal.z, u },
        .normal = normal,
        .weights = { 0.4f, 0.3f, 0.2f, 0.1f },
    };
    uint32_t joint = row * JOINTS_A_SIDE / side * JOINTS_A_SIDE + column * JOINTS_A_SIDE / side;
    for (uint32_t i = 0; i < ARRAY_LEN(vertex.joints); i++)
        vertex.joints[i] = (joint + i) % SPHERE_JOINTS;
    return vertex;
}

struct sphere make_bumpy_sphere(uint32_t side)
{
    side = MAX(side / STRIP_ROWS * STRIP_ROWS, LEAST_SIDE);
    struct sphere sphere = { .vertex_count = (side + 1) * (side + 1),
                             .triangle_count = 2 * side * side };
    sphere.vertices = test_alloc(sphere.vertex_count, sizeof(*sphere.vertices));
    sphere.triangles = test_alloc(sphere.triangle_count, sizeof(*sphere.triangles));
    for (uint32_t i = 0; i < sphere.vertex_count; i++)
        sphere.vertices[i] = vertex_at(i % (side + 1), i / (side + 1), side);
    for (uint32_t quad = 0; quad < side * side; quad++) {
        uint32_t row = quad / STRIP_ROWS / side * STRIP_ROWS + quad % STRIP_ROWS;
        uint32_t i = row * (side + 1) + quad / STRIP_ROWS % side, below = i + side + 1;
        const uint32_t corners[] = { i, i + 1, below, i + 1, below + 1, below };
        memcpy(sphere.triangles + (size_t)2 * quad, corners, sizeof(corners));
    }
    return sphere;
}

void free_sphere(struct sphere *sphere)
{
    free(sphere->vertices);
    free(sphere->triangles);
}
