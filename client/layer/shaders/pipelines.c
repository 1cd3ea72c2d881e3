/* Creates pipelines of every kind with instrumented stages in place of the program's. */
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "programs.h"

/* A guess, which only sizes the room for records. */
enum { SITES_OF_AN_EXECUTION_SET = 1024 };

static const char is_graph_node[] = "it is a node of an execution graph";

/* One call of vkCreate*Pipelines. */
struct call {
    struct device *device;
    VkPipelineCache cache;
    uint32_t count;
    const void *infos;
    size_t info_size;
    const VkAllocationCallbacks *allocator;
    VkPipeline *out;
    /* Reads the parts that all kinds share out of a writable copy of one create info. */
    struct parts (*open)(struct spvd_arena *arena, void *info);
    VkResult (*create)(const struct call *call, const void *infos);
    enum point point;
};

struct parts {
    const void *chain;
    VkPipelineCreateFlags flags;
    VkPipelineLayout layout;
    const VkPipelineLibraryCreateInfoKHR *libraries;
    VkPipelineShaderStageCreateInfo *stages; /* writable; NULL if memory ran out */
    uint32_t stage_count;
    bool early_tests;
    const char *unchecked_reason; /* why its stages have to run as written, or NULL */
};

/* What has to last until the driver returns. */
struct replacement {
    struct replacement *next;
    struct spvd_result *result;
    VkShaderModule module;
};

static uint32_t apply_robustness(uint32_t current, uint32_t kinds, uint32_t behaviour)
{
    /* The values for buffers and those for images agree. */
    if (behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT)
        return current;
    return behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT ? current & ~kinds
                                                                            : current | kinds;
}

static uint32_t stage_robustness(uint32_t robustness, const void *pipeline_chain,
                                 const void *stage_chain)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
    const VkPipelineRobustnessCreateInfoEXT *info = chain_find(stage_chain, type);
    if (!info && !(info = chain_find(pipeline_chain, type)))
        return robustness;
    robustness = apply_robustness(robustness,
                                  SPVD_ROBUST_UNIFORM_BUFFERS | SPVD_ROBUST_UNIFORM_TEXEL_BUFFERS,
                                  info->uniformBuffers);
    robustness = apply_robustness(robustness,
                                  SPVD_ROBUST_STORAGE_BUFFERS | SPVD_ROBUST_STORAGE_TEXEL_BUFFERS,
                                  info->storageBuffers);
    return apply_robustness(robustness, SPVD_ROBUST_IMAGES, info->images);
}

static bool swap_code(struct device *device, struct spvd_arena *arena,
                      VkPipelineShaderStageCreateInfo *stage, struct replacement *replacement)
{
    VkShaderModuleCreateInfo fresh = { .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO };
    VkShaderModuleCreateInfo *info =
        stage->module ? &fresh : chain_edit(arena, &stage->pNext, fresh.sType, sizeof(fresh));
    if (!info)
        return false;
    info->pCode = spvd_result_code(replacement->result);
    info->codeSize = spvd_result_code_size(replacement->result);
    if (!stage->module)
        return true;
    VkShaderModule module;
    if (device->next.CreateShaderModule(device->handle, info, NULL, &module) != VK_SUCCESS)
        return false;
    stage->module = replacement->module = module;
    return true;
}

static void instrument_stages(struct device *device, struct spvd_arena *arena,
                              const struct parts *parts, struct program *program,
                              struct replacement **replacements)
{
    for (uint32_t i = 0; i < parts->stage_count; i++) {
        VkPipelineShaderStageCreateInfo *stage = &parts->stages[i];
        struct shader_source source = {
            .robustness = stage_robustness(device->robustness, parts->chain, stage->pNext),
            .early_tests = parts->early_tests && stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT,
            .unchecked_reason = parts->unchecked_reason,
        };
        count_unknown_parts("a shader stage", stage->pNext, stage->flags & ~KNOWN_STAGE_FLAGS);
        read_stage(device, stage, &source);
        struct replacement *replacement = spvd_arena_zalloc(arena, 1, sizeof(*replacement));
        if (!replacement ||
            !(replacement->result = shader_instrument(device, program->layout, &source)))
            continue;
        replacement->next = *replacements;
        *replacements = replacement;
        if (swap_code(device, arena, stage, replacement))
            program_add_sites(program, spvd_result_sites(replacement->result));
        else
            shader_refused(replacement->result);
    }
}

