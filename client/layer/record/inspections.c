#include "inspections.h"

#include "client/layer/report/unchecked.h"
#include "client/layer/state/attachments.h"
#include "client/layer/vk/chain.h"
#include "common/macros.h"

#include <string.h>

enum { ENTRIES_A_PART = 8 * INSPECTOR_WIDTH, MOST_PARTS = 1024, MOST_GROUPS = 65535 };

#define NOT_INSPECTED(why) "what a command reads is not inspected " why

static const char resumed[] = NOT_INSPECTED("in a render pass that another command buffer began");
static const char handed_on[] = NOT_INSPECTED("where an earlier subpass may have written it");

static bool is_on(const struct command_buffer *commands)
{
    return commands->recorder->inspector.pipeline;
}

static const char *why_no_dispatch(const struct command_buffer *commands)
{
    if (commands->inspecting.counting_queries > 0)
        return NOT_INSPECTED("while a query counts compute invocations");
    return commands->can_compute ? NULL : NOT_INSPECTED("on a queue without compute shaders");
}

static void record_dispatch(struct command_buffer *commands, struct pending_list *pending)
{
    const struct command_target *target = &commands->bindings.target;
    const struct inspector *inspector = &commands->recorder->inspector;
    const struct span span = command_buffer_publish(commands, &(struct job_list){ .part_count = 0 },
                                                    sizeof(struct job_list));
    if (!(pending->list = span.bytes))
        return;
    bindings_displace(&commands->bindings,
                      commands->bindings.heaps.are_wanted ? inspector->heap_pipeline
                                                          : inspector->pipeline,
                      INSPECTOR_PUSH_OFFSET, span.address);
    inspector_dispatch(target->gpu, target->handle, span.chunk->buffer, span_offset(span));
}

static void fill_list(struct command_buffer *commands, struct pending_list *pending)
{
    const struct pending_list full = *pending;
    *pending = (struct pending_list){ 0 };
    if (!full.list || !full.jobs)
        return;
    uint32_t count = 0;
    for (const struct listed_job *job = full.jobs; job; job = job->next)
        count += job->parts;
    const struct span span = recording_allocate(
        commands->recording, count * sizeof(struct job_part), SPVD_BLOCK_ALIGNMENT);
    struct job_part *part = span.bytes;
    commands->bindings.out_of_memory |= !part;
    for (const struct listed_job *job = full.jobs; part && job; job = job->next)
        for (uint32_t i = 0; i < job->parts; i++)
            *part++ = (struct job_part){ job->address, i, job->parts };
    if (part)
        *full.list = (struct job_list){
            { MIN(count, MOST_GROUPS), (count - 1) / MOST_GROUPS + 1, 1 }, count, span.address
        };
}

static bool hands_on_arguments(const struct command_buffer *commands, VkRenderPass handle)
{
    const struct render_pass *pass = FIND(commands->recorder->state, OBJECT_RENDER_PASS, handle);
    return !pass || !pass->order.uses || pass->order.hands_on_arguments;
}

