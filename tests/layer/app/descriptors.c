/* The ways in which descriptors get their contents. */
#include <stdio.h>

#include "app.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define PARTIAL VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT

static VkWriteDescriptorSet write_of(VkDescriptorSet set, uint32_t first, uint32_t count,
                                     const VkDescriptorBufferInfo *inputs)
{
    return (VkWriteDescriptorSet){
        VK_TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,
        .dstArrayElement = first,      .descriptorCount = count,
        .descriptorType = STORAGE,     .pBufferInfo = inputs,
    };
}

/* The write and the copy each run on from one binding of two descriptors into the next. */
static void copied(struct app *app)
{
    const struct set_shape *halves = SHAPE(STORAGE, 2, .more_bindings = 1);
    struct probe probe = probe_make(app, "", PROBE_SHAPE);
    VkDescriptorBufferInfo inputs[4];
    probe_inputs(app, inputs);
    VkWriteDescriptorSet write =
        write_of(make_set(app, make_set_layout(app, halves), halves), 0, 4, inputs);
    VkCopyDescriptorSet copy = { VK_TYPE(COPY_DESCRIPTOR_SET), .srcSet = write.dstSet,
                                 .dstSet = probe.set, .descriptorCount = 4 };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 1, &copy);
    probe_bind(&probe);
    look_twice(&probe);
}

struct template_data {
    uint64_t padding;
    struct {
        VkDescriptorBufferInfo info;
        uint64_t padding;
    } rows[4];
};

static VkDescriptorUpdateTemplate make_template(const struct probe *probe,
                                                struct template_data *data)
{
    VkDescriptorBufferInfo inputs[4];
    probe_inputs(probe->app, inputs);
    for (size_t i = 0; i < 4; i++)
        data->rows[i].info = inputs[i];
    VkDescriptorUpdateTemplateCreateInfo info = {
        VK_TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO),
        .descriptorUpdateEntryCount = 1,
        .pDescriptorUpdateEntries =
            &(VkDescriptorUpdateTemplateEntry){
                0, 0, 4, STORAGE, offsetof(struct template_data, rows), sizeof(data->rows[0]) },
        .templateType = probe->set ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET
                                   : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
        .descriptorSetLayout = probe->set_layout,
        .pipelineBindPoint = COMPUTE,
        .pipelineLayout = probe->layout,
        .set = 1,
    };
    VkDescriptorUpdateTemplate template;
    GPU_CREATE(&probe->app->gpu, DescriptorUpdateTemplate, &info, &template);
    return template;
}

static void templated(struct app *app)
{
    struct probe probe = probe_make(app, "", PROBE_SHAPE);
    struct template_data data = { 0 };
    vkUpdateDescriptorSetWithTemplate(app->gpu.device, probe.set, make_template(&probe, &data),
                                      &data);
    probe_bind(&probe);
    look_twice(&probe);
}

static void pushed_template(struct app *app)
{
    struct probe probe = probe_make(app, "", PUSHED_SHAPE);
    struct template_data data = { 0 };
    probe_bind(&probe);
    GPU_CALL(&app->gpu, vkCmdPushDescriptorSetWithTemplateKHR, app->commands,
             make_template(&probe, &data), probe.layout, 1, &data);
    look_twice(&probe);
}

/* The second push changes one descriptor, for later dispatches alone. */
static void pushed(struct app *app)
{
    struct probe probe = probe_make(app, "", PUSHED_SHAPE);
    VkDescriptorBufferInfo inputs[4];
    probe_inputs(app, inputs);
    probe_bind(&probe);
    VkWriteDescriptorSet write = write_of(VK_NULL_HANDLE, 0, 4, inputs);
    GPU_CALL(&app->gpu, vkCmdPushDescriptorSetKHR, app->commands, COMPUTE, probe.layout, 1, 1,
             &write);
    look_twice(&probe);
    look(&probe, 0, 14);
    write = write_of(VK_NULL_HANDLE, 0, 1, &inputs[2]);
    GPU_CALL(&app->gpu, vkCmdPushDescriptorSetKHR, app->commands, COMPUTE, probe.layout, 1, 1,
             &write);
    look(&probe, 0, 13);
    look(&probe, 0, 14);
    look(&probe, 3, 0);
}

