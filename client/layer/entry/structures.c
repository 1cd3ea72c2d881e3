/* Acceleration structures, their builds and their copies. */
#include "client/layer/record/build_checks.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/state/buffer_ranges.h"
#include "client/layer/state/build_digests.h"
#include "client/layer/state/first_builds.h"
#include "client/run/settings.h"
#include "handles.h"

/* An instance may name any but a top-level one. A program may reckon the address of a generic one
 * from that of another in its buffer, so the layer asks for each itself. */
static void add_structure(struct device *device, VkAccelerationStructureKHR handle,
                          VkAccelerationStructureTypeKHR type, struct buffer_range range)
{
    struct state *state = &device->state;
    struct resource *structure =
        resource_add(state, KEY(handle),
                     &(struct resource){ .object.kind = OBJECT_ACCELERATION_STRUCTURE,
                                         .lacked_traits = SPVD_TRAIT_KINDS });
    resource_set_parent(structure, FIND(state, OBJECT_BUFFER, range.handle));
    if (structure)
        first_builds_expect(structure, type, range.offset);
    if (!structure || !device->recorder.inspector.pipeline)
        return;
    build_digests_create(structure);
    if (type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR)
        return;
    const VkAccelerationStructureDeviceAddressInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, handle
    };
    /* While its buffer has no memory, its address may come to be any. */
    const struct spvd_range named =
        range.address
            ? (struct spvd_range){ device->gpu.next.GetAccelerationStructureDeviceAddressKHR(
                                       device->gpu.handle, &info),
                                   1 }
            : (struct spvd_range){ 1, INT64_MAX };
    if (!range.address)
        count_unchecked(UNCHECKED_DETAILS,
                        "instances may name anything, as a structure was made before its memory",
                        1);
    pthread_mutex_lock(&state->lock);
    ranges_add(&state->structures, &structure->live, &structure->object, named);
    pthread_mutex_unlock(&state->lock);
}

VkResult hook_CreateAccelerationStructureKHR(VkDevice handle,
                                             const VkAccelerationStructureCreateInfoKHR *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkAccelerationStructureKHR *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateAccelerationStructureKHR(handle, info, allocator, out);
    if (result == VK_SUCCESS)
        add_structure(device, *out, info->type,
                      buffer_range_of(&device->state, info->buffer, info->offset, info->size));
    return result;
}

VkResult hook_CreateAccelerationStructure2KHR(VkDevice handle,
                                              const VkAccelerationStructureCreateInfo2KHR *info,
                                              const VkAllocationCallbacks *allocator,
                                              VkAccelerationStructureKHR *out)
{
    struct device *device = device_of(handle);
    VkResult result =
        device->gpu.next.CreateAccelerationStructure2KHR(handle, info, allocator, out);
    if (result == VK_SUCCESS)
        add_structure(
            device, *out, info->type,
            buffer_range_at(&device->state, info->addressRange.address, info->addressRange.size));
    return result;
}

static void write_on_host(struct device *device, VkAccelerationStructureKHR target)
{
    build_digests_lose(&device->state, target);
    first_builds_note(&device->state, target);
}

VkResult
hook_BuildAccelerationStructuresKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                    uint32_t count,
                                    const VkAccelerationStructureBuildGeometryInfoKHR *builds,
                                    const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    struct device *device = device_of(handle);
    if (settings.checks_draws)
        count_unchecked(UNCHECKED_DETAILS, "the input of a build on the host is not inspected",
                        count);
    for (uint32_t i = 0; i < count; i++)
        write_on_host(device, builds[i].dstAccelerationStructure);
    return device->gpu.next.BuildAccelerationStructuresKHR(handle, operation, count, builds,
                                                           ranges);
}

static void count_hazards(void)
{
    if (settings.finds_hazards)
        count_unchecked(
            UNCHECKED_DETAILS,
            "hazards are not looked for in builds and copies of acceleration structures", 1);
}

static void write_on_device(struct command_buffer *commands, VkAccelerationStructureKHR target)
{
    if (!first_builds_await(commands->recorder->state, target))
        return;
    struct recording *recording = command_buffer_recording(commands);
    commands->bindings.out_of_memory |= !recording || !recording_add_first_build(recording, target);
}

static void build(struct command_buffer *commands, const char *name, uint32_t count,
                  const VkAccelerationStructureBuildGeometryInfoKHR *builds,
                  const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    count_hazards();
    for (uint32_t i = 0; i < count; i++)
        write_on_device(commands, builds[i].dstAccelerationStructure);
    check_builds(commands, name, count, builds, ranges);
}

#define BUILDS(name, ...) FOLLOWS(name, __VA_ARGS__, build(commands, "vk" #name, p1, p2, p3))
#define BUILDS_INDIRECTLY(name, ...)                                                               \
    FOLLOWS(name, __VA_ARGS__, build(commands, "vk" #name, p1, p2, NULL))
#define COPIES_FROM(source, name, ...)                                                             \
    FOLLOWS(name, __VA_ARGS__, count_hazards(); write_on_device(commands, p1->dst);                \
            follow_structure_copy(commands, "vk" #name, source, p1->dst))
#define COPIES(...) COPIES_FROM(p1->src, __VA_ARGS__)
#define DESERIALIZES(...) COPIES_FROM(VK_NULL_HANDLE, __VA_ARGS__)
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COPIES_ON_HOST(name, parameters, arguments)                                                \
    VkResult hook_##name parameters                                                                \
    {                                                                                              \
        struct device *device = device_of(p0);                                                     \
        write_on_host(device, p2->dst);                                                            \
        return device->gpu.next.name arguments;                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
SIGNATURE_CmdBuildAccelerationStructuresKHR(BUILDS)
SIGNATURE_CmdBuildAccelerationStructuresIndirectKHR(BUILDS_INDIRECTLY)
SIGNATURE_CmdCopyAccelerationStructureKHR(COPIES)
SIGNATURE_CmdCopyMemoryToAccelerationStructureKHR(DESERIALIZES)
SIGNATURE_CopyAccelerationStructureKHR(COPIES_ON_HOST)
SIGNATURE_CopyMemoryToAccelerationStructureKHR(COPIES_ON_HOST)
