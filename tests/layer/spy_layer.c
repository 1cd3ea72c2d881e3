/* A layer for one device, to place below ours. It prints each wait and draw that reaches it, offers
 * some extensions that lavapipe lacks, stands in for a driver from the future, and fails in the
 * way that SPY_FAILURE names. */
#include <spirv/unified1/spirv.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/layer/vk/api.h"
#include "common/macros.h"

#define NEXT(name, ...) ((PFN_vk##name)next_device_proc(the_device, "vk" #name))(__VA_ARGS__)

enum { FROM_THE_FUTURE = 1999999000 };

static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static PFN_vkEnumerateDeviceExtensionProperties next_enumerate;
static VkInstance the_instance;
static VkDevice the_device;
/* Graphics pipelines and fragment shader objects: the first that it made, and the bound one. */
static uint64_t drawables[16], bound_drawable;
static VkPipeline bound_computable;
/* The latest module that takes addresses, as one with checks does. */
static _Atomic(VkShaderModule) addressing_module;
static size_t drawable_count;
/* Compute pipelines. The binary of one is its module. */
static struct {
    VkPipeline pipeline;
    VkShaderModule module;
} computables[16];
static _Atomic size_t computable_count;

static bool fails_by(const char *way)
{
    const char *chosen = getenv("SPY_FAILURE");
    return chosen && strcmp(chosen, way) == 0;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkInstance *out)
{
    VkLayerInstanceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
           link->function != VK_LAYER_LINK_INFO)
        link = (void *)link->pNext;
    next_instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result =
        ((PFN_vkCreateInstance)next_instance_proc(NULL, "vkCreateInstance"))(info, allocator, out);
    the_instance = *out;
    next_enumerate = (PFN_vkEnumerateDeviceExtensionProperties)next_instance_proc(
        *out, "vkEnumerateDeviceExtensionProperties");
    return result;
}

static bool is_pretended(const char *extension)
{
    return strcmp(extension, "VK_ARM_data_graph") == 0 ||
           strcmp(extension, "VK_EXT_shader_module_identifier") == 0 ||
           strcmp(extension, "VK_KHR_pipeline_binary") == 0;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *out)
{
    VkLayerDeviceCreateInfo *link = (void *)info->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ||
           link->function != VK_LAYER_LINK_INFO)
        link = (void *)link->pNext;
    next_device_proc = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
        the_instance, "vkCreateDevice");
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkDeviceCreateInfo known = *info;
    if (known.enabledExtensionCount > 0 && is_pretended(known.ppEnabledExtensionNames[0])) {
        known.enabledExtensionCount--;
        known.ppEnabledExtensionNames++;
    }
    VkResult result = create(physical, &known, allocator, out);
    the_device = *out;
    return result;
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                   uint32_t *count, VkExtensionProperties *out)
{
    static const VkExtensionProperties added[] = {
        { "VK_ARM_data_graph", 1 },
        { "VK_EXT_descriptor_heap", 1 },
        { "VK_EXT_device_generated_commands", 1 },
        { "VK_EXT_shader_module_identifier", 1 },
        { "VK_KHR_pipeline_binary", 1 },
    };
    VkResult result = next_enumerate(physical, layer, count, out);
    if (out)
        memcpy(out + *count, added, sizeof(added));
    *count += ARRAY_LEN(added);
    return result;
}

static VkResult GetPhysicalDeviceToolPropertiesEXT(VkPhysicalDevice physical, uint32_t *count,
                                                   VkPhysicalDeviceToolProperties *out)
{
    (void)physical;
    *count = 1;
    if (out) {
        snprintf(out->name, sizeof(out->name), "The spy");
        out->purposes =
            fails_by("captures") ? VK_TOOL_PURPOSE_TRACING_BIT : VK_TOOL_PURPOSE_PROFILING_BIT;
    }
    return VK_SUCCESS;
}

