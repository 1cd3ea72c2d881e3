#include "passes/analysis/access.h"

static void set_bytes(struct spvd_analysis *analysis, struct spvd_access *access, spvd_id type,
                      uint32_t operands_word)
{
    /* An untyped pointer may be read as any type, which then has no matrix layout to inherit. */
    struct spvd_memory_object object = access->origin->object;
    if (type && type != object.type)
        object = (struct spvd_memory_object){ .type = type };
    access->footprint = SPVD_FOOTPRINT_BYTES;
    access->extent = spvd_extent_of(analysis, object);
    if (!access->extent.size && !access->problem)
        access->problem = "the type has no known size";
    if (operands_word)
        spvd_skip_memory_operands(access->inst, operands_word, &access->alignment);
    else
        access->alignment = (uint32_t)access->extent.size;
    /* An optimiser that splits a load leaves the whole's alignment on each member. */
    uint32_t bits = access->alignment | (uint32_t)access->origin->offset;
    access->alignment = MIN(access->alignment, bits & (0 - bits));
}

static void set_copy(struct spvd_analysis *analysis, struct spvd_access *access)
{
    const uint32_t *inst = access->inst;
    bool is_sized = spvd_inst_op(inst) == SpvOpCopyMemorySized;
    uint32_t operands = is_sized ? 4 : 3;
    uint32_t second = spvd_skip_memory_operands(inst, operands, &access->alignment);
    if (access->word == 2 && second < spvd_inst_words(inst))
        operands = second;
    if (is_sized) {
        access->footprint = SPVD_FOOTPRINT_COUNTED;
        access->operand = inst[3];
        spvd_skip_memory_operands(inst, operands, &access->alignment);
        return;
    }
    set_bytes(analysis, access, spvd_copied_type(analysis->module, inst), operands);
}

static void set_matrix(struct spvd_analysis *analysis, struct spvd_access *access, spvd_id type,
                       uint32_t layout_word, uint32_t stride_word)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t *inst = access->inst;
    access->footprint = SPVD_FOOTPRINT_MATRIX;
    access->matrix.type = spvd_def(module, type);
    access->matrix.layout = inst[layout_word];
    access->matrix.stride = spvd_inst_word(inst, stride_word);
    spvd_skip_memory_operands(inst, MAX(layout_word, stride_word) + 1, &access->alignment);

    struct spvd_memory_object unit = { .type = spvd_pointee(
                                           module, spvd_type_of(module, inst[access->word])) };
    if (spvd_is_array(spvd_def(module, unit.type)))
        spvd_enter_element(module, &unit);
    /* Through an untyped pointer, a byte is the least that the stride can count. */
    access->matrix.unit = (uint32_t)MAX(MIN(spvd_extent_of(analysis, unit).size, 256), 1);

    int64_t layout = 0;
    spvd_constant_value(module, access->matrix.layout, &layout);
    if (layout > 1 || spvd_inst_words(access->matrix.type) < 6)
        access->problem = "the matrix has a layout of the driver's own";
}

static void set_tensor(struct spvd_analysis *analysis, struct spvd_access *access, spvd_id type,
                       uint32_t layout_word)
{
    const struct spvd_module *module = analysis->module;
    access->footprint = SPVD_FOOTPRINT_TENSOR;
    access->matrix.type = spvd_def(module, type);
    access->operand = access->inst[layout_word];
    spvd_skip_memory_operands(access->inst, layout_word + 1, &access->alignment);
    if (spvd_inst_words(access->matrix.type) < 6)
        access->problem = "the type has no known size";
}

