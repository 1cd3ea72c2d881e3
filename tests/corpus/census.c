#include "tests/corpus/census.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#define HEADER_WORDS 5
#define DESCRIPTOR_CHECKS (SPVD_CHECK_INDEX | SPVD_CHECK_TRACK)

/* Newer than Debian's headers. */
enum {
    OP_TYPE_UNTYPED_POINTER = 4417,
    OP_UNTYPED_ACCESS_CHAIN = 4419,
    OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN = 4420,
    OP_UNTYPED_PTR_ACCESS_CHAIN = 4423,
    OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN = 4424,
    OP_UNTYPED_ARRAY_LENGTH = 4425,
    OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    OP_COOPERATIVE_MATRIX_LOAD_TENSOR = 5367,
    OP_COOPERATIVE_MATRIX_PER_ELEMENT = 5369,
    OP_RAW_ACCESS_CHAIN = 5398,
};

struct id {
    /* Of a type: what an access through one of its values needs. A value copies its type's. */
    uint32_t checks;
    uint32_t constant;
    bool is_texel_buffer, is_attachment;
    bool is_value, is_function, is_printf_set, is_reached, is_tensor_operand;
    bool is_assertion_mark; /* a format that is only a part of the message before it */
};

struct call {
    uint32_t caller, callee;
};

struct census {
    struct id *ids;
    uint32_t word_offset, function, line;
    struct call *calls;
    size_t call_count;
    struct census_access *accesses;
    uint32_t *owners; /* the function of each access */
    size_t access_count;
    bool may_count_directives; /* as old DXC does, whose OpLine is then not the source's line */
};

static uint32_t checks_of_pointer(uint32_t storage)
{
    switch (storage) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return DESCRIPTOR_CHECKS | SPVD_CHECK_BOUNDS;
    case SpvStorageClassImage:
        return DESCRIPTOR_CHECKS;
    case SpvStorageClassPhysicalStorageBuffer:
        return SPVD_CHECK_ADDRESS;
    default:
        return 0;
    }
}

static void define(struct census *census, const spv_parsed_instruction_t *inst)
{
    struct id *id = &census->ids[inst->result_id];
    const uint32_t *words = inst->words;
    if (inst->type_id != 0) {
        id->checks = census->ids[inst->type_id].checks;
        id->is_texel_buffer = census->ids[inst->type_id].is_texel_buffer;
        id->is_attachment = census->ids[inst->type_id].is_attachment;
        id->is_value = true;
    }
    switch (inst->opcode) {
    case SpvOpTypePointer:
    case OP_TYPE_UNTYPED_POINTER:
        id->checks = checks_of_pointer(words[2]);
        id->is_texel_buffer = census->ids[inst->num_words > 3 ? words[3] : 0].is_texel_buffer;
        break;
    case SpvOpTypeImage:
        id->checks = DESCRIPTOR_CHECKS;
        id->is_texel_buffer = words[3] == SpvDimBuffer;
        id->is_attachment = words[3] == SpvDimSubpassData;
        break;
    case SpvOpTypeSampledImage:
    case SpvOpTypeSampler:
    case SpvOpTypeAccelerationStructureKHR:
        id->checks = DESCRIPTOR_CHECKS;
        break;
    case SpvOpConstant:
        id->constant = words[3];
        break;
    case SpvOpImageTexelPointer:
        id->is_texel_buffer = census->ids[words[3]].is_texel_buffer;
        break;
    case SpvOpFunctionParameter:
        /* A tensor's decode function gets an address by type, but into the tensor's buffer. */
        if (id->checks == SPVD_CHECK_ADDRESS && census->ids[census->function].is_tensor_operand)
            id->checks = SPVD_CHECK_BOUNDS;
        break;
    case SpvOpAccessChain:
        if (id->checks == SPVD_CHECK_ADDRESS)
            id->checks = census->ids[words[3]].checks;
        break;
    case SpvOpBitcast:
        /* From one type of block to another, it stays in that buffer. */
        if (id->checks == SPVD_CHECK_ADDRESS && census->ids[words[3]].checks == SPVD_CHECK_BOUNDS)
            id->checks = SPVD_CHECK_BOUNDS;
        break;
    case SpvOpExtInstImport:
        id->is_printf_set = strcmp((const char *)&words[2], "NonSemantic.DebugPrintf") == 0;
        break;
    case SpvOpString:
        id->is_assertion_mark = strcmp((const char *)&words[2], "spvd: assertion failed") == 0;
        break;
    case SpvOpFunction:
        id->is_function = true;
        census->function = inst->result_id;
        break;
    default:
        break;
    }
}

