/* The dynamic state by which a draw's variant is chosen. */
#include "client/layer/record/commands.h"
#include "common/macros.h"
#include "hooks.h"

static const struct device_commands *set_trait(VkCommandBuffer handle, uint32_t trait, bool holds)
{
    struct command_buffer *commands = command_buffer_of(handle);
    commands->draws.traits = (commands->draws.traits & ~trait) | (holds ? trait : 0);
    return commands->next;
}

void hook_CmdSetDepthTestEnable(VkCommandBuffer handle, VkBool32 enable)
{
    set_trait(handle, TESTS_DEPTH, enable)->CmdSetDepthTestEnable(handle, enable);
}

void hook_CmdSetDepthWriteEnable(VkCommandBuffer handle, VkBool32 enable)
{
    set_trait(handle, WRITES_DEPTH, enable)->CmdSetDepthWriteEnable(handle, enable);
}

void hook_CmdSetDepthCompareOp(VkCommandBuffer handle, VkCompareOp op)
{
    set_trait(handle, DEFEATS_PROBE, defeats_probe(op))->CmdSetDepthCompareOp(handle, op);
}

void hook_CmdSetStencilTestEnable(VkCommandBuffer handle, VkBool32 enable)
{
    set_trait(handle, TESTS_STENCIL, enable)->CmdSetStencilTestEnable(handle, enable);
}

void hook_CmdSetStencilOp(VkCommandBuffer handle, VkStencilFaceFlags faces, VkStencilOp fail,
                          VkStencilOp pass, VkStencilOp depth_fail, VkCompareOp compare)
{
    set_trait(handle, HAS_STENCIL_OP * faces, has_stencil_op(fail, pass, depth_fail))
        ->CmdSetStencilOp(handle, faces, fail, pass, depth_fail, compare);
}

void hook_CmdSetStencilWriteMask(VkCommandBuffer handle, VkStencilFaceFlags faces, uint32_t mask)
{
    set_trait(handle, HAS_STENCIL_MASK * faces, mask)->CmdSetStencilWriteMask(handle, faces, mask);
}

void hook_CmdSetAlphaToCoverageEnableEXT(VkCommandBuffer handle, VkBool32 enable)
{
    set_trait(handle, HAS_ALPHA_TO_COVERAGE, enable)
        ->CmdSetAlphaToCoverageEnableEXT(handle, enable);
}

void hook_CmdSetSampleMaskEXT(VkCommandBuffer handle, VkSampleCountFlagBits samples,
                              const VkSampleMask *mask)
{
    set_trait(handle, MASKS_SAMPLES, masks_samples(mask, samples))
        ->CmdSetSampleMaskEXT(handle, samples, mask);
}

void hook_CmdSetAttachmentFeedbackLoopEnableEXT(VkCommandBuffer handle, VkImageAspectFlags aspects)
{
    set_trait(handle, READS_OWN_DEPTH, aspects & ~(VkImageAspectFlags)VK_IMAGE_ASPECT_COLOR_BIT)
        ->CmdSetAttachmentFeedbackLoopEnableEXT(handle, aspects);
}

void hook_CmdSetRepresentativeFragmentTestEnableNV(VkCommandBuffer handle, VkBool32 enable)
{
    set_trait(handle, TESTS_REPRESENTATIVES, enable)
        ->CmdSetRepresentativeFragmentTestEnableNV(handle, enable);
}

void hook_CmdSetColorWriteMaskEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                  const VkColorComponentFlags *masks)
{
    struct command_buffer *commands = command_buffer_of(handle);
    struct draws *draws = &commands->draws;
    for (uint32_t i = first; i - first < count && i < MOST_COLOUR_MASKS; i++) {
        draws->colour_masks[i] = masks[i - first];
        draws->colour_mask_count = MAX(draws->colour_mask_count, i + 1);
        fragment_outputs_set(&draws->outputs, COLOURS_IN_WRITE_MASK, i, masks[i - first]);
    }
    commands->next->CmdSetColorWriteMaskEXT(handle, first, count, masks);
}
