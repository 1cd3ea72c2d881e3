/* A run's shaders: from their files, and through libspvd. */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/device/harness/scene.h"

#define SPIRV_HEADER_WORDS 5

static const char *const suffixes[] = { "comp", "spvasm", "vert",  "tesc",  "tese",
                                        "geom", "task",   "mesh",  "frag",  "rgen",
                                        "rint", "rahit",  "rchit", "rmiss", "rcall" };

static const struct spec_name robustness[] = {
    { "uniform-buffers", SPVD_ROBUST_UNIFORM_BUFFERS },
    { "storage-buffers", SPVD_ROBUST_STORAGE_BUFFERS },
    { "uniform-texel-buffers", SPVD_ROBUST_UNIFORM_TEXEL_BUFFERS },
    { "storage-texel-buffers", SPVD_ROBUST_STORAGE_TEXEL_BUFFERS },
    { "images", SPVD_ROBUST_IMAGES },
    { "cooperative-matrices", SPVD_ROBUST_COOPERATIVE_MATRICES },
    { "null-descriptors", SPVD_ROBUST_NULL_DESCRIPTORS },
    { NULL, 0 },
};

static VkShaderStageFlagBits stage_of_model(uint32_t model)
{
    static const VkShaderStageFlagBits ray_stages[] = {
        VK_SHADER_STAGE_RAYGEN_BIT_KHR,  VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
        VK_SHADER_STAGE_ANY_HIT_BIT_KHR, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
        VK_SHADER_STAGE_MISS_BIT_KHR,    VK_SHADER_STAGE_CALLABLE_BIT_KHR,
    };
    if (model <= SpvExecutionModelGLCompute)
        return 1u << model;
    if (model - SpvExecutionModelRayGenerationKHR < ARRAY_LEN(ray_stages))
        return ray_stages[model - SpvExecutionModelRayGenerationKHR];
    return model == SpvExecutionModelTaskEXT ? VK_SHADER_STAGE_TASK_BIT_EXT
                                             : VK_SHADER_STAGE_MESH_BIT_EXT;
}

static VkShaderStageFlagBits find_stage(const struct stage *stage, const char *entry)
{
    const uint32_t *end = stage->code + stage->code_size / 4;
    for (const uint32_t *at = stage->code + SPIRV_HEADER_WORDS; at < end; at += *at >> 16)
        if ((*at & SpvOpCodeMask) == SpvOpEntryPoint && strcmp((const char *)&at[3], entry) == 0)
            return stage_of_model(at[1]);
    test_fail("a module has no entry point %s", entry);
}

static void add_stage(struct scene *scene, struct stage stage)
{
    if (scene->stage_count == MAX_STAGES)
        test_fail("too many stages");
    stage.kind = find_stage(&stage, spec_string(scene->spec, "entry", "main"));
    scene->stage_mask |= stage.kind;
    scene->stages[scene->stage_count++] = stage;
}

void scene_load_stages(struct scene *scene, const char *stem, const char *variant)
{
    struct stage stage = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(suffixes); i++) {
        char *name = test_format("%s.%s%s%s", stem, suffixes[i], *variant ? "." : "", variant);
        char *module = test_format("%s.spv", name), *refusal = test_format("%s.skip", name);
        if (access(refusal, F_OK) == 0)
            test_skip("%s", (char *)test_read_file(refusal, NULL));
        if (access(module, F_OK) == 0) {
            stage.code = test_read_file(module, &stage.code_size);
            add_stage(scene, stage);
        }
        free(refusal);
        free(module);
        free(name);
    }
    if (scene->stage_count == 0)
        test_fail("%s has no shader beside it", stem);
    if (scene->stage_mask == VK_SHADER_STAGE_FRAGMENT_BIT) {
        stage.code = test_read_shader("triangle.vert", &stage.code_size);
        add_stage(scene, stage);
    }
}

uint32_t scene_groups(const struct scene *scene, size_t axis)
{
    const json_t *count = json_array_get(json_object_get(scene->spec, "groups"), axis);
    return count ? (uint32_t)json_integer_value(count) : 1;
}

uint32_t scene_root_offset(const struct scene *scene)
{
    return spec_number(scene->spec, "root_offset", PUSH_SIZE - 8);
}

