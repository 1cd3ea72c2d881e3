/* A small engine with a shim. It counts scores in a histogram, with one dispatch for each.
 *
 *     shim histogram.spv SCORE...
 *
 * It exits with 1 if the shader made an error, and with 2 if it could not run. Start with shim.c:
 * apart from the calls to it, this file is plain Vulkan. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu.h"
#include "shim.h"

enum { SCORE_BINDING, HISTOGRAM_BINDING, BINDING_COUNT };
enum { MAX_SCORES = 1000, BIN_COUNT = 10, MAX_CODE_SIZE = 1 << 20 };
/* No device asks for more alignment of a descriptor's offset. */
enum { SLOT_SIZE = 256 };

static const struct spvd_binding bindings[BINDING_COUNT] = {
    { .binding = SCORE_BINDING, .type = SPVD_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC, .count = 1 },
    { .binding = HISTOGRAM_BINDING, .type = SPVD_DESCRIPTOR_STORAGE_BUFFER, .count = 1 },
};

struct engine {
    struct gpu gpu;
    struct shim shim;
    struct buffer data; /* a slot for each score, and then the bins */
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

static size_t read_shader(const char *path, void *code)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        fail(path, strerror(errno));
    size_t size = fread(code, 1, MAX_CODE_SIZE, file);
    if (!feof(file))
        fail(path, ferror(file) ? strerror(errno) : "too large for this example");
    fclose(file);
    return size;
}

static uint32_t parse_score(const char *text)
{
    char *end;
    long score = strtol(text, &end, 10);
    if (end == text || *end != '\0' || score < 0 || score > 100)
        fail(text, "a score is a number from 0 to 100");
    return (uint32_t)score;
}

static void create_set(struct engine *engine)
{
    VkDevice device = engine->gpu.device;
    VkDescriptorSetLayoutBinding layout_bindings[BINDING_COUNT];
    VkDescriptorPoolSize sizes[BINDING_COUNT];
    for (uint32_t i = 0; i < BINDING_COUNT; i++) {
        sizes[i] = (VkDescriptorPoolSize){ (VkDescriptorType)bindings[i].type, bindings[i].count };
        layout_bindings[i] = (VkDescriptorSetLayoutBinding){
            .binding = bindings[i].binding,
            .descriptorType = sizes[i].type,
            .descriptorCount = sizes[i].descriptorCount,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        };
    }
    const VkDescriptorSetLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = BINDING_COUNT,
        .pBindings = layout_bindings,
    };
    VK_CHECK(vkCreateDescriptorSetLayout(device, &layout_info, NULL, &engine->set_layout));

    const VkDescriptorPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = BINDING_COUNT,
        .pPoolSizes = sizes,
    };
    VK_CHECK(vkCreateDescriptorPool(device, &pool_info, NULL, &engine->pool));
    const VkDescriptorSetAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = engine->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &engine->set_layout,
    };
    VK_CHECK(vkAllocateDescriptorSets(device, &allocation, &engine->set));
}

static void write_descriptor(struct engine *engine, uint32_t binding, VkDeviceSize offset,
                             VkDeviceSize range)
{
    const VkDescriptorBufferInfo info = { engine->data.handle, offset, range };
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = engine->set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = (VkDescriptorType)bindings[binding].type,
        .pBufferInfo = &info,
    };
    vkUpdateDescriptorSets(engine->gpu.device, 1, &write, 0, NULL);
    shim_write_descriptor(&engine->shim, binding, engine->data.size, &info);
}

static void create_pipeline(struct engine *engine, const void *code, size_t code_size)
{
    VkDevice device = engine->gpu.device;
    /* A stage has only one range, for the shader's own constants and for the root's address. */
    const VkPushConstantRange range = { VK_SHADER_STAGE_COMPUTE_BIT, 0, ROOT_OFFSET + ROOT_BYTES };
    const VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &engine->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    VK_CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &engine->layout));

    const VkShaderModuleCreateInfo module_info = shim_instrument(&engine->shim, code, code_size);
    VkShaderModule module;
    VK_CHECK(vkCreateShaderModule(device, &module_info, NULL, &module));
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.module = module,
        .stage.pName = "main",
        .layout = engine->layout,
    };
    VK_CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &engine->pipeline));
    vkDestroyShaderModule(device, module, NULL);
}

static void count_scores(struct engine *engine, uint32_t score_count)
{
    const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    const VkMemoryBarrier bins_written = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask =
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    VkCommandBuffer commands = gpu_begin(&engine->gpu);
    vkCmdBindPipeline(commands, compute, engine->pipeline);
    for (uint32_t i = 0; i < score_count; i++) {
        uint32_t offset = i * SLOT_SIZE;
        vkCmdBindDescriptorSets(commands, compute, engine->layout, 0, 1, &engine->set, 1, &offset);
        shim_push_root(&engine->shim, commands, engine->layout, i);
        vkCmdDispatch(commands, 1, 1, 1);
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                             VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
                             1, &bins_written, 0, NULL, 0, NULL);
    }
    shim_end_commands(commands);
    gpu_finish(&engine->gpu, commands);
    shim_report(&engine->shim);
}

static void destroy_engine(struct engine *engine)
{
    VkDevice device = engine->gpu.device;
    vkDestroyPipeline(device, engine->pipeline, NULL);
    vkDestroyPipelineLayout(device, engine->layout, NULL);
    vkDestroyDescriptorPool(device, engine->pool, NULL);
    vkDestroyDescriptorSetLayout(device, engine->set_layout, NULL);
    buffer_destroy(&engine->gpu, &engine->data);
    shim_destroy(&engine->gpu, &engine->shim);
    gpu_destroy(&engine->gpu);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc - 2 > MAX_SCORES)
        fail("usage", "shim histogram.spv SCORE...");
    static uint32_t code[MAX_CODE_SIZE / sizeof(uint32_t)];
    size_t code_size = read_shader(argv[1], code);
    uint32_t score_count = (uint32_t)argc - 2;
    uint32_t scores[MAX_SCORES];
    for (uint32_t i = 0; i < score_count; i++)
        scores[i] = parse_score(argv[2 + i]);
    size_t bins_offset = score_count * SLOT_SIZE;
    uint32_t bins[BIN_COUNT];

    struct engine engine = { .gpu = gpu_create() };
    engine.shim = shim_create(&engine.gpu, bindings, BINDING_COUNT);
    engine.data = buffer_create(&engine.gpu, bins_offset + sizeof(bins));
    shim_set_ranges(&engine.shim, &(struct spvd_range){ engine.data.address, engine.data.size }, 1);
    for (uint32_t i = 0; i < score_count; i++)
        memcpy(engine.data.bytes + i * SLOT_SIZE, &scores[i], sizeof(scores[i]));

    create_set(&engine);
    write_descriptor(&engine, SCORE_BINDING, 0, sizeof(uint32_t));
    write_descriptor(&engine, HISTOGRAM_BINDING, bins_offset, VK_WHOLE_SIZE);
    create_pipeline(&engine, code, code_size);
    count_scores(&engine, score_count);

    memcpy(bins, engine.data.bytes + bins_offset, sizeof(bins));
    for (uint32_t i = 0; i < BIN_COUNT; i++)
        printf("%u%c", bins[i], i + 1 < BIN_COUNT ? ' ' : '\n');
    int exit_status = engine.shim.error_count > 0 ? 1 : 0;
    destroy_engine(&engine);
    return exit_status;
}
