/* Draws. Each leaves two slots: what its first stage read, and what its fragment shader read. */
#include <stdlib.h>
#include <string.h>

#include "app.h"

#define FORMAT VK_FORMAT_R32G32_UINT
#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS
#define PART(name) VK_GRAPHICS_PIPELINE_LIBRARY_##name##_BIT_EXT

enum { FRAGMENT_PUSH_OFFSET = 16 };

static const char *vertex_shader(void)
{
    return getenv("FORGET_OUTPUT") ? "layer-draw.vert.forgetful" : "layer-draw.vert";
}

static const VkRect2D area = { .extent = { 2, 2 } };
static const VkViewport viewport = { .width = 2, .height = 2, .maxDepth = 1 };

struct scene {
    struct app *app;
    struct image target;
    VkRenderPass pass; /* null for dynamic rendering */
    VkFramebuffer framebuffer;
    VkDescriptorSetLayout set_layouts[2];
    VkDescriptorSet sets[2];
    VkPushConstantRange ranges[2];
    VkPipelineLayout layout;
    VkPipelineShaderStageCreateInfo stages[2];
    struct buffer arguments; /* of an indirect draw */
};

static void make_pass(struct scene *scene)
{
    struct app *app = scene->app;
    VkAttachmentDescription attachment = {
        .format = FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){ 0, VK_IMAGE_LAYOUT_GENERAL },
    };
    VkRenderPassCreateInfo pass = {
        VK_TYPE(RENDER_PASS_CREATE_INFO), .attachmentCount = 1,
        .pAttachments = &attachment,      .subpassCount = 1,
        .pSubpasses = &subpass,
    };
    GPU_CREATE(&app->gpu, RenderPass, &pass, &scene->pass);
    VkFramebufferCreateInfo framebuffer = {
        VK_TYPE(FRAMEBUFFER_CREATE_INFO),
        .renderPass = scene->pass,
        .attachmentCount = 1,
        .pAttachments = &scene->target.view,
        .width = 2,
        .height = 2,
        .layers = 1,
    };
    GPU_CREATE(&app->gpu, Framebuffer, &framebuffer, &scene->framebuffer);
}

/* The first stage has 4 words from 500, and the fragment shader 8 from 600. */
static struct scene make_scene(struct app *app, VkShaderStageFlagBits first)
{
    struct scene scene = {
        .app = app,
        .target = make_image(app, FORMAT, 77),
        .ranges = { { first, 0, 4 }, { VK_SHADER_STAGE_FRAGMENT_BIT, FRAGMENT_PUSH_OFFSET, 4 } },
    };
    for (uint32_t i = 0; i < 2; i++) {
        scene.set_layouts[i] =
            make_set_layout(app, SHAPE(STORAGE, 1, .stages = scene.ranges[i].stageFlags));
        scene.sets[i] = make_set(app, scene.set_layouts[i], SHAPE(STORAGE, 1));
        write_buffer(app, scene.sets[i], STORAGE, 0,
                     make_buffer(app, INPUT_WORDS, 500 + 100 * i, 0).handle, 16 * (i + 1));
    }
    scene.layout = gpu_pipeline_layout(&app->gpu, 2, scene.set_layouts, 2, scene.ranges);
    scene.stages[0] =
        gpu_read_stage(&app->gpu, first,
                       first == VK_SHADER_STAGE_VERTEX_BIT ? vertex_shader() : "layer-draw.mesh");
    scene.stages[1] = gpu_read_stage(&app->gpu, VK_SHADER_STAGE_FRAGMENT_BIT, "layer-draw.frag");
    make_pass(&scene);
    return scene;
}

/* Adds the fixed state to what info has. */
static VkPipeline make_pipeline(const struct scene *scene, VkGraphicsPipelineCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    info.pVertexInputState =
        &(VkPipelineVertexInputStateCreateInfo){ VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) };
    info.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
        VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    info.pViewportState = &(VkPipelineViewportStateCreateInfo){
        VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
        .viewportCount = 1,
        .pViewports = &viewport,
        .scissorCount = 1,
        .pScissors = &area,
    };
    info.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
        VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1
    };
    const VkPipelineMultisampleStateCreateInfo *multisample =
        &(VkPipelineMultisampleStateCreateInfo){
            VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
        };
    info.pMultisampleState = info.pMultisampleState ? info.pMultisampleState : multisample;
    info.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
        VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){ .colorWriteMask = 0xf },
    };
    info.renderPass = scene->pass;
    VkPipeline pipeline;
    VK_CHECK(vkCreateGraphicsPipelines(scene->app->gpu.device, VK_NULL_HANDLE, 1, &info, NULL,
                                       &pipeline));
    GPU_OWN(&scene->app->gpu, Pipeline, pipeline);
    return pipeline;
}

