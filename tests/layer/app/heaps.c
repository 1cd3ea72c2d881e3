/* in-heap VARIANT WAY...: layer-probe.comp, through heaps. heap-draw WAY...: a point. */
#include <stdlib.h>
#include <string.h>

#include "mapped.h"

#ifdef VK_EXT_descriptor_heap
#define SOURCE(name) VK_DESCRIPTOR_MAPPING_SOURCE_##name##_EXT

enum {
    DATA_SIZE = 256,
    INDEX_AT = 16,
    OFFSET_AT = 20,
    ADDRESS_AT = 24,

    INDEX_STRIDE = 256,

    RESERVED_AT = 1 << 19
};

static const VkPipelineCreateFlags2CreateInfo heap_flags = {
    VK_TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO),
    .flags = VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT
};
static const VkDescriptorSetAndBindingMappingEXT results_mapping = {
    VK_TYPE(DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT), .bindingCount = 1,
    .resourceMask = VK_SPIRV_RESOURCE_TYPE_ALL_EXT
};
static const VkSamplerCreateInfo nearest = { VK_TYPE(SAMPLER_CREATE_INFO) };

/* A combined image sampler gives its image. */
static size_t make_in_heap(struct table *table, const struct mapped_descriptor *descriptor,
                           void *out)
{
    const struct gpu *gpu = &table->app->gpu;
    const VkImageViewCreateInfo view = {
        VK_TYPE(IMAGE_VIEW_CREATE_INFO), .image = descriptor->image.handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = VK_FORMAT_R32_UINT,
        .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 }
    };
    const VkImageDescriptorInfoEXT image = { VK_TYPE(IMAGE_DESCRIPTOR_INFO_EXT), NULL, &view,
                                             VK_IMAGE_LAYOUT_GENERAL };
    const VkTexelBufferDescriptorInfoEXT texels = { VK_TYPE(TEXEL_BUFFER_DESCRIPTOR_INFO_EXT),
                                                    NULL,
                                                    VK_FORMAT_R32_UINT,
                                                    { descriptor->address, descriptor->size } };
    VkResourceDescriptorInfoEXT info = { VK_TYPE(RESOURCE_DESCRIPTOR_INFO_EXT),
                                         .type = descriptor->type };
    if (info.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        info.type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    if (descriptor->image.handle)
        info.data.pImage = &image;
    else if (info.type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER)
        info.data.pTexelBuffer = &texels;
    else if (descriptor->address)
        info.data.pAddressRange = &texels.addressRange;
    const PFN_vkGetPhysicalDeviceDescriptorSizeEXT size_of =
        (PFN_vkGetPhysicalDeviceDescriptorSizeEXT)vkGetInstanceProcAddr(
            gpu->instance, "vkGetPhysicalDeviceDescriptorSizeEXT");
    const size_t size = size_of(gpu->physical, info.type);
    const VkHostAddressRangeEXT range = { out, stated_size(table->app, size, size / 2) };
    VK_MUST(info.type == VK_DESCRIPTOR_TYPE_SAMPLER
                ? GPU_CALL(gpu, vkWriteSamplerDescriptorsEXT, gpu->device, 1, &nearest, &range)
                : GPU_CALL(gpu, vkWriteResourceDescriptorsEXT, gpu->device, 1, &info, &range));
    return size;
}

static void push_data(const struct app *app, uint32_t offset, const void *bytes, size_t size)
{
    GPU_CALL(&app->gpu, vkCmdPushDataEXT, app->commands,
             &(VkPushDataInfoEXT){ VK_TYPE(PUSH_DATA_INFO_EXT), .offset = offset,
                                   .data = { bytes, size } });
}

