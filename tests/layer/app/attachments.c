/* attach SKIPPED VALUE [TRAIT...]: one pixel of layer-attach.frag, into two colours and a depth.
 * The traits say how it is drawn, and what becomes of the second colour. */
#include <stdlib.h>

#include "app.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

enum { COLOURS = 2, DEPTH = 2 };

static const VkRect2D area = { .extent = { 1, 1 } };
static const VkPushConstantRange push_range = { VK_SHADER_STAGE_FRAGMENT_BIT, 0, 8 };

struct scene {
    struct app *app;
    VkFormat formats[3];
    VkImageView views[3];
    VkRenderPass pass; /* null for dynamic rendering */
    VkPipelineLayout layout;
    VkColorComponentFlags masks[COLOURS];
    VkBool32 enables[COLOURS], blends[COLOURS];
    VkColorBlendEquationEXT equation;
    const void *locations; /* to chain, or NULL */
};

static bool has(const struct scene *scene, const char *trait)
{
    return asked_for(scene->app, trait);
}

static VkImageView make_view(struct app *app, VkFormat format)
{
    const bool is_depth = format == DEPTH_FORMAT;
    const VkImageAspectFlags aspect =
        is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageCreateInfo info =
        gpu_image_info(format, area.extent,
                       is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    VkImage image = gpu_image(&app->gpu, &info);
    gpu_change_layout(app->commands, image, aspect, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    return gpu_view(&app->gpu, image, VK_IMAGE_VIEW_TYPE_2D, format, aspect);
}

/* The draw is in the second subpass, and the first has no attachment. */
static void make_pass(struct scene *scene)
{
    VkAttachmentDescription2 attachments[3];
    VkAttachmentReference2 references[3];
    for (uint32_t i = 0; i < ARRAY_LEN(attachments); i++) {
        attachments[i] = (VkAttachmentDescription2){
            VK_TYPE(ATTACHMENT_DESCRIPTION_2), .format = scene->formats[i],
            .samples = VK_SAMPLE_COUNT_1_BIT,  .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
            .initialLayout = GENERAL,          .finalLayout = GENERAL,
        };
        references[i] = (VkAttachmentReference2){ VK_TYPE(ATTACHMENT_REFERENCE_2), .attachment = i,
                                                  .layout = GENERAL };
    }
    if (has(scene, "absent"))
        references[1].attachment = VK_ATTACHMENT_UNUSED;
    const VkSubpassDescription2 subpasses[] = {
        { VK_TYPE(SUBPASS_DESCRIPTION_2) },
        { VK_TYPE(SUBPASS_DESCRIPTION_2), .colorAttachmentCount = COLOURS,
          .pColorAttachments = references, .pDepthStencilAttachment = &references[DEPTH] },
    };
    const VkRenderPassCreateInfo2 info = {
        VK_TYPE(RENDER_PASS_CREATE_INFO_2),
        .attachmentCount = ARRAY_LEN(attachments),
        .pAttachments = attachments,
        .subpassCount = 2,
        .pSubpasses = subpasses,
    };
    VK_MUST(vkCreateRenderPass2(scene->app->gpu.device, &info, NULL, &scene->pass));
    GPU_OWN(&scene->app->gpu, RenderPass, scene->pass);
}

/* The colours' state comes from a library, and the rest from the pipeline itself. */
static VkPipeline link_output_library(struct gpu *gpu, VkGraphicsPipelineCreateInfo whole)
{
    VkGraphicsPipelineLibraryCreateInfoEXT part = {
        VK_TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
        (void *)whole.pNext,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
    };
    VkGraphicsPipelineCreateInfo output = whole;
    output.pNext = &part;
    output.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    output.stageCount = 0;
    VkPipeline library = gpu_graphics_pipeline(gpu, &output);
    part.flags--;
    whole.pNext = &(VkPipelineLibraryCreateInfoKHR){ VK_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR),
                                                     &part, 1, &library };
    whole.pColorBlendState = NULL;
    return gpu_graphics_pipeline(gpu, &whole);
}

static VkPipeline make_pipeline(const struct scene *scene)
{
    struct gpu *gpu = &scene->app->gpu;
    const VkColorBlendEquationEXT *e = &scene->equation;
    const VkPipelineShaderStageCreateInfo stages[] = {
        gpu_read_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, "layer-attach.vert"),
        gpu_read_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, "layer-attach.frag"),
    };
    const VkDynamicState dynamic[] = { VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT,
                                       VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT };
    /* What is dynamic must not be taken from here, so here it is the opposite. */
    const bool is_dynamic = has(scene, "dynamic");
    VkPipelineColorBlendAttachmentState each[COLOURS];
    VkBool32 enables[COLOURS];
    for (uint32_t i = 0; i < COLOURS; i++) {
        each[i] = (VkPipelineColorBlendAttachmentState){
            scene->blends[i],       e->srcColorBlendFactor,
            e->dstColorBlendFactor, e->colorBlendOp,
            e->srcAlphaBlendFactor, e->dstAlphaBlendFactor,
            e->alphaBlendOp,        scene->masks[i] ^ (is_dynamic ? 0xf : 0),
        };
        enables[i] = scene->enables[i] != is_dynamic;
    }
    const VkPipelineColorWriteCreateInfoEXT writes = {
        VK_TYPE(PIPELINE_COLOR_WRITE_CREATE_INFO_EXT), NULL, COLOURS, enables
    };
    const VkPipelineRenderingCreateInfo rendering = {
        VK_TYPE(PIPELINE_RENDERING_CREATE_INFO), scene->locations,
        .colorAttachmentCount = COLOURS,         .pColorAttachmentFormats = scene->formats,
        .depthAttachmentFormat = DEPTH_FORMAT,
    };
    const VkGraphicsPipelineCreateInfo info = {
        VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = scene->pass ? NULL : &rendering,
        .stageCount = ARRAY_LEN(stages),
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
                                                  .pViewports = &(VkViewport){ 0, 0, 1, 1, 0, 1 },
                                                  .scissorCount = 1, .pScissors = &area },
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1 },
        .pMultisampleState = &(
            VkPipelineMultisampleStateCreateInfo){ VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT },
        .pDepthStencilState =
            &(VkPipelineDepthStencilStateCreateInfo){
                VK_TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
                .depthTestEnable = !has(scene, "untested"),
                .depthCompareOp = VK_COMPARE_OP_GREATER_OR_EQUAL },
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){ VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                    has(scene, "disabled") ? &writes : NULL,
                                                    .attachmentCount = COLOURS,
                                                    .pAttachments = each },
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){ VK_TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                 .dynamicStateCount =
                                                     is_dynamic ? ARRAY_LEN(dynamic) : 0,
                                                 .pDynamicStates = dynamic },
        .layout = scene->layout,
        .renderPass = scene->pass,
        .subpass = scene->pass ? 1 : 0,
    };
    return has(scene, "library") ? link_output_library(gpu, info)
                                 : gpu_graphics_pipeline(gpu, &info);
}

