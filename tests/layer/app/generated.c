/* Commands whose arguments, push constants and shaders come from the device's memory. */
#include <stdlib.h>
#include <string.h>

#include "app.h"

#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT

/* Newer than any headers here: VkDispatchIndirect2InfoKHR and its command. */
struct dispatch_info {
    VkBaseInStructure head;
    VkDeviceAddress address;
    VkDeviceSize size;
    VkFlags flags;
};
typedef void (*PFN_dispatch_by_address)(VkCommandBuffer, const struct dispatch_info *);

static void by_address(struct app *app)
{
    struct probe probe = probe_usual(app);
    struct buffer counts = make_buffer(app, 3, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    *(VkDispatchIndirectCommand *)counts.words = (VkDispatchIndirectCommand){ 1, 1, 1 };
    const VkFlags storage_buffer_usage = 0x4;
    const struct dispatch_info info = {
        { .sType = (VkStructureType)1000318011 }, counts.address, 12, storage_buffer_usage
    };
    for (uint32_t word = 13; word <= 14; word++) {
        probe_push(&probe, 2, word);
        ((PFN_dispatch_by_address)gpu_find_command(&app->gpu, "vkCmdDispatchIndirect2KHR"))(
            app->commands, &info);
        gpu_barrier(app->commands);
    }
}

#ifdef VK_KHR_maintenance9
#define TOKEN(name)                                                                                \
    VK_TYPE(INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT),                                                   \
        .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_##name##_EXT

/* The slot is the sequence's index, and the element is pushed as usual. */
struct sequence {
    uint32_t shader, word;
    VkDispatchIndirectCommand groups;
};

struct generator {
    struct probe probe;
    bool preprocessed, chained_layout, of_pipelines, of_objects;
    VkShaderEXT object;
    VkIndirectExecutionSetEXT set;
};

static VkIndirectCommandsLayoutEXT make_commands_layout(const struct generator *generator)
{
    const struct probe *probe = &generator->probe;
    const VkIndirectCommandsExecutionSetTokenEXT shaders = {
        generator->of_objects ? VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT
                              : VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT,
        COMPUTE,
    };
    const VkIndirectCommandsPushConstantTokenEXT slot = { { COMPUTE, 0, 4 } },
                                                 word = { { COMPUTE, 8, 4 } };
    const VkIndirectCommandsLayoutTokenEXT tokens[] = {
        { TOKEN(EXECUTION_SET), .data.pExecutionSet = &shaders },
        { TOKEN(PUSH_CONSTANT), .data.pPushConstant = &word,
          .offset = offsetof(struct sequence, word) },
        { TOKEN(SEQUENCE_INDEX), .data.pPushConstant = &slot,
          .offset = offsetof(struct sequence, groups) },
        { TOKEN(DISPATCH), .offset = offsetof(struct sequence, groups) },
    };
    const VkPipelineLayoutCreateInfo chained = {
        VK_TYPE(PIPELINE_LAYOUT_CREATE_INFO),
        .setLayoutCount = 2,
        .pSetLayouts = (VkDescriptorSetLayout[]){ probe->app->results_layout, probe->set_layout },
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){ COMPUTE, 0, PROBE_PUSH_SIZE },
    };
    const VkIndirectCommandsLayoutCreateInfoEXT info = {
        VK_TYPE(INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT),
        .pNext = generator->chained_layout ? &chained : NULL,
        .flags = generator->preprocessed
                     ? VK_INDIRECT_COMMANDS_LAYOUT_USAGE_EXPLICIT_PREPROCESS_BIT_EXT
                     : 0,
        .shaderStages = COMPUTE,
        .indirectStride = sizeof(struct sequence),
        .pipelineLayout = generator->chained_layout ? VK_NULL_HANDLE : probe->layout,
        .tokenCount = generator->set ? 4 : 3,
        .pTokens = generator->set ? tokens : tokens + 1,
    };
    VkIndirectCommandsLayoutEXT layout;
    VK_CHECK(GPU_CALL(&probe->app->gpu, vkCreateIndirectCommandsLayoutEXT, probe->app->gpu.device,
                      &info, NULL, &layout));
    return layout;
}

/* The first of the set has nothing to check under the tests' passes, and the second is the probe.
 */
