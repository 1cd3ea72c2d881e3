/* Many tiny draws, each after binding another set: the cost is all on the CPU. In `draws` the set
 * has the draw's own sprite, and in `numbered` all of them, of which its first instance picks one.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload/workload.h"

/* In one frame, GPU-AV's set for each draw would exceed the mappings that lavapipe can have. */
enum { FRAMES = 10, COMMAND_BUFFERS = 10, DRAWS_EACH = 1000 };
enum { GRID = 32, SPRITES = GRID * GRID, SPRITE_PIXELS = 2, TEXTURES = 64, TEXTURE_SIDE = 4 };

struct sprite {
    float corners[3][4];
    uint8_t padding[208]; /* to the largest offset alignment that a device may ask for */
};

struct draws {
    bool are_numbered;
    struct target target;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorSet sets[SPRITES];
    VkCommandPool pool;
    VkCommandBuffer commands[COMMAND_BUFFERS];
};

struct cpu_ms {
    double record, submit, caller; /* of the program's own thread */
    double process;                /* with the threads of the driver and of any layer */
};

static VkBuffer make_sprites(struct gpu *gpu)
{
    struct sprite *sprites = test_alloc(SPRITES, sizeof(*sprites));
    for (uint32_t i = 0; i < SPRITES; i++) {
        uint32_t column = i % GRID, row = i / GRID;
        float side = 2.0f / GRID, x = side * (float)column - 1, y = side * (float)row - 1;
        sprites[i] = (struct sprite){
            .corners = { { x, y, 0, 0 }, { x, y + side, 0, 1 }, { x + side, y, 1, 0 } }
        };
    }
    VkBuffer buffer =
        local_buffer(gpu, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                     sprites, SPRITES * sizeof(*sprites));
    free(sprites);
    return buffer;
}

static void make_sets(struct workload *work, struct draws *draws)
{
    struct gpu *gpu = &work->gpu;
    const size_t seen = draws->are_numbered ? SPRITES - work->overruns : 1;
    VkDescriptorImageInfo textures[TEXTURES];
    make_textures(gpu, TEXTURE_SIDE, textures, TEXTURES);
    VkDescriptorBufferInfo sprite = { make_sprites(gpu), 0, seen * sizeof(struct sprite) };
    struct binding bindings[] = {
        { draws->are_numbered ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                              : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
          1, .buffers = &sprite },
        { VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, .images = textures },
    };
    uint32_t count = ARRAY_LEN(bindings);
    VkDescriptorSetLayout layout =
        make_set_layout(gpu, VK_SHADER_STAGE_ALL_GRAPHICS, bindings, count);
    VkDescriptorPool pool = make_pool(gpu, bindings, count, SPRITES);
    for (uint32_t i = 0; i < SPRITES; i++) {
        sprite.offset = draws->are_numbered ? 0 : i * sizeof(struct sprite);
        bindings[1].images = &textures[i % TEXTURES];
        draws->sets[i] = make_set(gpu, pool, layout, bindings, count);
    }
    draws->layout = gpu_pipeline_layout(gpu, 1, &layout, 0, NULL);
}

static void record_draws(const struct draws *draws, uint32_t index)
{
    VkCommandBuffer commands = draws->commands[index];
    gpu_begin_commands(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    begin_rendering(commands, &draws->target, index == 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, draws->pipeline);
    for (uint32_t i = index * DRAWS_EACH; i < (index + 1) * DRAWS_EACH; i++) {
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, draws->layout, 0, 1,
                                &draws->sets[i % SPRITES], 0, NULL);
        vkCmdDraw(commands, 3, 1, 0, draws->are_numbered ? i % SPRITES : 0);
    }
    vkCmdEndRendering(commands);
    gpu_barrier(commands);
    VK_MUST(vkEndCommandBuffer(commands));
}

/* Waiting and resetting count, since a layer reads its results back and frees its state there. */
static void finish_frame(struct gpu *gpu, const struct draws *draws)
{
    VkSubmitInfo submit = { VK_TYPE(SUBMIT_INFO), .commandBufferCount = COMMAND_BUFFERS,
                            .pCommandBuffers = draws->commands };
    VK_MUST(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
    VK_MUST(vkQueueWaitIdle(gpu->queue));
    VK_MUST(vkResetCommandPool(gpu->device, draws->pool, 0));
}

static struct cpu_ms time_round(struct gpu *gpu, const struct draws *draws)
{
    struct cpu_ms spent = { 0 };
    double process_start = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        double start = clock_ms(CLOCK_THREAD_CPUTIME_ID);
        for (uint32_t i = 0; i < COMMAND_BUFFERS; i++)
            record_draws(draws, i);
        double recorded = clock_ms(CLOCK_THREAD_CPUTIME_ID);
        finish_frame(gpu, draws);
        spent.record += recorded - start;
        spent.submit += clock_ms(CLOCK_THREAD_CPUTIME_ID) - recorded;
    }
    spent.caller = spent.record + spent.submit;
    spent.process = clock_ms(CLOCK_PROCESS_CPUTIME_ID) - process_start;
    return spent;
}

void run_draws(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    VkExtent2D extent = { GRID * SPRITE_PIXELS, GRID * SPRITE_PIXELS };
    struct draws draws = { strcmp(work->name, "numbered") == 0,
                           .target = make_target(gpu, extent) };
    make_sets(work, &draws);
    VkPipelineVertexInputStateCreateInfo none = { VK_TYPE(
        PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) };
    draws.pipeline =
        make_raster_pipeline(work, (struct raster){ .vertex = work->name, .fragment = "draws" },
                             &draws.target, draws.layout, &none);
    draws.pool = gpu_command_pool(gpu, 0);
    for (size_t i = 0; i < COMMAND_BUFFERS; i++)
        draws.commands[i] = gpu_allocate_commands(gpu, draws.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    struct cpu_ms best = time_round(gpu, &draws);
    for (uint32_t round = 1; round < work->rounds; round++) {
        struct cpu_ms now = time_round(gpu, &draws);
        best = (struct cpu_ms){ fmin(best.record, now.record), fmin(best.submit, now.submit),
                                fmin(best.caller, now.caller), fmin(best.process, now.process) };
    }
    printf("\"draws\":%d,\"record_ms\":%.3f,\"submit_ms\":%.3f,\"caller_ms\":%.3f,"
           "\"process_ms\":%.3f,",
           FRAMES * COMMAND_BUFFERS * DRAWS_EACH, best.record, best.submit, best.caller,
           best.process);
    save_image(work, &draws.target.colour, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
}
