/* Facts about opcodes, which grammar.py takes from SPIRV-Headers at build time. */
#ifndef SPVD_PASSES_IR_OPCODES_H
#define SPVD_PASSES_IR_OPCODES_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdint.h>

#define SPVD_DEBUG(name) NonSemanticShaderDebugInfo100Debug##name

enum spvd_op_class {
    SPVD_CLASS_UNKNOWN, /* newer than the grammar: passes through whole */
    SPVD_CLASS_OTHER,
    SPVD_CLASS_TYPE,
    SPVD_CLASS_CONSTANT,
    SPVD_CLASS_ARITHMETIC,
    SPVD_CLASS_LINE,
    SPVD_CLASS_EXTENDED,
    SPVD_CLASS_CHAIN,
    SPVD_CLASS_FORWARD, /* may make one pointer or handle from another */
    SPVD_CLASS_ACCESS,  /* may touch what a pointer or handle names */
    SPVD_CLASS_CALL,
    SPVD_CLASS_TERMINATE, /* may end the invocation's side effects */
    SPVD_CLASS_TENSOR,
};
#define SPVD_CLASS_BIT(name) (1u << SPVD_CLASS_##name)

enum spvd_op_flag {
    SPVD_OP_ATOMIC = 0x1,
    SPVD_OP_WRITES = 0x2,
    SPVD_OP_IMPLICIT_LOD = 0x4,
    SPVD_OP_PURE = 0x8,         /* its result depends on its operands alone */
    SPVD_OP_EXACT_IDS = 0x10,   /* id_words covers every id that a function can define */
    SPVD_OP_COOPERATIVE = 0x20, /* on a cooperative matrix or vector */
};

struct spvd_op_info {
    uint32_t id_words; /* bit N: word N is an id. The last bit stands for all later words. */
    uint8_t op_class;
    uint8_t min_words;
    uint8_t result_at; /* the word that holds the result id: 0 for none, 2 after a type */
    uint8_t flags;
};

#define SPVD_OP_LIMIT 8192u
extern const struct spvd_op_info spvd_op_infos[SPVD_OP_LIMIT + 1];

static inline const struct spvd_op_info *spvd_op_info(uint32_t op)
{
    return &spvd_op_infos[op < SPVD_OP_LIMIT ? op : SPVD_OP_LIMIT];
}

static inline bool spvd_op_word_is_id(const struct spvd_op_info *info, uint32_t word)
{
    return info->id_words >> (word < 31 ? word : 31) & 1;
}

const char *spvd_op_name(uint32_t op);

static inline bool spvd_op_decorates(uint32_t op)
{
    return op == SpvOpDecorate || op == SpvOpDecorateId || op == SpvOpDecorateString;
}

static inline bool spvd_op_copies(uint32_t op)
{
    return op == SpvOpCopyMemory || op == SpvOpCopyMemorySized;
}

/* By integer coordinates, which follow the image. */
static inline bool spvd_op_names_texel(uint32_t op)
{
    return op == SpvOpImageFetch || op == SpvOpImageRead || op == SpvOpImageWrite ||
           op == SpvOpImageSparseFetch || op == SpvOpImageSparseRead;
}

/* Of a terminator: a discard, a ray's end, a launch of mesh tasks, or one newer than these. */
static inline bool spvd_op_ends_shader(uint32_t op)
{
    return op != SpvOpBranch && op != SpvOpBranchConditional && op != SpvOpSwitch &&
           op != SpvOpReturn && op != SpvOpReturnValue && op != SpvOpUnreachable;
}

/* Names that the oldest supported SPIRV-Headers lack. Built with those, these opcodes are of
 * SPVD_CLASS_UNKNOWN, and what they touch is listed as unchecked. */
enum {
    SPVD_OP_TYPE_TENSOR = 4163,
    SPVD_OP_GRAPH_ENTRY_POINT = 4182,
    SPVD_OP_TYPE_UNTYPED_POINTER = 4417,
    SPVD_OP_UNTYPED_VARIABLE = 4418,
    SPVD_OP_UNTYPED_CHAIN = 4419,
    SPVD_OP_UNTYPED_PTR_CHAIN = 4423,
    SPVD_OP_UNTYPED_IN_BOUNDS_PTR_CHAIN = 4424,
    SPVD_OP_UNTYPED_ARRAY_LENGTH = 4425,
    SPVD_OP_TYPE_MATRIX_KHR = 4456,
    SPVD_OP_MATRIX_LOAD_KHR = 4457,
    SPVD_OP_MATRIX_STORE_KHR = 4458,
    SPVD_OP_MATRIX_MULTIPLY_ADD_KHR = 4459,
    SPVD_OP_MATRIX_LENGTH_KHR = 4460,
    SPVD_OP_TYPE_BUFFER = 5115,
    SPVD_OP_BUFFER_POINTER = 5119,
    SPVD_OP_UNTYPED_TEXEL_POINTER = 5126,
    SPVD_OP_MEMBER_DECORATE_ID = 5127,
    SPVD_OP_DESCRIPTOR_SIZE = 5129,
    SPVD_OP_TYPE_VECTOR_ID = 5288,
    SPVD_OP_VECTOR_MULTIPLY = 5289,
    SPVD_OP_VECTOR_OUTER_PRODUCT = 5290,
    SPVD_OP_VECTOR_REDUCE_SUM = 5291,
    SPVD_OP_VECTOR_MULTIPLY_ADD = 5292,
    SPVD_OP_VECTOR_LOAD = 5302,
    SPVD_OP_VECTOR_STORE = 5303,
    SPVD_OP_HIT_OBJECT_TRACE_REORDER = 5311,
    SPVD_OP_HIT_OBJECT_TRACE_MOTION_REORDER = 5312,
    SPVD_OP_HIT_OBJECT_TRACE = 5316,
    SPVD_OP_HIT_OBJECT_TRACE_MOTION = 5317,
    SPVD_OP_MATRIX_REDUCE = 5366,
    SPVD_OP_MATRIX_LOAD_TENSOR = 5367,
    SPVD_OP_MATRIX_STORE_TENSOR = 5368,
    SPVD_OP_MATRIX_PER_ELEMENT = 5369,
    SPVD_OP_TYPE_TENSOR_LAYOUT = 5370,
    SPVD_OP_CREATE_TENSOR_LAYOUT = 5372,
    SPVD_OP_TENSOR_SET_DIMENSION = 5373,
    SPVD_OP_TENSOR_SET_STRIDE = 5374,
    SPVD_OP_TENSOR_SLICE = 5375,
    SPVD_OP_TENSOR_SET_CLAMP_VALUE = 5376,
    SPVD_OP_TENSOR_VIEW_SET_DIMENSION = 5378,
    SPVD_OP_TENSOR_VIEW_SET_CLIP = 5382,
    SPVD_OP_TENSOR_SET_BLOCK_SIZE = 5384,
    SPVD_OP_RAW_CHAIN = 5398,
};
#define SPVD_STORAGE_TILE_ATTACHMENT 4491u

#endif