static void make_pipeline_set(struct generator *generator)
{
    struct probe *probe = &generator->probe;
    struct app *app = probe->app;
    VkComputePipelineCreateInfo pipeline = probe_pipeline_info(probe, "");
    pipeline.pNext =
        &(VkPipelineCreateFlags2CreateInfo){ VK_TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO),
                                             .flags =
                                                 VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT };
    probe_create_pipeline(probe, &pipeline);
    const VkWriteIndirectExecutionSetPipelineEXT write = {
        VK_TYPE(WRITE_INDIRECT_EXECUTION_SET_PIPELINE_EXT), .index = 1, .pipeline = probe->pipeline
    };
    pipeline.stage = gpu_read_stage(&app->gpu, COMPUTE, "layer-hello.comp");
    probe_create_pipeline(probe, &pipeline);
    NAME(app, PIPELINE, probe->pipeline, "first of the set");
    const VkIndirectExecutionSetCreateInfoEXT info = {
        VK_TYPE(INDIRECT_EXECUTION_SET_CREATE_INFO_EXT),
        .info.pPipelineInfo =
            &(VkIndirectExecutionSetPipelineInfoEXT){
                VK_TYPE(INDIRECT_EXECUTION_SET_PIPELINE_INFO_EXT),
                .initialPipeline = probe->pipeline, .maxPipelineCount = 2 },
    };
    VK_CHECK(GPU_CALL(&app->gpu, vkCreateIndirectExecutionSetEXT, app->gpu.device, &info, NULL,
                      &generator->set));
    GPU_CALL(&app->gpu, vkUpdateIndirectExecutionSetPipelineEXT, app->gpu.device, generator->set, 1,
             &write);
}