uint32_t scene_root_binding(const struct scene *scene)
{
    return scene->root_kind == SPVD_ROOT_NEXT_SET ? 0 : 3;
}

bool scene_has_root_set(const struct scene *scene)
{
    return scene->root_kind == SPVD_ROOT_DESCRIPTOR || scene->root_kind == SPVD_ROOT_NEXT_SET;
}

/* As the layer would grant them. */
static uint32_t subgroup_flags(const struct scene *scene, VkShaderStageFlags stage)
{
    VkPhysicalDeviceSubgroupProperties has = { VK_TYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES) };
    gpu_read_properties(scene->gpu, &has);
    if (!(has.supportedStages & stage) || scene->plain_request)
        return 0;
    return (has.supportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT ? SPVD_REQUEST_SUBGROUP_BALLOTS
                                                                     : 0) |
           (has.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT
                ? SPVD_REQUEST_SUBGROUP_ARITHMETIC
                : 0);
}

uint64_t scene_instrument(struct scene *scene, struct spvd_client *client, const char *passes)
{
    struct spvd_request request = {
        .struct_size = sizeof(request),
        .flags =
            (spec_flag(scene->spec, "early_fragment_tests") ? SPVD_REQUEST_EARLY_FRAGMENT_TESTS
                                                            : 0) |
            (spec_stack_is_current() ? SPVD_REQUEST_WHOLE_LOOPS
                                     : SPVD_REQUEST_SWITCH_UNIFORM_ARRAYS) |
            (scene->gpu->is_cpu && scene->root_kind == SPVD_ROOT_DESCRIPTOR
                 ? SPVD_REQUEST_SLOW_COMPILER
                 : 0) |
            (scene->loose && !json_object_get(scene->spec, "disabled") ? SPVD_REQUEST_OFF_BY_STATES
                                                                       : 0),
        .bindings = scene->layout,
        .binding_count = scene->binding_count,
        .passes = passes,
        .entry_point = spec_string(scene->spec, "entry", "main"),
        .robustness = spec_mask(robustness, json_object_get(scene->spec, "robust")),
        .root_kind = scene->root_kind,
        .mappings = scene->mappings,
        .mapping_count = scene->mapping_count,
        .descriptor_sizes = scene->descriptor_sizes,
    };
    if (scene->root_kind == SPVD_ROOT_PUSH_CONSTANT) {
        request.root_offset = scene_root_offset(scene);
    } else if (scene->root_kind != SPVD_ROOT_NEXT_SET) {
        request.root_set = scene->set_count;
        request.root_binding = scene_root_binding(scene);
    } else {
        request.entry_point = NULL;
    }
    if (scene->root_kind == SPVD_ROOT_PUSH_DATA) {
        request.root_offset = ROOT_DATA_OFFSET;
        request.binding_count = 0;
    }

    /* Debian's validator is older than some of the modules that its own compiler makes. */
    request.validation = spec_stack_is_current() ? SPVD_VALIDATE_STRICT : SPVD_VALIDATE_ON;
    if (scene->plain_request)
        request = *SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT);

    const uint32_t flags = request.flags;
    uint64_t features = 0;
    for (uint32_t i = 0; i < scene->stage_count; i++) {
        struct stage *stage = &scene->stages[i];
        struct spvd_error error;
        stage->subgroup_flags = subgroup_flags(scene, stage->kind);
        request.flags = flags | stage->subgroup_flags | (scene->proves ? SPVD_REQUEST_SUMMARY : 0);
        request.code = stage->code;
        request.code_size = stage->code_size;
        if (spvd_instrument(client, &request, &stage->result, &error) < 0)
            test_fail("passes %s, root kind %u: %s", passes, scene->root_kind, error.message);
        features |= spvd_result_features(stage->result);
        request.flags |= SPVD_REQUEST_LEAVE_OUT_PROVABLE;
        if (scene->proves && spvd_instrument(client, &request, &stage->lean, &error) < 0)
            test_fail("without the provable checks: %s", error.message);
    }
    return features;
}

void scene_free_stages(struct scene *scene)
{
    for (uint32_t i = 0; i < scene->stage_count; i++) {
        spvd_result_free(scene->stages[i].result);
        spvd_result_free(scene->stages[i].lean);
        free(scene->stages[i].code);
    }
}
