/* Every command that runs the shaders of a bind point. */
#include "action_reads.h"
#include "client/layer/record/action.h"
#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "hooks.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HOOK(name, point, parameters, arguments)                                            \
    void hook_##name parameters                                                                    \
    {                                                                                              \
        struct command_buffer *commands = command_buffer_of(p0);                                   \
        before_action(commands, POINT_##point, "vk" #name, ACTION_PLAIN);                          \
        if (settings.finds_hazards && reads_of_##name)                                             \
            reads_of_##name arguments;                                                             \
        else if (settings.finds_hazards && strstr(#name, "Indirect"))                              \
            count_unchecked(UNCHECKED_DETAILS,                                                     \
                            "hazards are not looked for in the arguments of vk" #name, 1);         \
        if (POINT_##point == POINT_GRAPHICS &&                                                     \
            draws_begin_probe(&commands->draws, &commands->bindings)) {                            \
            commands->next->name arguments;                                                        \
            after_probe(commands);                                                                 \
        }                                                                                          \
        commands->next->name arguments;                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
ACTIONS(DEFINE_HOOK)

/* Generated commands run once, and must find the pipeline that they were preprocessed with. */
static const struct device_commands *before_generated(VkCommandBuffer handle, enum point point,
                                                      const char *name, enum action_kind kind)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (point == POINT_GRAPHICS)
        draws_bind_own(&commands->bindings);
    commands->is_generating = true;
    before_action(commands, point, name, kind);
    commands->is_generating = false;
    return commands->next;
}

void hook_CmdPreprocessGeneratedCommandsEXT(VkCommandBuffer handle,
                                            const VkGeneratedCommandsInfoEXT *info,
                                            VkCommandBuffer state)
{
    enum point point = first_point(points_of_stages(info->shaderStages));
    before_generated(state, point, NULL, ACTION_PREPROCESSING)
        ->CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

void hook_CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                         const VkGeneratedCommandsInfoEXT *info)
{
    enum point point = first_point(points_of_stages(info->shaderStages));
    enum action_kind kind = info->indirectExecutionSet ? ACTION_SWITCHING : ACTION_PLAIN;
    before_generated(handle, point, "vkCmdExecuteGeneratedCommandsEXT",
                     is_preprocessed ? ACTION_PREPROCESSED : kind)
        ->CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
}

void hook_CmdPreprocessGeneratedCommandsNV(VkCommandBuffer handle,
                                           const VkGeneratedCommandsInfoNV *info)
{
    enum point point = first_point(points_of(info->pipelineBindPoint));
    before_generated(handle, point, NULL, ACTION_PREPROCESSING)
        ->CmdPreprocessGeneratedCommandsNV(handle, info);
}

void hook_CmdExecuteGeneratedCommandsNV(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                        const VkGeneratedCommandsInfoNV *info)
{
    enum point point = first_point(points_of(info->pipelineBindPoint));
    before_generated(handle, point, "vkCmdExecuteGeneratedCommandsNV",
                     is_preprocessed ? ACTION_PREPROCESSED : ACTION_PLAIN)
        ->CmdExecuteGeneratedCommandsNV(handle, is_preprocessed, info);
}