/* A library with independent sets knows only some of them, and the link may name no layout. */
static void inherit(struct program *program, const struct program *library)
{
    if (!library || !library->layout)
        return;
    if (!program->layout ||
        (library->needs_root && program->layout->has_root_set != library->layout->has_root_set)) {
        layout_release(program->layout);
        program->layout = layout_acquire(library->layout);
    }
    layout_interface_merge(&program->interfaces, &library->interfaces);
    for (uint32_t set = 0; set < library->interfaces.count; set++)
        program->sites_by_set[set] += library->sites_by_set[set];
    program->needs_root |= library->needs_root;
    program->writes_log |= library->writes_log;
    program->site_count += library->site_count;
}

static uint64_t flags_of(const struct parts *parts)
{
    const VkPipelineCreateFlags2CreateInfo *wide =
        chain_find(parts->chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    return wide ? wide->flags : parts->flags;
}

static struct program *prepare(const struct call *call, struct spvd_arena *arena, void *info,
                               struct replacement **replacements)
{
    struct device *device = call->device;
    struct parts parts = call->open(arena, info);
    struct program *program =
        parts.stages ? program_new(FIND(device, OBJECT_PIPELINE_LAYOUT, parts.layout)) : NULL;
    if (!program)
        return NULL;
    uint64_t flags = flags_of(&parts);
    count_unknown_parts("a pipeline", parts.chain, flags & ~KNOWN_PIPELINE_FLAGS);
    bool has_root_set = program->layout && program->layout->has_root_set;
    if (has_root_set && flags & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)
        parts.unchecked_reason = NO_ROOM_BESIDE("descriptor buffers");
    if (has_root_set && flags & PIPELINE_CREATE_INDIRECT_BINDABLE)
        parts.unchecked_reason = NO_ROOM_BESIDE("the device may bind its pipeline");
    if (flags & VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV)
        parts.unchecked_reason = "its pipeline is for NVIDIA's generated commands";
    if (flags & PIPELINE_CREATE_EXECUTION_GRAPH)
        parts.unchecked_reason = is_graph_node;
    instrument_stages(device, arena, &parts, program, replacements);
    for (uint32_t i = 0; parts.libraries && i < parts.libraries->libraryCount; i++)
        inherit(program, FIND(device, OBJECT_PIPELINE, parts.libraries->pLibraries[i]));
    /* Generated commands go on from it to others of its layout, which may need a root. */
    if (flags & PIPELINE_CREATE_INDIRECT_BINDABLE && !has_root_set &&
        layout_has_root(program->layout, call->point) && !device->unchecked_reason) {
        program->needs_root = program->writes_log = true;
        program->site_count += SITES_OF_AN_EXECUTION_SET;
    }
    if (program->needs_root)
        layout_interface_prepare(device, &program->interfaces);
    return program;
}

static void destroy_created(const struct call *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        call->device->next.DestroyPipeline(call->device->handle, call->out[i], call->allocator);
        call->out[i] = VK_NULL_HANDLE;
    }
}

static VkResult create_or_fall_back(const struct call *call, const void *infos,
                                    const struct replacement *replacements)
{
    VkResult result = call->create(call, infos);
    if (result >= 0 || !replacements)
        return result;
    destroy_created(call);
    result = call->create(call, call->infos);
    for (; result >= 0 && replacements; replacements = replacements->next)
        shader_refused(replacements->result);
    return result;
}

