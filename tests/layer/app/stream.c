/* stream SEED [sets]: random valid streams of binds, pushes and actions. A model of the
 * specification's rules says what each action has to find, and nothing is bound again unless those
 * rules demand it.
 */
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>

#include "app.h"

enum { LAYOUTS = 8, ROUNDS = 60, ACTIONS = 12, VALUES = 8, VALUE_STRIDE = 256 };
enum { MOST_SETS = 32, MOST_WORDS = 64, POINTS = 2, BINDINGS = 2, RANGE_KINDS = 5 };

/* The second differs from the first only in its stages. */
enum set_kind { PLAIN, NARROW, DYNAMIC, PUSHED, EMPTY, SET_KINDS };

/* By VkPipelineBindPoint. */
static const VkShaderStageFlagBits stages[POINTS] = { VK_SHADER_STAGE_VERTEX_BIT,
                                                      VK_SHADER_STAGE_COMPUTE_BIT };
#define BOTH (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT)

struct layout {
    uint32_t range_kind, set_count;
    enum set_kind sets[MOST_SETS];
    VkPipelineLayout handle;
    struct shader {
        VkPipeline pipeline;
        uint32_t sets[BINDINGS], words[2]; /* what it reads: binding N of sets[N], and these */
    } shaders[POINTS];
};

/* What the specification says a bind point holds. */
struct model {
    const struct layout *pipeline;
    struct slot {
        const struct layout *layout;
        bool is_defined[BINDINGS];
        uint32_t values[BINDINGS];
    } sets[MOST_SETS];
    struct word {
        const struct layout *layout;
        uint32_t value;
    } words[MOST_WORDS];
};

struct stream {
    struct app *app;
    uint64_t random;
    struct buffer values, found;
    VkPushConstantRange ranges[RANGE_KINDS][POINTS]; /* equal if the stages share one */
    VkDescriptorSetLayout set_layouts[SET_KINDS];
    VkDescriptorSet sets[SET_KINDS][VALUES];
    struct layout layouts[LAYOUTS];
    struct model models[POINTS];
};

static uint32_t below(struct stream *s, uint32_t limit)
{
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(s->random >> 33) % limit;
}

/* ---- Objects ---- */

/* The last three leave the root no place at the end. */
static void choose_ranges(struct stream *s)
{
    uint32_t size = s->app->gpu.limits.maxPushConstantsSize;
    if (size > 4 * MOST_WORDS || s->app->gpu.limits.maxBoundDescriptorSets > MOST_SETS)
        test_skip("the driver has more push constants or sets than the model");
    const VkPushConstantRange ranges[RANGE_KINDS][POINTS] = {
        { { BOTH, 0, 16 }, { BOTH, 0, 16 } },
        { { stages[0], 16, 16 }, { stages[1], 0, 16 } },
        { { BOTH, 0, size }, { BOTH, 0, size } },
        { { stages[0], 0, 64 }, { stages[1], 64, size - 64 } },
        { { BOTH, 64, size - 64 }, { BOTH, 64, size - 64 } },
    };
    for (size_t i = 0; i < RANGE_KINDS; i++)
        for (size_t point = 0; point < POINTS; point++)
            s->ranges[i][point] = ranges[i][point];
}

static VkWriteDescriptorSet write_of(enum set_kind kind, uint32_t binding,
                                     const VkDescriptorBufferInfo *buffer)
{
    return (VkWriteDescriptorSet){
        VK_TYPE(WRITE_DESCRIPTOR_SET),
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = kind == DYNAMIC ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC : STORAGE,
        .pBufferInfo = buffer,
    };
}

static VkDescriptorBufferInfo value_range(const struct stream *s, uint32_t value)
{
    return (VkDescriptorBufferInfo){ s->values.handle, value * VALUE_STRIDE, 4 };
}

