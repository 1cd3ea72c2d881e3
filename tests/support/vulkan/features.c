/* Creates a device from the names of its features. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/vulkan/gpu.h"

#define MAX_EXTENSIONS 32

static const struct feature {
    const char *name;
    size_t offset;
    size_t struct_size;
    VkStructureType struct_type;
    const char *extension;
} known_features[] = {
#define FEATURE(name, member, type, tag, extension)                                                \
    { #name, offsetof(type, member), sizeof(type), tag, extension },
#include "features.inc"
};

struct wish_list {
    VkPhysicalDeviceFeatures2 features;
    const char *extensions[MAX_EXTENSIONS];
    uint32_t extension_count;
};

static const struct feature *find_feature(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(known_features); i++)
        if (strcmp(known_features[i].name, name) == 0)
            return &known_features[i];
    test_skip("these Vulkan headers do not know %s", name);
}

/* Adds the feature's struct to the chain if it is not there. */
static VkBool32 *flag_in_chain(VkPhysicalDeviceFeatures2 *chain, const struct feature *feature)
{
    VkBaseOutStructure *link = (VkBaseOutStructure *)chain;
    for (; link->sType != feature->struct_type; link = link->pNext) {
        if (!link->pNext) {
            link->pNext = test_alloc(1, feature->struct_size);
            link->pNext->sType = feature->struct_type;
        }
    }
    return (VkBool32 *)((char *)link + feature->offset);
}

static void free_chain(VkPhysicalDeviceFeatures2 *chain)
{
    for (VkBaseOutStructure *link = chain->pNext, *next; link; link = next) {
        next = link->pNext;
        free(link);
    }
}

static void add_extension(const struct gpu *gpu, struct wish_list *wishes, const char *name)
{
    for (uint32_t i = 0; i < wishes->extension_count; i++)
        if (strcmp(wishes->extensions[i], name) == 0)
            return;
    if (!gpu_has_extension(gpu, name))
        test_skip("the driver lacks %s", name);
    if (wishes->extension_count == MAX_EXTENSIONS)
        test_fail("too many extensions");
    wishes->extensions[wishes->extension_count++] = name;
}

static void add_feature(const struct gpu *gpu, struct wish_list *wishes, const char *name)
{
    const struct feature *feature = find_feature(name);
    if (feature->extension)
        add_extension(gpu, wishes, feature->extension);

    VkPhysicalDeviceFeatures2 offered = { VK_TYPE(PHYSICAL_DEVICE_FEATURES_2) };
    const VkBool32 *supported = flag_in_chain(&offered, feature);
    vkGetPhysicalDeviceFeatures2(gpu->physical, &offered);
    if (!*supported)
        test_skip("the driver lacks %s", name);
    free_chain(&offered);
    *flag_in_chain(&wishes->features, feature) = VK_TRUE;
}

void gpu_create_device(struct gpu *gpu, const char *const *features, size_t count)
{
    struct wish_list wishes = { .features = { VK_TYPE(PHYSICAL_DEVICE_FEATURES_2) } };
    add_feature(gpu, &wishes, "bufferDeviceAddress");
    for (size_t i = 0; i < count; i++) {
        if (strncmp(features[i], "VK_", 3) == 0)
            add_extension(gpu, &wishes, features[i]);
        else
            add_feature(gpu, &wishes, features[i]);
    }

    VkDeviceCreateInfo info = {
        VK_TYPE(DEVICE_CREATE_INFO),
        .pNext = &wishes.features,
        .enabledExtensionCount = wishes.extension_count,
        .ppEnabledExtensionNames = wishes.extensions,
    };
    gpu_replace_device(gpu, info, 1);
    gpu->has_addresses = true;
    free_chain(&wishes.features);
}