/* A push after the interruption changes the first descriptor alone. */
static void pushed_and_interrupted(struct app *app)
{
    struct probe probe = probe_make(app, "", PUSHED_SHAPE);
    VkDescriptorBufferInfo inputs[4];
    probe_inputs(app, inputs);
    probe_bind(&probe);
    VkWriteDescriptorSet write = write_of(VK_NULL_HANDLE, 0, 4, inputs);
    GPU_CALL(&app->gpu, vkCmdPushDescriptorSetKHR, app->commands, COMPUTE, probe.layout, 1, 1,
             &write);
    probe_interrupt(&probe);
    write = write_of(VK_NULL_HANDLE, 0, 1, &inputs[3]);
    GPU_CALL(&app->gpu, vkCmdPushDescriptorSetKHR, app->commands, COMPUTE, probe.layout, 1, 1,
             &write);
    look(&probe, 0, 1);
    look(&probe, 1, 1);
    probe_interrupt(&probe);
    look_twice(&probe);
}

#ifdef VK_VERSION_1_4
static void second_commands(struct app *app)
{
    struct probe probe = probe_make(app, "", PUSHED_SHAPE);
    VkDescriptorBufferInfo inputs[4];
    probe_inputs(app, inputs);
    VkWriteDescriptorSet write = write_of(VK_NULL_HANDLE, 0, 4, inputs);
    VkBindDescriptorSetsInfo bind = {
        VK_TYPE(BIND_DESCRIPTOR_SETS_INFO),
        .stageFlags = probe.stage,
        .layout = probe.layout,
        .descriptorSetCount = 1,
        .pDescriptorSets = &app->results_set,
    };
    VkPushDescriptorSetInfo push = {
        VK_TYPE(PUSH_DESCRIPTOR_SET_INFO),
        .stageFlags = probe.stage,
        .layout = probe.layout,
        .set = 1,
        .descriptorWriteCount = 1,
        .pDescriptorWrites = &write,
    };
    vkCmdBindPipeline(app->commands, COMPUTE, probe.pipeline);
    GPU_CALL(&app->gpu, vkCmdBindDescriptorSets2, app->commands, &bind);
    GPU_CALL(&app->gpu, vkCmdPushDescriptorSet2, app->commands, &push);
    for (uint32_t word = 13; word <= 14; word++) {
        VkPushConstantsInfo constants = {
            VK_TYPE(PUSH_CONSTANTS_INFO),
            .layout = probe.layout,
            .stageFlags = probe.stage,
            .size = PROBE_PUSH_SIZE,
            .pValues = (uint32_t[]){ app->slots_used++, 2, word },
        };
        GPU_CALL(&app->gpu, vkCmdPushConstants2, app->commands, &constants);
        vkCmdDispatch(app->commands, 1, 1, 1);
        gpu_barrier(app->commands);
    }
}
#else
#define second_commands NULL
#endif

static void dynamic_offsets(struct app *app)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    struct probe probe = probe_make(app, ".uniform", SHAPE(type, 1));
    write_buffer(app, probe.set, type, 0, make_buffer(app, 128, 100, 0).handle, 32);
    vkCmdBindPipeline(app->commands, COMPUTE, probe.pipeline);
    vkCmdBindDescriptorSets(app->commands, COMPUTE, probe.layout, 0, 2,
                            (VkDescriptorSet[]){ app->results_set, probe.set }, 1,
                            &(uint32_t){ 256 });
    look(&probe, 0, 7);
    look(&probe, 0, 8);
}