static void make_sets(struct stream *s)
{
    s->values = make_buffer(s->app, VALUES * VALUE_STRIDE / 4, 0, 0);
    for (uint32_t value = 0; value < VALUES; value++)
        s->values.words[value * VALUE_STRIDE / 4] = value;
    for (enum set_kind kind = 0; kind < SET_KINDS; kind++) {
        const struct set_shape shape = {
            write_of(kind, 0, NULL).descriptorType,
            kind != EMPTY,
            .stages = kind == NARROW ? BOTH : 0,
            .more_bindings = BINDINGS - 1,
            .flags = kind == PUSHED ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0,
        };
        s->set_layouts[kind] = make_set_layout(s->app, &shape);
        for (uint32_t value = 0; kind < PUSHED && value < VALUES; value++) {
            s->sets[kind][value] = make_set(s->app, s->set_layouts[kind], &shape);
            const VkDescriptorBufferInfo range = value_range(s, kind == DYNAMIC ? 0 : value);
            for (uint32_t binding = 0; binding < BINDINGS; binding++) {
                VkWriteDescriptorSet write = write_of(kind, binding, &range);
                write.dstSet = s->sets[kind][value];
                vkUpdateDescriptorSets(s->app->gpu.device, 1, &write, 0, NULL);
            }
        }
    }
}

static VkShaderModule make_module(struct stream *s, uint32_t point, const struct shader *shader)
{
    const uint32_t first_offset = 100;
    size_t size;
    uint32_t *code = test_read_shader(point ? "layer-stream.comp" : "layer-stream.vert", &size);
    for (uint32_t *at = code + 5; at < code + size / 4; at += *at >> SpvWordCountShift) {
        SpvOp op = *at & SpvOpCodeMask;
        if (op == SpvOpDecorate && at[2] == SpvDecorationDescriptorSet)
            at[3] = shader->sets[at[3]];
        if (op == SpvOpMemberDecorate && at[3] == SpvDecorationOffset && at[4] >= first_offset)
            at[4] = 4 * shader->words[at[2]];
    }
    VkShaderModule module = gpu_stage(&s->app->gpu, stages[point], code, size).module;
    free(code);
    return module;
}

static void make_pipeline(struct stream *s, struct layout *layout, uint32_t point)
{
    struct shader *shader = &layout->shaders[point];
    for (size_t i = 0; i < BINDINGS; i++)
        do
            shader->sets[i] = below(s, layout->set_count);
        while (layout->sets[shader->sets[i]] == EMPTY);
    const VkPushConstantRange *range = &s->ranges[layout->range_kind][point];
    shader->words[0] = range->offset / 4 + below(s, 2);
    shader->words[1] = (range->offset + range->size) / 4 - 1 - below(s, 2);

    const VkSpecializationMapEntry halves[] = { { 0, 0, 4 }, { 1, 4, 4 } };
    const VkPipelineShaderStageCreateInfo stage = {
        VK_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
        .stage = stages[point],
        .module = make_module(s, point, shader),
        .pName = "main",
        .pSpecializationInfo = &(VkSpecializationInfo){ 2, halves, 8, &s->found.address },
    };
    const VkComputePipelineCreateInfo compute = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
        .stage = stage,
        .layout = layout->handle,
    };
    const VkGraphicsPipelineCreateInfo graphics = {
        VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .stageCount = 1,
        .pStages = &stage,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){ VK_TYPE(
            PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) },
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){ VK_TYPE(
            PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO) },
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .rasterizerDiscardEnable = true,
                .lineWidth = 1 },
        .layout = layout->handle,
    };
    shader->pipeline = point ? gpu_compute_pipeline(&s->app->gpu, &compute)
                             : gpu_graphics_pipeline(&s->app->gpu, &graphics);
}

/* A layout may have only one pushed set, and few dynamic descriptors. */
static bool may_add(const struct layout *layout, enum set_kind kind)
{
    for (uint32_t i = 0; i < layout->set_count; i++)
        if (layout->sets[i] == kind && (kind == PUSHED || kind == DYNAMIC))
            return false;
    return kind != EMPTY || layout->set_count > 0;
}

