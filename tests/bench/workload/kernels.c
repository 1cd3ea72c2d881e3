/* The compute kernels, each over a square grid. "overrun" is "stream" with one buffer bound too
 * short: a layer that says nothing about it is not checking, and its times mean nothing. */
#include <stdlib.h>
#include <string.h>

#include "tests/bench/workload/workload.h"

enum { GROUP_SIDE = 16, BINDLESS_BUFFERS = 16, IDLE_BUFFERS = 1024, IDLE_SIZE = 256 };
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

/* The address ranges among which a checked pointer has to be found. */
static void make_idle_buffers(struct gpu *gpu)
{
    VkBufferCreateInfo info = { VK_TYPE(BUFFER_CREATE_INFO), .size = IDLE_SIZE,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                         VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT };
    VkBuffer buffers[IDLE_BUFFERS];
    for (size_t i = 0; i < IDLE_BUFFERS; i++)
        GPU_CREATE(gpu, Buffer, &info, &buffers[i]);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffers[0], &needs);
    /* With gaps, so that no layer can merge them. */
    VkDeviceSize stride = 2 * MAX(needs.alignment, IDLE_SIZE);
    needs.size = stride * IDLE_BUFFERS;
    VkDeviceMemory memory = allocate_local(gpu, needs);
    for (size_t i = 0; i < IDLE_BUFFERS; i++) {
        VK_MUST(vkBindBufferMemory(gpu->device, buffers[i], memory, i * stride));
        VkBufferDeviceAddressInfo whose = { VK_TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                            .buffer = buffers[i] };
        vkGetBufferDeviceAddress(gpu->device, &whose);
    }
}

/* Small whole numbers: every sum is exact, however a compiler orders or fuses it. */
static struct gpu_buffer make_input(struct gpu *gpu, size_t count, uint32_t seed)
{
    float *values = test_alloc(count, sizeof(*values));
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_below(&seed, 16);
    struct gpu_buffer buffer =
        local_buffer(gpu, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, values, count * sizeof(*values));
    free(values);
    return buffer;
}

static void make_pipeline(struct workload *work, const char *shader, VkDescriptorSetLayout set,
                          struct kernel *kernel)
{
    VkPushConstantRange range = { VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(kernel->push) };
    VkPipelineLayoutCreateInfo layout = { VK_TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                          .pSetLayouts = &set, .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &range };
    GPU_CREATE(&work->gpu, PipelineLayout, &layout, &kernel->layout);
    VkComputePipelineCreateInfo info = { VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                         .stage =
                                             load_stage(work, shader, VK_SHADER_STAGE_COMPUTE_BIT),
                                         .layout = kernel->layout };
    VK_MUST(vkCreateComputePipelines(work->gpu.device, VK_NULL_HANDLE, 1, &info, NULL,
                                     &kernel->pipeline));
    gpu_own(&work->gpu, "vkDestroyPipeline", (uint64_t)kernel->pipeline);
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
    struct kernel kernel = { .push.side = work->size };
    size_t cells = (size_t)work->size * work->size, size = cells * sizeof(float);
    make_idle_buffers(gpu);
    VkDescriptorBufferInfo buffers[BUFFER_COUNT];
    for (uint32_t i = 0; i < BUFFER_COUNT; i++) {
        struct gpu_buffer buffer =
            i == OUTPUT ? local_buffer(gpu, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, NULL, size)
                        : make_input(gpu, i < FIRST_BINDLESS ? cells : cells / BINDLESS_BUFFERS, i);
        buffers[i] = (VkDescriptorBufferInfo){ buffer.handle, 0, VK_WHOLE_SIZE };
        if (i == INPUT_A)
            kernel.push.address = buffer.address;
    }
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

    print_device_time(work, record_kernel, &kernel);
    save_buffer(work, buffers[OUTPUT].buffer, size);
}
