/* Buffers and images, filled with their words. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/device/harness/scene.h"

static const struct spec_name formats[] = {
    { "uint", VK_FORMAT_R32_UINT },
    { "float", VK_FORMAT_R32_SFLOAT },
    { "rgba", VK_FORMAT_R32G32B32A32_SFLOAT },
    { "rgba16f", VK_FORMAT_R16G16B16A16_SFLOAT },
    { NULL, 0 },
};

static const struct spec_name views[] = {
    { "1d", VK_IMAGE_VIEW_TYPE_1D },
    { "2d", VK_IMAGE_VIEW_TYPE_2D },
    { "3d", VK_IMAGE_VIEW_TYPE_3D },
    { "cube", VK_IMAGE_VIEW_TYPE_CUBE },
    { "1d-array", VK_IMAGE_VIEW_TYPE_1D_ARRAY },
    { "2d-array", VK_IMAGE_VIEW_TYPE_2D_ARRAY },
    { "cube-array", VK_IMAGE_VIEW_TYPE_CUBE_ARRAY },
    { NULL, 0 },
};

static struct resource *add_resource(struct scene *scene, const char *name, json_t *spec)
{
    if (scene->resource_count == MAX_RESOURCES)
        test_fail("too many resources");
    spec_check_keys(spec, " words size offset range told state format width height levels "
                          "view depth layers samples ");
    struct resource *resource = &scene->resources[scene->resource_count++];
    *resource = (struct resource){ .spec = spec };
    snprintf(resource->name, sizeof(resource->name), "%s", name);
    resource->format = spec_lookup(formats, spec_string(spec, "format", "uint"));
    resource->texel_size = resource->format == VK_FORMAT_R32G32B32A32_SFLOAT   ? 16
                           : resource->format == VK_FORMAT_R16G16B16A16_SFLOAT ? 8
                                                                               : 4;
    return resource;
}

static void create_contents(struct scene *scene, struct resource *resource)
{
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    size_t whole = resource->size + 2 * GUARD_SIZE;
    resource->buffer = gpu_buffer(scene->gpu, whole, usage);
    if (strcmp(resource->name, "A") == 0)
        scene->base = resource->buffer.address + GUARD_SIZE;
    memset(resource->buffer.bytes, GUARD_BYTE, whole);
    spec_write_words(json_object_get(resource->spec, "words"), scene->base,
                     resource->buffer.bytes + GUARD_SIZE, resource->size);
}

struct resource *scene_add_buffer(struct scene *scene, const char *name, json_t *spec)
{
    struct resource *resource = add_resource(scene, name, spec);
    struct spec_words words = spec_words(json_object_get(spec, "words"), 0);
    resource->size = spec_number(spec, "size", (uint32_t)(4 * words.count));
    free(words.items);
    create_contents(scene, resource);
    return resource;
}

static VkExtent3D level_extent(const struct resource *image, uint32_t level)
{
    return (VkExtent3D){ MAX(image->width >> level, 1), MAX(image->height >> level, 1),
                         MAX(image->depth >> level, 1) };
}

/* Levels follow each other in the words, each with all its layers. */
static size_t level_offset(const struct resource *image, uint32_t level)
{
    size_t offset = 0;
    for (uint32_t i = 0; i < level; i++)
        offset += (size_t)level_extent(image, i).width * level_extent(image, i).height *
                  level_extent(image, i).depth * image->layers * image->texel_size;
    return offset;
}

static VkImageType type_of_view(VkImageViewType view)
{
    if (view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        return VK_IMAGE_TYPE_1D;
    return view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

struct resource *scene_add_image(struct scene *scene, const char *name, json_t *spec,
                                 VkImageUsageFlags usage)
{
    struct gpu *gpu = scene->gpu;
    struct resource *image = add_resource(scene, name, spec);
    image->width = spec_number(spec, "width", 1);
    image->height = spec_number(spec, "height", 1);
    image->levels = spec_number(spec, "levels", 1);
    image->depth = spec_number(spec, "depth", 1);
    image->layers = spec_number(spec, "layers", 1);
    image->samples = spec_number(spec, "samples", 1);
    image->size = level_offset(image, image->levels);
    create_contents(scene, image);

    VkImageViewType kind = spec_lookup(views, spec_string(spec, "view", "2d"));
    bool is_cube = kind == VK_IMAGE_VIEW_TYPE_CUBE || kind == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    VkImageCreateInfo info = {
        VK_TYPE(IMAGE_CREATE_INFO),
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = type_of_view(kind),
        .format = image->format,
        .extent = level_extent(image, 0),
        .mipLevels = image->levels,
        .arrayLayers = image->layers,
        .samples = image->samples,
        .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    image->image = gpu_image(gpu, &info);
    image->view_type = kind;
    image->view = gpu_view(gpu, image->image, kind, image->format, VK_IMAGE_ASPECT_COLOR_BIT);
    return image;
}

struct resource *scene_find_resource(struct scene *scene, const char *name)
{
    for (uint32_t i = 0; i < scene->resource_count; i++)
        if (strcmp(scene->resources[i].name, name) == 0)
            return &scene->resources[i];
    return NULL;
}

static VkBufferImageCopy level_copy(const struct resource *image, uint32_t level)
{
    return (VkBufferImageCopy){
        .bufferOffset = GUARD_SIZE + level_offset(image, level),
        .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, level, 0, image->layers },
        .imageExtent = level_extent(image, level),
    };
}

void scene_upload_images(const struct scene *scene, VkCommandBuffer commands)
{
    for (uint32_t i = 0; i < scene->resource_count; i++) {
        const struct resource *image = &scene->resources[i];
        if (!image->image)
            continue;
        gpu_change_layout(commands, image->image, VK_IMAGE_ASPECT_COLOR_BIT,
                          VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        /* Samples cannot be copied, so they all get the first word, and are not read back. */
        if (image->samples > 1) {
            VkClearColorValue value = { 0 };
            memcpy(&value, image->buffer.bytes + GUARD_SIZE, image->texel_size);
            vkCmdClearColorImage(commands, image->image, VK_IMAGE_LAYOUT_GENERAL, &value, 1,
                                 &(VkImageSubresourceRange){ VK_IMAGE_ASPECT_COLOR_BIT, 0,
                                                             image->levels, 0, image->layers });
        }
        for (uint32_t level = 0; image->samples == 1 && level < image->levels; level++) {
            VkBufferImageCopy copy = level_copy(image, level);
            vkCmdCopyBufferToImage(commands, image->buffer.handle, image->image,
                                   VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        }
    }
    gpu_barrier(commands);
}

void scene_download_images(const struct scene *scene, VkCommandBuffer commands)
{
    gpu_barrier(commands);
    for (uint32_t i = 0; i < scene->resource_count; i++) {
        const struct resource *image = &scene->resources[i];
        for (uint32_t level = 0; image->samples == 1 && level < image->levels; level++) {
            VkBufferImageCopy copy = level_copy(image, level);
            vkCmdCopyImageToBuffer(commands, image->image, VK_IMAGE_LAYOUT_GENERAL,
                                   image->buffer.handle, 1, &copy);
        }
    }
}