static void GetShaderModuleIdentifierEXT(VkDevice device, VkShaderModule module,
                                         VkShaderModuleIdentifierEXT *out)
{
    (void)device;
    memcpy(out->identifier, &module, out->identifierSize = sizeof(uint64_t));
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    static int calls;
    VkComputePipelineCreateInfo known = *infos;
    known.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    infos = count == 1 ? &known : infos;
    const VkPipelineBinaryInfoKHR *binaries = known.pNext;
    if (binaries && binaries->sType == TYPE_PIPELINE_BINARIES)
        known.stage.module = (VkShaderModule)binaries->pPipelineBinaries[0];
    *out = VK_NULL_HANDLE;
    printf("compute pipeline %s\n",
           known.stage.module == addressing_module ? "with checks" : "as written");
    calls++;
    if ((calls == 1 && fails_by("first-pipeline")) || (calls == 2 && fails_by("second-pipeline")))
        return VK_ERROR_UNKNOWN;
    VkResult result = NEXT(CreateComputePipelines, device, cache, count, infos, allocator, out);
    computables[computable_count % ARRAY_LEN(computables)].pipeline = *out;
    computables[computable_count++ % ARRAY_LEN(computables)].module = known.stage.module;
    return result;
}

static VkResult GetPipelineKeyKHR(VkDevice device, const void *info, VkPipelineBinaryKeyKHR *out)
{
    (void)device;
    (void)info;
    memset(out->key, 1, out->keySize = sizeof(out->key));
    return VK_SUCCESS;
}

static VkResult CreatePipelineBinariesKHR(VkDevice device,
                                          const VkPipelineBinaryCreateInfoKHR *info,
                                          const VkAllocationCallbacks *allocator,
                                          VkPipelineBinaryHandlesInfoKHR *out)
{
    (void)device;
    (void)allocator;
    out->pipelineBinaryCount = 1;
    for (size_t i = 0; i < ARRAY_LEN(computables); i++)
        if (computables[i].pipeline == info->pipeline)
            out->pPipelineBinaries[0] = (VkPipelineBinaryKHR)computables[i].module;
    return VK_SUCCESS;
}

static VkResult ReleaseCapturedPipelineDataKHR(VkDevice device,
                                               const VkReleaseCapturedPipelineDataInfoKHR *info,
                                               const VkAllocationCallbacks *allocator)
{
    (void)device;
    (void)info;
    (void)allocator;
    return VK_SUCCESS;
}

static void DestroyPipelineBinaryKHR(VkDevice device, VkPipelineBinaryKHR binary,
                                     const VkAllocationCallbacks *allocator)
{
    (void)device;
    (void)binary;
    (void)allocator;
}

static VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos,
                                        const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    if (fails_by("no-graphics") || (fails_by("second-graphics") && drawable_count > 0)) {
        memset(out, 0, count * sizeof(VkPipeline));
        return VK_PIPELINE_COMPILE_REQUIRED;
    }
    VkResult result = NEXT(CreateGraphicsPipelines, device, cache, count, infos, allocator, out);
    for (uint32_t i = 0; i < count && drawable_count < ARRAY_LEN(drawables); i++)
        if (!(infos[i].flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR))
            drawables[drawable_count++] = (uint64_t)out[i];
    return result;
}

static void CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                            VkPipeline pipeline)
{
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        bound_drawable = (uint64_t)pipeline;
    else
        bound_computable = pipeline;
    NEXT(CmdBindPipeline, commands, point, pipeline);
}

static VkResult CreateShadersEXT(VkDevice device, uint32_t count,
                                 const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *allocator, VkShaderEXT *out)
{
    VkResult result = NEXT(CreateShadersEXT, device, count, infos, allocator, out);
    for (uint32_t i = 0; i < count && drawable_count < ARRAY_LEN(drawables); i++)
        if (infos[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT)
            drawables[drawable_count++] = (uint64_t)out[i];
    return result;
}

static void CmdBindShadersEXT(VkCommandBuffer commands, uint32_t count,
                              const VkShaderStageFlagBits *stages, const VkShaderEXT *shaders)
{
    for (uint32_t i = 0; shaders && i < count; i++)
        if (stages[i] == VK_SHADER_STAGE_FRAGMENT_BIT)
            bound_drawable = (uint64_t)shaders[i];
    NEXT(CmdBindShadersEXT, commands, count, stages, shaders);
}

static void print_draw(void)
{
    for (size_t i = 0; i < drawable_count; i++)
        if (drawables[i] == bound_drawable)
            printf("draw with %zu\n", i);
}

static void CmdDraw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances,
                    uint32_t first_vertex, uint32_t first_instance)
{
    print_draw();
    NEXT(CmdDraw, commands, vertices, instances, first_vertex, first_instance);
}