/* The samplers' heap starts where their part of the table does. */
static void bind_heaps(const struct table *table, VkBindHeapInfoEXT heaps[2])
{
    const struct app *app = table->app;
    VkPhysicalDeviceDescriptorHeapPropertiesEXT all = { VK_TYPE(
        PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT) };
    gpu_read_properties(&app->gpu, &all);
    heaps[0] = (VkBindHeapInfoEXT){ VK_TYPE(BIND_HEAP_INFO_EXT),
                                    NULL,
                                    { table->memory.address,
                                      RESERVED_AT + all.minResourceHeapReservedRange },
                                    RESERVED_AT,
                                    all.minResourceHeapReservedRange };
    heaps[1] = (VkBindHeapInfoEXT){ VK_TYPE(BIND_HEAP_INFO_EXT),
                                    NULL,
                                    { table->memory.address + SAMPLER_AT,
                                      TABLE_SIZE + all.minSamplerHeapReservedRangeWithEmbedded },
                                    TABLE_SIZE,
                                    all.minSamplerHeapReservedRangeWithEmbedded };
    GPU_CALL(&app->gpu, vkCmdBindResourceHeapEXT, app->commands, &heaps[0]);
    GPU_CALL(&app->gpu, vkCmdBindSamplerHeapEXT, app->commands, &heaps[1]);
}

/* Each way leads to the inputs, and to the first sampler. */
static VkDescriptorSetAndBindingMappingEXT map_inputs(struct table *table)
{
    struct app *app = table->app;
    const uint32_t stride = (uint32_t)table->stride, index = INPUTS_AT / INDEX_STRIDE;
    const VkSamplerCreateInfo *embedded = asked_for(app, "embedded") ? &nearest : NULL;
    const struct buffer indirect = make_buffer(app, 8, 0, 0), block = make_buffer(app, 14, 300, 0);
    VkDescriptorSetAndBindingMappingEXT mapping = results_mapping;
    VkDescriptorMappingSourceDataEXT *data = &mapping.sourceData;
    mapping.descriptorSet = 1;
    push_data(app, INDEX_AT, &index, sizeof(index));
    push_data(app, OFFSET_AT, &(uint32_t){ INPUTS_AT }, sizeof(uint32_t));
    const uint32_t skew = asked_for(app, "odd")         ? 1
                          : asked_for(app, "next-word") ? 4
                                                        : 0,
                   pushed_skew =
                       asked_for(app, "push-address") ? skew : asked_for(app, "odd-pointer");
    const VkDeviceAddress pushed = (asked_for(app, "push-address") ? block : indirect).address +
                                   pushed_skew +
                                   (asked_for(app, "past-pointer") ? 8 * sizeof(uint32_t) : 0);
    push_data(app, ADDRESS_AT, &pushed, sizeof(pushed));
    if (asked_for(app, "push-index")) {
        mapping.source = SOURCE(HEAP_WITH_PUSH_INDEX);
        data->pushIndex =
            (VkDescriptorMappingSourcePushIndexEXT){ 0,
                                                     INDEX_AT,
                                                     INDEX_STRIDE,
                                                     stride,
                                                     embedded,
                                                     true,
                                                     .samplerHeapIndexStride = INDEX_STRIDE };
    } else if (asked_for(app, "indirect-index")) {
        mapping.source = SOURCE(HEAP_WITH_INDIRECT_INDEX);
        data->indirectIndex =
            (VkDescriptorMappingSourceIndirectIndexEXT){ 0,
                                                         ADDRESS_AT,
                                                         index * sizeof(index),
                                                         INDEX_STRIDE,
                                                         stride,
                                                         embedded,
                                                         .samplerPushOffset = ADDRESS_AT,
                                                         .samplerHeapIndexStride = INDEX_STRIDE };
    } else if (asked_for(app, "indirect-array")) {
        mapping.source = SOURCE(HEAP_WITH_INDIRECT_INDEX_ARRAY);
        data->indirectIndexArray =
            (VkDescriptorMappingSourceIndirectIndexArrayEXT){ INPUTS_AT - stride,
                                                              ADDRESS_AT,
                                                              sizeof(index),
                                                              stride,
                                                              embedded,
                                                              .samplerPushOffset = ADDRESS_AT,
                                                              .samplerHeapIndexStride =
                                                                  INDEX_STRIDE };
    } else if (asked_for(app, "heap-data")) {
        mapping.source = SOURCE(RESOURCE_HEAP_DATA);
        data->heapData = (VkDescriptorMappingSourceHeapDataEXT){ 0, INDEX_AT };
        push_data(app, INDEX_AT, &(uint32_t){ asked_for(app, "far") ? 1U << 28 : BLOCK_AT + skew },
                  sizeof(index));
    } else if (asked_for(app, "push-address")) {
        mapping.source = SOURCE(PUSH_ADDRESS);
        data->pushAddressOffset = ADDRESS_AT;
    } else if (asked_for(app, "indirect-address")) {
        mapping.source = SOURCE(INDIRECT_ADDRESS);
        data->indirectAddress =
            (VkDescriptorMappingSourceIndirectAddressEXT){ ADDRESS_AT, sizeof(VkDeviceAddress) };
        memcpy(indirect.words + 2, &(VkDeviceAddress){ block.address + skew },
               sizeof(block.address));
    } else {
        data->constantOffset =
            (VkDescriptorMappingSourceConstantOffsetEXT){ INPUTS_AT, stride, embedded, 0, 0 };
    }
    return mapping;
}

