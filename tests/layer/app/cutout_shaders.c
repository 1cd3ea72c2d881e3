/* The pipeline or the shader objects of the scenario `cutout`, and their state. */
#include <stdlib.h>

#include "cutout_parts.h"

/* Under "not-equal" and "stencil", the first instance lets the second one in. */
static VkPipelineDepthStencilStateCreateInfo tests_of(const struct scene *scene)
{
    const VkStencilOpState face = {
        .failOp = VK_STENCIL_OP_REPLACE,
        .passOp = VK_STENCIL_OP_INCREMENT_AND_CLAMP,
        .compareOp = VK_COMPARE_OP_EQUAL,
        .compareMask = 0xff,
        .writeMask = has(scene, "unwritten") ? 0 : 0xff,
        .reference = !has(scene, "unwritten"),
    };
    return (VkPipelineDepthStencilStateCreateInfo){
        VK_TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
        .depthTestEnable = !has(scene, "untested"),
        .depthWriteEnable = !has(scene, "read-only"),
        .depthCompareOp = has(scene, "not-equal") ? VK_COMPARE_OP_NOT_EQUAL
                          : has(scene, "always")  ? VK_COMPARE_OP_ALWAYS
                                                  : VK_COMPARE_OP_LESS,
        .stencilTestEnable = has(scene, "stencil"),
        .front = face,
        .back = face,
    };
}

static const char *vertex_shader(const struct scene *scene)
{
    return has(scene, "stores")     ? "layer-cutout.vert.stores"
           : has(scene, "prints")   ? "layer-cutout.vert.prints"
           : has(scene, "captured") ? "layer-cutout.vert.captured"
                                    : "layer-cutout.vert";
}

static const char *fragment_shader(const struct scene *scene)
{
    return has(scene, "uncut") ? "layer-cutout.frag.uncut" : "layer-cutout.frag";
}

/* The code of an inline module is the caller's to free. */
static VkPipelineShaderStageCreateInfo make_stage(const struct scene *scene,
                                                  VkShaderStageFlagBits stage, const char *name,
                                                  VkShaderModuleCreateInfo *module)
{
    *module = (VkShaderModuleCreateInfo){ VK_TYPE(SHADER_MODULE_CREATE_INFO) };
    if (!has(scene, "inline"))
        return gpu_read_stage(&scene->app->gpu, stage, name);
    module->pCode = test_read_shader(name, &module->codeSize);
    return (VkPipelineShaderStageCreateInfo){ VK_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                              .pNext = module, .stage = stage, .pName = "main" };
}

/* A library for each part, but under "own-output" the last part is the pipeline's own. */
static VkPipeline link_libraries(const struct scene *scene,
                                 const VkGraphicsPipelineCreateInfo *whole)
{
    VkGraphicsPipelineLibraryCreateInfoEXT part = { VK_TYPE(
        GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT) };
    VkPipeline libraries[4];
    VkPipelineLibraryCreateInfoKHR link = {
        VK_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR),
        .pNext = has(scene, "own-output") ? &part : NULL,
        .libraryCount = has(scene, "own-output") ? 3 : 4,
        .pLibraries = libraries,
    };
    VkGraphicsPipelineCreateInfo info = *whole;
    for (uint32_t i = 0; i < ARRAY_LEN(libraries); i++) {
        part.flags = 1U << i;
        info.pNext = &part;
        info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        info.stageCount = i == 1 || i == 2;
        info.pStages = info.stageCount ? &whole->pStages[i - 1] : NULL;
        info.layout = info.stageCount ? whole->layout : VK_NULL_HANDLE;
        if (i < link.libraryCount)
            libraries[i] = gpu_graphics_pipeline(&scene->app->gpu, &info);
    }
    info.pNext = &link;
    info.flags = 0;
    info.layout = whole->layout;
    return gpu_graphics_pipeline(&scene->app->gpu, &info);
}

/* Under "derived", the second of two. */
static VkPipeline make_whole(const struct scene *scene, const VkGraphicsPipelineCreateInfo *info)
{
    struct gpu *gpu = &scene->app->gpu;
    VkGraphicsPipelineCreateInfo infos[] = { *info, *info };
    infos[1].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    VkPipeline pipelines[2];
    const uint32_t count = 1 + has(scene, "derived");
    VK_MUST(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, count, infos, NULL, pipelines));
    for (uint32_t i = 0; i < count; i++)
        GPU_OWN(gpu, Pipeline, pipelines[i]);
    return pipelines[count - 1];
}

