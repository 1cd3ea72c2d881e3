/* Faults that are easily lost: behind others, in work that nobody waits for, or in a child. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

/* crowd BUFFERS REPEATS: that many command buffers are in flight, each with that many faults on one
 * buffer. The last then overruns another by the same instruction, and then has a bad index. */
static void crowd(struct app *app)
{
    uint32_t count = (uint32_t)strtoul(app->arguments[0], NULL, 10);
    uint32_t repeats = (uint32_t)strtoul(app->arguments[1], NULL, 10);
    VkCommandBuffer *all = test_alloc(count, sizeof(VkCommandBuffer));
    struct probe probe = probe_usual(app);
    for (uint32_t i = 0; i < count; i++) {
        probe_bind(&probe);
        begin_label(app, app->commands, "known");
        for (uint32_t k = 0; k < repeats; k++) {
            app->slots_used = 0;
            look(&probe, 2, 14);
        }
        end_label(app, app->commands);
        if (i == count - 1) {
            look(&probe, 3, 13);
            look(&probe, 4, 0);
        }
        all[i] = swap_commands(app, 0);
    }
    VkSubmitInfo info = { VK_TYPE(SUBMIT_INFO), .commandBufferCount = count,
                          .pCommandBuffers = all };
    VK_CHECK(vkQueueSubmit(app->gpu.queue, 1, &info, VK_NULL_HANDLE));
    free(all);
}

/* Each of many dispatches of one named pipeline overruns a dozen buffers. Another does no wrong. */
static void noisy_pipeline(struct app *app)
{
    enum { BUFFERS = 12 };
    const struct set_shape *shape = SHAPE(STORAGE, BUFFERS);
    struct probe noisy = probe_make(app, ".every", shape);
    NAME(app, PIPELINE, noisy.pipeline, "noisy");
    for (uint32_t i = 0; i < BUFFERS; i++)
        write_buffer(app, noisy.set, STORAGE, i, make_buffer(app, 4, 0, 0).handle, VK_WHOLE_SIZE);
    probe_bind(&noisy);
    for (int i = 0; i < 2000; i++) {
        app->slots_used = 0;
        look(&noisy, 0, 4);
    }
    if (app->arguments[0]) {
        struct probe clean = probe_usual(app);
        look(&clean, 2, 13);
    }
}

/* One command buffer prints much, after a submission of many that print little. */
static void print_after_many(struct app *app)
{
    enum { COUNT = 200, LINES = 10000 };
    VkCommandBuffer all[COUNT];
    struct probe probe = probe_make(app, ".printf", PROBE_SHAPE);
    probe_fill(&probe);
    for (size_t i = 0; i < COUNT; i++) {
        probe_bind(&probe);
        look(&probe, 0, 0);
        all[i] = swap_commands(app, 0);
    }
    VkSubmitInfo info = { VK_TYPE(SUBMIT_INFO), .commandBufferCount = COUNT,
                          .pCommandBuffers = all };
    VK_CHECK(vkQueueSubmit(app->gpu.queue, 1, &info, VK_NULL_HANDLE));
    VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    probe_bind(&probe);
    probe_push(&probe, 0, 0);
    vkCmdDispatch(app->commands, LINES, 1, 1);
}

/* Every frame overruns two buffers of one size, which it makes and destroys. */
static void buffers_each_frame(struct app *app)
{
    struct probe probe = probe_usual(app);
    for (int frame = 0; frame < 5; frame++) {
        struct buffer buffers[2];
        flush(app);
        for (uint32_t i = 0; i < 2; i++) {
            buffers[i] = make_buffer(app, 4, 0, 0);
            write_buffer(app, probe.set, STORAGE, i, buffers[i].handle, VK_WHOLE_SIZE);
        }
        probe_bind(&probe);
        look(&probe, 0, 4);
        look(&probe, 1, 4);
        flush(app);
        GPU_DESTROY(&app->gpu, buffers[0].handle);
        GPU_DESTROY(&app->gpu, buffers[1].handle);
    }
}

/* One instruction overruns thirty named buffers, pushed one after the other. */
static void pushed_buffers(struct app *app)
{
    struct probe probe = probe_make(app, "", PUSHED_SHAPE);
    probe_bind(&probe);
    for (int i = 0; i < 30; i++) {
        VkBuffer buffer = make_buffer(app, 4, 0, 0).handle;
        char *name = test_format("mesh %d", i);
        NAME(app, BUFFER, buffer, name);
        free(name);
        VkDescriptorBufferInfo infos[4];
        for (size_t k = 0; k < ARRAY_LEN(infos); k++)
            infos[k] = (VkDescriptorBufferInfo){ buffer, 0, VK_WHOLE_SIZE };
        const VkWriteDescriptorSet write = { VK_TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 4,
                                             .descriptorType = STORAGE, .pBufferInfo = infos };
        GPU_CALL(&app->gpu, vkCmdPushDescriptorSetKHR, app->commands,
                 VK_PIPELINE_BIND_POINT_COMPUTE, probe.layout, 1, 1, &write);
        look(&probe, 1, 4);
    }
}

/* The same module in two pipelines whose layouts differ. */
static void two_layouts(struct app *app)
{
    struct probe first = probe_usual(app);
    struct probe second = probe_make(app, "", SHAPE(STORAGE, 5));
    VkBuffer buffer = make_buffer(app, 4, 0, 0).handle;
    flush(app);
    for (uint32_t i = 0; i < 4; i++) {
        write_buffer(app, first.set, STORAGE, i, buffer, VK_WHOLE_SIZE);
        write_buffer(app, second.set, STORAGE, i, buffer, VK_WHOLE_SIZE);
    }
    probe_bind(&first);
    look(&first, 0, 4);
    probe_bind(&second);
    look(&second, 0, 4);
}

