/* Every command that runs the shaders of a bind point. */
#include "client/layer/record/commands.h"
#include "client/layer/record/root.h"
#include "client/layer/report/unchecked.h"
#include "common/macros.h"

enum action_kind {
    ACTION_PLAIN,
    ACTION_SWITCHING, /* the device binds other pipelines as it goes */
    /* Generated commands must see the same push constants and sets when they are preprocessed as
     * when they are executed, perhaps in another command buffer. So both get a disabled root. */
    ACTION_PREPROCESSING,
    ACTION_PREPROCESSED,
};

static struct span make_root(struct command_buffer *commands, struct bind_point *point,
                             const char *name, enum action_kind kind)
{
    struct device *device = commands->device;
    struct root_fields fields = {
        .ranges = device->ranges.head->address,
        .scratch = device->scratch->address,
        .counters = device->coverage.table_address,
        .loop_budget = device->loop_budget,
    };
    if (kind == ACTION_PREPROCESSED)
        count_unchecked(UNCHECKED_COMMANDS, "generated commands were preprocessed");
    if (kind >= ACTION_PREPROCESSING) {
        fields.output = device->work.outputs.nowhere->address;
        return root_find_disabled(&device->disabled_roots, &device->inputs, point->interfaces,
                                  &fields);
    }
    if (!command_buffer_recording(commands))
        return (struct span){ 0 };
    fields.output = commands->recording->output_address;
    const struct action action = {
        .name = name,
        .label = commands->label,
        .number = commands->action_count,
        .program = kind == ACTION_SWITCHING ? 0 : point->program->handle,
    };
    size_t alignment = SPVD_BLOCK_ALIGNMENT;
    if (point->program->layout->has_root_set)
        alignment = MAX(alignment, (size_t)device->limits.minStorageBufferOffsetAlignment);
    return root_add_action(commands->recording, &device->inputs, alignment, point, &fields,
                           &action);
}

/* Returns the commands of the next layer. */
static const struct device_commands *before_action(VkCommandBuffer handle, enum point which,
                                                   const char *name, enum action_kind kind)
{
    struct command_buffer *commands = command_buffer_of(handle);
    struct bindings *bindings = &commands->bindings;
    struct bind_point *point = &bindings->points[which];
    if (point->program && point->program->layout)
        bindings_flush(bindings, which);
    if (point->program && point->program->needs_root) {
        struct span root = make_root(commands, point, name, kind);
        if (root.bytes)
            bindings_bind_root(bindings, which, root);
        bindings->out_of_memory |= !root.bytes;
    }
    commands->action_count += kind != ACTION_PREPROCESSING;
    return bindings->target.next;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HOOK(name, point, parameters, arguments)                                            \
    static void name parameters                                                                    \
    {                                                                                              \
        before_action(p0, POINT_##point, "vk" #name, ACTION_PLAIN)->name arguments;                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
ACTIONS(DEFINE_HOOK)

static void CmdPreprocessGeneratedCommandsEXT(VkCommandBuffer handle,
                                              const VkGeneratedCommandsInfoEXT *info,
                                              VkCommandBuffer state)
{
    enum point point = first_point(points_of_stages(info->shaderStages));
    before_action(state, point, NULL, ACTION_PREPROCESSING)
        ->CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

static void CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                           const VkGeneratedCommandsInfoEXT *info)
{
    enum point point = first_point(points_of_stages(info->shaderStages));
    enum action_kind kind = info->indirectExecutionSet ? ACTION_SWITCHING : ACTION_PLAIN;
    before_action(handle, point, "vkCmdExecuteGeneratedCommandsEXT",
                  is_preprocessed ? ACTION_PREPROCESSED : kind)
        ->CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
}

static void CmdPreprocessGeneratedCommandsNV(VkCommandBuffer handle,
                                             const VkGeneratedCommandsInfoNV *info)
{
    enum point point = first_point(points_of(info->pipelineBindPoint));
    before_action(handle, point, NULL, ACTION_PREPROCESSING)
        ->CmdPreprocessGeneratedCommandsNV(handle, info);
}

static void CmdExecuteGeneratedCommandsNV(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                          const VkGeneratedCommandsInfoNV *info)
{
    enum point point = first_point(points_of(info->pipelineBindPoint));
    before_action(handle, point, "vkCmdExecuteGeneratedCommandsNV",
                  is_preprocessed ? ACTION_PREPROCESSED : ACTION_PLAIN)
        ->CmdExecuteGeneratedCommandsNV(handle, is_preprocessed, info);
}

#define LIST_HOOK(name, ...) HOOK(name),
const struct hook action_hooks[] = {
    HOOK(CmdPreprocessGeneratedCommandsEXT),
    HOOK(CmdExecuteGeneratedCommandsEXT),
    HOOK(CmdPreprocessGeneratedCommandsNV),
    HOOK(CmdExecuteGeneratedCommandsNV),
    ACTIONS(LIST_HOOK){ 0 },
};