static void make_pipeline(struct scene *scene)
{
    VkShaderModuleCreateInfo modules[2];
    const VkPipelineShaderStageCreateInfo stages[] = {
        make_stage(scene, VK_SHADER_STAGE_VERTEX_BIT, vertex_shader(scene), &modules[0]),
        make_stage(scene, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_shader(scene), &modules[1]),
    };
    const VkDynamicState dynamic[] = {
        VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
        VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
        VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,
        VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE,
        VK_DYNAMIC_STATE_STENCIL_OP,
        VK_DYNAMIC_STATE_STENCIL_WRITE_MASK,
        VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT,
        VK_DYNAMIC_STATE_SAMPLE_MASK_EXT,
        VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT,
    };
    const uint32_t dynamic_count = has(scene, "masks") ? 9 : has(scene, "dynamic") ? 6 : 0;
    /* What is dynamic must not be taken from here. */
    VkPipelineDepthStencilStateCreateInfo tests = scene->tests;
    if (dynamic_count) {
        tests.depthTestEnable = tests.depthWriteEnable = tests.stencilTestEnable = VK_FALSE;
        tests.depthCompareOp = VK_COMPARE_OP_NOT_EQUAL;
        tests.front = tests.back = (VkStencilOpState){ .compareMask = 0xff, .reference = 1 };
    }
    const VkBlendFactor one = VK_BLEND_FACTOR_ONE;
    const VkPipelineColorBlendStateCreateInfo blend = {
        VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
        .attachmentCount = scene->colour_count,
        .pAttachments =
            &(VkPipelineColorBlendAttachmentState){ VK_TRUE, one, one, VK_BLEND_OP_ADD, one,
                                                    VK_BLEND_FACTOR_ZERO, VK_BLEND_OP_ADD, 0xf },
    };
    VkPipelineCreationFeedback feedback, stage_feedback[2];
    VkGraphicsPipelineCreateInfo info = {
        VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &(
            VkPipelineCreationFeedbackCreateInfo){ VK_TYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO),
                                                   NULL, &feedback, 2, stage_feedback },
        .flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){ VK_TYPE(
            PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) },
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST },
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){ VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                  .viewportCount = 1,
                                                  .pViewports = &(VkViewport){ 0, 0, 4, 2, 0, 1 },
                                                  .scissorCount = 1, .pScissors = &area },
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1 },
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
                .alphaToCoverageEnable = has(scene, "coverage") },
        .pDepthStencilState = &tests,
        .pColorBlendState = scene->colour_count ? &blend : NULL,
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){ VK_TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                 .dynamicStateCount = dynamic_count,
                                                 .pDynamicStates = dynamic },
        .layout = scene->layout,
        .renderPass = scene->pass,
    };
    scene->pipeline = (has(scene, "libraries") ? link_libraries : make_whole)(scene, &info);
    NAME(scene->app, PIPELINE, scene->pipeline, "leaves");
    for (size_t i = 0; i < ARRAY_LEN(modules); i++)
        free((void *)modules[i].pCode);
}

#ifdef VK_EXT_shader_object
static void make_objects(struct scene *scene)
{
    struct gpu *gpu = &scene->app->gpu;
    VkShaderCreateInfoEXT infos[2];
    for (size_t i = 0; i < 2; i++) {
        infos[i] = (VkShaderCreateInfoEXT){
            VK_TYPE(SHADER_CREATE_INFO_EXT),
            .flags = has(scene, "linked") ? VK_SHADER_CREATE_LINK_STAGE_BIT_EXT : 0,
            .stage = i == 0 ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_FRAGMENT_BIT,
            .nextStage = i == 0 ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
            .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
            .pName = "main",
            .setLayoutCount = 1,
            .pSetLayouts = &scene->set_layout,
            .pushConstantRangeCount = 1,
            .pPushConstantRanges = &push_range,
        };
        infos[i].pCode = test_read_shader(i == 0 ? vertex_shader(scene) : fragment_shader(scene),
                                          &infos[i].codeSize);
    }
    VkShaderEXT made[2];
    VK_MUST(GPU_CALL(gpu, vkCreateShadersEXT, gpu->device, 2, infos, NULL, made));
    for (size_t i = 0; i < 2; i++) {
        GPU_OWN(gpu, ShaderEXT, made[i]);
        scene->objects[i] = (uint64_t)made[i];
        free((void *)infos[i].pCode);
    }
}