#ifdef VK_EXT_shader_object
static void bind_objects(const struct scene *scene)
{
    struct gpu *gpu = &scene->app->gpu;
    VkCommandBuffer commands = scene->app->commands;
    const VkShaderStageFlagBits stages[] = {
        VK_SHADER_STAGE_VERTEX_BIT,
        VK_SHADER_STAGE_FRAGMENT_BIT,
        VK_SHADER_STAGE_GEOMETRY_BIT,
        VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
        VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    };
    VkShaderEXT shaders[ARRAY_LEN(stages)] = { 0 };
    for (size_t i = 0; i < 2; i++) {
        VkShaderCreateInfoEXT info = {
            VK_TYPE(SHADER_CREATE_INFO_EXT),
            .stage = stages[i],
            .nextStage = i == 0 ? stages[1] : 0,
            .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
            .pName = "main",
            .pushConstantRangeCount = 1,
            .pPushConstantRanges = &push_range,
        };
        info.pCode =
            test_read_shader(i == 0 ? "layer-attach.vert" : "layer-attach.frag", &info.codeSize);
        VK_MUST(GPU_CALL(gpu, vkCreateShadersEXT, gpu->device, 1, &info, NULL, &shaders[i]));
        GPU_OWN(gpu, ShaderEXT, shaders[i]);
        free((void *)info.pCode);
    }
    GPU_CALL(gpu, vkCmdBindShadersEXT, commands, ARRAY_LEN(stages), stages, shaders);
    set_all_state(scene->app, area);
    vkCmdSetDepthTestEnable(commands, !has(scene, "untested"));
    vkCmdSetDepthCompareOp(commands, VK_COMPARE_OP_GREATER_OR_EQUAL);
    GPU_CALL(gpu, vkCmdSetColorBlendEnableEXT, commands, 0, COLOURS, scene->blends);
    for (uint32_t i = 0; i < COLOURS; i++)
        GPU_CALL(gpu, vkCmdSetColorBlendEquationEXT, commands, i, 1, &scene->equation);
}
#else
#define bind_objects(scene) test_skip("the Vulkan headers are too old for shader objects")
#endif