static void CmdDrawIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                            uint32_t count, uint32_t stride)
{
    print_draw();
    NEXT(CmdDrawIndirect, commands, buffer, offset, count, stride);
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    for (size_t i = 0; i < MIN(computable_count, ARRAY_LEN(computables)); i++)
        if (computables[i].pipeline == bound_computable)
            printf("dispatch with %zu\n", i);
    NEXT(CmdDispatch, commands, x, y, z);
}

/* The probe's third word says which word it reads. */
static void CmdPushConstants(VkCommandBuffer commands, VkPipelineLayout layout,
                             VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                             const void *values)
{
    uint32_t words[3];
    if (fails_by("next-word") && offset == 0 && size == sizeof(words)) {
        values = memcpy(words, values, size);
        words[2]++;
    }
    NEXT(CmdPushConstants, commands, layout, stages, offset, size, values);
}

static void DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    puts("destroy a buffer");
    NEXT(DestroyBuffer, device, buffer, allocator);
}

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *out)
{
    const uint32_t *end = info->pCode + info->codeSize / sizeof(*end);
    bool takes_addresses = false;
    for (const uint32_t *at = info->pCode + 5; at < end; at += *at >> SpvWordCountShift) {
        takes_addresses |= (*at & SpvOpCodeMask) == SpvOpCapability &&
                           at[1] == SpvCapabilityPhysicalStorageBufferAddresses;
        if ((*at & SpvOpCodeMask) == SpvOpExecutionMode &&
            at[2] == SpvExecutionModeEarlyFragmentTests)
            puts("early tests");
    }
    const VkResult result = NEXT(CreateShaderModule, device, info, allocator, out);
    addressing_module = takes_addresses ? *out : VK_NULL_HANDLE;
    return result;
}

static VkResult CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
    if (info->pushConstantRangeCount == 0)
        puts("a layout without push constants");
    return NEXT(CreatePipelineLayout, device, info, allocator, out);
}

static struct allocation {
    VkDeviceMemory memory;
    VkDeviceSize size;
} allocations[64];

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
    enum { LITTLE_MEMORY = 96 << 20 };
    VkDeviceSize total = info->allocationSize;
    struct allocation *unused = NULL;
    for (struct allocation *each = allocations; each < allocations + ARRAY_LEN(allocations);
         each++) {
        total += each->size;
        unused = each->size ? unused : each;
    }
    if (fails_by("little-memory") && total > LITTLE_MEMORY) {
        puts("out of memory");
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    VkResult result = NEXT(AllocateMemory, device, info, allocator, out);
    if (result == VK_SUCCESS && unused)
        *unused = (struct allocation){ *out, info->allocationSize };
    return result;
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory,
                       const VkAllocationCallbacks *allocator)
{
    for (struct allocation *each = allocations; each < allocations + ARRAY_LEN(allocations); each++)
        each->size = each->memory == memory ? 0 : each->size;
    NEXT(FreeMemory, device, memory, allocator);
}

static VkResult CreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkBufferView *out)
{
    VkBufferViewCreateInfo known = *info;
    known.format = info->format >= (int)FROM_THE_FUTURE ? VK_FORMAT_R32_UINT : info->format;
    return NEXT(CreateBufferView, device, &known, allocator, out);
}

static VkResult CreateDescriptorSetLayout(VkDevice device,
                                          const VkDescriptorSetLayoutCreateInfo *info,
                                          const VkAllocationCallbacks *allocator,
                                          VkDescriptorSetLayout *out)
{
    const VkDescriptorSetLayoutCreateInfo empty = { .sType = info->sType };
    bool known = info->bindingCount == 0 || info->pBindings->descriptorType < (int)FROM_THE_FUTURE;
    return NEXT(CreateDescriptorSetLayout, device, known ? info : &empty, allocator, out);
}