static VkResult keep_programs(const struct call *call, struct program **programs, VkResult result)
{
    for (uint32_t i = 0; i < call->count; i++) {
        if (!call->out[i])
            continue;
        programs[i]->handle = KEY(call->out[i]);
        if (!device_keep(call->device, OBJECT_PIPELINE, KEY(call->out[i]), programs[i],
                         program_free)) {
            call->device->next.DestroyPipeline(call->device->handle, call->out[i], call->allocator);
            call->out[i] = VK_NULL_HANDLE;
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
        programs[i] = NULL;
    }
    return result;
}

static VkResult create_pipelines(const struct call *call)
{
    struct spvd_arena arena = CALL_ARENA;
    struct replacement *replacements = NULL;
    char *infos = copy_array(&arena, call->infos, call->count, 0, call->info_size);
    struct program **programs = spvd_arena_zalloc(&arena, call->count + 1, sizeof(void *));
    bool prepared = infos && programs;
    for (uint32_t i = 0; i < call->count; i++) {
        call->out[i] = VK_NULL_HANDLE;
        if (prepared)
            prepared =
                (programs[i] = prepare(call, &arena, infos + i * call->info_size, &replacements));
    }
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (prepared)
        result = keep_programs(call, programs, create_or_fall_back(call, infos, replacements));

    for (uint32_t i = 0; programs && i < call->count; i++)
        program_free(programs[i]);
    for (; replacements; replacements = replacements->next) {
        call->device->next.DestroyShaderModule(call->device->handle, replacements->module, NULL);
        spvd_result_free(replacements->result);
    }
    spvd_arena_free(&arena);
    return result;
}

static struct parts open_compute(struct spvd_arena *arena, void *copy)
{
    (void)arena;
    VkComputePipelineCreateInfo *info = copy;
    return (struct parts){ info->pNext, info->flags, info->layout, .stages = &info->stage,
                           .stage_count = 1 };
}

static VkResult create_compute(const struct call *call, const void *infos)
{
    return call->device->next.CreateComputePipelines(call->device->handle, call->cache, call->count,
                                                     infos, call->allocator, call->out);
}

static VkResult CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    return create_pipelines(&(struct call){ device_of(handle), cache, count, infos, sizeof(*infos),
                                            allocator, out, open_compute, create_compute,
                                            POINT_COMPUTE });
}

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    return false;
}

/* Pointers to state that a pipeline does not use may be wild. */
static const VkPipelineMultisampleStateCreateInfo *
multisample_state(const VkGraphicsPipelineCreateInfo *info,
                  VkGraphicsPipelineLibraryFlagsEXT own_parts)
{
    /* The library with the earlier stages may discard every primitive. */
    const VkGraphicsPipelineLibraryFlagsEXT needed =
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
    if ((own_parts & needed) != needed ||
        is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT) ||
        is_dynamic(info, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT))
        return NULL;
    bool rasterizes =
        is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) ||
        (info->pRasterizationState && !info->pRasterizationState->rasterizerDiscardEnable);
    return rasterizes ? info->pMultisampleState : NULL;
}

/* An early test may come before these have taken samples away. */
static bool keeps_every_sample(const VkGraphicsPipelineCreateInfo *info,
                               const VkPipelineMultisampleStateCreateInfo *state)
{
    uint32_t samples = is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)
                           ? 32
                           : state->rasterizationSamples;
    for (uint32_t i = 0; state->pSampleMask && i < samples; i++)
        if (!(state->pSampleMask[i / 32] >> i % 32 & 1))
            return false;
    return !state->alphaToCoverageEnable;
}

/* An early test would have written the depth before the shader reads it. */
static bool may_read_own_depth(struct spvd_arena *arena, const VkGraphicsPipelineCreateInfo *info,
                               uint64_t flags)
{
    if (flags & VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT ||
        is_dynamic(info, DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE))
        return true;
    if (!info->pDepthStencilState)
        return false;
    /* The pointer may be wild in a subpass without depth. All its flags are for ordered access. */
    const VkPipelineDepthStencilStateCreateInfo *state =
        copy_unknown_struct(arena, info->pDepthStencilState);
    return !state || state->flags;
}

/* That test leaves out fragments, but only of shaders with early tests. */
static bool may_test_representatives(const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineRepresentativeFragmentTestStateCreateInfoNV *state = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV);
    return is_dynamic(info, VK_DYNAMIC_STATE_REPRESENTATIVE_FRAGMENT_TEST_ENABLE_NV) ||
           (state && state->representativeFragmentTestEnable);
}