/* Labels begin and end in other command buffers, and other submissions, than their commands. */
static void split_labels(struct app *app)
{
    struct probe probe = probe_usual(app);
    begin_label(app, app->commands, "frame");
    begin_label(app, app->commands, "shadows");
    flush(app);
    for (uint32_t element = 0; element < 3; element++) {
        probe_bind(&probe);
        if (element > 0)
            end_label(app, app->commands);
        if (element == 1)
            begin_label(app, app->commands, "lighting");
        look(&probe, element, INPUT_WORDS);
        gpu_submit(app->gpu.queue, swap_commands(app, 0), VK_NULL_HANDLE);
    }
    end_label(app, app->commands);
    flush(app);
    probe_bind(&probe);
    look(&probe, 3, INPUT_WORDS);
}

/* The work prints and has a fault, and then stands still until input comes. */
static void stalled(struct app *app)
{
    VkEvent event;
    VK_CHECK(vkCreateEvent(app->gpu.device, &(VkEventCreateInfo){ VK_TYPE(EVENT_CREATE_INFO) },
                           NULL, &event));
    struct probe probe = probe_make(app, ".printf", PROBE_SHAPE);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);
    vkCmdWaitEvents(app->commands, 1, &event, VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, NULL, 0, NULL, 0, NULL);
    look(&probe, 2, 14);
    gpu_submit(app->gpu.queue, swap_commands(app, 0), VK_NULL_HANDLE);
    pause_for_input();
    VK_CHECK(vkSetEvent(app->gpu.device, event));
    VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    vkDestroyEvent(app->gpu.device, event, NULL);
}

/* unwaited HOW: it calls Vulkan no more after the submission. */
static void unwaited(struct app *app)
{
    submit_a_fault(app);
    pause_for_input();
    if (strcmp(app->arguments[0], "abort") == 0)
        abort();
    _Exit(EXIT_SUCCESS);
}

/* The parent has had the same fault, and has closed its device, as a test runner does. */
static void forked(struct app *app)
{
    const struct needs needs = app->needs;
    submit_a_fault(app);
    app_print_results(app);
    app_close(app);
    pid_t child = fork();
    if (child == 0) {
        submit_a_fault(app_open(&needs));
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    waitpid(child, &status, 0);
    printf("child %d ended with %d\n", (int)child, status);
    exit(EXIT_SUCCESS);
}

static struct {
    struct app *app;
    VkEvent event;
} held;

static void release_and_wait(void)
{
    VK_CHECK(vkSetEvent(held.app->gpu.device, held.event));
    VK_CHECK(vkDeviceWaitIdle(held.app->gpu.device));
}

/* The fault comes only after an exit handler, older than any of the layer's, has let the work run.
 */
static void fault_during_exit(struct app *app)
{
    held.app = app;
    VK_CHECK(vkCreateEvent(app->gpu.device, &(VkEventCreateInfo){ VK_TYPE(EVENT_CREATE_INFO) },
                           NULL, &held.event));
    struct probe probe = probe_usual(app);
    atexit(release_and_wait);
    vkCmdWaitEvents(app->commands, 1, &held.event, VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, NULL, 0, NULL, 0, NULL);
    look_twice(&probe);
    gpu_submit(app->gpu.queue, swap_commands(app, 0), VK_NULL_HANDLE);
    exit(EXIT_SUCCESS);
}

static struct {
    struct app *app;
    pthread_t thread;
    _Atomic bool in_vulkan;
} caller;

static void tidy_up(void)
{
    VK_CHECK(vkDeviceWaitIdle(caller.app->gpu.device));
    puts("tidied");
}

static VkBool32 leave(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                      VkDebugUtilsMessageTypeFlagsEXT type,
                      const VkDebugUtilsMessengerCallbackDataEXT *message, void *user)
{
    (void)severity, (void)type, (void)user;
    bool is_inside = caller.in_vulkan && pthread_equal(caller.thread, pthread_self());
    printf("%s %s a command\n", message->pMessageIdName, is_inside ? "inside" : "outside");
    exit(7);
}

/* Its messenger exits, and an exit handler then calls Vulkan. */
static void exiting_messenger(struct app *app)
{
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        VK_TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = leave,
    };
    VkDebugUtilsMessengerEXT messenger;
    VK_CHECK(((PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
        app->gpu.instance, "vkCreateDebugUtilsMessengerEXT"))(app->gpu.instance, &info, NULL,
                                                              &messenger));
    caller.app = app;
    caller.thread = pthread_self();
    submit_a_fault(app);
    atexit(tidy_up);
    pause_for_input();
    caller.in_vulkan = true;
    VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
}

const struct scenario delivery_scenarios[] = {
    { "crowd", crowd, VULKAN_1(3) },
    { "robust-crowd", crowd, VULKAN_1(3), .needs.features = FEATURES_ROBUST },
    { "buffers-each-frame", buffers_each_frame, VULKAN_1(3) },
    { "pushed-buffers", pushed_buffers, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_push_descriptor" } },
    { "two-layouts", two_layouts, VULKAN_1(3) },
    { "split-labels", split_labels, VULKAN_1(3) },
    { "stalled", stalled, VULKAN_1(3) },
    { "unwaited", unwaited, VULKAN_1(3) },
    { "fault-during-exit", fault_during_exit, VULKAN_1(3) },
    { "noisy-pipeline", noisy_pipeline, VULKAN_1(3), .needs.features = FEATURES_INDEXING },
    { "print-after-many", print_after_many, VULKAN_1(3) },
    { "forked", forked, VULKAN_1(3) },
    { "exiting-messenger", exiting_messenger, VULKAN_1(3) },
    { 0 },
};
