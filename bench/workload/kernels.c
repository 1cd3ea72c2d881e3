/* The compute kernels, each over a square grid. "overrun" is "stream" with one buffer bound too
 * short: a layer that says nothing about it is not checking, and its times mean nothing. */
#include <stdlib.h>
#include <string.h>

#include "bench/workload/workload.h"

enum { GROUP_SIDE = 16, BINDLESS_BUFFERS = 16, CROWD = 1024, IDLE_SIZE = 256 };
enum { INPUT_A, INPUT_B, OUTPUT, FIRST_BINDLESS, BUFFER_COUNT = FIRST_BINDLESS + BINDLESS_BUFFERS };

struct kernel {
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorSet set;
    struct {
        uint32_t side, padding;
        uint64_t address;
    } push;
};

/* A search takes longer for some addresses than for others, and a driver's choice of them varies.
 * So the buffer lies in the middle of many idle ones, with gaps that keep them from being merged.
 */
static struct gpu_buffer make_buffer_in_crowd(struct gpu *gpu, size_t size)
{
    VkBuffer buffers[CROWD];
    VkDeviceSize offsets[CROWD], end = 0;
    VkMemoryRequirements needs;
    for (size_t i = 0; i < CROWD; i++) {
        buffers[i] = gpu_unbound_buffer(gpu, i == CROWD / 2 ? size : IDLE_SIZE,
                                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | TRANSFERS, &needs);
        offsets[i] = (end / needs.alignment + 1) * needs.alignment;
        end = offsets[i] + needs.size;
    }
    needs.size = end;
    VkDeviceMemory memory = gpu_allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    uint64_t addresses[CROWD];
    for (size_t i = 0; i < CROWD; i++) {
        VK_MUST(vkBindBufferMemory(gpu->device, buffers[i], memory, offsets[i]));
        VkBufferDeviceAddressInfo whose = { VK_TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                            .buffer = buffers[i] };
        addresses[i] = vkGetBufferDeviceAddress(gpu->device, &whose);
    }
    return (struct gpu_buffer){ .handle = buffers[CROWD / 2], .address = addresses[CROWD / 2] };
}

/* Small whole numbers: every sum is exact, however a compiler orders or fuses it. */
static float *make_values(size_t count)
{
    float *values = test_alloc(count, sizeof(*values));
    uint32_t seed = 1;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_below(&seed, 16);
    return values;
}

/* Returns the address of the first input. */
static uint64_t make_buffers(struct gpu *gpu, size_t cells, VkDescriptorBufferInfo *buffers)
{
    /* Each input starts one value further on. */
    float *values = make_values(cells + BUFFER_COUNT);
    size_t size = cells * sizeof(*values);
    struct gpu_buffer first = make_buffer_in_crowd(gpu, size);
    fill_buffer(gpu, first.handle, values, size);
    buffers[INPUT_A] = (VkDescriptorBufferInfo){ first.handle, 0, VK_WHOLE_SIZE };
    for (size_t i = INPUT_B; i < BUFFER_COUNT; i++) {
        VkBuffer buffer =
            local_buffer(gpu, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, i == OUTPUT ? NULL : values + i,
                         i < FIRST_BINDLESS ? size : size / BINDLESS_BUFFERS);
        buffers[i] = (VkDescriptorBufferInfo){ buffer, 0, VK_WHOLE_SIZE };
    }
    free(values);
    return first.address;
}

static void make_pipeline(struct workload *work, const char *shader, VkDescriptorSetLayout set,
                          struct kernel *kernel)
{
    VkPushConstantRange range = { VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(kernel->push) };
    kernel->layout = gpu_pipeline_layout(&work->gpu, 1, &set, 1, &range);
    kernel->pipeline = make_compute_pipeline(work, shader, kernel->layout);
}

static void record_kernel(VkCommandBuffer commands, const void *data)
{
    const struct kernel *kernel = data;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1,
                            &kernel->set, 0, NULL);
    vkCmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof(kernel->push), &kernel->push);
    vkCmdDispatch(commands, kernel->push.side / GROUP_SIDE, kernel->push.side / GROUP_SIDE, 1);
}

void run_kernel(struct workload *work)
{
    struct gpu *gpu = &work->gpu;
    size_t cells = (size_t)work->size * work->size, size = cells * sizeof(float);
    VkDescriptorBufferInfo buffers[BUFFER_COUNT];
    struct kernel kernel = { .push = { .side = work->size,
                                       .address = make_buffers(gpu, cells, buffers) } };
    bool overrun = strcmp(work->name, "overrun") == 0;
    if (overrun)
        buffers[INPUT_B].range = size - sizeof(float);

    const struct binding bindings[] = {
        { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, .buffers = &buffers[INPUT_A] },
        { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, .buffers = &buffers[INPUT_B] },
        { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, .buffers = &buffers[OUTPUT] },
        { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BINDLESS_BUFFERS,
          .buffers = &buffers[FIRST_BINDLESS] },
    };
    uint32_t count = ARRAY_LEN(bindings);
    VkDescriptorSetLayout layout =
        make_set_layout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, bindings, count);
    kernel.set = make_set(gpu, make_pool(gpu, bindings, count, 1), layout, bindings, count);
    make_pipeline(work, overrun ? "stream" : work->name, layout, &kernel);

    print_device_time(work, NULL, record_kernel, &kernel);
    save_buffer(work, buffers[OUTPUT].buffer, size);
}
