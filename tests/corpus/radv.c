#include "tests/corpus/radv.h"

#include <errno.h>
#include <fcntl.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define HEADER_WORDS 5
#define PUSH_SIZE 256
#define COLOUR_COUNT 8
#define ATTRIBUTE_COUNT 32
#define MOST_CPU_SECONDS 600
/* A compile this long is steady without repeats. */
#define STEADY_SECONDS 0.2

void radv_open(struct gpu *gpu)
{
    const char *manifest = getenv("SPVD_RADV_DRIVER");
    if (!manifest && access(manifest = SPVD_RADV_MANIFEST, R_OK) != 0)
        test_skip("%s is not installed", manifest);
    setenv("VK_DRIVER_FILES", manifest, 1);
    setenv("VK_ICD_FILENAMES", manifest, 1);
    setenv("RADV_FORCE_FAMILY", "navi21", 1);
    setenv("RADV_DEBUG", "nocache", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    gpu_open(gpu, &(struct gpu_options){ .minor_version = 3 });
    gpu_create_device(gpu, (const char *[]){ "dynamicRendering", "mutableDescriptorType" }, 2);
}

VkShaderStageFlagBits radv_stage(const struct corpus *corpus, const char **entry_point)
{
    if (corpus->code[0] != SpvMagicNumber)
        return 0;
    const uint32_t *end = corpus->code + corpus->code_size / 4;
    for (const uint32_t *at = corpus->code + HEADER_WORDS; at < end; at += *at >> 16) {
        if ((*at & SpvOpCodeMask) != SpvOpEntryPoint)
            continue;
        *entry_point = (const char *)&at[3];
        bool known = at[1] == SpvExecutionModelVertex || at[1] == SpvExecutionModelFragment ||
                     at[1] == SpvExecutionModelGLCompute;
        return known ? 1u << at[1] : 0;
    }
    return 0;
}

static VkDescriptorSetLayout create_set_layout(struct gpu *gpu, const struct spvd_site_table *table,
                                               uint32_t set)
{
    static const VkDescriptorType mutable_types[] = {
        VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
        VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
        VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,       VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    };
    VkDescriptorSetLayoutBinding *bindings =
        test_alloc(table->bindings.count + 1, sizeof(*bindings));
    VkMutableDescriptorTypeListEXT *lists = test_alloc(table->bindings.count + 1, sizeof(*lists));
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->bindings.count; i++) {
        const struct spvd_binding *binding = spvd_binding_at(table, i);
        if (binding->set != set)
            continue;
        if (binding->type == SPVD_DESCRIPTOR_MUTABLE)
            lists[count] =
                (VkMutableDescriptorTypeListEXT){ ARRAY_LEN(mutable_types), mutable_types };
        bindings[count++] =
            (VkDescriptorSetLayoutBinding){ binding->binding, binding->type, binding->count,
                                            VK_SHADER_STAGE_ALL, NULL };
    }
    if (table->root_kind == SPVD_ROOT_DESCRIPTOR && table->root_set == set)
        bindings[count++] =
            (VkDescriptorSetLayoutBinding){ table->root_binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                            1, VK_SHADER_STAGE_ALL, NULL };

    VkMutableDescriptorTypeCreateInfoEXT mutables = {
        VK_TYPE(MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT), .mutableDescriptorTypeListCount = count,
        .pMutableDescriptorTypeLists = lists
    };
    VkDescriptorSetLayout layout = gpu_set_layout(gpu, 0, bindings, NULL, count, &mutables);
    free(lists);
    free(bindings);
    return layout;
}

static VkPipelineLayout create_layout(struct gpu *gpu, const struct spvd_site_table *table)
{
    VkDescriptorSetLayout sets[SPVD_MAX_SETS];
    for (uint32_t set = 0; set < SPVD_MAX_SETS; set++)
        sets[set] = create_set_layout(gpu, table, set);
    return gpu_pipeline_layout(gpu, SPVD_MAX_SETS, sets, 1,
                               &(VkPushConstantRange){ VK_SHADER_STAGE_ALL, 0, PUSH_SIZE });
}

