/* Pipeline binaries. Checks need SPIR-V, so the layer does what a driver may do to be given that:
 * its global key is new in each process, and its internal cache is empty. The binaries that it
 * hands out are of the program's own code. */
#include "client/layer/core/hash.h"
#include "common/clock.h"
#include "handles.h"

#include <time.h>
#include <unistd.h>

static uint64_t salt;

static void choose_salt(void)
{

    const uint64_t parts[] = { spvd_clock_ns(CLOCK_REALTIME), (uint64_t)getpid() };
    salt = hash_bytes(parts, sizeof(parts), 0);
}

VkResult hook_GetPipelineKeyKHR(VkDevice handle, const VkPipelineCreateInfoKHR *info,
                                VkPipelineBinaryKeyKHR *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct gpu *gpu = &device_of(handle)->gpu;
    const VkResult result = gpu->next.GetPipelineKeyKHR(handle, info, out);
    pthread_once(&once, choose_salt);
    for (uint32_t i = 0;
         result == VK_SUCCESS && !info && gpu->push_layout && i < MIN(out->keySize, sizeof(salt));
         i++)
        out->key[i] ^= (uint8_t)(salt >> 8 * i);
    return result;
}

VkResult hook_CreatePipelineBinariesKHR(VkDevice handle, const VkPipelineBinaryCreateInfoKHR *given,
                                        const VkAllocationCallbacks *allocator,
                                        VkPipelineBinaryHandlesInfoKHR *out)
{
    struct device *device = device_of(handle);
    if (given->pPipelineCreateInfo && device->gpu.push_layout) {
        for (uint32_t i = 0; out->pPipelineBinaries && i < out->pipelineBinaryCount; i++)
            out->pPipelineBinaries[i] = VK_NULL_HANDLE;
        out->pipelineBinaryCount = 0;
        return PIPELINE_BINARY_MISSING;
    }
    VkPipelineBinaryCreateInfoKHR info = *given;
    info.pipeline = (VkPipeline)plain_handle(&device->state, OBJECT_PIPELINE, KEY(info.pipeline));
    return device->gpu.next.CreatePipelineBinariesKHR(handle, &info, allocator, out);
}

VkResult hook_ReleaseCapturedPipelineDataKHR(VkDevice handle,
                                             const VkReleaseCapturedPipelineDataInfoKHR *given,
                                             const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    VkReleaseCapturedPipelineDataInfoKHR plain = *given;
    plain.pipeline = (VkPipeline)plain_handle(&device->state, OBJECT_PIPELINE, KEY(plain.pipeline));
    if (plain.pipeline != given->pipeline)
        device->gpu.next.ReleaseCapturedPipelineDataKHR(handle, &plain, NULL);
    return device->gpu.next.ReleaseCapturedPipelineDataKHR(handle, given, allocator);
}
