#include "variant_objects.h"

enum { MOST_LINKED = 5 };

/* The shaders that have to be made together, and bound together. */
struct group {
    VkShaderCreateInfoEXT infos[MOST_LINKED];
    struct variants *variants[MOST_LINKED];
    uint32_t count, fragment;
};

static bool create(struct variant_shaders *shaders, struct group *group, enum variant variant)
{
    const struct gpu *gpu = shaders->instrumenter->state->gpu;
    struct spvd_result *result = variant_shader_take(shaders, variant);
    if (!result)
        return false;
    group->infos[group->fragment].pCode = spvd_result_code(result);
    group->infos[group->fragment].codeSize = spvd_result_code_size(result);
    VkShaderEXT made[MOST_LINKED] = { 0 };
    VkResult status =
        gpu->next.CreateShadersEXT(gpu->handle, group->count, group->infos, NULL, made);
    for (uint32_t i = 0; i < group->count; i++)
        group->variants[i]->handles[variant] = KEY(made[i]);
    spvd_result_free(result);
    return status == VK_SUCCESS;
}

void variant_objects_create(struct variant_shaders *shaders, uint32_t count,
                            const VkShaderCreateInfoEXT *infos,
                            struct executable *const *executables, uint32_t index)
{
    struct group group = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        if (i != index && !(infos[i].flags & infos[index].flags & SHADER_CREATE_LINK_STAGE))
            continue;
        if (group.count == MOST_LINKED)
            return;
        group.fragment = i == index ? group.count : group.fragment;
        group.variants[group.count] = &executables[i]->variants;
        group.variants[group.count]->gpu = shaders->instrumenter->state->gpu;
        group.infos[group.count++] = infos[i];
    }
    bool has_all = true;
    for (enum variant variant = shaders->first; has_all && variant < shaders->end; variant++)
        has_all = create(shaders, &group, variant);
    for (uint32_t i = 0; !has_all && i < group.count; i++)
        variants_destroy(group.variants[i], OBJECT_SHADER);
}
