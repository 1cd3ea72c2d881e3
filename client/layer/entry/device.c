/* The life of a device. */
#include "client/layer/core/features.h"
#include "client/layer/report/reporter.h"
#include "client/layer/report/summary.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/shaders/background.h"
#include "client/layer/state/catalogue.h"
#include "client/layer/state/late_destruction.h"
#include "client/layer/vk/chain.h"
#include "client/layer/vk/extensions.h"
#include "client/run/old_lavapipe.h"
#include "client/run/say.h"
#include "client/run/settings.h"
#include "exit.h"
#include "handles.h"

#include <stdlib.h>
#include <string.h>

/* lavapipe ends some loops by itself, silently, after 65,535 rounds. */
enum { CPU_LOOP_BUDGET = 50000, GPU_LOOP_BUDGET = 1000000 };

static VkLayerDeviceCreateInfo *find_loader_info(const void *chain, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *info;
    while ((info = chain_find(chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)) &&
           info->function != function)
        chain = info->pNext;
    return (VkLayerDeviceCreateInfo *)info;
}

/* A family may be named twice, with different flags. */
static void add_family(struct gpu *gpu, uint32_t family)
{
    for (uint32_t i = 0; i < gpu->family_count; i++)
        if (gpu->families[i] == family)
            return;
    if (gpu->family_count < MAX_QUEUE_FAMILIES)
        gpu->families[gpu->family_count++] = family;
}

static void init_device(struct device *device, struct instance *instance)
{
    device->instance = instance;
    state_init(&device->state, &device->gpu);
    device->instrumenter = (struct instrumenter){
        .state = &device->state,
        .messengers = &instance->messengers,
        .on_shader = coverage_add,
        .user = &device->coverage,
    };
    device->recorder = (struct recorder){
        .state = &device->state,
        .budget.lock = PTHREAD_MUTEX_INITIALIZER,
        .stopwatches = { .heap = &device->work.heap, .lock = PTHREAD_MUTEX_INITIALIZER },
        .recordings = { .state = &device->state,
                        .outputs = &device->work.heap,
                        .lock = PTHREAD_MUTEX_INITIALIZER },
        .counters = &device->coverage.table_address,
        .disabled_roots = TABLE_INIT,
    };
    pthread_mutex_init(&device->coverage.lock, NULL);
    work_init(&device->work, &device->state, &instance->messengers, &device->coverage);
    device->work.budget = &device->recorder.budget;
    device->work.stopwatches = &device->recorder.stopwatches;
}

static void free_device(struct device *device)
{
    hazards_destroy(device->work.hazards);
    state_forget_all(&device->state);
    catalogue_destroy(device->state.catalogue);
    object_release(device->state.heap_layout);
    outputs_finish(&device->work.reader.outputs);
    histories_finish(&device->work.histories);
    histories_finish(&device->work.marks);
    budget_finish(&device->recorder.budget);
    stopwatches_finish(&device->recorder.stopwatches);
    heap_finish(&device->work.heap);
    coverage_finish(&device->coverage);
    recordings_finish(&device->recorder.recordings);
    table_finish(&device->recorder.disabled_roots, NULL);
    written_finish(&device->state.written, &device->work.leaving_shadows);
    state_finish(&device->state);
    inspector_destroy(&device->recorder.inspector, &device->gpu);
    if (device->gpu.handle)
        gpu_destroy_layouts(&device->gpu);
    free(device);
}