static void many_offsets_interrupted(struct app *app)
{
    enum { COUNT = 20 };
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    if (app->gpu.limits.maxDescriptorSetUniformBuffersDynamic < COUNT ||
        app->gpu.limits.maxPerStageDescriptorUniformBuffers < COUNT)
        test_skip("the driver has fewer than %d dynamic uniform buffers", COUNT);
    struct probe probe = probe_make(app, ".uniform", SHAPE(type, COUNT));
    VkBuffer buffer = make_buffer(app, 128, 100, 0).handle;
    for (uint32_t i = 0; i < COUNT; i++)
        write_buffer(app, probe.set, type, i, buffer, 32);
    vkCmdBindDescriptorSets(app->commands, COMPUTE, probe.layout, 0, 2,
                            (VkDescriptorSet[]){ app->results_set, probe.set }, COUNT,
                            (uint32_t[COUNT]){ 256 });
    probe_interrupt(&probe);
    look(&probe, 0, 7);
}

/* Its layout has one more binding than the pipeline's. */
static void wrong_set(struct app *app)
{
    struct probe probe = probe_make(app, "", PROBE_SHAPE);
    struct probe other = probe_layout(app, probe.stage, SHAPE(STORAGE, 4, .more_bindings = 1));
    probe_fill(&other);
    other.pipeline = probe.pipeline;
    probe_bind(&other);
    look(&probe, 2, 12);
    look(&probe, 2, 13);
}

static void inline_block(struct app *app)
{
    static const uint32_t words[] = { 100, 101, 102, 103, 104, 105, 106, 107 };
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    struct probe probe = probe_make(app, ".uniform", SHAPE(type, sizeof(words)));
    VkWriteDescriptorSetInlineUniformBlock block = { VK_TYPE(
                                                         WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK),
                                                     .dataSize = sizeof(words), .pData = words };
    VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET),    .pNext = &block,        .dstSet = probe.set,
        .descriptorCount = sizeof(words), .descriptorType = type,
    };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
    probe_bind(&probe);
    look(&probe, 0, 7);
    look(&probe, 0, 8);
}

/* The sampler in the write is to be ignored, and so is its end. */
static void immutable_samplers(struct app *app)
{
    VkSampler sampler = make_sampler(app), ignored = make_sampler(app);
    VkImageView view = make_image(app, VK_FORMAT_R32_UINT, 42).view;
    struct probe separate = probe_make(app, ".separate",
                                       SHAPE(VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1,
                                             .then_sampler = true, .immutable_sampler = &sampler));
    write_image(app, separate.set, 0, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, view, ignored);
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    struct probe combined =
        probe_make(app, ".image", SHAPE(type, 1, .immutable_sampler = &sampler));
    write_image(app, combined.set, 0, type, view, ignored);
    GPU_DESTROY(&app->gpu, ignored);
    probe_bind(&separate);
    look(&separate, 0, 0);
    probe_bind(&combined);
    look(&combined, 0, 0);
}

static void null_descriptor(struct app *app)
{
    struct probe probe = probe_make(app, "", PROBE_SHAPE);
    probe_fill(&probe);
    write_buffer(app, probe.set, STORAGE, 2, VK_NULL_HANDLE, VK_WHOLE_SIZE);
    probe_bind(&probe);
    look(&probe, 2, 1000);
    look(&probe, 1, 1);
}

static void null_texels(struct app *app)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    struct probe probe = probe_make(app, ".texel", SHAPE(type, 1));
    const VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET),
        .dstSet = probe.set,
        .descriptorCount = 1,
        .descriptorType = type,
        .pTexelBufferView = &(VkBufferView){ VK_NULL_HANDLE },
    };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
    probe_bind(&probe);
    look(&probe, 0, 0);
}

