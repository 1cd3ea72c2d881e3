/* A Gaussian blur, across and then down. */
#include <math.h>

#include "bench/workload/engine/engine.h"

enum { GROUP_SIZE = 128, RADIUS = 12, WEIGHTS = 17 };

struct blur {
    struct step across;
    struct set down;
    VkExtent2D extent;
};

static void record_blur(VkCommandBuffer commands, const void *data)
{
    const struct blur *blur = data;
    uint32_t width = blur->extent.width, height = blur->extent.height;
    const uint32_t across[] = { width, height, 1, 0 }, down[] = { width, height, 0, 1 };
    bind_step(commands, &blur->across);
    push(commands, blur->across.layout, across, sizeof(across));
    vkCmdDispatch(commands, groups_for(width, GROUP_SIZE), height, 1);
    compute_barrier(commands);
    bind_compute_set(commands, blur->across.layout, blur->down);
    push(commands, blur->across.layout, down, sizeof(down));
    vkCmdDispatch(commands, groups_for(height, GROUP_SIZE), width, 1);
}

void run_blur(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    struct {
        uint32_t radius, padding[3];
        struct vec4 weights[WEIGHTS];
    } gaussian = { .radius = RADIUS };
    for (uint32_t i = 0; i < WEIGHTS; i++)
        gaussian.weights[i].x = expf((float)(i * i) / -50) / 12.4f;

    uint32_t seed = 1;
    struct blur blur = { .extent = scaled_extent(work, 3840, 2160) };
    struct resource kernel = cut_short(work, uniform_buffer(gpu, &gaussian, sizeof(gaussian)));
    struct resource between = storage_image(gpu, blur.extent);
    struct resource result = storage_image(gpu, blur.extent);
    const struct resource across[] = { kernel, wavy_texture(gpu, &seed, blur.extent), between };
    between.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    const struct resource down[] = { kernel, between, result };
    blur.across = make_step(work, across, ARRAY_LEN(across));
    blur.down = set_of(work, &blur.across.set_layout, down, ARRAY_LEN(down));

    print_device_time(work, NULL, record_blur, &blur);
    save_image(work, &result.image, VK_IMAGE_LAYOUT_GENERAL);
}
