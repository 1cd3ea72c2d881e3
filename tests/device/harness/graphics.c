/* Draws: points without a fragment shader, patches with tessellation, else triangles. */
#include <stdio.h>

#include "tests/device/harness/binding_model.h"

#define MAX_ATTACHMENTS 8
#define MAX_ATTRIBUTES 16

struct attachments {
    VkAttachmentDescription descriptions[MAX_ATTACHMENTS];
    VkAttachmentReference references[MAX_ATTACHMENTS];
    VkImageView views[MAX_ATTACHMENTS];
    VkClearValue clear_values[MAX_ATTACHMENTS];
    uint32_t count;
};

static void attach(struct attachments *list, VkImageView view, VkFormat format)
{
    if (list->count == MAX_ATTACHMENTS)
        test_fail("too many attachments");
    bool depth = format == VK_FORMAT_D32_SFLOAT;
    list->descriptions[list->count] = (VkAttachmentDescription){
        .format = format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = depth ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .initialLayout = depth ? VK_IMAGE_LAYOUT_UNDEFINED : VK_IMAGE_LAYOUT_GENERAL,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    list->references[list->count] = (VkAttachmentReference){ list->count, VK_IMAGE_LAYOUT_GENERAL };
    list->views[list->count++] = view;
}

static void attach_inputs(struct scene *scene, struct attachments *list)
{
    for (uint32_t i = 0; i < scene->binding_count; i++) {
        if (scene->bindings[i].type != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
            continue;
        for (uint32_t index = 0; index < scene->bindings[i].count; index++) {
            char name[40];
            snprintf(name, sizeof(name), "%u.%u.%u", scene->layout[i].set, scene->layout[i].binding,
                     index);
            const struct resource *image = scene_find_resource(scene, name);
            attach(list, image->view, image->format);
        }
    }
}

static VkImageView create_depth(struct gpu *gpu, VkExtent2D extent)
{
    VkImageCreateInfo info =
        gpu_image_info(VK_FORMAT_D32_SFLOAT, extent, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    return gpu_view(gpu, gpu_image(gpu, &info), VK_IMAGE_VIEW_TYPE_2D, info.format,
                    VK_IMAGE_ASPECT_DEPTH_BIT);
}

static VkRenderPass begin_pass(struct scene *scene, const struct resource *target, VkRect2D area,
                               VkCommandBuffer commands)
{
    struct attachments list = { 0 };
    VkSubpassDescription subpass = { .pInputAttachments = list.references };
    attach_inputs(scene, &list);
    subpass.inputAttachmentCount = list.count;
    if (target) {
        const json_t *depth = json_object_get(scene->spec, "depth");
        subpass.colorAttachmentCount = 1;
        subpass.pColorAttachments = &list.references[list.count];
        attach(&list, target->view, target->format);
        subpass.pDepthStencilAttachment = &list.references[list.count];
        attach(&list, create_depth(scene->gpu, area.extent), VK_FORMAT_D32_SFLOAT);
        list.clear_values[list.count - 1].depthStencil.depth =
            depth ? (float)json_number_value(depth) : 1;
    }

    VkRenderPassCreateInfo pass = { VK_TYPE(RENDER_PASS_CREATE_INFO), .attachmentCount = list.count,
                                    .pAttachments = list.descriptions, .subpassCount = 1,
                                    .pSubpasses = &subpass };
    VkRenderPassBeginInfo begin = { VK_TYPE(RENDER_PASS_BEGIN_INFO), .renderArea = area,
                                    .clearValueCount = list.count,
                                    .pClearValues = list.clear_values };
    GPU_CREATE(scene->gpu, RenderPass, &pass, &begin.renderPass);
    VkFramebufferCreateInfo framebuffer = {
        VK_TYPE(FRAMEBUFFER_CREATE_INFO),
        .renderPass = begin.renderPass,
        .attachmentCount = list.count,
        .pAttachments = list.views,
        .width = area.extent.width,
        .height = area.extent.height,
        .layers = 1,
    };
    GPU_CREATE(scene->gpu, Framebuffer, &framebuffer, &begin.framebuffer);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    return begin.renderPass;
}

static VkPrimitiveTopology topology(const struct scene *scene)
{
    if (scene->stage_mask & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
        return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    return scene->stage_mask & VK_SHADER_STAGE_FRAGMENT_BIT ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
                                                            : VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
}

static uint32_t attribute_count(const struct scene *scene)
{
    return (uint32_t)MIN(json_array_size(json_object_get(scene->spec, "attributes")),
                         MAX_ATTRIBUTES);
}

static void bind_attributes(struct scene *scene, VkCommandBuffer commands)
{
    const size_t size = MAX_ATTRIBUTES * sizeof(uint32_t);
    struct gpu_buffer buffer = gpu_buffer(scene->gpu, size, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    spec_write_words(json_object_get(scene->spec, "attributes"), 0, buffer.bytes, size);
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer.handle, &(VkDeviceSize){ 0 });
}

static VkPipeline create_pipeline(struct scene *scene,
                                  const VkPipelineShaderStageCreateInfo *stages, VkRenderPass pass,
                                  VkRect2D area, bool has_target)
{
    const VkVertexInputBindingDescription same_for_every_vertex = { 0 };
    VkVertexInputAttributeDescription attributes[MAX_ATTRIBUTES];
    for (uint32_t i = 0; i < MAX_ATTRIBUTES; i++)
        attributes[i] = (VkVertexInputAttributeDescription){ i, 0, VK_FORMAT_R32_UINT, 4 * i };
    VkPipelineVertexInputStateCreateInfo input = {
        VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .vertexBindingDescriptionCount = attribute_count(scene) > 0,
        .pVertexBindingDescriptions = &same_for_every_vertex,
        .vertexAttributeDescriptionCount = attribute_count(scene),
        .pVertexAttributeDescriptions = attributes,
    };
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), .topology = topology(scene)
    };
    VkPipelineTessellationStateCreateInfo tessellation = {
        VK_TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO), .patchControlPoints = 3
    };
    VkViewport viewport = { 0, 0, (float)area.extent.width, (float)area.extent.height, 0, 1 };
    VkPipelineViewportStateCreateInfo viewports = { VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                    .viewportCount = 1, .pViewports = &viewport,
                                                    .scissorCount = 1, .pScissors = &area };
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .rasterizerDiscardEnable = !has_target,
        .lineWidth = 1
    };
    VkPipelineMultisampleStateCreateInfo samples = {
        VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT
    };
    VkPipelineDepthStencilStateCreateInfo depth = {
        VK_TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS
    };
    VkPipelineColorBlendAttachmentState all_channels = { .colorWriteMask = 0xf };
    VkPipelineColorBlendStateCreateInfo blend = { VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                  .attachmentCount = has_target,
                                                  .pAttachments = &all_channels };
    VkGraphicsPipelineCreateInfo info = {
        VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = scene->model->pipeline_chain,
        .flags = scene->model->pipeline_flags,
        .stageCount = scene->stage_count,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pTessellationState = &tessellation,
        .pViewportState = &viewports,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .layout = scene->pipeline_layout,
        .renderPass = pass,
    };
    VkPipeline pipeline = gpu_graphics_pipeline(scene->gpu, &info);
    return pipeline;
}

