/* in-buffer VARIANT WAY...: layer-probe.comp, through a descriptor buffer. */
#include "mapped.h"

#include <string.h>

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define TEXELS VK_FORMAT_R32_UINT

const char *table_variant(const struct app *app)
{
    return app->arguments[0][0] == '.' ? app->arguments[0] : "";
}

size_t stated_size(const struct app *app, size_t size, size_t wrong_size)
{
    if (!asked_for(app, "wrong-size"))
        return size;
    if (!app->gpu.is_cpu)
        test_skip("only lavapipe is known to put up with a wrong size");
    return wrong_size;
}

static VkDescriptorType type_of_inputs(const struct app *app)
{
    const char *variant = table_variant(app);
    return strstr(variant, "uniform")    ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
           : strstr(variant, "texel")    ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
           : strstr(variant, "atomic")   ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
           : strstr(variant, "separate") ? VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE
           : asked_for(app, ".image") || asked_for(app, ".volume")
               ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
               : STORAGE;
}

static struct image make_storage_image(struct app *app)
{
    const VkImageCreateInfo info = gpu_image_info(
        TEXELS, (VkExtent2D){ 2, 2 }, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkImage image = gpu_image(&app->gpu, &info);
    return (struct image){ image, fill_and_view(app, image, TEXELS, 313) };
}

/* An input that is alone is like element 2 of the probe's usual ones. */
static struct mapped_descriptor make_input(struct table *table, uint32_t element)
{
    struct app *app = table->app;
    struct mapped_descriptor input = { .type = table->type };
    if (table->type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
        input.image = table->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                          ? make_storage_image(app)
                          : make_image(app, TEXELS, 313);
        input.sampler = make_sampler(app);
        table->doomed_image = input.image.handle;
        NAME(app, IMAGE, input.image.handle, "input");
        return input;
    }
    const struct buffer buffer = make_buffer(app, INPUT_WORDS, 100 * (element + 1),
                                             VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT);
    input.address = buffer.address;
    input.size = (INPUT_WORDS - element) * sizeof(uint32_t);
    table->doomed_buffer = buffer.handle;
    NAME(app, BUFFER, buffer.handle, "input");
    return input;
}

static void make_inputs(struct table *table)
{
    struct app *app = table->app;
    const uint32_t first = table->type == STORAGE ? 0 : 2;
    char bytes[512];
    for (uint32_t element = first; element <= 2; element++) {
        struct mapped_descriptor input = make_input(table, element);
        table->stride = table->make(table, &input, bytes);
        if (element == 2 && asked_for(app, "other-type")) {
            input = (struct mapped_descriptor){ .type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER };
            input.address = make_buffer(app, INPUT_WORDS, 0, 0).address;
            input.size = INPUT_WORDS * sizeof(uint32_t);
        }
        if (element == 2 && asked_for(app, "null"))
            input = (struct mapped_descriptor){ .type = input.type };
        if (element < 2 || !asked_for(app, "unwritten"))
            table->make(table, &input,
                        table->bytes + INPUTS_AT + (element - first) * table->stride);
    }
}

void table_fill(struct table *table, VkBufferUsageFlags usage, VkAccessFlags2 reads)
{
    struct app *app = table->app;
    const struct gpu_buffer memory =
        gpu_buffer(&app->gpu, 1 << 20, usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    table->memory =
        (struct buffer){ memory.handle, memory.memory, (void *)memory.bytes, memory.address };
    table->type = type_of_inputs(app);
    /* lavapipe reads a uniform buffer even where no invocation does, so garbage would crash it. */
    memset(table->bytes, table->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ? 0 : 0x5a, BLOCK_AT);
    for (uint32_t i = 0; i < INPUT_WORDS; i++)
        memcpy(table->bytes + BLOCK_AT + i * sizeof(i), &(uint32_t){ 300 + i }, sizeof(i));
    table->make(table,
                &(struct mapped_descriptor){ STORAGE, app->results.address,
                                             .size = MOST_SLOTS * sizeof(uint32_t) },
                table->bytes);
    if (!asked_for(app, "no-sampler"))
        table->make(
            table,
            &(struct mapped_descriptor){ VK_DESCRIPTOR_TYPE_SAMPLER, .sampler = make_sampler(app) },
            table->bytes + SAMPLER_AT);
    make_inputs(table);
    flush(app);
    if (asked_for(app, "destroyed"))
        gpu_destroy(&app->gpu, table->doomed_image ? (uint64_t)table->doomed_image
                                                   : (uint64_t)table->doomed_buffer);
    if (!asked_for(app, "copied")) {
        memcpy(table->memory.words, table->bytes, TABLE_SIZE);
        return;
    }
    const VkMemoryBarrier2 barrier = { VK_TYPE(MEMORY_BARRIER_2),
                                       NULL,
                                       VK_PIPELINE_STAGE_2_TRANSFER_BIT,
                                       VK_ACCESS_2_TRANSFER_WRITE_BIT,
                                       VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                       reads };
    vkCmdUpdateBuffer(app->commands, table->memory.handle, 0, TABLE_SIZE, table->bytes);
    vkCmdPipelineBarrier2(app->commands,
                          &(VkDependencyInfo){ VK_TYPE(DEPENDENCY_INFO), .memoryBarrierCount = 1,
                                               .pMemoryBarriers = &barrier });
}

void table_look(struct table *table, void (*push)(struct table *table, const uint32_t words[3]))
{
    struct app *app = table->app;
    const uint32_t in_heap =
        (uint32_t)(INPUTS_AT / table->stride) + (table->type == STORAGE ? 2 : 0);
    const uint32_t element = asked_for(app, "far")                  ? 1U << 28
                             : strstr(table_variant(app), "direct") ? in_heap
                                                                    : 2;
    const struct buffer launch = make_buffer(app, 3, 1, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    launch.words[1] = launch.words[2] = 1;
    for (uint32_t word = 13; word <= 14; word++) {
        push(table, (uint32_t[]){ app->slots_used++, element, word });
        vkCmdDispatchIndirect(app->commands, launch.handle, 0);
        if (!asked_for(app, "unordered"))
            gpu_barrier(app->commands);
        else
            app->slots_used = 0;
    }
}

struct buffer_table {
    struct table table;
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes;
    VkPipelineLayout layout;
};

static size_t make_in_buffer(struct table *table, const struct mapped_descriptor *descriptor,
                             void *out)
{
    const VkPhysicalDeviceDescriptorBufferPropertiesEXT *all =
        &((struct buffer_table *)table)->sizes;
    const size_t sizes[] = {
        all->samplerDescriptorSize,
        all->combinedImageSamplerDescriptorSize,
        all->sampledImageDescriptorSize,
        0,
        all->uniformTexelBufferDescriptorSize,
        0,
        all->uniformBufferDescriptorSize,
        all->storageBufferDescriptorSize,
    };
    const VkDescriptorAddressInfoEXT range = { VK_TYPE(DESCRIPTOR_ADDRESS_INFO_EXT), NULL,
                                               descriptor->address, descriptor->size, TEXELS };
    const VkDescriptorImageInfo image = { descriptor->sampler, descriptor->image.view,
                                          VK_IMAGE_LAYOUT_GENERAL };
    VkDescriptorGetInfoEXT info = { VK_TYPE(DESCRIPTOR_GET_INFO_EXT), .type = descriptor->type };
    if (descriptor->type == VK_DESCRIPTOR_TYPE_SAMPLER)
        info.data.pSampler = &descriptor->sampler;
    else if (descriptor->image.view)
        info.data.pSampledImage = &image;
    else if (descriptor->address)
        info.data.pStorageBuffer = &range;
    const size_t size = sizes[descriptor->type];
    GPU_CALL(&table->app->gpu, vkGetDescriptorEXT, table->app->gpu.device, &info,
             stated_size(table->app, size, size + 4), out);
    return size;
}

static void push_constants(struct table *table, const uint32_t words[3])
{
    vkCmdPushConstants(table->app->commands, ((struct buffer_table *)table)->layout,
                       VK_SHADER_STAGE_COMPUTE_BIT, 0, PROBE_PUSH_SIZE, words);
}

static void in_buffer(struct app *app)
{
    const VkDescriptorSetLayoutCreateFlags flags =
        VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |
                                     VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT;
    struct buffer_table own = { { app, .make = make_in_buffer },
                                .sizes = {
                                    VK_TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT) } };
    struct table *table = &own.table;
    gpu_read_properties(&app->gpu, &own.sizes);
    table_fill(table, usage, VK_ACCESS_2_DESCRIPTOR_BUFFER_READ_BIT_EXT);
    const bool has_sampler = table->type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    const VkDescriptorSetLayout sets[] = {
        make_set_layout(app, SHAPE(STORAGE, 1, .flags = flags)),
        make_set_layout(app, SHAPE(table->type, table->type == STORAGE ? 4 : 1,
                                   .then_sampler = has_sampler, .flags = flags)),
    };
    /* A driver may put a sampler before its image. */
    for (uint32_t binding = 0; has_sampler && binding < 2; binding++) {
        VkDeviceSize offset;
        GPU_CALL(&app->gpu, vkGetDescriptorSetLayoutBindingOffsetEXT, app->gpu.device, sets[1],
                 binding, &offset);
        memcpy((char *)table->memory.words + INPUTS_AT + offset,
               table->bytes + (binding ? SAMPLER_AT : INPUTS_AT),
               binding ? own.sizes.samplerDescriptorSize : table->stride);
    }
    struct probe probe = { app, VK_SHADER_STAGE_COMPUTE_BIT, .set_layout = sets[1] };
    own.layout = probe.layout = gpu_pipeline_layout(
        &app->gpu, 2, sets, 1, &(VkPushConstantRange){ probe.stage, 0, PROBE_PUSH_SIZE });
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, table_variant(app));
    info.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    probe_create_pipeline(&probe, &info);
    const VkDescriptorBufferBindingInfoEXT binding = { VK_TYPE(DESCRIPTOR_BUFFER_BINDING_INFO_EXT),
                                                       .address = table->memory.address,
                                                       .usage = usage };
    vkCmdBindPipeline(app->commands, COMPUTE, probe.pipeline);
    GPU_CALL(&app->gpu, vkCmdBindDescriptorBuffersEXT, app->commands, 1, &binding);
    GPU_CALL(&app->gpu, vkCmdSetDescriptorBufferOffsetsEXT, app->commands, COMPUTE, probe.layout, 0,
             2, (uint32_t[]){ 0, 0 }, (VkDeviceSize[]){ 0, INPUTS_AT });
    if (asked_for(app, "interrupted"))
        probe_interrupt(&probe);
    table_look(table, push_constants);
}

const struct scenario mapped_scenarios[] = {
    { "in-buffer", in_buffer, VULKAN_1(3), .needs.features = FEATURES_INDEXING,
      .needs.extensions = { "VK_EXT_descriptor_buffer", "VK_EXT_robustness2" } },
    { "in-buffer-robust", in_buffer, VULKAN_1(3), .needs.features = FEATURES_ROBUST,
      .needs.extensions = { "VK_EXT_descriptor_buffer", "VK_EXT_robustness2" } },
    { 0 },
};
