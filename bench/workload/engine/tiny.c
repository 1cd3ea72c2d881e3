/* A long chain of small dispatches, each of which reads what the last wrote, as in inference. */
#include "bench/workload/engine/engine.h"

enum { GROUP_SIZE = 64, ELEMENTS = 4096, BUFFERS = 32 };

struct chain {
    struct resource buffers[BUFFERS];
    struct step step;
    struct set sets[BUFFERS];
    uint32_t length;
};

static void record_reset(VkCommandBuffer commands, const void *data)
{
    const struct chain *chain = data;
    clear_buffer(commands, &chain->buffers[0]);
}

static void record_chain(VkCommandBuffer commands, const void *data)
{
    const struct chain *chain = data;
    const struct {
        uint32_t count;
        float scale;
    } values = { ELEMENTS, 0.5f };
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, chain->step.pipeline);
    for (uint32_t i = 0; i < chain->length; i++) {
        bind_compute_set(commands, chain->step.layout, chain->sets[i % BUFFERS]);
        push(commands, chain->step.layout, &values, sizeof(values));
        vkCmdDispatch(commands, ELEMENTS / GROUP_SIZE, 1, 1);
        compute_barrier(commands);
    }
}

void run_tiny(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    uint32_t seed = 1;
    float values[ELEMENTS];
    for (size_t i = 0; i < ELEMENTS; i++)
        values[i] = random_between(&seed, -1, 1);
    struct resource bias = cut_short(work, storage_buffer(gpu, values, sizeof(values)));
    struct chain chain = { .length = scaled_length(work, 2000) };
    for (size_t i = 0; i < BUFFERS; i++)
        chain.buffers[i] = storage_buffer(gpu, NULL, sizeof(values));
    for (size_t i = 0; i < BUFFERS; i++) {
        const struct resource link[] = { chain.buffers[i], bias, chain.buffers[(i + 1) % BUFFERS] };
        if (i == 0)
            chain.step = make_step(work, link, ARRAY_LEN(link));
        chain.sets[i] = set_of(work, &chain.step.set_layout, link, ARRAY_LEN(link));
    }
    print_device_time(work, record_reset, record_chain, &chain);
    save_buffer(work, chain.buffers[0].buffer.buffer, sizeof(values));
}