static void describe_memory(struct spvd_analysis *analysis, struct spvd_access *access)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t *inst = access->inst;
    uint32_t op = spvd_inst_op(inst);
    access->problem = access->origin->problem;
    switch (op) {
    case SpvOpLoad:
        set_bytes(analysis, access, inst[1], 4);
        break;
    case SpvOpStore:
        set_bytes(analysis, access, spvd_type_of(module, inst[2]), 3);
        break;
    case SpvOpAtomicStore:
        set_bytes(analysis, access, spvd_type_of(module, inst[4]), 0);
        break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        set_copy(analysis, access);
        break;
    case SpvOpExtInst:
        set_bytes(analysis, access, 0, spvd_inst_words(inst));
        break;
    case SpvOpArrayLength:
    case SPVD_OP_UNTYPED_ARRAY_LENGTH:
        access->problem = NULL;
        break;
    case SPVD_OP_MATRIX_LOAD_KHR:
        set_matrix(analysis, access, inst[1], 4, 5);
        break;
    case SPVD_OP_MATRIX_STORE_KHR:
        set_matrix(analysis, access, spvd_type_of(module, inst[2]), 3, 4);
        break;
    case SpvOpCooperativeMatrixLoadNV:
        set_matrix(analysis, access, inst[1], 5, 4);
        break;
    case SpvOpCooperativeMatrixStoreNV:
        set_matrix(analysis, access, spvd_type_of(module, inst[2]), 4, 3);
        break;
    case SPVD_OP_MATRIX_LOAD_TENSOR:
        set_tensor(analysis, access, inst[1], 5);
        break;
    case SPVD_OP_MATRIX_STORE_TENSOR:
        set_tensor(analysis, access, spvd_type_of(module, inst[2]), 3);
        break;
    case SPVD_OP_VECTOR_LOAD:
        set_bytes(analysis, access, inst[1], 5);
        access->displacement = inst[4];
        break;
    case SPVD_OP_VECTOR_STORE:
    case SPVD_OP_VECTOR_REDUCE_SUM:
        set_bytes(analysis, access, spvd_type_of(module, inst[3]), 4);
        access->displacement = inst[2];
        break;
    default:
        if (access->kind == SPVD_ACCESS_ATOMIC && spvd_inst_result(inst)) {
            set_bytes(analysis, access, inst[1], 0);
        } else {
            access->footprint = SPVD_FOOTPRINT_BYTES;
            access->problem = "the bytes that this instruction touches are not known";
        }
    }
}

/* SignExtend and ZeroExtend overrule the signedness of an image's type. */
static void apply_extension(const struct spvd_access *access)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(access->inst));
    uint32_t word = 1;
    while (word < spvd_inst_words(access->inst) && spvd_op_word_is_id(info, word))
        word++;
    uint32_t operands = spvd_inst_word(access->inst, word);
    struct spvd_variable *row = &access->origin->resource->row;
    if (operands & (row->texel_kind == SPVD_SCALAR_SIGNED ? SpvImageOperandsZeroExtendMask
                                                          : SpvImageOperandsSignExtendMask))
        row->texel_kind = SPVD_SCALAR_NONE;
}

static void describe_texel(const struct spvd_module *module, struct spvd_access *access)
{
    const bool is_lost =
        access->origin->kind == SPVD_ORIGIN_UNKNOWN && !access->origin->texel_pointer;
    const uint32_t *image =
        spvd_image_type(module, is_lost ? spvd_type_of(module, access->inst[access->word])
                                        : access->origin->object.type);
    uint32_t op = spvd_inst_op(access->inst);
    if (image && access->origin->resource)
        apply_extension(access);
    if (!image || image[SPVD_IMAGE_DIM] != SpvDimBuffer)
        return;
    if (spvd_op_names_texel(op))
        access->operand = access->inst[access->word + 1];
    else if (access->origin->texel_pointer)
        access->operand = access->origin->texel_pointer[4];
    if (access->operand)
        access->footprint = SPVD_FOOTPRINT_TEXEL;
}

bool spvd_writes_second_result(const struct spvd_module *module, const uint32_t *inst)
{
    return spvd_is_glsl(module, inst) && spvd_inst_words(inst) > 6 &&
           (inst[4] == GLSLstd450Modf || inst[4] == GLSLstd450Frexp);
}

static bool is_known(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    return op == SpvOpExtInst ? spvd_info(module, inst[3])->set != SPVD_SET_UNKNOWN
                              : spvd_op_info(op)->op_class != SPVD_CLASS_UNKNOWN;
}