static void make_object_set(struct generator *generator)
{
    struct app *app = generator->probe.app;
    const VkDescriptorSetLayout sets[] = { app->results_layout, generator->probe.set_layout };
    const VkPushConstantRange range = { COMPUTE, 0, PROBE_PUSH_SIZE };
    VkShaderCreateInfoEXT shader = {
        VK_TYPE(SHADER_CREATE_INFO_EXT),
        .flags = VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT,
        .stage = COMPUTE,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .pName = "main",
        .setLayoutCount = 2,
        .pSetLayouts = sets,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    shader.pCode = test_read_shader("layer-probe.comp", &shader.codeSize);
    VK_CHECK(GPU_CALL(&app->gpu, vkCreateShadersEXT, app->gpu.device, 1, &shader, NULL,
                      &generator->object));
    GPU_OWN(&app->gpu, ShaderEXT, generator->object);
    free((void *)shader.pCode);
    const VkIndirectExecutionSetShaderInfoEXT shaders = {
        VK_TYPE(INDIRECT_EXECUTION_SET_SHADER_INFO_EXT),
        .shaderCount = 1,
        .pInitialShaders = &generator->object,
        .pSetLayoutInfos =
            &(VkIndirectExecutionSetShaderLayoutInfoEXT){
                VK_TYPE(INDIRECT_EXECUTION_SET_SHADER_LAYOUT_INFO_EXT), .setLayoutCount = 2,
                .pSetLayouts = sets },
        .maxShaderCount = 1,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    const VkIndirectExecutionSetCreateInfoEXT info = {
        VK_TYPE(INDIRECT_EXECUTION_SET_CREATE_INFO_EXT),
        .type = VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT,
        .info.pShaderInfo = &shaders,
    };
    VK_CHECK(GPU_CALL(&app->gpu, vkCreateIndirectExecutionSetEXT, app->gpu.device, &info, NULL,
                      &generator->set));
    GPU_CALL(&app->gpu, vkCmdBindShadersEXT, app->commands, 1, &shader.stage, &generator->object);
}

static void add_preprocess_memory(struct app *app, VkGeneratedCommandsInfoEXT *commands)
{
    const VkGeneratedCommandsMemoryRequirementsInfoEXT question = {
        VK_TYPE(GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT),
        commands->pNext,
        commands->indirectExecutionSet,
        commands->indirectCommandsLayout,
        .maxSequenceCount = commands->maxSequenceCount,
    };
    VkMemoryRequirements2 answer = { VK_TYPE(MEMORY_REQUIREMENTS_2) };
    GPU_CALL(&app->gpu, vkGetGeneratedCommandsMemoryRequirementsEXT, app->gpu.device, &question,
             &answer);
    commands->preprocessSize = answer.memoryRequirements.size;
    if (commands->preprocessSize == 0)
        return;
    const VkBufferUsageFlags2CreateInfo usage = {
        VK_TYPE(BUFFER_USAGE_FLAGS_2_CREATE_INFO),
        .usage = VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT |
                 VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT,
    };
    VkBufferDeviceAddressInfo address = { VK_TYPE(BUFFER_DEVICE_ADDRESS_INFO) };
    VK_CHECK(vkCreateBuffer(app->gpu.device,
                            &(VkBufferCreateInfo){ VK_TYPE(BUFFER_CREATE_INFO), &usage,
                                                   .size = commands->preprocessSize },
                            NULL, &address.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(app->gpu.device, address.buffer, &needs);
    needs.memoryTypeBits &= answer.memoryRequirements.memoryTypeBits;
    VK_CHECK(
        vkBindBufferMemory(app->gpu.device, address.buffer, gpu_allocate(&app->gpu, needs, 0), 0));
    GPU_OWN(&app->gpu, Buffer, address.buffer);
    commands->preprocessAddress = vkGetBufferDeviceAddress(app->gpu.device, &address);
}

static struct generator choose(struct app *app)
{
    const struct generator generator = {
        .probe = probe_layout(app, COMPUTE, PROBE_SHAPE),
        .preprocessed = asked_for(app, "preprocessed"),
        .chained_layout = asked_for(app, "chained"),
        .of_pipelines = asked_for(app, "pipelines"),
        .of_objects = asked_for(app, "objects"),
    };
    VkPhysicalDeviceDeviceGeneratedCommandsPropertiesEXT can = { VK_TYPE(
        PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_PROPERTIES_EXT) };
    VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT has = { VK_TYPE(
        PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT) };
    gpu_read_properties(&app->gpu, &can);
    vkGetPhysicalDeviceFeatures2(
        app->gpu.physical,
        &(VkPhysicalDeviceFeatures2){ VK_TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &has });
    if ((generator.chained_layout && !has.dynamicGeneratedPipelineLayout) ||
        (generator.of_pipelines &&
         !(can.supportedIndirectCommandsShaderStagesPipelineBinding & COMPUTE)) ||
        (generator.of_objects &&
         !(can.supportedIndirectCommandsShaderStagesShaderBinding & COMPUTE)))
        test_skip("the driver cannot generate such commands");
    return generator;
}

/* Looks at word 13, and then at word 14, or at word 12 where nothing will guard it. */
static void generated(struct app *app)
{
    struct generator generator = choose(app);
    struct probe *probe = &generator.probe;
    if (generator.of_pipelines) {
        make_pipeline_set(&generator);
    } else if (generator.of_objects) {
        make_object_set(&generator);
    } else {
        VkComputePipelineCreateInfo info = probe_pipeline_info(probe, "");
        probe_create_pipeline(probe, &info);
    }
    const struct sequence sequences[] = {
        { generator.of_pipelines, 13, { 1, 1, 1 } },
        { generator.of_pipelines,
          generator.preprocessed || generator.of_objects ? 12 : 14,
          { 1, 1, 1 } },
    };
    struct buffer stream =
        make_buffer(app, sizeof(sequences) / 4, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    memcpy(stream.words, sequences, sizeof(sequences));
    const VkGeneratedCommandsPipelineInfoEXT fixed = {
        VK_TYPE(GENERATED_COMMANDS_PIPELINE_INFO_EXT), .pipeline = probe->pipeline
    };
    VkGeneratedCommandsInfoEXT commands = {
        VK_TYPE(GENERATED_COMMANDS_INFO_EXT),
        .pNext = generator.set ? NULL : &fixed,
        .shaderStages = COMPUTE,
        .indirectExecutionSet = generator.set,
        .indirectCommandsLayout = make_commands_layout(&generator),
        .indirectAddress = stream.address,
        .indirectAddressSize = sizeof(sequences),
        .maxSequenceCount = 2,
    };
    add_preprocess_memory(app, &commands);
    probe_fill(probe);
    probe_bind(probe);
    probe_push(probe, 2, 0);
    app->slots_used++;
    if (generator.preprocessed) {
        VkCommandBuffer earlier = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
        GPU_CALL(&app->gpu, vkCmdPreprocessGeneratedCommandsEXT, earlier, &commands, app->commands);
        gpu_barrier(earlier);
        VK_CHECK(vkEndCommandBuffer(earlier));
        gpu_submit(app->gpu.queue, earlier, VK_NULL_HANDLE);
    }
    GPU_CALL(&app->gpu, vkCmdExecuteGeneratedCommandsEXT, app->commands, generator.preprocessed,
             &commands);
    gpu_barrier(app->commands);
    flush(app);
    GPU_CALL(&app->gpu, vkDestroyIndirectCommandsLayoutEXT, app->gpu.device,
             commands.indirectCommandsLayout, NULL);
    GPU_CALL(&app->gpu, vkDestroyIndirectExecutionSetEXT, app->gpu.device, generator.set, NULL);
}
#else
#define generated NULL
#endif

const struct scenario generated_scenarios[] = {
    { "by-address", by_address, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_device_address_commands" } },
    { "generated", generated, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_device_generated_commands", "VK_KHR_maintenance5",
                            "VK_EXT_shader_object" } },
    { 0 },
};
