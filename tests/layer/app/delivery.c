/* Faults that are easily lost: behind others, in work that nobody waits for, or in a child. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define PUSHED_SHAPE                                                                               \
    SHAPE(STORAGE, 4, .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR)

static VkCommandBuffer take_commands(struct gpu *gpu)
{
    VkCommandBuffer recorded = gpu->commands;
    CHECK(vkEndCommandBuffer(recorded));
    gpu->commands = begin_commands(gpu, PRIMARY, 0);
    return recorded;
}

static void pause_for_input(void)
{
    puts("paused");
    if (getchar() == EOF)
        test_fail("no input came");
}

static void begin_label(struct gpu *gpu, const char *text)
{
    CALL(gpu, vkCmdBeginDebugUtilsLabelEXT, gpu->commands,
         &(VkDebugUtilsLabelEXT){ TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = text });
}

/* crowd BUFFERS REPEATS: that many command buffers are in flight, each with that many faults on one
 * buffer. The last then overruns another by the same instruction, and then has a bad index. */
static void crowd(struct gpu *gpu)
{
    uint32_t count = (uint32_t)strtoul(gpu->arguments[0], NULL, 10);
    uint32_t repeats = (uint32_t)strtoul(gpu->arguments[1], NULL, 10);
    VkCommandBuffer *all = test_alloc(count, sizeof(VkCommandBuffer));
    struct probe probe = probe_usual(gpu);
    for (uint32_t i = 0; i < count; i++) {
        probe_bind(&probe);
        begin_label(gpu, "known");
        for (uint32_t k = 0; k < repeats; k++) {
            gpu->slots_used = 0;
            look(&probe, 2, 14);
        }
        CALL(gpu, vkCmdEndDebugUtilsLabelEXT, gpu->commands);
        if (i == count - 1) {
            look(&probe, 3, 13);
            look(&probe, 4, 0);
        }
        all[i] = take_commands(gpu);
    }
    VkSubmitInfo info = { TYPE(SUBMIT_INFO), .commandBufferCount = count, .pCommandBuffers = all };
    CHECK(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
    free(all);
}

/* Each of many dispatches of one named pipeline overruns a dozen buffers. Another does no wrong. */
static void noisy_pipeline(struct gpu *gpu)
{
    enum { BUFFERS = 12 };
    const struct set_shape *shape = SHAPE(STORAGE, BUFFERS);
    struct probe noisy = probe_make(gpu, ".every", shape);
    NAME(gpu, PIPELINE, noisy.pipeline, "noisy");
    for (uint32_t i = 0; i < BUFFERS; i++)
        write_buffer(gpu, noisy.set, STORAGE, i, make_buffer(gpu, 4, 0, 0).handle, VK_WHOLE_SIZE);
    probe_bind(&noisy);
    for (int i = 0; i < 2000; i++) {
        gpu->slots_used = 0;
        look(&noisy, 0, 4);
    }
    if (gpu->arguments[0]) {
        struct probe clean = probe_usual(gpu);
        look(&clean, 2, 13);
    }
}

/* One command buffer prints much, after a submission of many that print little. */
static void print_after_many(struct gpu *gpu)
{
    enum { COUNT = 200, LINES = 10000 };
    VkCommandBuffer all[COUNT];
    struct probe probe = probe_make(gpu, ".printf", PROBE_SHAPE);
    probe_fill(&probe);
    for (size_t i = 0; i < COUNT; i++) {
        probe_bind(&probe);
        look(&probe, 0, 0);
        all[i] = take_commands(gpu);
    }
    VkSubmitInfo info = { TYPE(SUBMIT_INFO), .commandBufferCount = COUNT, .pCommandBuffers = all };
    CHECK(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(gpu->queue));
    probe_bind(&probe);
    probe_push(&probe, 0, 0);
    vkCmdDispatch(gpu->commands, LINES, 1, 1);
}

/* Every frame overruns two buffers of one size, which it makes and destroys. */
static void buffers_each_frame(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    for (int frame = 0; frame < 5; frame++) {
        struct buffer buffers[2];
        flush(gpu);
        for (uint32_t i = 0; i < 2; i++) {
            buffers[i] = make_buffer(gpu, 4, 0, 0);
            write_buffer(gpu, probe.set, STORAGE, i, buffers[i].handle, VK_WHOLE_SIZE);
        }
        probe_bind(&probe);
        look(&probe, 0, 4);
        look(&probe, 1, 4);
        flush(gpu);
        DESTROY(gpu, buffers[0].handle);
        DESTROY(gpu, buffers[1].handle);
    }
}

/* One instruction overruns thirty named buffers, pushed one after the other. */
static void pushed_buffers(struct gpu *gpu)
{
    struct probe probe = probe_make(gpu, "", PUSHED_SHAPE);
    probe_bind(&probe);
    for (int i = 0; i < 30; i++) {
        VkBuffer buffer = make_buffer(gpu, 4, 0, 0).handle;
        char *name = test_format("mesh %d", i);
        NAME(gpu, BUFFER, buffer, name);
        free(name);
        VkDescriptorBufferInfo infos[4];
        for (size_t k = 0; k < ARRAY_LEN(infos); k++)
            infos[k] = (VkDescriptorBufferInfo){ buffer, 0, VK_WHOLE_SIZE };
        const VkWriteDescriptorSet write = { TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 4,
                                             .descriptorType = STORAGE, .pBufferInfo = infos };
        CALL(gpu, vkCmdPushDescriptorSetKHR, gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
             probe.layout, 1, 1, &write);
        look(&probe, 1, 4);
    }
}

/* The same module in two pipelines whose layouts differ. */
static void two_layouts(struct gpu *gpu)
{
    struct probe first = probe_usual(gpu);
    struct probe second = probe_make(gpu, "", SHAPE(STORAGE, 5));
    VkBuffer buffer = make_buffer(gpu, 4, 0, 0).handle;
    flush(gpu);
    for (uint32_t i = 0; i < 4; i++) {
        write_buffer(gpu, first.set, STORAGE, i, buffer, VK_WHOLE_SIZE);
        write_buffer(gpu, second.set, STORAGE, i, buffer, VK_WHOLE_SIZE);
    }
    probe_bind(&first);
    look(&first, 0, 4);
    probe_bind(&second);
    look(&second, 0, 4);
}

/* Labels begin and end in other command buffers, and other submissions, than their commands. */
static void split_labels(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    begin_label(gpu, "frame");
    begin_label(gpu, "shadows");
    flush(gpu);
    for (uint32_t element = 0; element < 3; element++) {
        probe_bind(&probe);
        if (element > 0)
            CALL(gpu, vkCmdEndDebugUtilsLabelEXT, gpu->commands);
        if (element == 1)
            begin_label(gpu, "lighting");
        look(&probe, element, INPUT_WORDS);
        submit(gpu->queue, take_commands(gpu), VK_NULL_HANDLE);
    }
    CALL(gpu, vkCmdEndDebugUtilsLabelEXT, gpu->commands);
    flush(gpu);
    probe_bind(&probe);
    look(&probe, 3, INPUT_WORDS);
}

/* The work prints and has a fault, and then stands still until input comes. */
static void stalled(struct gpu *gpu)
{
    VkEvent event;
    CHECK(
        vkCreateEvent(gpu->device, &(VkEventCreateInfo){ TYPE(EVENT_CREATE_INFO) }, NULL, &event));
    struct probe probe = probe_make(gpu, ".printf", PROBE_SHAPE);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);
    vkCmdWaitEvents(gpu->commands, 1, &event, VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, NULL, 0, NULL, 0, NULL);
    look(&probe, 2, 14);
    submit(gpu->queue, take_commands(gpu), VK_NULL_HANDLE);
    pause_for_input();
    CHECK(vkSetEvent(gpu->device, event));
    CHECK(vkQueueWaitIdle(gpu->queue));
    vkDestroyEvent(gpu->device, event, NULL);
}

