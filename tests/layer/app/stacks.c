/* Mistakes on the host, each in a function of its own, for stacks to lead to. The tests find a
 * line by its comment. */
#include <stdio.h>

#include "app.h"

/* The effect after the call keeps that from becoming a jump, which would leave no frame. */
#define FRAME __attribute__((noinline))
static _Thread_local volatile unsigned calls;

static FRAME struct buffer load_mesh(struct app *app)
{
    const struct buffer mesh = make_buffer(app, 4, 500, 0); /* creates */
    calls++;
    return mesh;
}

static FRAME void bind_mesh(const struct probe *probe, VkBuffer mesh)
{
    write_buffer(probe->app, probe->set, STORAGE, 0, mesh, VK_WHOLE_SIZE); /* writes */
    calls++;
}

static FRAME void unload_mesh(struct app *app, uint64_t handle)
{
    gpu_destroy(&app->gpu, handle); /* destroys */
    calls++;
}

static inline __attribute__((always_inline)) void dispatch(VkCommandBuffer commands)
{
    vkCmdDispatch(commands, 1, 1, 1); /* records */
    calls++;
}

static FRAME void draw_mesh(const struct probe *probe, uint32_t element, uint32_t word)
{
    probe_bind(probe);
    probe_push(probe, element, word);
    dispatch(probe->app->commands); /* inlines */
    gpu_barrier(probe->app->commands);
}

static FRAME void copy_descriptor(const struct probe *probe)
{
    const VkCopyDescriptorSet copy = { VK_TYPE(COPY_DESCRIPTOR_SET), .srcSet = probe->set,
                                       .dstSet = probe->set, .dstArrayElement = 1,
                                       .descriptorCount = 1 };
    vkUpdateDescriptorSets(probe->app->gpu.device, 0, NULL, 1, &copy); /* copies */
    calls++;
}

/* mesh [.VARIANT] [buffer|memory] [copied] [paused] [second-shader]: frees that, or else reads past
 * the end. It does so twice. */
static void mesh(struct app *app)
{
    const char *first = app->arguments[0];
    const struct probe probe = probe_make(app, first && *first == '.' ? first : "", PROBE_SHAPE);
    probe_fill(&probe);
    const struct buffer buffer = load_mesh(app);
    bind_mesh(&probe, buffer.handle);
    if (asked_for(app, "buffer"))
        unload_mesh(app, (uint64_t)buffer.handle);
    if (asked_for(app, "memory"))
        unload_mesh(app, (uint64_t)buffer.memory);
    if (asked_for(app, "copied"))
        copy_descriptor(&probe);
    if (asked_for(app, "paused"))
        pause_for_input();
    if (asked_for(app, "second-shader"))
        probe_make(app, ".lone", SHAPE(STORAGE, 1));
    for (int frame = 0; frame < 2; frame++) {
        draw_mesh(&probe, asked_for(app, "copied"), 4);
        flush(app);
        puts("waited");
    }
}

const struct scenario stack_scenarios[] = {
    { "mesh", mesh, VULKAN_1(3) },
    { 0 },
};