/* The words that may hold a pointer or handle which the instruction goes through. */
static uint32_t candidate_words(const struct spvd_module *module, const uint32_t *inst)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    switch (spvd_inst_op(inst)) {
    case SpvOpLoad:
        /* Loading a handle touches nothing yet. */
        return spvd_kind_of(module, inst[3]) == SPVD_KIND_HANDLE_POINTER &&
                       spvd_kind_of(module, inst[1]) == SPVD_KIND_HANDLE
                   ? 0
                   : 1u << 3;
    case SpvOpStore:
        return 1u << 1;
    case SpvOpExtInst:
        return !is_known(module, inst)                   ? ~0u << 5
               : spvd_writes_second_result(module, inst) ? 1u << 6
                                                         : 0;
    case SPVD_OP_UNTYPED_ARRAY_LENGTH:
        return 1u << 4;
    default:
        if (info->op_class == SPVD_CLASS_UNKNOWN)
            return ~1u;
        if (info->op_class != SPVD_CLASS_ACCESS)
            return 0;
        return info->id_words >> (info->result_at + 1) << (info->result_at + 1);
    }
}

enum spvd_access_kind spvd_access_kind_of(const uint32_t *inst, uint32_t word)
{
    uint32_t op = spvd_inst_op(inst), flags = spvd_op_info(op)->flags;
    bool is_target = op == SpvOpExtInst || (spvd_op_copies(op) && word == 1);
    return flags & SPVD_OP_ATOMIC                ? SPVD_ACCESS_ATOMIC
           : flags & SPVD_OP_WRITES || is_target ? SPVD_ACCESS_WRITE
                                                 : SPVD_ACCESS_READ;
}

struct spvd_access spvd_local_access(struct spvd_analysis *analysis, const uint32_t *inst,
                                     uint32_t word)
{
    struct spvd_access access = {
        .inst = inst,
        .word = word,
        .kind = spvd_access_kind_of(inst, word),
        .origin = spvd_origin_of(analysis, inst[word], inst),
    };
    describe_memory(analysis, &access);
    return access;
}

static const struct spvd_origin unknown_instruction = {
    .problem = "this build does not know the instruction",
};

uint32_t spvd_accesses_of(struct spvd_analysis *analysis, const uint32_t *inst,
                          struct spvd_access accesses[SPVD_MAX_ACCESSES])
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    uint32_t words = candidate_words(module, inst);
    uint32_t count = 0;
    for (; words && count + 2 <= SPVD_MAX_ACCESSES; words &= words - 1) {
        uint32_t word = (uint32_t)__builtin_ctz(words);
        if (word >= spvd_inst_words(inst))
            break;
        enum spvd_kind kind = spvd_kind_of(module, inst[word]);
        bool knows = is_known(module, inst);
        bool is_lost = kind == SPVD_KIND_UNDEFINED && knows && word == info->result_at + 1u;
        if ((kind < SPVD_KIND_ADDRESS && !is_lost) || (!knows && !spvd_type_of(module, inst[word])))
            continue;

        struct spvd_access *access = &accesses[count];
        *access = (struct spvd_access){
            .inst = inst,
            .word = word,
            .kind = spvd_access_kind_of(inst, word),
            .origin = knows ? spvd_origin_of(analysis, inst[word], inst) : &unknown_instruction,
        };
        if (kind == SPVD_KIND_HANDLE || kind == SPVD_KIND_HANDLE_POINTER)
            describe_texel(module, access);
        else if (knows)
            describe_memory(analysis, access);
        else
            access->footprint = SPVD_FOOTPRINT_BYTES;
        /* An array's length behind an address touches neither a descriptor nor a byte. */
        count += kind != SPVD_KIND_ADDRESS || access->footprint != SPVD_FOOTPRINT_DESCRIPTOR;

        const struct spvd_origin *sampler = access->origin->sampler;
        if (sampler && kind == SPVD_KIND_HANDLE)
            accesses[count++] = (struct spvd_access){
                .inst = inst, .word = word, .kind = SPVD_ACCESS_READ, .origin = sampler
            };
    }
    return count;
}