static void submit_a_fault(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    submit(gpu->queue, take_commands(gpu), VK_NULL_HANDLE);
}

/* unwaited HOW: it calls Vulkan no more after the submission. */
static void unwaited(struct gpu *gpu)
{
    submit_a_fault(gpu);
    pause_for_input();
    if (strcmp(gpu->arguments[0], "abort") == 0)
        abort();
    _Exit(EXIT_SUCCESS);
}

/* The parent has had the same fault, and has closed its device, as a test runner does. */
static void forked(struct gpu *gpu)
{
    const struct needs needs = gpu->needs;
    submit_a_fault(gpu);
    gpu_print_results(gpu);
    gpu_close(gpu);
    pid_t child = fork();
    if (child == 0) {
        submit_a_fault(gpu_open(&needs));
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    waitpid(child, &status, 0);
    printf("child %d ended with %d\n", (int)child, status);
    exit(EXIT_SUCCESS);
}

static struct {
    struct gpu *gpu;
    VkEvent event;
} held;

static void release_and_wait(void)
{
    CHECK(vkSetEvent(held.gpu->device, held.event));
    CHECK(vkDeviceWaitIdle(held.gpu->device));
}

/* The fault comes only after an exit handler, older than any of the layer's, has let the work run.
 */
static void fault_during_exit(struct gpu *gpu)
{
    held.gpu = gpu;
    CHECK(vkCreateEvent(gpu->device, &(VkEventCreateInfo){ TYPE(EVENT_CREATE_INFO) }, NULL,
                        &held.event));
    struct probe probe = probe_usual(gpu);
    atexit(release_and_wait);
    vkCmdWaitEvents(gpu->commands, 1, &held.event, VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, NULL, 0, NULL, 0, NULL);
    look_twice(&probe);
    submit(gpu->queue, take_commands(gpu), VK_NULL_HANDLE);
    exit(EXIT_SUCCESS);
}

static struct {
    struct gpu *gpu;
    pthread_t thread;
    _Atomic bool in_vulkan;
} caller;

static void tidy_up(void)
{
    CHECK(vkDeviceWaitIdle(caller.gpu->device));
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
static void exiting_messenger(struct gpu *gpu)
{
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = leave,
    };
    VkDebugUtilsMessengerEXT messenger;
    CHECK(((PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
        gpu->instance, "vkCreateDebugUtilsMessengerEXT"))(gpu->instance, &info, NULL, &messenger));
    caller.gpu = gpu;
    caller.thread = pthread_self();
    submit_a_fault(gpu);
    atexit(tidy_up);
    pause_for_input();
    caller.in_vulkan = true;
    CHECK(vkQueueWaitIdle(gpu->queue));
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