static bool prepare_for_checks(struct device *device)
{
    if (!gpu_create_layouts(&device->gpu))
        return false;
    struct state *state = &device->state;
    if (device->gpu.heaps.are_enabled && !(state->heap_layout = layout_for_heaps(state)))
        return false;
    if (device->gpu.family_count == 0)
        return true;
    struct outputs *outputs = &device->work.reader.outputs;
    const struct block *scratch = heap_alloc(&state->inputs, SPVD_SCRATCH_SIZE);
    if (!scratch || !ranges_init(&state->ranges, &state->inputs) ||
        !coverage_start(&device->coverage, &state->inputs) ||
        !outputs_init(outputs, &device->work.heap, (size_t)settings.output_kib * 1024))
        return false;
    struct work *work = &device->work;
    if (settings.finds_hazards &&
        !(work->hazards = hazards_create(state, &work->heap, work->marks.serial)))
        return false;
    /* On that driver shaders neither read shadows nor mark them. */
    if (settings.finds_unwritten && !device->gpu.is_old_lavapipe &&
        !written_start(&state->written, &state->inputs, work->marks.serial))
        return false;
    if ((device->gpu.buffers.are_enabled || device->gpu.heaps.are_enabled) &&
        !(state->catalogue = catalogue_create(state)))
        return false;
    if (settings.checks_draws && (!ranges_init(&state->structures, &state->inputs) ||
                                  !inspector_create(&device->recorder.inspector, &device->gpu)))
        count_unchecked(
            UNCHECKED_DETAILS,
            "the layer could not make its own pipeline, which inspects what commands read", 1);
    memset(scratch->bytes, 0, SPVD_SCRATCH_SIZE);
    struct spvd_root *root = &device->recorder.common_root;
    root->scratch = scratch->address;
    root->ranges = state->ranges.head->address;
    root->output = outputs->nowhere->address;
    return true;
}

static uint32_t request_flags_for(const struct gpu *gpu)
{
    /* Older lavapipe gives all the loops of a shader 65,535 rounds together, and spends one on each
     * that it passes, even where no invocation is active. It may also take a uniform buffer's index
     * from an inactive one. */
    return SPVD_REQUEST_OFF_BY_STATES |
           (gpu->is_old_lavapipe ? SPVD_REQUEST_NO_HANG_REPORTS | SPVD_REQUEST_SWITCH_UNIFORM_ARRAYS
                                 : SPVD_REQUEST_WHOLE_LOOPS) |
           (gpu->is_cpu ? SPVD_REQUEST_SLOW_COMPILER : 0);
}

static void read_families(const struct instance *instance, struct gpu *gpu)
{
    const VkQueueFlags runs_shaders = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    instance->next.GetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        const VkQueueFlags flags = families[i].queueFlags;
        gpu->filling_families |= flags & (runs_shaders | VK_QUEUE_TRANSFER_BIT) ? 1U << i : 0;
        gpu->computing_families |= flags & VK_QUEUE_COMPUTE_BIT ? 1U << i : 0;
        gpu->timestamp_bits[i] = flags & runs_shaders ? (uint8_t)families[i].timestampValidBits : 0;
    }
}

/* A capture below the layer holds its commands and addresses, which mean nothing in a replay. */
static void warn_of_captures(const struct instance *instance, VkPhysicalDevice physical)
{
    enum { MOST_TOOLS = 8 };
    static atomic_flag told = ATOMIC_FLAG_INIT;
    VkPhysicalDeviceToolProperties tools[MOST_TOOLS];
    uint32_t count = MOST_TOOLS;
    for (uint32_t i = 0; i < count; i++)
        tools[i] = (VkPhysicalDeviceToolProperties){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES
        };
    if (!instance->list_tools || instance->list_tools(physical, &count, tools) < 0)
        return;
    for (uint32_t i = 0; i < MIN(count, MOST_TOOLS); i++)
        if (tools[i].purposes & VK_TOOL_PURPOSE_TRACING_BIT && !atomic_flag_test_and_set(&told))
            say("%.*s records spvd's own commands and addresses, so its capture will not replay. "
                "Capture without spvd, and then check the replay: `spvctl run -- gfxrecon-replay "
                "FILE`",
                (int)sizeof(tools[i].name), tools[i].name);
}

static void warn_of_old_lavapipe(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (!(settings.finds_races || settings.finds_hazards || settings.finds_unwritten) ||
        atomic_flag_test_and_set(&told))
        return;
    say(OLD_LAVAPIPE_LIMIT);
    summary_lock()->lacks_named_pass = settings.names_race_or_hazard;
    summary_unlock();
}