static void bind_whole_pipeline(const struct scene *scene)
{
    VkGraphicsPipelineCreateInfo info = { .stageCount = 2,
                                          .pStages = scene->stages,
                                          .layout = scene->layout };
    vkCmdBindPipeline(scene->app->commands, GRAPHICS, make_pipeline(scene, info));
}

static void begin_rendering(const struct scene *scene)
{
    VkRenderPassBeginInfo pass = {
        VK_TYPE(RENDER_PASS_BEGIN_INFO),
        .renderPass = scene->pass,
        .framebuffer = scene->framebuffer,
        .renderArea = area,
    };
    VkRenderingAttachmentInfo attachment = {
        VK_TYPE(RENDERING_ATTACHMENT_INFO),
        .imageView = scene->target.view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkRenderingInfo rendering = {
        VK_TYPE(RENDERING_INFO),
        .renderArea = area,
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &attachment,
    };
    if (scene->pass)
        vkCmdBeginRenderPass(scene->app->commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    else
        vkCmdBeginRendering(scene->app->commands, &rendering);
}

static void push_words(const struct scene *scene, const uint32_t words[2])
{
    for (size_t i = 0; i < 2; i++)
        vkCmdPushConstants(scene->app->commands, scene->layout, scene->ranges[i].stageFlags,
                           scene->ranges[i].offset, 4, &words[i]);
}

/* Each has a set of its own, with just a word for each of its vertices. */
static void shrinking_draws(struct app *app)
{
    struct scene scene = make_scene(app, VK_SHADER_STAGE_VERTEX_BIT);
    scene.stages[0] =
        gpu_read_stage(&app->gpu, VK_SHADER_STAGE_VERTEX_BIT, "layer-draw.vert.by-vertex");
    bind_whole_pipeline(&scene);
    push_words(&scene, (uint32_t[]){ 0, 0 });
    begin_rendering(&scene);
    for (uint32_t vertices = 9; vertices > 0; vertices -= 3) {
        scene.sets[0] = make_set(app, scene.set_layouts[0], SHAPE(STORAGE, 1));
        write_buffer(app, scene.sets[0], STORAGE, 0, app->results.handle,
                     vertices * sizeof(uint32_t));
        vkCmdBindDescriptorSets(app->commands, GRAPHICS, scene.layout, 0, 2, scene.sets, 0, NULL);
        vkCmdDraw(app->commands, vertices, 1, 0, 0);
    }
    vkCmdEndRenderPass(app->commands);
}

static void draw(const struct scene *scene)
{
    struct app *app = scene->app;
    begin_rendering(scene);
    if (scene->stages[0].stage != VK_SHADER_STAGE_VERTEX_BIT)
        GPU_CALL(&app->gpu, vkCmdDrawMeshTasksEXT, app->commands, 1, 1, 1);
    else if (scene->arguments.handle)
        vkCmdDrawIndirect(app->commands, scene->arguments.handle, 0, 1, 0);
    else
        vkCmdDraw(app->commands, 3, 1, 0, 0);
    (scene->pass ? vkCmdEndRenderPass : vkCmdEndRendering)(app->commands);
    gpu_barrier(app->commands);

    app->slots_used += app->slots_used % 2; /* a copy starts on a whole texel */
    VkBufferImageCopy copy = {
        .bufferOffset = app->slots_used * sizeof(uint32_t),
        .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
        .imageExtent = { 1, 1, 1 },
    };
    app->slots_used += 2;
    vkCmdCopyImageToBuffer(app->commands, scene->target.handle, VK_IMAGE_LAYOUT_GENERAL,
                           app->results.handle, 1, &copy);
    gpu_barrier(app->commands);
}

/* At the last word of each stage, and then past each. */
static void draw_thrice(const struct scene *scene)
{
    static const uint32_t words[][2] = { { 3, 7 }, { 4, 7 }, { 3, 8 } };
    vkCmdBindDescriptorSets(scene->app->commands, GRAPHICS, scene->layout, 0, 2, scene->sets, 0,
                            NULL);
    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        push_words(scene, words[i]);
        draw(scene);
    }
}

static void direct(struct app *app)
{
    struct scene scene = make_scene(app, VK_SHADER_STAGE_VERTEX_BIT);
    bind_whole_pipeline(&scene);
    draw_thrice(&scene);
}

/* Only makes a pipeline, with the state that the argument names. */
static void fragment_state(struct app *app)
{
    struct scene scene = make_scene(app, VK_SHADER_STAGE_VERTEX_BIT);
    const char *state = app->arguments[0];
    const VkSampleMask mask = strcmp(state, "partial-mask") == 0 ? 2 : 1;
    const VkDynamicState dynamic = VK_DYNAMIC_STATE_SAMPLE_MASK_EXT;
    const VkPipelineRepresentativeFragmentTestStateCreateInfoNV representative = {
        VK_TYPE(PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV),
        .representativeFragmentTestEnable = strcmp(state, "representative") == 0,
    };
    VkPipelineDepthStencilStateCreateInfo depth = { VK_TYPE(
        PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO) };
    if (strcmp(state, "ordered-stencil") == 0)
        depth.flags =
            VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT;
    make_pipeline(
        &scene,
        (VkGraphicsPipelineCreateInfo){
            .pNext = &representative,
            .stageCount = 2,
            .pStages = scene.stages,
            .layout = scene.layout,
            .pMultisampleState =
                &(VkPipelineMultisampleStateCreateInfo){
                    VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT, .pSampleMask = &mask },
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the subpass has no depth, so it is ignored
             */
            .pDepthStencilState = strcmp(state, "wild-depth") == 0 ? (void *)(uintptr_t)8 : &depth,
            .pDynamicState =
                &(VkPipelineDynamicStateCreateInfo){ VK_TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                     .dynamicStateCount =
                                                         strcmp(state, "dynamic-mask") == 0,
                                                     .pDynamicStates = &dynamic },
        });
}

static void indirect(struct app *app)
{
    struct scene scene = make_scene(app, VK_SHADER_STAGE_VERTEX_BIT);
    scene.arguments = make_buffer(app, 4, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    *(VkDrawIndirectCommand *)scene.arguments.words = (VkDrawIndirectCommand){ 3, 1, 0, 0 };
    bind_whole_pipeline(&scene);
    draw_thrice(&scene);
}

static void mesh(struct app *app)
{
    struct scene scene = make_scene(app, VK_SHADER_STAGE_MESH_BIT_EXT);
    bind_whole_pipeline(&scene);
    draw_thrice(&scene);
}

static VkPipelineLayout make_independent_layout(const struct scene *scene,
                                                VkDescriptorSetLayout first,
                                                VkDescriptorSetLayout second)
{
    VkPipelineLayoutCreateInfo info = {
        VK_TYPE(PIPELINE_LAYOUT_CREATE_INFO),
        .flags = VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT,
        .setLayoutCount = 2,
        .pSetLayouts = (VkDescriptorSetLayout[]){ first, second },
        .pushConstantRangeCount = 2,
        .pPushConstantRanges = scene->ranges,
    };
    VkPipelineLayout layout;
    GPU_CREATE(&scene->app->gpu, PipelineLayout, &info, &layout);
    return layout;
}

static VkPipeline make_library(const struct scene *scene, VkGraphicsPipelineLibraryFlagsEXT parts,
                               const VkPipelineShaderStageCreateInfo *stage,
                               VkPipelineLayout layout)
{
    VkGraphicsPipelineLibraryCreateInfoEXT library = {
        VK_TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), .flags = parts
    };
    return make_pipeline(scene, (VkGraphicsPipelineCreateInfo){
                                    .pNext = &library,
                                    .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
                                    .stageCount = stage != NULL,
                                    .pStages = stage,
                                    .layout = layout,
                                });
}

/* Each library knows only its own set, or with an argument has another in the other's place. */
static void libraries(struct app *app)
{
    struct scene scene = make_scene(app, VK_SHADER_STAGE_VERTEX_BIT);
    const VkDescriptorSetLayout *sets = scene.set_layouts;
    VkDescriptorSetLayout other = app->arguments[0]
                                      ? make_set_layout(app, SHAPE(VK_DESCRIPTOR_TYPE_SAMPLER, 1))
                                      : VK_NULL_HANDLE;
    VkPipeline parts[] = {
        make_library(&scene, PART(VERTEX_INPUT_INTERFACE), NULL, VK_NULL_HANDLE),
        make_library(&scene, PART(PRE_RASTERIZATION_SHADERS), &scene.stages[0],
                     make_independent_layout(&scene, sets[0], other)),
        make_library(&scene, PART(FRAGMENT_SHADER), &scene.stages[1],
                     make_independent_layout(&scene, other, sets[1])),
        make_library(&scene, PART(FRAGMENT_OUTPUT_INTERFACE), NULL, VK_NULL_HANDLE),
    };
    scene.layout = make_independent_layout(&scene, sets[0], sets[1]);
    VkPipelineLibraryCreateInfoKHR link = { VK_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR),
                                            .libraryCount = ARRAY_LEN(parts), .pLibraries = parts };
    vkCmdBindPipeline(app->commands, GRAPHICS,
                      make_pipeline(&scene, (VkGraphicsPipelineCreateInfo){
                                                .pNext = &link, .layout = scene.layout }));
    draw_thrice(&scene);
}

