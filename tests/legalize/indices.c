#include "tests/legalize/indices.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>

enum { UNTYPED_CHAIN = 4419, UNTYPED_IN_BOUNDS_CHAIN = 4420 };

struct definition {
    const uint32_t *inst;
    uint32_t type;
    uint32_t block; /* the decoration Block or BufferBlock, or 0 */
};

struct search {
    const uint32_t *next;
    struct definition *ids;
    uint32_t *found;
    size_t count;
};

static uint32_t opcode(const uint32_t *inst)
{
    return *inst & SpvOpCodeMask;
}

static uint32_t storage_dimensions(const struct search *search, uint32_t type,
                                   uint32_t storage_class)
{
    uint32_t dimensions = 0;
    const struct definition *element = &search->ids[type];
    for (;
         opcode(element->inst) == SpvOpTypeArray || opcode(element->inst) == SpvOpTypeRuntimeArray;
         dimensions++)
        element = &search->ids[element->inst[2]];
    if (opcode(element->inst) == SpvOpTypeImage)
        return element->inst[7] == 2 && element->inst[3] != SpvDimSubpassData ? dimensions : 0;
    bool is_storage = storage_class == SpvStorageClassStorageBuffer
                          ? element->block == SpvDecorationBlock
                          : element->block == SpvDecorationBufferBlock;
    return is_storage ? dimensions : 0;
}

static void look_at_chain(struct search *search, const uint32_t *inst, bool is_typed,
                          uint32_t first)
{
    const uint32_t *pointer = search->ids[search->ids[inst[is_typed ? 3 : 4]].type].inst;
    uint32_t end = first + storage_dimensions(search, is_typed ? pointer[3] : inst[3], pointer[2]);
    for (uint32_t word = first; word < end && word < *inst >> 16; word++) {
        uint32_t maker = opcode(search->ids[inst[word]].inst);
        if (maker != SpvOpConstant && maker != SpvOpConstantNull) {
            search->found[search->count++] = inst[2];
            return;
        }
    }
}

static spv_result_t look_at(void *data, const spv_parsed_instruction_t *parsed)
{
    struct search *search = data;
    const uint32_t *inst = search->next;
    search->next += parsed->num_words;
    search->ids[parsed->result_id].inst = inst;
    search->ids[parsed->result_id].type = parsed->type_id;
    switch (parsed->opcode) {
    case SpvOpDecorate:
        if (inst[2] == SpvDecorationBlock || inst[2] == SpvDecorationBufferBlock)
            search->ids[inst[1]].block = inst[2];
        break;
    case SpvOpGroupDecorate:
        for (uint32_t word = 2; word < parsed->num_words; word++)
            search->ids[inst[word]].block |= search->ids[inst[1]].block;
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        look_at_chain(search, inst, true, 4);
        break;
    case SpvOpPtrAccessChain:
        look_at_chain(search, inst, true, 5);
        break;
    case UNTYPED_CHAIN:
    case UNTYPED_IN_BOUNDS_CHAIN:
        look_at_chain(search, inst, false, 5);
        break;
    default:
        break;
    }
    return SPV_SUCCESS;
}

uint32_t *dynamic_indices(const uint32_t *code, size_t size, size_t *count)
{
    if (code[0] != SpvMagicNumber)
        test_fail("a module is not in this machine's byte order");
    struct search search = {
        .next = code + 5,
        .ids = test_alloc(code[3], sizeof(*search.ids)),
        .found = test_alloc(code[3], sizeof(*search.found)),
    };
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    if (spvBinaryParse(context, &search, code, size / 4, NULL, look_at, NULL) != SPV_SUCCESS)
        test_fail("SPIRV-Tools cannot parse a module");
    spvContextDestroy(context);
    free(search.ids);
    *count = search.count;
    return search.found;
}

size_t count_dynamic_indices(const uint32_t *code, size_t size)
{
    size_t count;
    free(dynamic_indices(code, size, &count));
    return count;
}

size_t count_opcode(const uint32_t *code, size_t size, SpvOp op)
{
    size_t count = 0;
    EACH_INST (inst, code, size)
        count += opcode(inst) == op;
    return count;
}