static VkResult create_next(struct device *device, VkPhysicalDevice physical,
                            PFN_vkCreateDevice create, const VkDeviceCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkDevice *out)
{
    const struct instance *instance = device->instance;
    struct gpu *gpu = &device->gpu;
    VkPhysicalDeviceProperties properties;
    instance->next.GetPhysicalDeviceProperties(physical, &properties);
    instance->next.GetPhysicalDeviceMemoryProperties(physical, &gpu->memory);
    gpu->physical = physical;
    gpu->get_format_properties = instance->next.GetPhysicalDeviceFormatProperties2;
    gpu->limits = properties.limits;
    gpu->is_cpu = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    gpu->is_old_lavapipe = is_old_lavapipe(&properties);
    gpu->request_flags = request_flags_for(gpu);
    read_families(instance, gpu);
    gpu->shares_semaphores =
        extension_is_enabled(info, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        add_family(gpu, info->pQueueCreateInfos[i].queueFamilyIndex);
    uint32_t budget = gpu->is_cpu ? CPU_LOOP_BUDGET : GPU_LOOP_BUDGET;
    device->recorder.common_root.loop_budget = settings.loop_budget ? settings.loop_budget : budget;

    struct spvd_arena arena = CALL_ARENA;
    VkDeviceCreateInfo richer = *info;
    const char *reason =
        enable_features(gpu, &instance->next, physical,
                        MIN(instance->api_version, properties.apiVersion), &arena, &richer);
    device->instrumenter.unchecked_reason = reason;
    if (!reason)
        warn_of_captures(instance, physical);
    if (!reason && gpu->is_old_lavapipe)
        warn_of_old_lavapipe();
    VkResult result = create(physical, reason ? info : &richer, allocator, out);
    spvd_arena_free(&arena);
    return result;
}

VkResult hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkDevice *out)
{
    VkLayerDeviceCreateInfo *link = find_loader_info(info->pNext, VK_LAYER_LINK_INFO);
    VkLayerDeviceCreateInfo *callback = find_loader_info(info->pNext, VK_LOADER_DATA_CALLBACK);
    if (!link || !callback)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct device *device = calloc(1, sizeof(*device));
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    init_device(device, instance_of(physical));
    device->get_proc_addr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    device->gpu.set_loader_data = callback->u.pfnSetDeviceLoaderData;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
        device->instance->handle, "vkCreateDevice");
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkResult result = create_next(device, physical, create, info, allocator, out);
    if (result != VK_SUCCESS) {
        free_device(device);
        return result;
    }
    load_device_commands(&device->gpu.next, device->get_proc_addr, *out);
    /* A device that was leaked with its instance may have had the same key. */
    table_take(&devices, dispatch_key(*out));
    if (!table_add(&devices, dispatch_key(*out), device)) {
        device->gpu.next.DestroyDevice(*out, allocator);
        free_device(device);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    device->gpu.handle = *out;
    exit_prepare();
    if (!device->instrumenter.unchecked_reason && !prepare_for_checks(device))
        device->instrumenter.unchecked_reason = "the device has no memory for the layer";
    /* Shaders that never run have coverage too, which has to be saved at exit. */
    if (settings.coverage_path)
        watcher_wake(&device->work.watch);
    return VK_SUCCESS;
}

void hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct device *device = handle ? device_of(handle) : NULL;
    if (!device)
        return;
    if (settings.budget > 0)
        background_withdraw_all(&device->instrumenter);
    work_abandon(&device->work);
    run_due_destructions(&device->state, true);
    watcher_remove(&device->work.watch);
    table_take(&devices, dispatch_key(handle));
    reporter_flush_repeats();
    coverage_save(&device->coverage);
    PFN_vkDestroyDevice destroy = device->gpu.next.DestroyDevice;
    free_device(device);
    destroy(handle, allocator);
}
