/* Every command that runs the shaders of a bind point. */
#include "action_arguments.h"
#include "client/layer/record/action.h"
#include "client/layer/record/argument_checks.h"
#include "client/layer/record/argument_reads.h"
#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "hooks.h"

#include <string.h>

static bool follows_arguments(void)
{
    return settings.finds_hazards || settings.checks_draws;
}

/* Returns what arguments_check() does. */
static struct span prepare(struct command_buffer *commands, enum point point, const char *name)
{
    if (follows_arguments() && !commands->arguments.kind && strstr(name, "Indirect"))
        count_unchecked(UNCHECKED_DETAILS,
                        "the layer does not know the arguments of an indirect command", 1);
    const struct span guarded = commands->recorder->inspector.pipeline
                                    ? arguments_check(commands, point, name)
                                    : (struct span){ 0 };
    before_action(commands, point, name, ACTION_PLAIN);
    if (settings.finds_hazards)
        arguments_read(commands);
    return guarded;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define RUN(name, given)                                                                           \
    (guarded.bytes ? arguments_run_guarded(commands, guarded) : commands->next->name given)
#define DEFINE_HOOK(name, point, parameters, given)                                                \
    void hook_##name parameters                                                                    \
    {                                                                                              \
        struct command_buffer *commands = command_buffer_of(p0);                                   \
        if (follows_arguments())                                                                   \
            commands->arguments = (struct arguments){ .kind = ENTRY_UNKNOWN };                     \
        if (follows_arguments() && arguments_of_##name)                                            \
            arguments_of_##name given;                                                             \
        const struct span guarded = prepare(commands, POINT_##point, "vk" #name);                  \
        if (POINT_##point == POINT_GRAPHICS &&                                                     \
            draws_begin_probe(&commands->draws, &commands->bindings)) {                            \
            RUN(name, given);                                                                      \
            after_probe(commands);                                                                 \
        }                                                                                          \
        RUN(name, given);                                                                          \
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
    if (settings.checks_draws && kind != ACTION_PREPROCESSING)
        count_unchecked(
            UNCHECKED_DETAILS,
            "the arguments, indices and vertices of generated commands are not inspected", 1);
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