void scene_draw(struct scene *scene, const VkPipelineShaderStageCreateInfo *stages,
                VkCommandBuffer commands)
{
    const struct resource *target = scene_find_resource(scene, "target");
    VkRect2D area = { .extent = { target ? target->width : 1, target ? target->height : 1 } };
    VkRenderPass pass = begin_pass(scene, target, area, commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      create_pipeline(scene, stages, pass, area, target != NULL));
    scene_bind(scene, commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    if (attribute_count(scene) > 0)
        bind_attributes(scene, commands);

    json_t *draw = json_object_get(scene->spec, "draw");
    spec_check_keys(draw, " vertices instances first_vertex first_instance ");
    if (scene->stage_mask & VK_SHADER_STAGE_MESH_BIT_EXT) {
        PFN_vkCmdDrawMeshTasksEXT draw_tasks = GPU_FUNCTION(scene->gpu, vkCmdDrawMeshTasksEXT);
        draw_tasks(commands, scene_groups(scene, 0), scene_groups(scene, 1),
                   scene_groups(scene, 2));
    } else {
        vkCmdDraw(commands, spec_number(draw, "vertices", 3), spec_number(draw, "instances", 1),
                  spec_number(draw, "first_vertex", 0), spec_number(draw, "first_instance", 0));
    }
    vkCmdEndRenderPass(commands);
}