/* Every attribute and colour exists, so that the compiler keeps whatever the shader computes. */
static VkResult create_graphics(struct gpu *gpu, VkPipelineShaderStageCreateInfo stage,
                                VkPipelineLayout layout)
{
    VkPipelineShaderStageCreateInfo stages[2] = { stage };
    uint32_t stage_count = 1;
    if (stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT)
        stages[stage_count++] = gpu_read_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, "triangle.vert");
    const VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
    VkVertexInputAttributeDescription attributes[ATTRIBUTE_COUNT];
    for (uint32_t i = 0; i < ATTRIBUTE_COUNT; i++)
        attributes[i] = (VkVertexInputAttributeDescription){ i, 0, format, 16 * i };
    VkFormat formats[COLOUR_COUNT];
    VkPipelineColorBlendAttachmentState blends[COLOUR_COUNT];
    for (uint32_t i = 0; i < COLOUR_COUNT; i++) {
        formats[i] = format;
        blends[i] = (VkPipelineColorBlendAttachmentState){ .colorWriteMask = 0xf };
    }

    VkPipelineRenderingCreateInfo rendering = { VK_TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                                .colorAttachmentCount = COLOUR_COUNT,
                                                .pColorAttachmentFormats = formats };
    VkPipelineVertexInputStateCreateInfo input = {
        VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){ .stride = 512 },
        .vertexAttributeDescriptionCount = ATTRIBUTE_COUNT,
        .pVertexAttributeDescriptions = attributes,
    };
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
    };
    VkPipelineViewportStateCreateInfo viewport = { VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                   .viewportCount = 1, .scissorCount = 1 };
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1
    };
    VkPipelineMultisampleStateCreateInfo samples = {
        VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT
    };
    VkPipelineColorBlendStateCreateInfo blend = { VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                  .attachmentCount = COLOUR_COUNT,
                                                  .pAttachments = blends };
    const VkDynamicState states[] = { VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR };
    VkPipelineDynamicStateCreateInfo dynamic = { VK_TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                 .dynamicStateCount = ARRAY_LEN(states),
                                                 .pDynamicStates = states };
    VkGraphicsPipelineCreateInfo info = {
        VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &rendering,
        .stageCount = stage_count,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = layout,
    };
    VkPipeline pipeline;
    return vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
}

static VkResult create_pipeline(struct gpu *gpu, VkPipelineShaderStageCreateInfo stage,
                                VkPipelineLayout layout)
{
    if (stage.stage != VK_SHADER_STAGE_COMPUTE_BIT)
        return create_graphics(gpu, stage, layout);
    VkComputePipelineCreateInfo info = { VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = stage,
                                         .layout = layout };
    VkPipeline pipeline;
    return vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
}

/* The compiler crashes on some valid modules, and grumbles about many. */
static void prepare_to_crash(unsigned most_seconds)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    setrlimit(RLIMIT_CPU, &(struct rlimit){ most_seconds, most_seconds });
    if (!getenv("SPVD_TEST_VERBOSE"))
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
}

double radv_compile(struct gpu *gpu, const struct radv_shader *shader, const uint32_t *code,
                    size_t code_size, unsigned rounds)
{
    double *least =
        mmap(NULL, sizeof(*least), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = least == MAP_FAILED ? -1 : fork();
    if (child < 0)
        test_fail("cannot start the compiler: %s", strerror(errno));
    if (child == 0) {
        prepare_to_crash(shader->most_seconds ? shader->most_seconds : MOST_CPU_SECONDS);
        VkPipelineLayout layout = create_layout(gpu, shader->product.sites);
        VkPipelineShaderStageCreateInfo stage = gpu_stage(gpu, shader->stage, code, code_size);
        stage.pName = shader->entry_point;
        for (unsigned round = 0; round < rounds && *least < STEADY_SECONDS; round++) {
            double start = test_cpu_seconds();
            if (create_pipeline(gpu, stage, layout) != VK_SUCCESS)
                _exit(EXIT_FAILURE);
            double spent = test_cpu_seconds() - start;
            *least = round == 0 ? spent : MIN(*least, spent);
        }
        _exit(EXIT_SUCCESS);
    }

    int status = -1;
    waitpid(child, &status, 0);
    double seconds = status == 0 ? *least : -1;
    munmap(least, sizeof(*least));
    return seconds;
}