static void push_words(struct table *table, const uint32_t words[3])
{
    push_data(table->app, 0, words, PROBE_PUSH_SIZE);
    if (asked_for(table->app, "last"))
        push_data(table->app, DATA_SIZE - 2 * sizeof(*words), words + 1, 2 * sizeof(*words));
}

/* Each sequence pushes all the data, and so would overwrite a root. */
static void generate(struct table *table, VkPipeline pipeline)
{
    struct app *app = table->app;
    struct gpu *gpu = &app->gpu;
    enum { WORDS = DATA_SIZE / 4 + 3 };
    const VkIndirectCommandsPushConstantTokenEXT all = { { VK_SHADER_STAGE_ALL, 0, DATA_SIZE } };
    const VkIndirectCommandsLayoutTokenEXT tokens[] = {
        { VK_TYPE(INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT),
          .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_DATA_EXT, .data.pPushConstant = &all },
        { VK_TYPE(INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT),
          .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT, .offset = DATA_SIZE },
    };
    const VkIndirectCommandsLayoutCreateInfoEXT layout = {
        VK_TYPE(INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT),
        .shaderStages = VK_SHADER_STAGE_COMPUTE_BIT, .indirectStride = WORDS * 4, .tokenCount = 2,
        .pTokens = tokens
    };
    const struct buffer sequences =
        make_buffer(app, 2 * WORDS, 1, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    for (size_t i = 0; i < 2; i++) {
        memcpy(sequences.words + i * WORDS, (uint32_t[]){ app->slots_used++, 2, 13 + (uint32_t)i },
               PROBE_PUSH_SIZE);
        memcpy(sequences.words + (i + 1) * WORDS - 3, (uint32_t[]){ 1, 1, 1 },
               sizeof(VkDispatchIndirectCommand));
    }
    const VkGeneratedCommandsPipelineInfoEXT named = {
        VK_TYPE(GENERATED_COMMANDS_PIPELINE_INFO_EXT), .pipeline = pipeline
    };
    VkGeneratedCommandsMemoryRequirementsInfoEXT asked = {
        VK_TYPE(GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT), &named, .maxSequenceCount = 2
    };
    VkMemoryRequirements2 needs = { VK_TYPE(MEMORY_REQUIREMENTS_2) };
    VK_MUST(GPU_CALL(gpu, vkCreateIndirectCommandsLayoutEXT, gpu->device, &layout, NULL,
                     &asked.indirectCommandsLayout));
    GPU_OWN(gpu, IndirectCommandsLayoutEXT, asked.indirectCommandsLayout);
    GPU_CALL(gpu, vkGetGeneratedCommandsMemoryRequirementsEXT, gpu->device, &asked, &needs);
    const VkGeneratedCommandsInfoEXT info = {
        VK_TYPE(GENERATED_COMMANDS_INFO_EXT),
        &named,
        VK_SHADER_STAGE_COMPUTE_BIT,
        .indirectCommandsLayout = asked.indirectCommandsLayout,
        .indirectAddress = sequences.address,
        .indirectAddressSize = sizeof(uint32_t) * 2 * WORDS,
        .preprocessAddress =
            gpu_buffer(gpu, needs.memoryRequirements.size + 4, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
                .address,
        .preprocessSize = needs.memoryRequirements.size,
        .maxSequenceCount = 2
    };
    GPU_CALL(gpu, vkCmdExecuteGeneratedCommandsEXT, app->commands, false, &info);
    gpu_barrier(app->commands);
}

static VkCommandBuffer begin_inheriting(struct app *app, const VkBindHeapInfoEXT heaps[2])
{
    const VkCommandBufferInheritanceDescriptorHeapInfoEXT both = {
        VK_TYPE(COMMAND_BUFFER_INHERITANCE_DESCRIPTOR_HEAP_INFO_EXT), NULL, &heaps[1], &heaps[0]
    };
    const VkCommandBufferInheritanceInfo inherited = { VK_TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
                                                       .pNext = &both };
    VkCommandBuffer secondary =
        gpu_allocate_commands(&app->gpu, app->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VK_MUST(vkBeginCommandBuffer(secondary,
                                 &(VkCommandBufferBeginInfo){ VK_TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                                              .pInheritanceInfo = &inherited }));
    return secondary;
}

static void in_heap(struct app *app)
{
    struct table table = { app, .make = make_in_heap };
    VkBindHeapInfoEXT heaps[2];
    table_fill(&table, VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT,
               VK_ACCESS_2_RESOURCE_HEAP_READ_BIT_EXT | VK_ACCESS_2_SAMPLER_HEAP_READ_BIT_EXT);
    bind_heaps(&table, heaps);
    VkCommandBuffer primary = app->commands;
    if (asked_for(app, "secondary"))
        app->commands = begin_inheriting(app, heaps);
    VkDescriptorSetAndBindingMappingEXT mappings[] = { results_mapping, map_inputs(&table),
                                                       results_mapping };
    mappings[2].descriptorSet = mappings[2].firstBinding = 1;
    const VkShaderDescriptorSetAndBindingMappingInfoEXT all = {
        VK_TYPE(SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT), NULL, ARRAY_LEN(mappings),
        mappings
    };
    struct probe probe = { app, .stage = VK_SHADER_STAGE_COMPUTE_BIT };
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, table_variant(app));
    info.pNext = &heap_flags;
    info.stage.pNext = &all;
    probe_create_pipeline(&probe, &info);
    vkCmdBindPipeline(app->commands, VK_PIPELINE_BIND_POINT_COMPUTE, probe.pipeline);
    if (asked_for(app, "interrupted"))
        probe_interrupt(&probe);
    if (asked_for(app, "generated"))
        generate(&table, probe.pipeline);
    else
        table_look(&table, push_words);
    if (app->commands != primary) {
        VK_MUST(vkEndCommandBuffer(app->commands));
        vkCmdExecuteCommands(primary, 1, &app->commands);
        app->commands = primary;
    }
}

/* ---- Draws, whose stages may be compiled apart ---- */

static const VkRect2D pixel = { .extent = { 1, 1 } };
static const VkShaderDescriptorSetAndBindingMappingInfoEXT results_alone = {
    VK_TYPE(SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT), NULL, 1, &results_mapping
};

/* With no parts it is whole, or links the two libraries. */
static VkPipeline make_part(struct app *app, const char *const names[2],
                            VkGraphicsPipelineLibraryFlagsEXT parts, const VkPipeline *libraries)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        gpu_read_stage(&app->gpu, VK_SHADER_STAGE_VERTEX_BIT, names[0]),
        gpu_read_stage(&app->gpu, VK_SHADER_STAGE_FRAGMENT_BIT, names[1]),
    };
    stages[1].pNext = &results_alone;
    VkPipelineCreateFlags2CreateInfo flags = heap_flags;
    const VkPipelineRenderingCreateInfo rendering = { VK_TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                                      .pNext = &flags };
    const VkGraphicsPipelineLibraryCreateInfoEXT own = {
        VK_TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), &rendering, parts
    };
    const VkPipelineLibraryCreateInfoKHR linked = { VK_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR),
                                                    &rendering, 2, libraries };
    const VkPipelineVertexInputStateCreateInfo input = { VK_TYPE(
        PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) };
    const VkPipelineDepthStencilStateCreateInfo tests = { VK_TYPE(
        PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO) };
    struct gpu_fixed_state fixed;
    VkGraphicsPipelineCreateInfo info = gpu_plain_graphics(&fixed, pixel.extent);
    fixed.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    fixed.blend.attachmentCount = 0;
    flags.flags |= parts ? VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR : 0;
    info.pNext = parts ? (const void *)&own : libraries ? (const void *)&linked : &rendering;
    info.stageCount = parts ? 1 : libraries ? 0 : 2;
    info.pStages = stages + !!(parts & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    info.pVertexInputState = &input;
    info.pDepthStencilState = &tests;
    return gpu_graphics_pipeline(&app->gpu, &info);
}

