#include "mismatch.h"

#include "common/macros.h"

#include <stdio.h>

static enum object_kind kind_wanted(uint32_t type)
{
    switch (type) {
    case SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER:
    case SPVD_DESCRIPTOR_SAMPLED_IMAGE:
    case SPVD_DESCRIPTOR_STORAGE_IMAGE:
    case SPVD_DESCRIPTOR_INPUT_ATTACHMENT:
        return OBJECT_IMAGE_VIEW;
    case SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER:
    case SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER:
        return OBJECT_BUFFER_VIEW;
    case SPVD_DESCRIPTOR_UNIFORM_BUFFER:
    case SPVD_DESCRIPTOR_STORAGE_BUFFER:
        return OBJECT_BUFFER;
    default:
        return OBJECT_MEMORY;
    }
}

/* A view of one layer can be made to serve both as an array and as none. */
static bool is_alias(struct traits traits, uint32_t view_type)
{
    const uint32_t to_array = VK_IMAGE_VIEW_TYPE_1D_ARRAY - VK_IMAGE_VIEW_TYPE_1D;
    uint32_t plain = MIN(view_type, traits.view_type), array = MAX(view_type, traits.view_type);
    return traits.aliases_array && plain <= VK_IMAGE_VIEW_TYPE_2D && array == plain + to_array;
}

static bool say_both(char *text, size_t size, const char *wanted, const char *found)
{
    snprintf(text, size, "the shader expects %s, and the descriptor holds %s", wanted, found);
    return true;
}

bool describe_mismatch(const struct spvd_variable *variable, const struct resource *resource,
                       char *text, size_t size)
{
    static const char *const kinds[OBJECT_KINDS] = {
        [OBJECT_BUFFER] = "a buffer",
        [OBJECT_BUFFER_VIEW] = "a texel buffer",
        [OBJECT_IMAGE_VIEW] = "an image",
        [OBJECT_ACCELERATION_STRUCTURE] = "an acceleration structure",
    };
    static const char *const views[] = {
        "a 1D view",       "a 2D view",       "a 3D view",         "a cube view",
        "a 1D array view", "a 2D array view", "a cube array view",
    };
    static const char *const samples[] = { "one sample a texel", "several samples a texel" };
    static const char *const texels[] = {
        [SPVD_SCALAR_FLOAT] = "floats",
        [SPVD_SCALAR_SIGNED] = "signed integers",
        [SPVD_SCALAR_UNSIGNED] = "unsigned integers",
    };
    const struct traits traits = resource->traits;
    enum object_kind wanted = kind_wanted(variable->type);
    if (!kinds[wanted] || !kinds[resource->object.kind])
        return false;
    if (wanted != resource->object.kind)
        return say_both(text, size, kinds[wanted], kinds[resource->object.kind]);
    if (wanted == OBJECT_IMAGE_VIEW && variable->type != SPVD_DESCRIPTOR_INPUT_ATTACHMENT &&
        variable->view_type < ARRAY_LEN(views) && traits.view_type < ARRAY_LEN(views) &&
        variable->view_type != traits.view_type && !is_alias(traits, variable->view_type))
        return say_both(text, size, views[variable->view_type], views[traits.view_type]);
    if (wanted == OBJECT_IMAGE_VIEW && variable->type != SPVD_DESCRIPTOR_INPUT_ATTACHMENT &&
        traits.sample_count && (variable->multisampled != 0) != (traits.sample_count > 1))
        return say_both(text, size, samples[variable->multisampled != 0],
                        samples[traits.sample_count > 1]);
    if (variable->texel_kind && variable->texel_kind < ARRAY_LEN(texels) && traits.texel_kind &&
        variable->texel_kind != traits.texel_kind)
        return say_both(text, size, texels[variable->texel_kind], texels[traits.texel_kind]);
    return false;
}
