/* The attachments of draws, and the dynamic state that decides which colours reach them. */
#include "client/layer/record/breadcrumbs.h"
#include "client/layer/record/discards.h"
#include "client/layer/record/inspections.h"
#include "client/layer/record/rendering.h"
#include "client/layer/vk/chain.h"
#include "client/run/settings.h"
#include "handles.h"

static bool follows_attachments(void)
{
    return settings.finds_hazards || settings.finds_unwritten || settings.checks_draws;
}

/* The two versions of the create info differ only in their types. */
#define CREATES_RENDER_PASS(name, info_type, read_order, has_views)                                \
    VkResult hook_##name(VkDevice handle, const info_type *info,                                   \
                         const VkAllocationCallbacks *allocator, VkRenderPass *out)                \
    {                                                                                              \
        struct device *device = device_of(handle);                                                 \
        (void)allocator; /* see pins.h */                                                          \
        VkResult result = device->gpu.next.name(handle, info, NULL, out);                          \
        struct render_pass *pass = result == VK_SUCCESS ? new_pass(info->subpassCount) : NULL;     \
        for (uint32_t i = 0; pass && i < info->subpassCount; i++) {                                \
            const __typeof__(*info->pSubpasses) *subpass = &info->pSubpasses[i];                   \
            for (uint32_t k = 0; k < subpass->colorAttachmentCount; k++)                           \
                attachments_add_colour(&pass->subpasses[i], k,                                     \
                                       FORMAT_OF(info, &subpass->pColorAttachments[k]));           \
            const VkFormat tested = subpass->pDepthStencilAttachment                               \
                                        ? FORMAT_OF(info, subpass->pDepthStencilAttachment)        \
                                        : VK_FORMAT_UNDEFINED;                                     \
            pass->subpasses[i].has_depth = format_as_attachment(tested).has_depth;                 \
            pass->subpasses[i].has_depth_stencil = tested != VK_FORMAT_UNDEFINED;                  \
            pass->has_several_views |= (has_views);                                                \
        }                                                                                          \
        if (pass && follows_attachments())                                                         \
            read_order(&pass->order, info);                                                        \
        if (pass)                                                                                  \
            state_add(&device->state, pass, KEY(*out));                                            \
        return result;                                                                             \
    }
#define FORMAT_OF(info, reference)                                                                 \
    ((reference)->attachment < (info)->attachmentCount                                             \
         ? (info)->pAttachments[(reference)->attachment].format                                    \
         : VK_FORMAT_UNDEFINED)

static void finish_pass(void *pass)
{
    subpasses_finish(&((struct render_pass *)pass)->order);
}

/* One that finds no memory stays unknown, and consumes nothing. */
static struct render_pass *new_pass(uint32_t subpass_count)
{
    struct render_pass *pass = object_new(
        OBJECT_RENDER_PASS, sizeof(*pass) + subpass_count * sizeof(*pass->subpasses), finish_pass);
    if (pass)
        pass->subpass_count = subpass_count;
    return pass;
}

CREATES_RENDER_PASS(CreateRenderPass, VkRenderPassCreateInfo, subpasses_read,
                    chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO) !=
                        NULL)
CREATES_RENDER_PASS(CreateRenderPass2, VkRenderPassCreateInfo2, subpasses_read2,
                    subpass->viewMask != 0)

void hook_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    commands->is_in_pass = true;
    breadcrumbs_before_pass(commands, info->flags);
    fragment_outputs_begin(&commands->draws.outputs, commands->recorder->state, info);
    rendering_begin(commands, info);
    discards_begin(commands, info);
    inspections_begin_pass(commands, VK_NULL_HANDLE, info->flags);
    commands->next->CmdBeginRendering(handle, info);
}

