/* steps-of-proof STEP...: looks through the probe, with what can spoil a proof between them.
 * frames: the same looks again and again, until the input ends. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app.h"

#define ONCE VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT

struct script {
    struct probe probe;
    struct buffer inputs[4];
    pthread_t destroyer;
    VkCommandBuffer primary; /* while a secondary is recorded */
    VkSemaphore gate;        /* that holds submitted work back */
};

static void start(struct script *script, struct app *app)
{
    const VkDescriptorBindingFlags flags =
        asked_for(app, "after-bind") ? VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT : 0;
    script->probe = probe_make(app, "", SHAPE(STORAGE, 4, .binding_flags = flags));
    NAME(app, PIPELINE, script->probe.pipeline, "prober");
    for (uint32_t i = 0; i < 4; i++) {
        script->inputs[i] = make_buffer(app, INPUT_WORDS, 100 * (i + 1), 0);
        write_buffer(app, script->probe.set, STORAGE, i, script->inputs[i].handle,
                     (INPUT_WORDS - i) * sizeof(uint32_t));
    }
    probe_bind(&script->probe);
}

static void look_indirectly(struct app *app, const struct probe *probe)
{
    const struct buffer groups = make_buffer(app, 3, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    groups.words[0] = groups.words[1] = groups.words[2] = 1;
    probe_push(probe, 1, 1);
    vkCmdDispatchIndirect(app->commands, groups.handle, 0);
}

static void submit_behind_gate(struct app *app, struct script *script)
{
    const VkSemaphoreTypeCreateInfo timeline = { VK_TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                                 .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
    GPU_CREATE(&app->gpu, Semaphore,
               (&(VkSemaphoreCreateInfo){ VK_TYPE(SEMAPHORE_CREATE_INFO), .pNext = &timeline }),
               &script->gate);
    const VkTimelineSemaphoreSubmitInfo value = { VK_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                                  .waitSemaphoreValueCount = 1,
                                                  .pWaitSemaphoreValues = &(uint64_t){ 1 } };
    const VkSubmitInfo batch = {
        VK_TYPE(SUBMIT_INFO),
        .pNext = &value,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &script->gate,
        .pWaitDstStageMask = &(VkPipelineStageFlags){ VK_PIPELINE_STAGE_ALL_COMMANDS_BIT },
        .commandBufferCount = 1,
        .pCommandBuffers = &app->commands,
    };
    VK_CHECK(vkEndCommandBuffer(app->commands));
    VK_CHECK(vkQueueSubmit(app->gpu.queue, 1, &batch, VK_NULL_HANDLE));
}

static void open_gate(struct app *app, const struct script *script)
{
    VK_CHECK(vkSignalSemaphore(app->gpu.device,
                               &(VkSemaphoreSignalInfo){ VK_TYPE(SEMAPHORE_SIGNAL_INFO),
                                                         .semaphore = script->gate, .value = 1 }));
    VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
}

/* Records a faulty look while work that has started waits for the host. */
static void look_during_wait(struct app *app, const struct script *script)
{
    VkEvent event, has_started;
    GPU_CREATE(&app->gpu, Event, (&(VkEventCreateInfo){ VK_TYPE(EVENT_CREATE_INFO) }), &event);
    GPU_CREATE(&app->gpu, Event, (&(VkEventCreateInfo){ VK_TYPE(EVENT_CREATE_INFO) }),
               &has_started);
    vkCmdSetEvent(app->commands, has_started, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    vkCmdWaitEvents(app->commands, 1, &event, VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, NULL, 0, NULL, 0, NULL);
    VK_CHECK(vkEndCommandBuffer(app->commands));
    gpu_submit(app->gpu.queue, app->commands, VK_NULL_HANDLE);
    while (vkGetEventStatus(app->gpu.device, has_started) == VK_EVENT_RESET)
        sched_yield();
    app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY, ONCE);
    probe_bind(&script->probe);
    look(&script->probe, 2, 14);
    VK_CHECK(vkSetEvent(app->gpu.device, event));
}

static void record_anew(struct app *app, const struct script *script,
                        VkCommandBufferUsageFlags usage)
{
    VK_CHECK(vkResetCommandBuffer(app->commands, 0));
    gpu_begin_commands(app->commands, usage);
    probe_bind(&script->probe);
}

/* Resets the command buffer, or its pool, and goes on in another. */
static void drop(struct app *app, const struct script *script, bool by_pool)
{
    VK_CHECK(vkEndCommandBuffer(app->commands));
    VK_CHECK(by_pool ? vkResetCommandPool(app->gpu.device, app->pool, 0)
                     : vkResetCommandBuffer(app->commands, 0));
    app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY, ONCE);
    probe_bind(&script->probe);
}

/* The first submission may be refused. */
static void submit_twice(struct app *app, const struct script *script, bool destroys)
{
    const VkSubmitInfo batch = { VK_TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                 .pCommandBuffers = &app->commands };
    VK_CHECK(vkEndCommandBuffer(app->commands));
    if (vkQueueSubmit(app->gpu.queue, 1, &batch, VK_NULL_HANDLE) == VK_SUCCESS)
        VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    if (destroys)
        GPU_DESTROY(&app->gpu, script->inputs[2].handle);
    gpu_submit(app->gpu.queue, app->commands, VK_NULL_HANDLE);
    VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    record_anew(app, script, ONCE);
}

static void switch_level(struct app *app, struct script *script)
{
    if (script->primary) {
        VK_CHECK(vkEndCommandBuffer(app->commands));
        vkCmdExecuteCommands(script->primary, 1, &app->commands);
        app->commands = script->primary;
        script->primary = VK_NULL_HANDLE;
    } else {
        script->primary = app->commands;
        app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_SECONDARY, ONCE);
    }
    probe_bind(&script->probe);
}