/* A secondary's draws rely on their primary's list, so it has to see the same obstacles. */
void inspections_begin(struct command_buffer *commands, const VkCommandBufferBeginInfo *info)
{
    struct inspecting *inspecting = &commands->inspecting;
    const VkCommandBufferInheritanceInfo *inherited =
        commands->is_secondary ? info->pInheritanceInfo : NULL;
    if (!is_on(commands) || !inherited)
        return;
    const VkCommandBufferInheritanceConditionalRenderingInfoEXT *conditional =
        chain_find(inherited->pNext,
                   VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
    const VkCommandBufferInheritanceRenderingInfo *dynamic =
        chain_find(inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    inspecting->may_be_conditional = conditional && conditional->conditionalRenderingEnable;
    inspecting->counting_queries =
        (inherited->pipelineStatistics &
         VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT) != 0;
    inspecting->is_inherited = info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    if (!inspecting->is_inherited)
        return;
    inspecting->pass_obstacle = why_no_dispatch(commands);
    if (inherited->renderPass && inherited->subpass > 0 &&
        hands_on_arguments(commands, inherited->renderPass))
        inspecting->pass_obstacle = handed_on;
    if (!inherited->renderPass && (!dynamic || dynamic->flags & VK_RENDERING_RESUMING_BIT))
        inspecting->pass_obstacle = resumed;
}

/* No command may come between the parts of a suspended render pass. */
void inspections_begin_pass(struct command_buffer *commands, VkRenderPass pass,
                            VkRenderingFlags flags)
{
    struct inspecting *inspecting = &commands->inspecting;
    if (!is_on(commands))
        return;
    const bool resumes = flags & VK_RENDERING_RESUMING_BIT;
    if (!resumes || !inspecting->is_suspended) {
        fill_list(commands, &inspecting->pass);
        inspecting->pass_obstacle = resumes ? resumed : why_no_dispatch(commands);
        if (!inspecting->pass_obstacle)
            record_dispatch(commands, &inspecting->pass);
    }
    inspecting->is_suspended = flags & VK_RENDERING_SUSPENDING_BIT;
    inspecting->hands_on_arguments = pass && hands_on_arguments(commands, pass);
}

void inspections_next_subpass(struct command_buffer *commands)
{
    if (commands->inspecting.hands_on_arguments)
        commands->inspecting.pass_obstacle = handed_on;
}

static void list_job(struct command_buffer *commands, struct pending_list *list, uint64_t address,
                     uint32_t parts)
{
    struct listed_job *listed = command_buffer_allocate(commands, sizeof(*listed));
    if (!listed)
        return;
    *listed = (struct listed_job){ list->jobs, address, parts };
    list->jobs = listed;
}

/* A secondary may also end the render pass that is suspended, and suspend another. */
void inspections_execute(struct command_buffer *commands, const struct recording *secondary)
{
    commands->inspecting.is_suspended = false;
    for (const struct listed_job *job = secondary ? secondary->inherited_jobs : NULL; job;
         job = job->next)
        list_job(commands, &commands->inspecting.pass, job->address, job->parts);
}

void inspections_end(struct command_buffer *commands)
{
    if (commands->inspecting.is_inherited && commands->recording)
        commands->recording->inherited_jobs = commands->inspecting.pass.jobs;
    fill_list(commands, &commands->inspecting.pass);
}

void inspections_count_query(struct command_buffer *commands, VkQueryPool pool, bool begins)
{
    if (FIND(commands->recorder->state, OBJECT_QUERY_POOL, pool))
        commands->inspecting.counting_queries += begins ? 1 : UINT32_MAX;
}

void inspections_set_condition(struct command_buffer *commands, const struct buffer_range *word,
                               VkConditionalRenderingFlagsEXT flags)
{
    commands->inspecting.is_conditional = word;
    commands->inspecting.condition = word && word->size >= sizeof(uint32_t) ? word->address : 0;
    commands->inspecting.is_inverted = flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
}

/* A condition discards the inspector's dispatch with the program's draws and dispatches, and leaves
 * its other commands to run. */
static const char *why_not_inspected(const struct command_buffer *commands, enum job_place place,
                                     const struct job *job)
{
    const struct inspecting *inspecting = &commands->inspecting;
    const bool is_by_address = job->entry_size > 0 || job->kind == JOB_TRIANGLES;
    if (!job->entries && job->available > 0 && !is_by_address)
        return NOT_INSPECTED("in a buffer that the layer has no address for");
    if (place == BEFORE_OTHER ? inspecting->is_conditional || inspecting->may_be_conditional
                              : inspecting->is_conditional && !inspecting->condition)
        return NOT_INSPECTED("under this conditional rendering");
    if (place != BEFORE_DRAW)
        return why_no_dispatch(commands);
    return inspecting->pass_obstacle || inspecting->pass.list || inspecting->is_inherited
               ? inspecting->pass_obstacle
               : NOT_INSPECTED("in a render pass that the layer does not know");
}

static struct inspection *keep(struct command_buffer *commands, struct inspection inspection)
{
    struct inspection *kept = command_buffer_allocate(commands, sizeof(*kept));
    inspection.label = commands->label;
    inspection.recorded = stack_capture();
    inspection.number = commands->action_count;
    if (kept)
        *kept = inspection;
    return kept;
}

static uint32_t parts_of(const struct job *job)
{
    const bool entries_can_skip =
        job->flags & JOB_FORBIDS_FIRST_INSTANCE || job->kind == JOB_LAUNCHES;
    return entries_can_skip ? 1
                            : MIN(MIN(job->most, job->available) / ENTRIES_A_PART + 1, MOST_PARTS);
}

static size_t guarded_size(const struct job *job)
{
    if (job->flags & JOB_GUARDS_COPIES)
        return sizeof(uint32_t) * WORDS_OF_COPY(job->kind) * job->most;
    return job->flags & JOB_GUARDS_ENTRY ? job->stride : sizeof(uint32_t);
}

struct span inspections_add(struct command_buffer *commands, struct pending_list *list,
                            enum job_place place, struct inspection inspection, struct job job)
{
    const char *obstacle = why_not_inspected(commands, place, &job);
    if (obstacle)
        count_unchecked(UNCHECKED_DETAILS, obstacle, 1);
    struct inspection *kept = obstacle ? NULL : keep(commands, inspection);
    if (!kept)
        return (struct span){ 0 };
    struct recording *recording = commands->recording;
    if (!recording->alarm.bytes)
        recording->alarm = command_buffer_publish(commands, &(uint32_t){ 0 }, sizeof(uint32_t));
    const size_t guarded = guarded_size(&job);
    const struct span span =
        recording_allocate(recording, sizeof(job) + guarded, SPVD_BLOCK_ALIGNMENT);
    commands->bindings.out_of_memory |= !span.bytes;
    if (!span.bytes || !recording->alarm.bytes)
        return (struct span){ 0 };
    job.alarm = recording->alarm.address;
    job.buffers = commands->recorder->common_root.ranges;
    job.structures = commands->recorder->state->structures.head->address;
    job.condition = commands->inspecting.condition;
    job.flags |= commands->inspecting.is_inverted ? JOB_IS_INVERTED : 0;
    kept->job = memcpy(span.bytes, &job, sizeof(job));
    memset(kept->job->guarded, 0, guarded);
    STAILQ_INSERT_TAIL(&recording->inspections, kept, link);
    list_job(commands, place == BEFORE_DRAW ? &commands->inspecting.pass : list, span.address,
             parts_of(&job));
    return (struct span){ kept->job->guarded, span.address + sizeof(job), span.chunk };
}

void inspections_run(struct command_buffer *commands, struct pending_list *list)
{
    if (list->jobs)
        record_dispatch(commands, list);
    fill_list(commands, list);
}

void inspections_add_fault(struct command_buffer *commands, struct inspection inspection)
{
    struct inspection *kept = keep(commands, inspection);
    if (kept)
        STAILQ_INSERT_TAIL(&commands->recording->known_faults, kept, link);
}