VkResult hook_CreateFramebuffer(VkDevice handle, const VkFramebufferCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkFramebuffer *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateFramebuffer(handle, info, allocator, out);
    if (result == VK_SUCCESS && follows_attachments())
        framebuffer_add(&device->state, *out, info);
    return result;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define BEGINS(name, ...)                                                                          \
    FOLLOWS(name, __VA_ARGS__, commands->is_in_pass = true; breadcrumbs_before_pass(commands, 0);  \
            rendering_begin_pass(commands, "vk" #name, p1); discards_begin_pass(commands, p1);     \
            inspections_begin_pass(commands, p1->renderPass, 0))
#define GOES_ON(name, ...)                                                                         \
    FOLLOWS(name, __VA_ARGS__, rendering_next_subpass(commands, "vk" #name);                       \
            inspections_next_subpass(commands))
#define CLEARS(...) FOLLOWS(__VA_ARGS__, discards_note_drawing(commands))
#define ENDS(name, parameters, arguments)                                                          \
    void hook_##name parameters                                                                    \
    {                                                                                              \
        struct command_buffer *commands = command_buffer_of(p0);                                   \
        rendering_end(commands, "vk" #name);                                                       \
        commands->next->name arguments;                                                            \
        commands->is_in_pass = false;                                                              \
        breadcrumbs_after_pass(commands);                                                          \
        discards_end(commands);                                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
SIGNATURE_CmdBeginRenderPass(BEGINS)
SIGNATURE_CmdBeginRenderPass2(BEGINS)
SIGNATURE_CmdNextSubpass(GOES_ON)
SIGNATURE_CmdNextSubpass2(GOES_ON)
SIGNATURE_CmdClearAttachments(CLEARS)
SIGNATURE_CmdEndRenderPass(ENDS)
SIGNATURE_CmdEndRenderPass2(ENDS)
SIGNATURE_CmdEndRendering(ENDS)
SIGNATURE_CmdEndRendering2KHR(ENDS)
    /* clang-format on */

    void hook_CmdSetRenderingAttachmentLocations(VkCommandBuffer handle,
                                                 const VkRenderingAttachmentLocationInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    fragment_outputs_locate(&commands->draws.outputs, info);
    commands->next->CmdSetRenderingAttachmentLocations(handle, info);
}

void hook_CmdSetColorWriteEnableEXT(VkCommandBuffer handle, uint32_t count, const VkBool32 *enables)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++)
        fragment_outputs_set(&commands->draws.outputs, COLOURS_DISABLED, i, enables[i] ? 0 : 0xf);
    commands->next->CmdSetColorWriteEnableEXT(handle, count, enables);
}

void hook_CmdSetColorBlendEnableEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                    const VkBool32 *enables)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++)
        fragment_outputs_set(&commands->draws.outputs, COLOURS_BLENDED, first + i,
                             enables[i] ? 0xf : 0);
    commands->next->CmdSetColorBlendEnableEXT(handle, first, count, enables);
}

void hook_CmdSetColorBlendEquationEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                      const VkColorBlendEquationEXT *equations)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++)
        fragment_outputs_set(&commands->draws.outputs, COLOURS_IGNORED_IF_BLENDED, first + i,
                             ignored_by_blend(&equations[i]));
    commands->next->CmdSetColorBlendEquationEXT(handle, first, count, equations);
}

void hook_CmdSetLogicOpEnableEXT(VkCommandBuffer handle, VkBool32 enable)
{
    struct command_buffer *commands = command_buffer_of(handle);
    commands->draws.outputs.colours[COLOURS_UNDER_LOGIC_OP] = enable ? UINT32_MAX : 0;
    commands->next->CmdSetLogicOpEnableEXT(handle, enable);
}

void hook_CmdSetAlphaToOneEnableEXT(VkCommandBuffer handle, VkBool32 enable)
{
    struct command_buffer *commands = command_buffer_of(handle);
    commands->draws.outputs.colours[COLOURS_SET_TO_ONE] = enable ? ALL_ALPHAS : 0;
    commands->next->CmdSetAlphaToOneEnableEXT(handle, enable);
}