static bool only_passes_on(const spv_parsed_instruction_t *inst, uint32_t word)
{
    switch (inst->opcode) {
    case SpvOpStore:
        return word != 1;
    case SpvOpExtInst:
    case OP_EXT_INST_WITH_FORWARD_REFS:
        return inst->ext_inst_type != SPV_EXT_INST_TYPE_GLSL_STD_450;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case OP_UNTYPED_ACCESS_CHAIN:
    case OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN:
    case OP_UNTYPED_PTR_ACCESS_CHAIN:
    case OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN:
    case OP_RAW_ACCESS_CHAIN:
    case OP_COOPERATIVE_MATRIX_PER_ELEMENT:
    case SpvOpBitcast:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpConvertPtrToU:
    case SpvOpCopyObject:
    case SpvOpFunctionCall:
    case SpvOpImage:
    case SpvOpImageTexelPointer:
    case SpvOpPhi:
    case SpvOpPtrDiff:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpReturnValue:
    case SpvOpSampledImage:
    case SpvOpSelect:
    case SpvOpVariable:
        return true;
    default:
        return false;
    }
}

static uint32_t checks_of_operand(const struct id *operand, uint32_t opcode)
{
    if (opcode == SpvOpArrayLength || opcode == OP_UNTYPED_ARRAY_LENGTH)
        return operand->checks & DESCRIPTOR_CHECKS;
    bool is_query = opcode >= SpvOpImageQueryFormat && opcode <= SpvOpImageQuerySamples;
    bool names_texel = operand->checks && operand->is_texel_buffer && !is_query;
    bool is_image_texel =
        !operand->is_texel_buffer && !operand->is_attachment &&
        (opcode == SpvOpImageFetch || opcode == SpvOpImageRead || opcode == SpvOpImageWrite);
    return operand->checks | (names_texel ? SPVD_CHECK_BOUNDS : 0) |
           (is_image_texel && operand->checks ? SPVD_CHECK_IMAGE : 0);
}

static void add_access(struct census *census, uint32_t opcode, uint32_t checks)
{
    census->owners[census->access_count] = census->function;
    census->accesses[census->access_count++] =
        (struct census_access){ census->word_offset, opcode, census->line, checks };
}

static void look_at_operands(struct census *census, const spv_parsed_instruction_t *inst)
{
    for (uint16_t i = 0; i < inst->num_operands; i++) {
        uint32_t word = inst->operands[i].offset;
        if (inst->operands[i].type != SPV_OPERAND_TYPE_ID)
            continue;
        const struct id *operand = &census->ids[inst->words[word]];
        uint32_t checks = checks_of_operand(operand, inst->opcode);
        if (operand->is_function)
            census->calls[census->call_count++] =
                (struct call){ census->function, inst->words[word] };
        else if (operand->is_printf_set &&
                 !(inst->num_words > 5 && census->ids[inst->words[5]].is_assertion_mark))
            add_access(census, inst->opcode, SPVD_CHECK_PRINTF);
        else if (operand->is_value && checks != 0 && !only_passes_on(inst, word))
            add_access(census, inst->opcode, checks);
    }
}