/* The first so many stages. */
static void bind_objects(const struct scene *scene, VkCommandBuffer commands, uint32_t count)
{
    static const VkShaderStageFlagBits stages[] = {
        VK_SHADER_STAGE_VERTEX_BIT,
        VK_SHADER_STAGE_FRAGMENT_BIT,
        VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
        VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
        VK_SHADER_STAGE_GEOMETRY_BIT,
    };
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    const VkShaderEXT shaders[ARRAY_LEN(stages)] = { (VkShaderEXT)scene->objects[0],
                                                     (VkShaderEXT)scene->objects[1] };
    /* NOLINTEND(performance-no-int-to-ptr) */
    GPU_CALL(&scene->app->gpu, vkCmdBindShadersEXT, commands, MIN(count, ARRAY_LEN(stages)), stages,
             shaders);
}
#else
#define make_objects(scene) test_skip("the Vulkan headers are too old for shader objects")
#define bind_objects(scene, commands, count) ((void)(commands))
#endif

void cutout_make_shaders(struct scene *scene)
{
    scene->tests = tests_of(scene);
    if (has(scene, "objects"))
        make_objects(scene);
    else
        make_pipeline(scene);
}

void cutout_bind_vertex_shader(const struct scene *scene, VkCommandBuffer commands)
{
    if (has(scene, "objects") && !has(scene, "linked"))
        bind_objects(scene, commands, 1);
}

void cutout_bind(const struct scene *scene, VkCommandBuffer commands)
{
    const struct gpu *gpu = &scene->app->gpu;
    const VkStencilFaceFlags faces = VK_STENCIL_FACE_FRONT_AND_BACK;
    const VkStencilOpState *face = &scene->tests.front;
    const VkBlendFactor one = VK_BLEND_FACTOR_ONE;
    vkCmdBindDescriptorSets(commands, GRAPHICS, scene->layout, 0, 1, &scene->set, 0, NULL);
    if (scene->pipeline) {
        vkCmdBindPipeline(commands, GRAPHICS, scene->pipeline);
    } else {
        bind_objects(scene, commands, UINT32_MAX);
        set_all_state(scene->app, area);
        vkCmdSetStencilCompareMask(commands, faces, face->compareMask);
        vkCmdSetStencilReference(commands, faces, face->reference);
        GPU_CALL(gpu, vkCmdSetColorBlendEnableEXT, commands, 0, 1, &(VkBool32){ true });
        GPU_CALL(gpu, vkCmdSetColorBlendEquationEXT, commands, 0, 1,
                 &(VkColorBlendEquationEXT){ one, one, VK_BLEND_OP_ADD, one, VK_BLEND_FACTOR_ZERO,
                                             VK_BLEND_OP_ADD });
    }
    if (!scene->pipeline || has(scene, "masks")) {
        GPU_CALL(gpu, vkCmdSetColorWriteMaskEXT, commands, 0, 1, &(VkColorComponentFlags){ 0xd });
        GPU_CALL(gpu, vkCmdSetSampleMaskEXT, commands, VK_SAMPLE_COUNT_1_BIT,
                 &(VkSampleMask){ has(scene, "masked-out") ? 2 : 1 });
        GPU_CALL(gpu, vkCmdSetAlphaToCoverageEnableEXT, commands, has(scene, "coverage"));
    } else if (!has(scene, "dynamic")) {
        return;
    }
    vkCmdSetDepthTestEnable(commands, scene->tests.depthTestEnable);
    vkCmdSetDepthWriteEnable(commands, scene->tests.depthWriteEnable);
    vkCmdSetDepthCompareOp(commands, scene->tests.depthCompareOp);
    vkCmdSetStencilTestEnable(commands, scene->tests.stencilTestEnable);
    vkCmdSetStencilOp(commands, faces, face->failOp, face->passOp, face->depthFailOp,
                      face->compareOp);
    vkCmdSetStencilWriteMask(commands, faces, face->writeMask);
    /* The pipeline's triangles face backwards. */
    if (has(scene, "one-face"))
        vkCmdSetStencilWriteMask(commands, VK_STENCIL_FACE_FRONT_BIT, 0);
}