static void bind_objects(struct app *app, const char *const names[2])
{
    const VkShaderStageFlagBits stages[] = { VK_SHADER_STAGE_VERTEX_BIT,
                                             VK_SHADER_STAGE_FRAGMENT_BIT,
                                             VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                             VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                                             VK_SHADER_STAGE_GEOMETRY_BIT };
    VkShaderEXT shaders[ARRAY_LEN(stages)] = { 0 };
    for (size_t i = 0; i < 2; i++) {
        VkShaderCreateInfoEXT info = { VK_TYPE(SHADER_CREATE_INFO_EXT),
                                       &results_alone,
                                       VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT,
                                       stages[i],
                                       i ? 0 : stages[1],
                                       VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                       .pName = "main" };
        uint32_t *code = test_read_shader(names[i], &info.codeSize);
        info.pCode = code;
        VK_MUST(
            GPU_CALL(&app->gpu, vkCreateShadersEXT, app->gpu.device, 1, &info, NULL, &shaders[i]));
        GPU_OWN(&app->gpu, ShaderEXT, shaders[i]);
        free(code);
    }
    GPU_CALL(&app->gpu, vkCmdBindShadersEXT, app->commands, ARRAY_LEN(stages), stages, shaders);
    set_all_state(app, pixel);
    vkCmdSetPrimitiveTopology(app->commands, VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
}

/* Points take their word from the end of push data and from its start, in turn. The last is stored
 * out of bounds. */
static void heap_draw(struct app *app)
{
    struct table table = { app, .make = make_in_heap };
    VkBindHeapInfoEXT heaps[2];
    const uint32_t data[DATA_SIZE / 4] = { [1] = 7, [DATA_SIZE / 4 - 1] = 8 };
    table_fill(&table, VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT, 0);
    bind_heaps(&table, heaps);
    push_data(app, 0, data, sizeof(data));
    for (uint32_t i = 0; i < 4; i++) {
        const char *const names[] = { i % 2 == 0 ? "layer-heap.vert.last" : "layer-heap.vert",
                                      "layer-heap.frag" };
        VkPipeline libraries[2] = { 0 };
        for (uint32_t part = 0; asked_for(app, "libraries") && part < 2; part++)
            libraries[part] = make_part(app, names, 3U << 2 * part, NULL);
        if (asked_for(app, "objects"))
            bind_objects(app, names);
        else
            vkCmdBindPipeline(app->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                              make_part(app, names, 0, *libraries ? libraries : NULL));
        push_data(app, 0, &(uint32_t){ i < 3 ? app->slots_used++ : MOST_SLOTS }, sizeof(uint32_t));
        vkCmdBeginRendering(
            app->commands,
            &(VkRenderingInfo){ VK_TYPE(RENDERING_INFO), .renderArea = pixel, .layerCount = 1 });
        vkCmdDraw(app->commands, 1, 1, 0, 0);
        vkCmdEndRendering(app->commands);
        gpu_barrier(app->commands);
    }
}
#else
#define in_heap NULL
#define heap_draw NULL
#endif

const struct scenario heap_scenarios[] = {
    { "in-heap", in_heap, VULKAN_1(4), .needs.features = FEATURES_INDEXING,
      .needs.extensions = { "VK_EXT_descriptor_heap", "VK_EXT_robustness2",
                            "VK_EXT_device_generated_commands" } },
    { "in-heap-direct", in_heap, VULKAN_1(4), .needs.features = FEATURES_INDEXING,
      .needs.extensions = { "VK_EXT_descriptor_heap", "VK_EXT_robustness2",
                            "VK_KHR_shader_untyped_pointers" } },
    { "in-heap-robust", in_heap, VULKAN_1(4), .needs.features = FEATURES_ROBUST,
      .needs.extensions = { "VK_EXT_descriptor_heap", "VK_EXT_robustness2" } },
    { "heap-draw", heap_draw, VULKAN_1(4),
      .needs.extensions = { "VK_EXT_descriptor_heap", "VK_EXT_shader_object",
                            "VK_EXT_graphics_pipeline_library", "VK_KHR_pipeline_library" } },
    { 0 },
};
