/* Every command that runs the shaders of a bind point. */
#include "client/layer/record/action.h"
#include "hooks.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HOOK(name, point, parameters, arguments)                                            \
    void hook_##name parameters                                                                    \
    {                                                                                              \
        before_action(p0, POINT_##point, "vk" #name, ACTION_PLAIN)->name arguments;                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
ACTIONS(DEFINE_HOOK)

void hook_CmdPreprocessGeneratedCommandsEXT(VkCommandBuffer handle,
                                            const VkGeneratedCommandsInfoEXT *info,
                                            VkCommandBuffer state)
{
    enum point point = first_point(points_of_stages(info->shaderStages));
    before_action(state, point, NULL, ACTION_PREPROCESSING)
        ->CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

void hook_CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                         const VkGeneratedCommandsInfoEXT *info)
{
    enum point point = first_point(points_of_stages(info->shaderStages));
    enum action_kind kind = info->indirectExecutionSet ? ACTION_SWITCHING : ACTION_PLAIN;
    before_action(handle, point, "vkCmdExecuteGeneratedCommandsEXT",
                  is_preprocessed ? ACTION_PREPROCESSED : kind)
        ->CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
}

void hook_CmdPreprocessGeneratedCommandsNV(VkCommandBuffer handle,
                                           const VkGeneratedCommandsInfoNV *info)
{
    enum point point = first_point(points_of(info->pipelineBindPoint));
    before_action(handle, point, NULL, ACTION_PREPROCESSING)
        ->CmdPreprocessGeneratedCommandsNV(handle, info);
}

void hook_CmdExecuteGeneratedCommandsNV(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                        const VkGeneratedCommandsInfoNV *info)
{
    enum point point = first_point(points_of(info->pipelineBindPoint));
    before_action(handle, point, "vkCmdExecuteGeneratedCommandsNV",
                  is_preprocessed ? ACTION_PREPROCESSED : ACTION_PLAIN)
        ->CmdExecuteGeneratedCommandsNV(handle, is_preprocessed, info);
}