static spv_result_t on_role(void *user, const spv_parsed_instruction_t *inst)
{
    struct census *census = user;
    if (inst->opcode == SpvOpEntryPoint)
        census->ids[inst->words[2]].is_reached = true;
    for (uint16_t i = 0; i < inst->num_operands; i++)
        if (inst->opcode == OP_COOPERATIVE_MATRIX_LOAD_TENSOR &&
            inst->operands[i].type == SPV_OPERAND_TYPE_ID)
            census->ids[inst->words[inst->operands[i].offset]].is_tensor_operand = true;
    return SPV_SUCCESS;
}

static spv_result_t on_definition(void *user, const spv_parsed_instruction_t *inst)
{
    struct census *census = user;
    if (inst->opcode == SpvOpFunctionEnd)
        census->function = 0;
    if (inst->result_id != 0)
        define(census, inst);
    return SPV_SUCCESS;
}

static void follow_lines(struct census *census, const spv_parsed_instruction_t *inst,
                         bool is_debug_info)
{
    static const char preprocessed[] = "#line 1 \"";
    if (inst->opcode == SpvOpSource && inst->num_words > 4)
        census->may_count_directives |=
            inst->words[1] == SpvSourceLanguageHLSL &&
            strncmp((const char *)&inst->words[4], preprocessed, strlen(preprocessed)) == 0;
    else if (inst->opcode == SpvOpLine)
        census->line = census->may_count_directives ? 0 : inst->words[2];
    else if (is_debug_info && inst->words[4] == NonSemanticShaderDebugInfo100DebugLine)
        census->line = census->ids[inst->words[6]].constant;
    else if (inst->opcode == SpvOpLabel || inst->opcode == SpvOpNoLine ||
             (is_debug_info && inst->words[4] == NonSemanticShaderDebugInfo100DebugNoLine))
        census->line = 0;
}

static spv_result_t on_use(void *user, const spv_parsed_instruction_t *inst)
{
    struct census *census = user;
    if (inst->opcode == SpvOpFunction)
        census->function = inst->result_id;
    else if (inst->opcode == SpvOpFunctionEnd)
        census->function = 0;
    /* Debug info names functions without calling them. */
    bool is_debug_info = inst->ext_inst_type == SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100;
    follow_lines(census, inst, is_debug_info);
    if (census->function != 0 && !is_debug_info)
        look_at_operands(census, inst);
    census->word_offset += inst->num_words;
    return SPV_SUCCESS;
}

static void reach_callees(struct census *census)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < census->call_count; i++) {
            struct id *callee = &census->ids[census->calls[i].callee];
            if (census->ids[census->calls[i].caller].is_reached && !callee->is_reached)
                grew = callee->is_reached = true;
        }
    }
}

struct census_access *census_take(const struct corpus *corpus, size_t *count)
{
    size_t word_count = corpus->code_size / 4;
    uint32_t bound = corpus->code[3];
    if (corpus->code[0] != SpvMagicNumber)
        bound = __builtin_bswap32(bound);
    struct census census = {
        .ids = test_alloc(bound, sizeof(*census.ids)),
        .word_offset = HEADER_WORDS,
        .calls = test_alloc(word_count, sizeof(*census.calls)),
        .accesses = test_alloc(word_count, sizeof(*census.accesses)),
        .owners = test_alloc(word_count, sizeof(*census.owners)),
    };
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    const spv_parsed_instruction_fn_t rounds[] = { on_role, on_definition, on_use };
    for (size_t i = 0; i < ARRAY_LEN(rounds); i++)
        if (spvBinaryParse(context, &census, corpus->code, word_count, NULL, rounds[i], NULL) !=
            SPV_SUCCESS)
            test_fail("%s does not parse", corpus->path);
    spvContextDestroy(context);
    reach_callees(&census);

    *count = 0;
    for (size_t i = 0; i < census.access_count; i++)
        if (census.ids[census.owners[i]].is_reached)
            census.accesses[(*count)++] = census.accesses[i];
    free(census.owners);
    free(census.calls);
    free(census.ids);
    return census.accesses;
}
