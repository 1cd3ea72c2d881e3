#include "heap_bindings.h"

#include <stdlib.h>
#include <string.h>

void heap_bindings_reset(struct heap_bindings *bindings)
{
    *bindings = (struct heap_bindings){ .data = bindings->data };
}

void heap_bindings_end(struct heap_bindings *bindings)
{
    memset(bindings, 0, offsetof(struct heap_bindings, heaps));
}

void heap_bindings_record(struct heap_bindings *bindings, uint32_t which,
                          const VkBindHeapInfoEXT *info, bool is_inherited)
{
    if (!info)
        return;
    bindings->heaps[which] = *info;
    bindings->heaps[which].pNext = NULL;
    bindings->bound |= (uint32_t)!is_inherited << which;
}

bool heap_bindings_record_data(struct heap_bindings *bindings, const struct gpu *gpu,
                               const VkPushDataInfoEXT *info)
{
    const uint64_t end = (uint64_t)info->offset + info->data.size;
    if (info->data.size == 0 || end > gpu->heaps.data_size)
        return true;
    if (!bindings->data && !(bindings->data = calloc(1, gpu->heaps.data_size)))
        return false;
    memcpy(bindings->data + info->offset, info->data.address, info->data.size);
    bindings->data_end = MAX(bindings->data_end, (uint32_t)end);
    bindings->written |= push_words(info->offset, (uint32_t)info->data.size);
    return true;
}

static void push(const struct command_target *target, uint32_t offset, const void *bytes,
                 size_t size)
{
    const VkPushDataInfoEXT info = { .sType = TYPE_PUSH_DATA,
                                     .offset = offset,
                                     .data = { bytes, size } };
    target->gpu->next.CmdPushDataEXT(target->handle, &info);
}

void heap_bindings_emit(struct heap_bindings *bindings, const struct command_target *target,
                        uint32_t offset, uint64_t address)
{
    push(target, offset, &address, sizeof(address));
    *(offset == target->gpu->heaps.root_offset ? &bindings->lacks_root_bytes
                                               : &bindings->lacks_data) |=
        offset < bindings->data_end;
}

void heap_bindings_flush(struct heap_bindings *bindings, const struct command_target *target,
                         bool needs_root_bytes)
{
    const struct device_commands *vk = &target->gpu->next;
    for (unsigned lacked = bindings->lacks_heaps ? bindings->bound : 0; lacked;) {
        const unsigned which = take_bit(&lacked);
        (which == SAMPLER_HEAP ? vk->CmdBindSamplerHeapEXT : vk->CmdBindResourceHeapEXT)(
            target->handle, &bindings->heaps[which]);
    }
    bindings->lacks_heaps = false;
    if (!bindings->lacks_data && !(needs_root_bytes && bindings->lacks_root_bytes))
        return;
    if (bindings->data_end > 0)
        push(target, 0, bindings->data, bindings->data_end);
    bindings->lacks_data = bindings->lacks_root_bytes = false;
}
