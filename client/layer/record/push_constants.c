#include "push_constants.h"

#include <stdlib.h>
#include <string.h>

static void overwrite(struct push_constants all[POINT_COUNT], uint64_t words)
{
    for (size_t i = 0; i < POINT_COUNT; i++)
        all[i].dirty |= all[i].written & words;
}

bool push_constants_record(struct push_constants all[POINT_COUNT],
                           const struct command_target *target, VkPushConstantRange range,
                           const void *values)
{
    if (range.size == 0 || (uint64_t)range.offset + range.size > target->gpu->merged_range.size)
        return true;
    uint64_t words = push_words(range.offset, range.size);
    overwrite(all, words);
    for (unsigned points = points_of_stages(range.stageFlags); points;) {
        struct push_constants *wanted = &all[take_bit(&points)];
        if (!wanted->values && !(wanted->values = calloc(1, target->gpu->merged_range.size)))
            return false;
        memcpy(wanted->values + range.offset, values, range.size);
        wanted->written |= words;
        /* The push may have covered only a part of what the last bit stands for. */
        wanted->dirty &= ~words | (target->gpu->merged_range.size > 4 * (LAST_PUSH_BIT + 1)
                                       ? UINT64_C(1) << LAST_PUSH_BIT
                                       : 0);
    }
    return true;
}

void push_constants_emit(struct push_constants all[POINT_COUNT],
                         const struct command_target *target, uint32_t offset, uint32_t size,
                         const void *values)
{
    target->gpu->next.CmdPushConstants(target->handle, target->gpu->push_layout,
                                       VK_SHADER_STAGE_ALL, offset, size, values);
    overwrite(all, push_words(offset, size));
}

void push_constants_flush(struct push_constants all[POINT_COUNT],
                          const struct command_target *target, enum point point, uint64_t needed)
{
    struct push_constants *wanted = &all[point];
    uint64_t words = wanted->dirty & needed;
    if (!words)
        return;
    uint32_t first = (uint32_t)__builtin_ctzll(words),
             last = LAST_PUSH_BIT - (uint32_t)__builtin_clzll(words);
    uint32_t offset = 4 * first,
             size =
                 (last == LAST_PUSH_BIT ? target->gpu->merged_range.size : 4 * (last + 1)) - offset;
    push_constants_emit(all, target, offset, size, wanted->values + offset);
    wanted->dirty &= ~push_words(offset, size);
}