static void *destroy_all_but_the_first(void *script)
{
    const struct script *own = script;
    for (size_t i = 1; i < ARRAY_LEN(own->inputs); i++)
        GPU_DESTROY(&own->probe.app->gpu, own->inputs[i].handle);
    return NULL;
}

/* A step is a word, and then perhaps an element and a word of its buffer: look:2:13. */
static void take_step(struct app *app, struct script *script, const char *step)
{
    char *rest = strchrnul(step, ':');
    const size_t length = (size_t)(rest - step);
    const uint32_t element = *rest ? (uint32_t)strtoul(rest + 1, &rest, 10) : 0;
    const uint32_t word = *rest ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0;
#define IS(name) (length == strlen(name) && memcmp(step, name, length) == 0)
    if (IS("look"))
        look(&script->probe, element, word);
    else if (IS("indirect"))
        look_indirectly(app, &script->probe);
    else if (IS("shorten"))
        write_buffer(app, script->probe.set, STORAGE, element, script->inputs[element].handle,
                     4 * (VkDeviceSize)word);
    else if (IS("destroy"))
        GPU_DESTROY(&app->gpu, script->inputs[element].handle);
    else if (IS("destroy-aside"))
        pthread_create(&script->destroyer, NULL, destroy_all_but_the_first, script);
    else if (IS("join"))
        pthread_join(script->destroyer, NULL);
    else if (IS("free"))
        GPU_DESTROY(&app->gpu, script->inputs[element].memory);
    else if (IS("flush"))
        flush(app), probe_bind(&script->probe);
    else if (IS("anew") || IS("reusable"))
        record_anew(app, script, IS("anew") ? ONCE : 0);
    else if (IS("drop") || IS("drop-pool"))
        drop(app, script, IS("drop-pool"));
    else if (IS("twice") || IS("twice-destroying"))
        submit_twice(app, script, !IS("twice"));
    else if (IS("secondary"))
        switch_level(app, script);
    else if (IS("submit"))
        submit_behind_gate(app, script);
    else if (IS("open"))
        open_gate(app, script);
    else if (IS("host-event"))
        look_during_wait(app, script);
    else if (IS("pause"))
        puts("paused"), (void)getchar();
    else if (!IS("after-bind"))
        puts(step);
}