/* Element 1 ends as an image, and element 2 starts as one. */
static void mutable_types(struct app *app)
{
    const VkDescriptorType types[] = { STORAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE };
    VkMutableDescriptorTypeCreateInfoEXT lists = {
        VK_TYPE(MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT),
        .mutableDescriptorTypeListCount = 1,
        .pMutableDescriptorTypeLists = &(VkMutableDescriptorTypeListEXT){ 2, types },
    };
    struct probe probe = probe_make(
        app, "",
        SHAPE(VK_DESCRIPTOR_TYPE_MUTABLE_EXT, 4, .chain = &lists, .binding_flags = PARTIAL));
    struct image image = make_image(app, VK_FORMAT_R32_UINT, 42);
    flush(app);
    VkWriteDescriptorSet write = write_of(probe.set, 2, 1, NULL);
    write.descriptorType = types[1];
    write.pImageInfo =
        &(VkDescriptorImageInfo){ .imageView = image.view, .imageLayout = VK_IMAGE_LAYOUT_GENERAL };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
    probe_fill(&probe);
    write.dstArrayElement = 1;
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
    probe_bind(&probe);
    if (asked_for(app, "as-buffer")) {
        look(&probe, 1, 0);
        flush(app);
        probe_bind(&probe);
    }
    GPU_DESTROY(&app->gpu, image.view);
    look_twice(&probe);
}

static void variable_count(struct app *app)
{
    struct probe probe = probe_make(
        app, ".unsized",
        SHAPE(STORAGE, 12, .variable_count = 6,
              .binding_flags = PARTIAL | VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT));
    probe_fill(&probe);
    probe_bind(&probe);
    look(&probe, 3, 1);
    look(&probe, 5, 1);
    look(&probe, 6, 1);
}

/* Prints the least processor time that it took to change one descriptor of that many, and to
 * submit. */
static void time_updates(struct app *app, uint32_t count)
{
    struct probe probe =
        probe_make(app, ".unsized",
                   SHAPE(STORAGE, count,
                         .binding_flags = PARTIAL | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT));
    VkBuffer buffer = make_buffer(app, INPUT_WORDS, 100, 0).handle;
    probe_bind(&probe);
    look(&probe, count - 1, 7);
    VK_CHECK(vkEndCommandBuffer(app->commands));
    double least = 1000;
    for (uint32_t round = 0; round < 20; round++) {
        double start = test_cpu_seconds();
        write_buffer(app, probe.set, STORAGE, count - 1, buffer, round == 10 ? 28 : 32);
        gpu_submit(app->gpu.queue, app->commands, VK_NULL_HANDLE);
        least = MIN(least, test_cpu_seconds() - start);
        VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    }
    printf("microseconds %.0f\n", least * 1e6);
    app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
}

static void after_bind(struct app *app)
{
    time_updates(app, 16);
    time_updates(app, 999999);
}

const struct scenario descriptor_scenarios[] = {
    { "copy", copied, VULKAN_1(3) },
    { "template", templated, VULKAN_1(3) },
    { "push", pushed, VULKAN_1(3), .needs.extensions = { "VK_KHR_push_descriptor" } },
    { "push-template", pushed_template, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_push_descriptor" } },
    { "push-interrupted", pushed_and_interrupted, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_push_descriptor" } },
    { "many-offsets-interrupted", many_offsets_interrupted, VULKAN_1(3) },
    { "wrong-set", wrong_set, VULKAN_1(3) },
    { "vulkan-1.4", second_commands, VULKAN_1(4) },
    { "dynamic-offsets", dynamic_offsets, VULKAN_1(3) },
    { "inline-block", inline_block, VULKAN_1(3) },
    { "immutable-samplers", immutable_samplers, VULKAN_1(3) },
    { "null-descriptor", null_descriptor, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_robustness2" } },
    { "null-robust", null_descriptor, VULKAN_1(3), .needs.features = FEATURES_ROBUST,
      .needs.extensions = { "VK_EXT_robustness2" } },
    { "null-texels", null_texels, VULKAN_1(3), .needs.features = FEATURES_ROBUST,
      .needs.extensions = { "VK_EXT_robustness2" } },
    { "mutable", mutable_types, VULKAN_1(3), .needs.features = FEATURES_INDEXING,
      .needs.extensions = { "VK_EXT_mutable_descriptor_type" } },
    { "variable-count", variable_count, VULKAN_1(3), .needs.features = FEATURES_INDEXING },
    { "after-bind", after_bind, VULKAN_1(3), .needs.features = FEATURES_INDEXING },
    { 0 },
};
