/* Sorts keys and values a byte at a time, through shared memory. */
#include <stdlib.h>

#include "bench/workload/engine/engine.h"

enum { DIGITS = 256, GROUP_SIZE = 256, KEYS_AN_INVOCATION = 16, KEY_BYTES = 4 };
enum { KEYS, KEYS_OUT, VALUES, VALUES_OUT, HISTOGRAM, TOTALS, BINDINGS };
enum { COUNT, SCAN, SCATTER, STEPS };

struct radix {
    struct resource unsorted, keys, values;
    VkPipelineLayout layout;
    VkPipeline pipelines[STEPS];
    struct set sets[2]; /* there and back */
    uint32_t count, groups;
};

static void record_reset(VkCommandBuffer commands, const void *data)
{
    const struct radix *radix = data;
    copy_buffer(commands, &radix->unsorted, &radix->keys);
    copy_buffer(commands, &radix->unsorted, &radix->values);
}

static void record_sort(VkCommandBuffer commands, const void *data)
{
    const struct radix *radix = data;
    for (uint32_t byte = 0; byte < KEY_BYTES; byte++) {
        const uint32_t values[] = { radix->count, 8 * byte, radix->groups, KEYS_AN_INVOCATION };
        push(commands, radix->layout, values, sizeof(values));
        for (size_t i = 0; i < STEPS; i++) {
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, radix->pipelines[i]);
            bind_compute_set(commands, radix->layout, radix->sets[byte % 2]);
            vkCmdDispatch(commands, i == SCAN ? DIGITS : radix->groups, 1, 1);
            compute_barrier(commands);
        }
    }
}

static void make_sets(struct workload *work, struct radix *radix)
{
    struct gpu *gpu = &work->gpu;
    struct resource there[BINDINGS] = {
        [KEYS] = radix->keys,
        [KEYS_OUT] = storage_buffer(gpu, NULL, radix->keys.buffer.range),
        [VALUES] = radix->values,
        [VALUES_OUT] = storage_buffer(gpu, NULL, radix->values.buffer.range),
        [HISTOGRAM] = storage_buffer(gpu, NULL, sizeof(uint32_t) * DIGITS * radix->groups),
        [TOTALS] = storage_buffer(gpu, NULL, sizeof(uint32_t) * DIGITS),
    };
    const struct resource back[BINDINGS] = { there[KEYS_OUT], there[KEYS],      there[VALUES_OUT],
                                             there[VALUES],   there[HISTOGRAM], there[TOTALS] };
    there[VALUES_OUT] = cut_short(work, there[VALUES_OUT]);
    VkDescriptorSetLayout layout = VK_NULL_HANDLE;
    radix->sets[0] = set_of(work, &layout, there, BINDINGS);
    radix->sets[1] = set_of(work, &layout, back, BINDINGS);
    radix->layout = layout_of(work, &layout, 1);
}

void run_radix(struct workload *work)
{
    static const char *const shaders[STEPS] = { "radix-count", "radix-scan", "radix-scatter" };
    struct gpu *gpu = &work->gpu;
    uint32_t seed = 1, count = scaled_count(work, 4000000);
    size_t size = count * sizeof(uint32_t);
    uint32_t *keys = test_alloc(count, sizeof(*keys));
    for (size_t i = 0; i < 2 * (size_t)count; i++)
        keys[i / 2] = keys[i / 2] << 16 | random_below(&seed, 1u << 16);
    struct radix radix = {
        .unsorted = storage_buffer(gpu, keys, size),
        .keys = storage_buffer(gpu, NULL, size),
        .values = storage_buffer(gpu, NULL, size),
        .count = count,
        .groups = groups_for(count, GROUP_SIZE * KEYS_AN_INVOCATION),
    };
    free(keys);
    make_sets(work, &radix);
    for (size_t i = 0; i < STEPS; i++)
        radix.pipelines[i] = make_compute_pipeline(work, shaders[i], radix.layout);

    print_device_time(work, record_reset, record_sort, &radix);
    const uint32_t *sorted = read_buffer(gpu, radix.values.buffer.buffer, size);
    for (uint32_t i = 1; i < count && !work->overruns; i++)
        if (sorted[i - 1] > sorted[i])
            test_fail("value %u is out of order", i);
    save_buffer(work, radix.values.buffer.buffer, size);
}