static void steps_of_proof(struct app *app)
{
    struct script script = { 0 };
    start(&script, app);
    for (char **step = app->arguments; *step; step++)
        take_step(app, &script, *step);
}

/* A resource of each kind that a sample rests on goes, between recording and submission. */
static void proved_sample(struct app *app)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    const struct probe probe = probe_make(app, ".image", SHAPE(type, 1));
    const struct image image = make_image(app, VK_FORMAT_R32_UINT, 77);
    VkSampler sampler = make_sampler(app);
    flush(app);
    write_image(app, probe.set, 0, type, image.view, sampler);
    probe_bind(&probe);
    look(&probe, 0, 0);
    if (asked_for(app, "view"))
        GPU_DESTROY(&app->gpu, image.view);
    if (asked_for(app, "image"))
        GPU_DESTROY(&app->gpu, image.handle);
    if (asked_for(app, "sampler"))
        GPU_DESTROY(&app->gpu, sampler);
}

static void *count_allocation(void *live, size_t size, size_t alignment,
                              VkSystemAllocationScope scope)
{
    (void)scope;
    ++*(int *)live;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void *refuse_reallocation(void *live, void *old, size_t size, size_t alignment,
                                 VkSystemAllocationScope scope)
{
    return old ? NULL : count_allocation(live, size, alignment, scope);
}

static void count_free(void *live, void *memory)
{
    *(int *)live -= memory != NULL;
    free(memory);
}

/* The checked variant is needed only once the module's allocator has gone. */
static void own_allocator(struct app *app)
{
    int live = 0;
    const VkAllocationCallbacks allocator = {
        &live, count_allocation, refuse_reallocation, count_free, NULL, NULL
    };
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    VkShaderModuleCreateInfo module = { VK_TYPE(SHADER_MODULE_CREATE_INFO) };
    uint32_t *code = test_read_shader("layer-probe.comp", &module.codeSize);
    module.pCode = code;
    VK_MUST(vkCreateShaderModule(app->gpu.device, &module, &allocator, &info.stage.module));
    free(code);
    probe_create_pipeline(&probe, &info);
    vkDestroyShaderModule(app->gpu.device, info.stage.module, &allocator);
    printf("%d live allocations\n", live);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);
}

/* One of many looks overruns, and so does the one look of a pipeline that seldom runs. */
static void frames(struct app *app)
{
    enum { LOOKS = 40, FAULTY = 29, RARE_PERIOD = 16 };
    const struct probe common = probe_usual(app);
    struct probe rare = probe_make(app, ".lone", SHAPE(STORAGE, 1));
    NAME(app, PIPELINE, common.pipeline, "common");
    NAME(app, PIPELINE, rare.pipeline, "rare");
    write_buffer(app, rare.set, STORAGE, 0, make_buffer(app, INPUT_WORDS, 0, 0).handle, 8);
    for (uint32_t frame = 0; !has_input_ended(); frame++) {
        app->slots_used = 0;
        probe_bind(&common);
        for (uint32_t i = 0; i < LOOKS; i++)
            look(&common, 2, i == FAULTY ? 14 : i % 14);
        if (frame % RARE_PERIOD == 0) {
            probe_bind(&rare);
            look(&rare, 0, 4);
        }
        flush(app);
    }
    app->slots_used = 3;
}

const struct scenario proof_scenarios[] = {
    { "steps-of-proof", steps_of_proof, VULKAN_1(2) },
    { "steps-with-indexing", steps_of_proof, VULKAN_1(2), .needs.features = FEATURES_INDEXING },
    { "proved-sample", proved_sample, VULKAN_1(2) },
    { "own-allocator", own_allocator, VULKAN_1(2) },
    { "frames", frames, VULKAN_1(2) },
    { 0 },
};