static void draw(const struct scene *scene, VkCommandBuffer commands)
{
    const struct gpu *gpu = &scene->app->gpu;
    const struct {
        uint32_t skipped;
        float value;
    } push = { (uint32_t)strtoul(scene->app->arguments[0], NULL, 10),
               strtof(scene->app->arguments[1], NULL) };
    if (has(scene, "objects"))
        bind_objects(scene);
    else
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, make_pipeline(scene));
    if (has(scene, "objects") || has(scene, "dynamic")) {
        for (uint32_t i = 0; i < COLOURS; i++)
            GPU_CALL(gpu, vkCmdSetColorWriteMaskEXT, commands, i, 1, &scene->masks[i]);
        GPU_CALL(gpu, vkCmdSetColorWriteEnableEXT, commands, COLOURS, scene->enables);
    }
    vkCmdPushConstants(commands, scene->layout, push_range.stageFlags, 0, sizeof(push), &push);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

static void render(const struct scene *scene)
{
    struct app *app = scene->app;
    const VkFramebufferCreateInfo target = {
        VK_TYPE(FRAMEBUFFER_CREATE_INFO),
        .renderPass = scene->pass,
        .attachmentCount = ARRAY_LEN(scene->views),
        .pAttachments = scene->views,
        .width = 1,
        .height = 1,
        .layers = 1,
    };
    const VkClearValue zeros[ARRAY_LEN(scene->views)] = { 0 };
    VkRenderPassBeginInfo begin = {
        VK_TYPE(RENDER_PASS_BEGIN_INFO),     .renderPass = scene->pass, .renderArea = area,
        .clearValueCount = ARRAY_LEN(zeros), .pClearValues = zeros,
    };
    GPU_CREATE(&app->gpu, Framebuffer, &target, &begin.framebuffer);
    vkCmdBeginRenderPass(app->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdNextSubpass(app->commands, VK_SUBPASS_CONTENTS_INLINE);
    draw(scene, app->commands);
    vkCmdEndRenderPass(app->commands);
}

static void draw_in_secondary(const struct scene *scene)
{
    struct app *app = scene->app;
    VkCommandBuffer commands =
        gpu_allocate_commands(&app->gpu, app->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    const VkCommandBufferInheritanceRenderingInfo formats = {
        VK_TYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),
        scene->locations,
        .colorAttachmentCount = COLOURS,
        .pColorAttachmentFormats = scene->formats,
        .depthAttachmentFormat = DEPTH_FORMAT,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    const VkCommandBufferBeginInfo begin = {
        VK_TYPE(COMMAND_BUFFER_BEGIN_INFO),
        .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        .pInheritanceInfo =
            &(VkCommandBufferInheritanceInfo){ VK_TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
                                               .pNext = &formats },
    };
    VK_MUST(vkBeginCommandBuffer(commands, &begin));
    draw(scene, commands);
    VK_MUST(vkEndCommandBuffer(commands));
    vkCmdExecuteCommands(app->commands, 1, &commands);
}

static void render_dynamically(struct scene *scene)
{
    struct app *app = scene->app;
    VkRenderingAttachmentInfo attachments[ARRAY_LEN(scene->views)];
    if (has(scene, "absent"))
        scene->formats[1] = VK_FORMAT_UNDEFINED;
    for (size_t i = 0; i < ARRAY_LEN(attachments); i++)
        attachments[i] = (VkRenderingAttachmentInfo){
            VK_TYPE(RENDERING_ATTACHMENT_INFO),
            .imageView = scene->formats[i] ? scene->views[i] : VK_NULL_HANDLE,
            .imageLayout = GENERAL,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        };
    const VkRenderingInfo rendering = {
        VK_TYPE(RENDERING_INFO),
        .flags = has(scene, "secondary") ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0,
        .renderArea = area,
        .layerCount = 1,
        .colorAttachmentCount = COLOURS,
        .pColorAttachments = attachments,
        .pDepthAttachment = &attachments[DEPTH],
    };
    vkCmdBeginRendering(app->commands, &rendering);
#ifdef VK_VERSION_1_4
    static const uint32_t swapped[] = { 1, 0 };
    static const VkRenderingAttachmentLocationInfo locations = {
        VK_TYPE(RENDERING_ATTACHMENT_LOCATION_INFO), NULL, COLOURS, swapped
    };
    if (has(scene, "swapped")) {
        scene->locations = &locations;
        GPU_CALL(&app->gpu, vkCmdSetRenderingAttachmentLocations, app->commands, &locations);
    }
#endif
    if (has(scene, "secondary"))
        draw_in_secondary(scene);
    else
        draw(scene, app->commands);
    vkCmdEndRendering(app->commands);
}

/* So the layer looks at the work the moment that it seems to be over. */
static void submit_and_poll(struct app *app)
{
    VkFence fence = make_fence(app);
    VK_MUST(vkEndCommandBuffer(app->commands));
    gpu_submit(app->gpu.queue, app->commands, fence);
    while (vkGetFenceStatus(app->gpu.device, fence) == VK_NOT_READY)
        continue;
    gpu_begin_commands(app->commands, 0);
}

static void attach(struct app *app)
{
    struct scene scene = {
        app,
        { VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM, DEPTH_FORMAT },
        .layout = gpu_pipeline_layout(&app->gpu, 0, NULL, 1, &push_range),
        .masks = { 0xf, 0xf },
    };
    if (has(&scene, "red") || has(&scene, "half"))
        scene.formats[1] = has(&scene, "red") ? VK_FORMAT_R8_UNORM : VK_FORMAT_R16G16_SFLOAT;
    if (has(&scene, "masked"))
        scene.masks[1] &= ~(VkColorComponentFlags)VK_COLOR_COMPONENT_G_BIT;
    scene.enables[0] = true;
    scene.enables[1] = !has(&scene, "disabled");
    scene.blends[1] = has(&scene, "blended") || has(&scene, "ignored");
    scene.equation.srcColorBlendFactor =
        has(&scene, "ignored") ? VK_BLEND_FACTOR_ZERO : VK_BLEND_FACTOR_SRC_ALPHA;
    for (size_t i = 0; i < ARRAY_LEN(scene.views); i++)
        scene.views[i] = make_view(app, scene.formats[i]);
    if (has(&scene, "pass")) {
        make_pass(&scene);
        render(&scene);
    } else {
        render_dynamically(&scene);
    }
    if (has(&scene, "polled"))
        submit_and_poll(app);
}

#ifdef VK_VERSION_1_4
#define attach_1_4 attach
#else
#define attach_1_4 NULL
#endif

const struct scenario attachment_scenarios[] = {
    { "attach", attach, VULKAN_1(3) },
    { "attach-extended", attach, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_color_write_enable", "VK_EXT_extended_dynamic_state3",
                            "VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library" } },
    { "attach-objects", attach, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_color_write_enable", "VK_EXT_shader_object" } },
    { "attach-1.4", attach_1_4, VULKAN_1(4) },
    { 0 },
};
