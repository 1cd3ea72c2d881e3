#include "shim.h"

#include <stdio.h>

enum { MEMORY_SIZE = 1 << 20, OUTPUT_SIZE = 1 << 16 };

static void check_status(int status, const char *call)
{
    if (status < 0)
        fail(call, spvd_status_string(status));
}

/* It is the device address that has to be aligned, and a buffer's own may not be. */
static struct block take_block(struct shim *shim, size_t size, VkDeviceSize alignment)
{
    const struct buffer *memory = &shim->memory;
    VkDeviceAddress address = (memory->address + shim->used + alignment - 1) & ~(alignment - 1);
    VkDeviceSize offset = address - memory->address;
    if (offset + size > memory->size)
        fail("out of memory", "the shim's buffer is full");
    shim->used = offset + size;
    return (struct block){ memory->bytes + offset, address };
}

struct shim shim_create(const struct gpu *gpu, const struct spvd_binding *bindings,
                        size_t binding_count)
{
    struct shim shim = {
        .bindings = bindings,
        .binding_count = binding_count,
        .memory = buffer_create(gpu, MEMORY_SIZE),
    };
    struct spvd_error error;
    if (spvd_client_create(NULL, &shim.client, &error) < 0)
        fail("spvd_client_create", error.message);

    /* Scratch memory has to start as zeros, as the whole buffer does. */
    shim.scratch = take_block(&shim, SPVD_SCRATCH_SIZE, SPVD_SCRATCH_ALIGNMENT);
    shim.output = take_block(&shim, OUTPUT_SIZE, SPVD_BLOCK_ALIGNMENT);
    check_status(spvd_output_init(shim.output.bytes, OUTPUT_SIZE, 0), "spvd_output_init");
    shim.range_head = take_block(&shim, sizeof(struct spvd_range_head), SPVD_BLOCK_ALIGNMENT);
    shim_set_ranges(&shim, NULL, 0);

    /* An engine does this for each descriptor set that it allocates. */
    check_status(spvd_set_create(bindings, binding_count, 0, 0, &shim.set), "spvd_set_create");
    shim.set_state = take_block(&shim, spvd_set_size(shim.set), SPVD_BLOCK_ALIGNMENT);
    spvd_set_attach(shim.set, shim.set_state.bytes);
    return shim;
}

void shim_destroy(const struct gpu *gpu, struct shim *shim)
{
    spvd_set_destroy(shim->set);
    spvd_result_free(shim->shader);
    spvd_client_destroy(shim->client);
    buffer_destroy(gpu, &shim->memory);
}

/* Where this fails, an engine would rather log the message and go on with the original code. */
VkShaderModuleCreateInfo shim_instrument(struct shim *shim, const void *code, size_t code_size)
{
    const struct spvd_request *request =
        SPVD_REQUEST(.code = code, .code_size = code_size, .bindings = shim->bindings,
                     .binding_count = shim->binding_count, .root_kind = SPVD_ROOT_PUSH_CONSTANT,
                     .root_offset = ROOT_OFFSET);
    struct spvd_error error;
    if (spvd_instrument(shim->client, request, &shim->shader, &error) < 0)
        fail("spvd_instrument", error.message);
    if (spvd_result_features(shim->shader) & ~(uint64_t)SPVD_FEATURE_BUFFER_DEVICE_ADDRESS)
        fail("spvd_instrument", "the code needs a device feature that is not enabled");
    return (VkShaderModuleCreateInfo){
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = spvd_result_code_size(shim->shader),
        .pCode = spvd_result_code(shim->shader),
    };
}

/* A dynamic offset moves the range but keeps its size, so binding the set changes no state. */
void shim_write_descriptor(struct shim *shim, uint32_t binding, VkDeviceSize buffer_size,
                           const VkDescriptorBufferInfo *info)
{
    uint32_t state = spvd_state_buffer(buffer_size, info->offset, info->range);
    check_status(spvd_set_write(shim->set, binding, 0, state), "spvd_set_write");
}

/* Running shaders may have the old table in their caches, so the new one shares no line with it. */
void shim_set_ranges(struct shim *shim, struct spvd_range *ranges, size_t range_count)
{
    const size_t unit = SPVD_RANGE_TABLE_ALIGNMENT;
    size_t size = (spvd_range_table_size(range_count) + unit - 1) / unit * unit;
    struct block table = take_block(shim, size, unit);
    spvd_range_table_write(ranges, range_count, table.bytes);
    struct spvd_range_head *head = shim->range_head.bytes;
    head->table = table.address;
}

/* Shaders read a root when they run, so each recorded command keeps its own until then. */
void shim_push_root(struct shim *shim, VkCommandBuffer commands, VkPipelineLayout layout,
                    uint32_t number)
{
    const struct spvd_site_table *table = spvd_result_sites(shim->shader);
    struct block root = take_block(shim, SPVD_ROOT_SIZE(1), SPVD_BLOCK_ALIGNMENT);
    const struct spvd_root_info info = {
        .struct_size = sizeof(info),
        .command = number,
        .self = root.address,
        .output = shim->output.address,
        .ranges = shim->range_head.address,
        .scratch = shim->scratch.address,
        .sets = &shim->set_state.address,
        .set_count = 1,
        .bindings = shim->bindings,
        .binding_count = shim->binding_count,
        .tables = &table,
        .table_count = 1,
    };
    struct spvd_error error;
    if (spvd_root_write(&info, root.bytes, SPVD_ROOT_SIZE(1), &error) < 0)
        fail("spvd_root_write", error.message);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, ROOT_OFFSET, ROOT_BYTES,
                       &root.address);
}

/* The host reads the output, and then clears it. */
void shim_end_commands(VkCommandBuffer commands)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &barrier, 0, NULL, 0, NULL);
}

static const struct spvd_site_table *find_table(void *user, uint64_t shader_id, uint32_t command)
{
    (void)command;
    const struct shim *shim = user;
    const struct spvd_site_table *table = spvd_result_sites(shim->shader);
    return table->shader_id == shader_id ? table : NULL;
}

static void print_report(void *user, const struct spvd_report *report)
{
    struct shim *shim = user;
    shim->error_count += report->severity == SPVD_SEVERITY_ERROR;

    char number[16], text[4096];
    snprintf(number, sizeof(number), "%u", report->command);
    const struct spvd_note note = { "dispatch", number };
    /* A count of lost records belongs to no one command. */
    size_t note_count = report->kind == SPVD_REPORT_DROPPED ? 0 : 1;
    spvd_report_text(report, &note, note_count, text, sizeof(text));
    fputs(text, stderr);
}

void shim_report(struct shim *shim)
{
    const struct spvd_decoder decoder = {
        .struct_size = sizeof(decoder),
        .user = shim,
        .find_table = find_table,
        .report = print_report,
    };
    check_status(spvd_output_drain(shim->output.bytes, OUTPUT_SIZE, &decoder), "spvd_output_drain");
}
