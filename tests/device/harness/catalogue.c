/* The catalogue, which holds the states of descriptors in a descriptor buffer or a heap. */
#include "common/descriptor_classes.h"
#include "tests/device/harness/binding_model.h"

/* The least that holds the scene's descriptors, so that searches meet other entries. */
static uint32_t catalogue_order(const struct scene *scene)
{
    uint32_t count = 0, order = SPVD_LEAST_CATALOGUE_ORDER;
    for (uint32_t i = 0; i < scene->binding_count; i++)
        count += scene->bindings[i].count;
    while (1u << order < 2 * count)
        order++;
    return order;
}

void scene_create_catalogue(struct scene *scene, uint32_t set_count)
{
    const uint32_t order = catalogue_order(scene);
    struct gpu_buffer block = scene_create_block(scene, SPVD_CATALOGUE_SIZE(order));
    if (spvd_catalogue_create(order, block.bytes, &scene->catalogue) < 0)
        test_fail("spvd_catalogue_create refuses the order %u", order);
    for (uint32_t i = 0; i < MAX_SETS; i++) {
        scene->heaps[i].catalogue_order = order;
        scene->state_blocks[i] = i < set_count ? block.address : 0;
    }
}

uint8_t *scene_heap_bytes(const struct scene *scene, uint32_t heap)
{
    return scene->descriptors.bytes + (scene->heaps[heap].address - scene->descriptors.address);
}

void scene_catalogue(struct scene *scene, const void *bytes, VkDescriptorType type,
                     const struct descriptor *descriptor)
{
    if (descriptor->state == SPVD_STATE_UNWRITTEN)
        return;
    const bool is_destroyed = descriptor->state == SPVD_STATE_DESTROYED;
    uint32_t entry;
    int outcome = spvd_catalogue_add(
        scene->catalogue, bytes, scene->descriptor_sizes[spvd_descriptor_class(type)],
        descriptor->is_null ? SPVD_DESCRIPTOR_MUTABLE : (uint32_t)type,
        is_destroyed ? SPVD_STATE_UNLIMITED : descriptor->state, &entry);
    if (outcome < 0 || (is_destroyed && outcome != SPVD_CATALOGUED_NEW))
        test_fail("spvd_catalogue_add gives %d for a descriptor of type %d", outcome, type);
    if (scene->doomed_count == MAX_RESOURCES)
        test_fail("too many destroyed descriptors");
    if (is_destroyed)
        scene->doomed[scene->doomed_count++] = entry;
}

void scene_retire_doomed(struct scene *scene)
{
    for (uint32_t i = 0; i < scene->doomed_count; i++)
        spvd_catalogue_retire(scene->catalogue, scene->doomed[i]);
}
