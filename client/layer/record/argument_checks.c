#include "argument_checks.h"

#include "client/layer/report/unchecked.h"
#include "common/macros.h"
#include "fetches.h"
#include "inspections.h"

#include <string.h>

/* All ones where they are not known. */
static uint32_t count_indices(const struct command_buffer *commands, struct inspection *inspection)
{
    const struct fetches *fetches = commands->fetches;
    if (!fetches || !bound_buffer_is_known(&fetches->indices)) {
        count_unchecked(UNCHECKED_DETAILS, "a draw's index buffer is not known", 1);
        return UINT32_MAX;
    }
    inspection->indices = KEY(fetches->indices.range.handle);
    inspection->has_robust_indices =
        fetches->indices.is_null || commands->bindings.target.gpu->rules.has_robust_indices;
    return (uint32_t)MIN(fetches->indices.range.size / fetches->index_size, UINT32_MAX);
}

static void check_direct_indices(struct command_buffer *commands, struct inspection inspection)
{
    const struct arguments *arguments = &commands->arguments;
    const uint32_t bound = count_indices(commands, &inspection);
    for (uint32_t i = 0; arguments->instance_count > 0 && i < arguments->count; i++) {
        const VkMultiDrawIndexedInfoEXT *entry = indexed_entry(arguments, i);
        const uint32_t end =
            (uint32_t)MIN((uint64_t)entry->firstIndex + entry->indexCount, UINT32_MAX);
        if (entry->indexCount > 0 && end > bound) {
            inspection.known = (struct job_finding){ FOUND_PAST_INDICES, i, end, bound };
            inspections_add_fault(commands, inspection);
            return;
        }
    }
}

static struct launch_limits launch_limits_of(const struct command_buffer *commands)
{
    const struct gpu *gpu = commands->bindings.target.gpu;
    const uint32_t *groups = gpu->limits.maxComputeWorkGroupCount;
    if (commands->arguments.kind == ENTRY_DISPATCH)
        return (struct launch_limits){ { groups[0], groups[1], groups[2] }, 0 };
    if (commands->arguments.kind != ENTRY_MESH_TASKS)
        return gpu->rules.rays;
    return bind_point_stages(&commands->bindings.points[POINT_GRAPHICS]).stages &
                   VK_SHADER_STAGE_TASK_BIT_EXT
               ? gpu->rules.tasks
               : gpu->rules.meshes;
}

static struct job describe_job(const struct command_buffer *commands, struct inspection *inspection)
{
    const struct arguments *arguments = &commands->arguments;
    const struct gpu *gpu = commands->bindings.target.gpu;
    struct job job = {
        .entries = arguments->entries.address,
        .count = arguments->counter.address,
        .kind = JOB_LAUNCHES,
        .most = arguments->count,
        .stride = arguments->stride,
        .available = buffer_range_entries(&arguments->entries, entry_size(arguments->kind),
                                          arguments->stride),
        .most_draws = gpu->limits.maxDrawIndirectCount,
    };
    if (arguments->kind == ENTRY_DRAW || arguments->kind == ENTRY_INDEXED_DRAW) {
        job.kind = arguments->kind == ENTRY_DRAW ? JOB_DRAWS : JOB_INDEXED_DRAWS;
        job.flags = gpu->rules.allows_first_instance ? 0 : JOB_FORBIDS_FIRST_INSTANCE;
        job.limits[0] = arguments->kind == ENTRY_DRAW ? 0 : count_indices(commands, inspection);
    } else {
        const struct launch_limits limits = launch_limits_of(commands);
        memcpy(job.limits, &limits, sizeof(limits));
    }
    return job;
}