/* Each bind point has its own values at the same offsets, pushed once. */
static void interleaved(struct app *app)
{
    struct scene scene = make_scene(app, VK_SHADER_STAGE_VERTEX_BIT);
    bind_whole_pipeline(&scene);
    vkCmdBindDescriptorSets(app->commands, GRAPHICS, scene.layout, 0, 2, scene.sets, 0, NULL);
    struct probe probe = probe_usual(app);
    push_words(&scene, (const uint32_t[]){ 3, 7 });
    look(&probe, 0, 1);
    probe_push(&probe, 1, 2);
    draw(&scene);
    vkCmdDispatch(app->commands, 1, 1, 1);
    gpu_barrier(app->commands);
    draw(&scene);
}

#ifdef VK_EXT_shader_object
static void shader_objects(struct app *app)
{
    const char *const names[] = { vertex_shader(), "layer-draw.frag" };
    static const VkShaderStageFlagBits stages[] = {
        VK_SHADER_STAGE_VERTEX_BIT,
        VK_SHADER_STAGE_FRAGMENT_BIT,
        VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
        VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
        VK_SHADER_STAGE_GEOMETRY_BIT,
    };
    struct scene scene = make_scene(app, VK_SHADER_STAGE_VERTEX_BIT);
    scene.pass = VK_NULL_HANDLE;
    const VkDescriptorSetLayout own_sets[2][2] = { { scene.set_layouts[0] },
                                                   { [1] = scene.set_layouts[1] } };
    const VkShaderCreateFlagsEXT independent_sets = 0x40000;
    bool independent = app->needs.extensions[1];
    if (independent)
        scene.layout = make_independent_layout(&scene, scene.set_layouts[0], scene.set_layouts[1]);
    VkShaderCreateInfoEXT infos[2];
    for (size_t i = 0; i < 2; i++) {
        infos[i] = (VkShaderCreateInfoEXT){
            VK_TYPE(SHADER_CREATE_INFO_EXT),
            .flags = independent ? independent_sets : VK_SHADER_CREATE_LINK_STAGE_BIT_EXT,
            .stage = stages[i],
            .nextStage = i == 0 ? stages[1] : 0,
            .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
            .pName = "main",
            .setLayoutCount = 2,
            .pSetLayouts = independent ? own_sets[i] : scene.set_layouts,
            .pushConstantRangeCount = 2,
            .pPushConstantRanges = scene.ranges,
        };
        infos[i].pCode = test_read_shader(names[i], &infos[i].codeSize);
    }
    VkShaderEXT shaders[ARRAY_LEN(stages)] = { 0 };
    VK_CHECK(GPU_CALL(&app->gpu, vkCreateShadersEXT, app->gpu.device, 2, infos, NULL, shaders));
    for (size_t i = 0; i < 2; i++) {
        GPU_OWN(&app->gpu, ShaderEXT, shaders[i]);
        free((void *)infos[i].pCode);
    }
    GPU_CALL(&app->gpu, vkCmdBindShadersEXT, app->commands, ARRAY_LEN(stages), stages, shaders);
    set_all_state(app, area);
    draw_thrice(&scene);
}
#else
#define shader_objects NULL
#endif

const struct scenario draw_scenarios[] = {
    { "draw", direct, VULKAN_1(3) },
    { "draw-vulkan-1.0", direct, VULKAN_1(0), .needs.features = FEATURES_FEWEST },
    { "fragment-state", fragment_state, VULKAN_1(3) },
    { "shrinking-draws", shrinking_draws, VULKAN_1(3) },
    { "draw-indirect", indirect, VULKAN_1(3) },
    { "draw-mesh", mesh, VULKAN_1(3), .needs.extensions = { "VK_EXT_mesh_shader" } },
    { "draw-libraries", libraries, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library" } },
    { "draw-shader-objects", shader_objects, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_shader_object" } },
    { "draw-independent-objects", shader_objects, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_shader_object", "VK_KHR_maintenance11",
                            "VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library" } },
    { "draw-interleaved", interleaved, VULKAN_1(3) },
    { 0 },
};