/* Most begin as an earlier one does, so that they are compatible up to some set. */
static void make_random_layout(struct stream *s, uint32_t number)
{
    struct layout *layout = &s->layouts[number];
    if (number > 0 && below(s, 3)) {
        *layout = s->layouts[below(s, number)];
        layout->set_count = below(s, layout->set_count + 1);
    }
    if (layout->set_count == 0 || !below(s, 3))
        layout->range_kind = below(s, RANGE_KINDS);
    uint32_t most = s->app->gpu.limits.maxBoundDescriptorSets;
    uint32_t count = below(s, 6) ? layout->set_count + 1 + below(s, 2) : most;
    while (layout->set_count < MIN(count, most)) {
        enum set_kind kind = below(s, SET_KINDS);
        if (may_add(layout, kind))
            layout->sets[layout->set_count++] = kind;
    }
    VkDescriptorSetLayout sets[MOST_SETS];
    for (uint32_t i = 0; i < layout->set_count; i++)
        sets[i] = s->set_layouts[layout->sets[i]];
    const VkPushConstantRange *ranges = s->ranges[layout->range_kind];
    layout->handle = gpu_pipeline_layout(&s->app->gpu, layout->set_count, sets,
                                         ranges->stageFlags == BOTH ? 1 : 2, ranges);
    for (uint32_t point = 0; point < POINTS; point++)
        make_pipeline(s, layout, point);
}

/* ---- Commands, and what they do to the model ---- */

static bool are_compatible(const struct layout *a, const struct layout *b, uint32_t set)
{
    if (!a || a->range_kind != b->range_kind || set >= a->set_count || set >= b->set_count)
        return false;
    for (uint32_t i = 0; i <= set; i++)
        if (a->sets[i] != b->sets[i])
            return false;
    return true;
}

static void disturb(struct model *model, const struct layout *layout, uint32_t set)
{
    for (uint32_t lower = 0; lower < set; lower++)
        if (!are_compatible(model->sets[lower].layout, layout, lower))
            model->sets[lower] = (struct slot){ .layout = layout };
    if (!are_compatible(model->sets[set].layout, layout, set))
        for (uint32_t higher = set; higher < MOST_SETS; higher++)
            model->sets[higher] = (struct slot){ 0 };
    model->sets[set].layout = layout;
}

/* A push writes only that binding. */
static void bind_set(struct stream *s, uint32_t point, const struct layout *layout, uint32_t set,
                     uint32_t binding)
{
    enum set_kind kind = layout->sets[set];
    uint32_t value = below(s, VALUES);
    const uint32_t offsets[BINDINGS] = { value * VALUE_STRIDE, value * VALUE_STRIDE };
    const VkDescriptorBufferInfo range = value_range(s, value);
    const VkWriteDescriptorSet write = write_of(kind, binding, &range);
    if (kind == PUSHED)
        GPU_CALL(&s->app->gpu, vkCmdPushDescriptorSetKHR, s->app->commands, point, layout->handle,
                 set, 1, &write);
    else
        vkCmdBindDescriptorSets(s->app->commands, point, layout->handle, set, 1,
                                &s->sets[kind][value], kind == DYNAMIC ? BINDINGS : 0, offsets);

    disturb(&s->models[point], layout, set);
    for (uint32_t i = 0; i < BINDINGS; i++) {
        if (kind != PUSHED || i == binding) {
            s->models[point].sets[set].is_defined[i] = true;
            s->models[point].sets[set].values[i] = value;
        }
    }
}

/* That word, and perhaps the rest of its range. */
static void push_words(struct stream *s, uint32_t point, const struct layout *layout,
                       uint32_t first)
{
    const VkPushConstantRange *range = &s->ranges[layout->range_kind][point];
    uint32_t values[MOST_WORDS],
        count = below(s, 2) ? 1 : (range->offset + range->size) / 4 - first;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = below(s, 1000000);
        for (uint32_t reached = 0; reached < POINTS; reached++)
            if (range->stageFlags & stages[reached])
                s->models[reached].words[first + i] = (struct word){ layout, values[i] };
    }
    vkCmdPushConstants(s->app->commands, layout->handle, range->stageFlags, 4 * first, 4 * count,
                       values);
}

static void bind_anything(struct stream *s, const struct layout *layout)
{
    uint32_t point = below(s, POINTS), set = below(s, layout->set_count);
    if (layout->sets[set] != EMPTY && below(s, 2))
        bind_set(s, point, layout, set, below(s, BINDINGS));
    else
        push_words(s, point, layout, layout->shaders[point].words[below(s, 2)]);
}

