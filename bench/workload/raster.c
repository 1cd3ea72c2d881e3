/* Drawing off-screen, with a depth buffer. */
#include "bench/workload/workload.h"

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

struct target make_target(struct gpu *gpu, VkExtent2D extent)
{
    struct target target;
    target.colour =
        local_image(gpu, COLOUR_FORMAT, extent, 1,
                    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    target.depth =
        local_image(gpu, DEPTH_FORMAT, extent, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    VkCommandBuffer commands = gpu_begin(gpu);
    gpu_change_layout(commands, target.colour.handle, VK_IMAGE_ASPECT_COLOR_BIT,
                      VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    gpu_change_layout(commands, target.depth.handle, VK_IMAGE_ASPECT_DEPTH_BIT,
                      VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
    gpu_submit_and_wait(gpu, commands);
    return target;
}

VkPipeline make_raster_pipeline(struct workload *work, struct raster drawing,
                                const struct target *target, VkPipelineLayout layout,
                                const VkPipelineVertexInputStateCreateInfo *input)
{
    begin_compiling(work);
    VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(work, drawing.vertex, VK_SHADER_STAGE_VERTEX_BIT),
        load_stage(work, drawing.fragment, VK_SHADER_STAGE_FRAGMENT_BIT),
    };
    VkRect2D area = { .extent = target->colour.extent };
    VkViewport viewport = { 0, 0, (float)area.extent.width, (float)area.extent.height, 0, 1 };
    VkPipelineViewportStateCreateInfo view = { VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                               .viewportCount = 1, .pViewports = &viewport,
                                               .scissorCount = 1, .pScissors = &area };
    VkPipelineRenderingCreateInfo formats = { VK_TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                              .colorAttachmentCount = 1,
                                              .pColorAttachmentFormats =
                                                  &(VkFormat){ COLOUR_FORMAT },
                                              .depthAttachmentFormat = DEPTH_FORMAT };
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
        .cullMode = VK_CULL_MODE_BACK_BIT,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo samples = {
        VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkPipelineDepthStencilStateCreateInfo depth = {
        VK_TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = drawing.pass != RASTER_AFTER_PREPASS,
        .depthCompareOp =
            drawing.pass == RASTER_AFTER_PREPASS ? VK_COMPARE_OP_EQUAL : VK_COMPARE_OP_LESS,
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
        .attachmentCount = 1,
        .pAttachments =
            &(VkPipelineColorBlendAttachmentState){ .colorWriteMask =
                                                        drawing.pass == RASTER_PREPASS ? 0 : 0xf },
    };
    VkGraphicsPipelineCreateInfo info = {
        VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &formats,
        .flags = work->pipeline_flags,
        .stageCount = ARRAY_LEN(stages),
        .pStages = stages,
        .pVertexInputState = input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &view,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .layout = layout,
    };
    VkPipeline pipeline = gpu_graphics_pipeline(&work->gpu, &info);
    end_compiling(work);
    return pipeline;
}

void begin_rendering(VkCommandBuffer commands, const struct target *target, bool clear)
{
    VkRenderingAttachmentInfo colour = {
        VK_TYPE(RENDERING_ATTACHMENT_INFO),
        .imageView = target->colour.view,
        .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
        .loadOp = clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
    };
    VkRenderingAttachmentInfo depth = colour;
    depth.imageView = target->depth.view;
    depth.imageLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
    depth.clearValue.depthStencil.depth = 1;
    VkRenderingInfo info = {
        VK_TYPE(RENDERING_INFO),
        .renderArea.extent = target->colour.extent,
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &colour,
        .pDepthAttachment = &depth,
    };
    vkCmdBeginRendering(commands, &info);
}