static struct span check_indirect(struct command_buffer *commands, enum point point,
                                  struct inspection inspection)
{
    const struct arguments *arguments = &commands->arguments;
    inspection.buffer = KEY(arguments->entries.handle);
    if (arguments->has_counter && arguments->counter.size < sizeof(uint32_t)) {
        inspection.buffer = KEY(arguments->counter.handle);
        inspection.known = (struct job_finding){ FOUND_PAST_BUFFER, 0, 1, 0 };
        inspections_add_fault(commands, inspection);
        return (struct span){ 0 };
    }
    struct job job = describe_job(commands, &inspection);
    if (arguments->has_counter && !job.count)
        job.entries = 0;
    const bool may_be_skipped = job.kind == JOB_LAUNCHES || job.flags || arguments->has_counter ||
                                job.most > MIN(job.available, job.most_draws);
    if (!may_be_skipped && job.kind == JOB_DRAWS)
        return (struct span){ 0 };
    if (point != POINT_GRAPHICS)
        job.flags |= JOB_GUARDS_ENTRY;
    else if (may_be_skipped && commands->bindings.target.gpu->rules.can_count_draws)
        job.flags |= JOB_GUARDS_COUNT;

    struct pending_list list = { 0 };
    const enum job_place place = point == POINT_GRAPHICS  ? BEFORE_DRAW
                                 : point == POINT_COMPUTE ? BEFORE_DISPATCH
                                                          : BEFORE_OTHER;
    const struct span guarded = inspections_add(commands, &list, place, inspection, job);
    inspections_run(commands, &list);
    return job.flags & (JOB_GUARDS_COUNT | JOB_GUARDS_ENTRY) ? guarded : (struct span){ 0 };
}

struct span arguments_check(struct command_buffer *commands, enum point point, const char *name)
{
    const struct arguments *arguments = &commands->arguments;
    const struct bind_point *bound = &commands->bindings.points[point];
    const struct inspection inspection = {
        .name = name,
        .executable = bound->executable ? executable_handle(bound->executable) : 0,
        .is_action = true,
        .of_shader_objects = bound->executable_count > 1,
    };
    if (arguments->is_indirect && arguments->count > 0)
        return check_indirect(commands, point, inspection);
    if (!arguments->is_indirect && arguments->kind == ENTRY_INDEXED_DRAW)
        check_direct_indices(commands, inspection);
    return (struct span){ 0 };
}

static void draw_counted(const struct command_buffer *commands, struct span count)
{
    const struct arguments *arguments = &commands->arguments;
    const struct device_commands *vk = commands->next;
    const struct buffer_range *entries = &arguments->entries;
    const bool is_unindexed = arguments->kind == ENTRY_DRAW,
               is_indexed = arguments->kind == ENTRY_INDEXED_DRAW;
    if (!arguments->is_by_address) {
        (is_unindexed ? vk->CmdDrawIndirectCount
         : is_indexed ? vk->CmdDrawIndexedIndirectCount
                      : vk->CmdDrawMeshTasksIndirectCountEXT)(
            commands->bindings.target.handle, entries->handle, entries->offset, count.chunk->buffer,
            span_offset(count), arguments->count, arguments->stride);
        return;
    }
    const VkDrawIndirectCount2InfoKHR info = {
        .sType = TYPE_DRAW_INDIRECT_COUNT_2,
        .addressRange = { entries->address, entries->size, arguments->stride },
        .addressFlags = ADDRESS_MAY_BE_OF_ANY_USAGE,
        .countAddressRange = { count.address, sizeof(uint32_t) },
        .countAddressFlags = ADDRESS_MAY_BE_OF_ANY_USAGE,
        .maxDrawCount = arguments->count,
    };
    (is_unindexed ? vk->CmdDrawIndirectCount2KHR
     : is_indexed ? vk->CmdDrawIndexedIndirectCount2KHR
                  : vk->CmdDrawMeshTasksIndirectCount2EXT)(commands->bindings.target.handle, &info);
}

void arguments_run_guarded(const struct command_buffer *commands, struct span guarded)
{
    const VkStridedDeviceAddressRegionKHR *const *tables = commands->arguments.tables;
    VkCommandBuffer handle = commands->bindings.target.handle;
    switch (commands->arguments.kind) {
    case ENTRY_DISPATCH:
        commands->next->CmdDispatchIndirect(handle, guarded.chunk->buffer, span_offset(guarded));
        break;
    case ENTRY_TRACE:
        commands->next->CmdTraceRaysIndirectKHR(handle, tables[0], tables[1], tables[2], tables[3],
                                                guarded.address);
        break;
    case ENTRY_TRACE_WITH_TABLES:
        commands->next->CmdTraceRaysIndirect2KHR(handle, guarded.address);
        break;
    default:
        draw_counted(commands, guarded);
    }
}