static void UpdateDescriptorSets(VkDevice device, uint32_t count,
                                 const VkWriteDescriptorSet *writes, uint32_t copy_count,
                                 const VkCopyDescriptorSet *copies)
{
    bool huge =
        count == 1 && writes->pBufferInfo && writes->pBufferInfo->range == UINT64_C(1) << 32;
    NEXT(UpdateDescriptorSets, device, huge ? 0 : count, writes, copy_count, copies);
}

/* A device that is lost has run the first command buffer, and nothing after it. */
static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                            VkFence fence)
{
    static atomic_int calls;
    if (fails_by("first-submission") && calls++ == 0)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (!fails_by("lost-device"))
        return NEXT(QueueSubmit, queue, count, batches, fence);
    VkSubmitInfo start = *batches;
    start.commandBufferCount = 1;
    return NEXT(QueueSubmit, queue, 1, &start, fence);
}

static VkResult DeviceWaitIdle(VkDevice device)
{
    puts("wait for the device");
    VkResult result = NEXT(DeviceWaitIdle, device);
    return fails_by("lost-device") ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult GetFenceStatus(VkDevice device, VkFence fence)
{
    return fails_by("lost-when-asked") ? VK_ERROR_DEVICE_LOST : NEXT(GetFenceStatus, device, fence);
}

static VkResult QueueWaitIdle(VkQueue queue)
{
    puts("wait for a queue");
    return NEXT(QueueWaitIdle, queue);
}

static VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                              uint64_t timeout)
{
    puts("wait for fences");
    return NEXT(WaitForFences, device, count, fences, all, timeout);
}

static VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    puts("wait for semaphores");
    return NEXT(WaitSemaphores, device, info, timeout);
}

/* The first frame stays on the screen until the input ends, and so does the program. */
static VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    VkResult result = NEXT(QueuePresentKHR, queue, info);
    if (!fails_by("one-frame"))
        return result;
    puts("presented");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    _Exit(EXIT_SUCCESS);
}

#define OFFER(command)                                                                             \
    if (strcmp(name, "vk" #command) == 0 || strcmp(name, "vk" #command "KHR") == 0)                \
    return (PFN_vkVoidFunction)(command)

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name)
{
    OFFER(GetDeviceProcAddr);
    OFFER(CreateComputePipelines);
    OFFER(GetPipelineKeyKHR);
    OFFER(CreatePipelineBinariesKHR);
    OFFER(ReleaseCapturedPipelineDataKHR);
    OFFER(DestroyPipelineBinaryKHR);
    OFFER(GetShaderModuleIdentifierEXT);
    OFFER(CreateGraphicsPipelines);
    OFFER(CreateShadersEXT);
    OFFER(CmdBindPipeline);
    OFFER(CmdBindShadersEXT);
    OFFER(CmdDraw);
    OFFER(CmdDispatch);
    OFFER(CmdPushConstants);
    OFFER(DestroyBuffer);
    OFFER(CmdDrawIndirect);
    OFFER(CreateShaderModule);
    OFFER(CreatePipelineLayout);
    OFFER(AllocateMemory);
    OFFER(FreeMemory);
    OFFER(CreateBufferView);
    OFFER(CreateDescriptorSetLayout);
    OFFER(UpdateDescriptorSets);
    OFFER(QueueSubmit);
    OFFER(GetFenceStatus);
    OFFER(QueuePresentKHR);
    OFFER(DeviceWaitIdle);
    OFFER(QueueWaitIdle);
    OFFER(WaitForFences);
    OFFER(WaitSemaphores);
    return next_device_proc(device, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name)
{
    OFFER(GetInstanceProcAddr);
    OFFER(CreateInstance);
    OFFER(CreateDevice);
    OFFER(EnumerateDeviceExtensionProperties);
    OFFER(GetPhysicalDeviceToolPropertiesEXT);
    return instance ? next_instance_proc(instance, name) : NULL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface)
{
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    return VK_SUCCESS;
}