/* Binding one set may disturb the other, so this goes round until both hold. */
static void bind_what_is_missing(struct stream *s, uint32_t point, const struct layout *layout)
{
    const struct shader *shader = &layout->shaders[point];
    struct model *model = &s->models[point];
    if (model->pipeline != layout)
        vkCmdBindPipeline(s->app->commands, point, shader->pipeline);
    model->pipeline = layout;
    for (uint32_t binding = below(s, BINDINGS), holding = 0; holding < BINDINGS;
         binding = (binding + 1) % BINDINGS) {
        const struct slot *slot = &model->sets[shader->sets[binding]];
        if (!are_compatible(slot->layout, layout, shader->sets[binding]) ||
            !slot->is_defined[binding]) {
            bind_set(s, point, layout, shader->sets[binding], binding);
            holding = 0;
        }
        holding++;
    }
    for (size_t i = 0; i < 2; i++) {
        const struct layout *pusher = model->words[shader->words[i]].layout;
        if (!pusher || pusher->range_kind != layout->range_kind)
            push_words(s, point, layout, shader->words[i]);
    }
}

static void act(struct stream *s, uint32_t point, uint32_t slot, uint32_t expected[4])
{
    VkCommandBuffer commands = s->app->commands;
    if (point) {
        vkCmdDispatchBase(commands, slot, 0, 0, 1, 1, 1);
    } else {
        vkCmdBeginRendering(commands,
                            &(VkRenderingInfo){ VK_TYPE(RENDERING_INFO),
                                                .renderArea.extent = { 1, 1 }, .layerCount = 1 });
        vkCmdDraw(commands, 1, 1, 0, slot);
        vkCmdEndRendering(commands);
    }
    const struct model *model = &s->models[point];
    const struct shader *shader = &model->pipeline->shaders[point];
    for (size_t i = 0; i < 2; i++) {
        expected[i] = model->sets[shader->sets[i]].values[i];
        expected[2 + i] = model->words[shader->words[i]].value;
    }
}

/* Few layouts take turns, so that much stays bound between their actions. */
static void play_round(struct stream *s, VkCommandBuffer secondary, uint32_t round)
{
    const struct layout *few[3];
    uint32_t expected[ACTIONS][4];
    for (size_t i = 0; i < ARRAY_LEN(few); i++)
        few[i] = &s->layouts[below(s, LAYOUTS)];
    for (uint32_t slot = 0; slot < ACTIONS; slot++) {
        if (slot == 0 || !below(s, 25)) {
            if (slot > 0)
                vkCmdExecuteCommands(s->app->commands, 1, &secondary);
            s->models[0] = s->models[1] = (struct model){ 0 };
        }
        while (!below(s, 3))
            bind_anything(s, few[below(s, ARRAY_LEN(few))]);
        uint32_t point = below(s, POINTS);
        bind_what_is_missing(s, point, few[below(s, ARRAY_LEN(few))]);
        act(s, point, slot, expected[slot]);
    }
    gpu_barrier(s->app->commands);
    flush(s->app);
    /* Without the layer, a driver may keep one copy of push constants for all stages. */
    uint32_t compared = s->app->arguments[1] ? BINDINGS : 4;
    for (uint32_t i = 0; i < 4 * ACTIONS; i++)
        if (i % 4 < compared && s->found.words[i] != expected[i / 4][i % 4])
            test_fail("round %u, action %u: input %u is %u, and should be %u", round, i / 4, i % 4,
                      s->found.words[i], expected[i / 4][i % 4]);
}

static void stream(struct app *app)
{
    struct stream *s = test_alloc(1, sizeof(*s));
    s->app = app;
    s->random = strtoul(app->arguments[0], NULL, 10);
    s->found = make_buffer(app, 4 * ACTIONS, 0, 0);
    choose_ranges(s);
    make_sets(s);
    for (uint32_t i = 0; i < LAYOUTS; i++)
        make_random_layout(s, i);
    VkCommandBuffer secondary = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                               VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    VK_CHECK(vkEndCommandBuffer(secondary));
    for (uint32_t round = 0; round < ROUNDS; round++)
        play_round(s, secondary, round);
    printf("actions %d\n", ROUNDS * ACTIONS);
    free(s);
}

const struct scenario stream_scenarios[] = {
    { "stream", stream, VULKAN_1(3), .needs.extensions = { "VK_KHR_push_descriptor" } },
    { 0 },
};
