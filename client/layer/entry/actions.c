/* Every command that runs the shaders of a bind point. */
#include "action_arguments.h"
#include "client/layer/record/action.h"
#include "client/layer/record/argument_checks.h"
#include "client/layer/record/argument_reads.h"
#include "client/layer/record/breadcrumbs.h"
#include "client/layer/record/choice.h"
#include "client/layer/record/generated.h"
#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "hooks.h"
#include "launches.h"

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
    breadcrumbs_before_action(commands, point);
    const bool is_checked = choose_variant(commands, point, name);
    const struct span guarded = is_checked && commands->recorder->inspector.pipeline
                                    ? arguments_check(commands, point, name)
                                    : (struct span){ 0 };
    before_action(commands, point, name, ACTION_SINGLE);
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
        commands->launch.known_axes = 0;                                                           \
        if (launch_of_##name)                                                                      \
            launch_of_##name(&commands->launch, UNPACK given);                                     \
        const struct span guarded = prepare(commands, POINT_##point, "vk" #name);                  \
        if (POINT_##point == POINT_GRAPHICS &&                                                     \
            draws_begin_probe(&commands->draws, &commands->bindings)) {                            \
            RUN(name, given);                                                                      \
            after_probe(commands);                                                                 \
        }                                                                                          \
        RUN(name, given);                                                                          \
        end_turn(commands);                                                                        \
        breadcrumbs_after_action(commands);                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
ACTIONS(DEFINE_HOOK)

/* Generated commands run once, and must find the pipeline that they were preprocessed with. Returns
 * what before_action() does. */
static bool before_generated(struct command_buffer *commands, enum point point, const char *name,
                             enum action_kind kind)
{
    choose_given(commands, point, kind != ACTION_PREPROCESSING);
    if (point == POINT_GRAPHICS)
        draws_bind_own(&commands->bindings);
    if (settings.checks_draws && kind != ACTION_PREPROCESSING)
        count_unchecked(
            UNCHECKED_DETAILS,
            "the arguments, indices and vertices of generated commands are not inspected", 1);
    commands->is_generating = true;
    const bool has_root = before_action(commands, point, name, kind);
    commands->is_generating = commands->generates_root_bytes = false;
    return has_root;
}

/* Returns the info for the driver. */
static VkGeneratedCommandsInfoEXT prepare_generated(struct command_buffer *commands,
                                                    VkGeneratedCommandsInfoEXT info,
                                                    enum action_kind kind)
{
    struct state *state = commands->recorder->state;
    struct bindings *bindings = &commands->bindings;
    const struct commands_layout *layout =
        FIND(state, OBJECT_COMMANDS_LAYOUT, info.indirectCommandsLayout);
    const enum point point = first_point(points_of_stages(info.shaderStages));
    commands->generates_root_bytes = layout;
    if (before_generated(commands, point, "vkCmdExecuteGeneratedCommandsEXT", kind) && layout)
        info.indirectCommandsLayout = layout->trimmed;
    if (bindings->points[point].variant == VARIANT_PLAIN)
        bindings->out_of_memory |= !generated_name_plain(state, &bindings->arena, &info.pNext);
    return info;
}

void hook_CmdPreprocessGeneratedCommandsEXT(VkCommandBuffer handle,
                                            const VkGeneratedCommandsInfoEXT *given,
                                            VkCommandBuffer state)
{
    struct command_buffer *commands = command_buffer_of(state);
    const VkGeneratedCommandsInfoEXT info =
        prepare_generated(commands, *given, ACTION_PREPROCESSING);
    commands->next->CmdPreprocessGeneratedCommandsEXT(handle, &info, state);
}

void hook_CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                         const VkGeneratedCommandsInfoEXT *given)
{
    struct command_buffer *commands = command_buffer_of(handle);
    const enum action_kind kind = given->indirectExecutionSet ? ACTION_SWITCHING : ACTION_SINGLE;
    const VkGeneratedCommandsInfoEXT info =
        prepare_generated(commands, *given, is_preprocessed ? ACTION_PREPROCESSED : kind);
    commands->next->CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, &info);
}

void hook_CmdPreprocessGeneratedCommandsNV(VkCommandBuffer handle,
                                           const VkGeneratedCommandsInfoNV *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    before_generated(commands, first_point(points_of(info->pipelineBindPoint)), NULL,
                     ACTION_PREPROCESSING);
    commands->next->CmdPreprocessGeneratedCommandsNV(handle, info);
}

void hook_CmdExecuteGeneratedCommandsNV(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                        const VkGeneratedCommandsInfoNV *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    before_generated(commands, first_point(points_of(info->pipelineBindPoint)),
                     "vkCmdExecuteGeneratedCommandsNV",
                     is_preprocessed ? ACTION_PREPROCESSED : ACTION_SINGLE);
    commands->next->CmdExecuteGeneratedCommandsNV(handle, is_preprocessed, info);
}
