#include "passes/runtime/mapped_data.h"

static uint32_t end_in_record(const struct spvd_heap_path *path)
{
    return path->source == SPVD_FROM_RECORD_INDEX || path->source == SPVD_FROM_RECORD_ADDRESS
               ? path->data_offset + 8
               : 0;
}

static uint32_t size_of(const struct spvd_request *request, enum spvd_mapped_data data)
{
    uint32_t size = data == SPVD_IN_PUSH_DATA ? request->root_offset + 8 : 0;
    for (size_t i = 0; data == SPVD_IN_SHADER_RECORD && i < request->mapping_count; i++)
        size = MAX(size, MAX(end_in_record(&request->mappings[i].resource),
                             end_in_record(&request->mappings[i].sampler)));
    return size;
}

static spvd_id declare(struct spvd_runtime *rt, enum spvd_mapped_data data)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_request *request = rt->analysis->request;
    spvd_id quads = spvd_type_unique(
        b, SpvOpTypeArray, SPVD_WORDS(b->uvec4, spvd_u32(b, (size_of(request, data) + 15) / 16)));
    spvd_decorate(b, quads, SpvDecorationArrayStride, 16);
    spvd_id block = spvd_type_unique(b, SpvOpTypeStruct, &quads, 1);
    spvd_decorate(b, block, SpvDecorationBlock);
    spvd_decorate_member(b, block, 0, SpvDecorationOffset, 0);
    spvd_id variable =
        spvd_variable(b, SpvStorageClassUniform, block, 0,
                      data == SPVD_IN_PUSH_DATA ? "spvd_push_data" : "spvd_shader_record");
    spvd_decorate(b, variable, SpvDecorationDescriptorSet, request->root_set);
    spvd_decorate(b, variable, SpvDecorationBinding, request->root_binding + data);
    return variable;
}

spvd_id spvd_load_data_word(struct spvd_runtime *rt, enum spvd_mapped_data data, uint32_t offset)
{
    struct spvd_builder *b = rt->b;
    spvd_id *variable = &rt->memory->mapped_data[data];
    if (!*variable)
        *variable = declare(rt, data);
    spvd_id type = spvd_type(b, SpvOpTypePointer, SpvStorageClassUniform, b->u32);
    spvd_id zero = spvd_u32(b, 0), quad = spvd_u32(b, offset / 16),
            word = spvd_u32(b, offset / 4 % 4);
    return spvd_value(b, SpvOpLoad, b->u32,
                      spvd_value(b, SpvOpAccessChain, type, *variable, zero, quad, word));
}

struct spvd_address spvd_load_data_address(struct spvd_runtime *rt, enum spvd_mapped_data data,
                                           uint32_t offset)
{
    spvd_id low = spvd_load_data_word(rt, data, offset);
    return (struct spvd_address){ low, spvd_load_data_word(rt, data, offset + 4) };
}