static struct parts open_graphics(struct spvd_arena *arena, void *copy)
{
    VkGraphicsPipelineCreateInfo *info = copy;
    const VkGraphicsPipelineLibraryCreateInfoEXT *library =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    struct parts parts = {
        .chain = info->pNext,
        .flags = info->flags,
        .layout = info->layout,
        .libraries = chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR),
    };
    bool links = parts.libraries && parts.libraries->libraryCount > 0;
    bool is_whole = !links && !(flags_of(&parts) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    VkGraphicsPipelineLibraryFlagsEXT own_parts = library ? library->flags : is_whole ? ~0U : 0;
    if (own_parts & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                     VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT))
        parts.stage_count = info->stageCount;
    parts.stages = copy_array(arena, info->pStages, parts.stage_count, 0, sizeof(*parts.stages));
    if (parts.stage_count > 0) {
        info->pStages = parts.stages;
        const VkPipelineMultisampleStateCreateInfo *multisample =
            multisample_state(info, own_parts);
        parts.early_tests = multisample && keeps_every_sample(info, multisample) &&
                            !may_test_representatives(info) &&
                            !may_read_own_depth(arena, info, flags_of(&parts));
    }
    return parts;
}

static VkResult create_graphics(const struct call *call, const void *infos)
{
    return call->device->next.CreateGraphicsPipelines(
        call->device->handle, call->cache, call->count, infos, call->allocator, call->out);
}

static VkResult CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *infos,
                                        const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    return create_pipelines(&(struct call){ device_of(handle), cache, count, infos, sizeof(*infos),
                                            allocator, out, open_graphics, create_graphics,
                                            POINT_GRAPHICS });
}

static struct parts open_ray_tracing(struct spvd_arena *arena, void *copy)
{
    VkRayTracingPipelineCreateInfoKHR *info = copy;
    VkPipelineShaderStageCreateInfo *stages =
        copy_array(arena, info->pStages, info->stageCount, 0, sizeof(*stages));
    info->pStages = stages;
    return (struct parts){
        info->pNext,        info->flags, info->layout,
        info->pLibraryInfo, stages,      .stage_count = info->stageCount,
    };
}

static VkResult create_ray_tracing(const struct call *call, const void *infos)
{
    return call->device->next.CreateRayTracingPipelinesKHR(call->device->handle, VK_NULL_HANDLE,
                                                           call->cache, call->count, infos,
                                                           call->allocator, call->out);
}

/* Never deferred, which a driver is always free to choose: the copies end with this call. */
static VkResult CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                             VkPipelineCache cache, uint32_t count,
                                             const VkRayTracingPipelineCreateInfoKHR *infos,
                                             const VkAllocationCallbacks *allocator,
                                             VkPipeline *out)
{
    VkResult result = create_pipelines(
        &(struct call){ device_of(handle), cache, count, infos, sizeof(*infos), allocator, out,
                        open_ray_tracing, create_ray_tracing, POINT_RAY_TRACING });
    return operation && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

/* For the kinds of pipeline whose shaders are only counted. */
static void count_stages(struct device *device, uint32_t count,
                         const VkPipelineShaderStageCreateInfo *stages, const char *reason)
{
    for (uint32_t i = 0; stages && i < count; i++) {
        struct shader_source source = { .unchecked_reason = reason };
        read_stage(device, &stages[i], &source);
        shader_instrument(device, NULL, &source);
    }
}

static VkResult CreateRayTracingPipelinesNV(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                            const VkRayTracingPipelineCreateInfoNV *infos,
                                            const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    struct device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        count_stages(device, infos[i].stageCount, infos[i].pStages,
                     "its pipeline is of VK_NV_ray_tracing");
    return device->next.CreateRayTracingPipelinesNV(handle, cache, count, infos, allocator, out);
}

static VkResult CreateExecutionGraphPipelinesAMDX(VkDevice handle, VkPipelineCache cache,
                                                  uint32_t count,
                                                  const struct execution_graph_info *infos,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkPipeline *out)
{
    struct device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        count_stages(device, infos[i].stage_count, infos[i].stages, is_graph_node);
    return device->next.CreateExecutionGraphPipelinesAMDX(handle, cache, count, infos, allocator,
                                                          out);
}

static void DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                            const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    program_forget(device, OBJECT_PIPELINE, KEY(pipeline));
    device->next.DestroyPipeline(handle, pipeline, allocator);
}

const struct hook pipeline_hooks[] = {
    HOOK(CreateComputePipelines),
    HOOK(CreateGraphicsPipelines),
    HOOK(CreateRayTracingPipelinesKHR),
    HOOK(CreateRayTracingPipelinesNV),
    HOOK(CreateExecutionGraphPipelinesAMDX),
    HOOK(DestroyPipeline),
    { 0 },
};
