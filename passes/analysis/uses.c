#include "passes/analysis/uses.h"

struct visitor {
    struct spvd_analysis *analysis;
    const uint32_t *inst;
    spvd_use_visitor *visit;
    void *user;
};

static void use_some(const struct visitor *v, enum spvd_use_kind kind, uint32_t word, uint32_t most)
{
    spvd_id value = spvd_inst_word(v->inst, word);
    uint32_t count = MIN(spvd_scalars_of(v->analysis, value), most);
    if (count && !spvd_is_constant(v->analysis->module, value))
        v->visit(v->user, v->inst, (struct spvd_value_use){ kind, value, count });
}

static void use_all(const struct visitor *v, enum spvd_use_kind kind, uint32_t first, uint32_t end)
{
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(v->inst));
    for (uint32_t word = first; word < MIN(end, spvd_inst_words(v->inst)); word++)
        if (spvd_op_word_is_id(info, word))
            use_some(v, kind, word, UINT32_MAX);
}

static enum spvd_use_kind kind_of_store(const struct spvd_module *module, spvd_id pointer)
{
    uint32_t storage = spvd_storage_class(module, spvd_type_of(module, pointer));
    return spvd_kind_of(module, pointer) >= SPVD_KIND_ADDRESS ? SPVD_USE_STORED
           : storage == SpvStorageClassWorkgroup              ? SPVD_USE_SHARED
           : storage == SpvStorageClassOutput                 ? SPVD_USE_OUTPUT
                                                              : SPVD_USE_LOST;
}

static enum spvd_use_kind kind_of_atomic(const struct spvd_module *module, uint32_t op,
                                         spvd_id pointer)
{
    const enum spvd_use_kind stored = kind_of_store(module, pointer);
    if (stored == SPVD_USE_SHARED && op != SpvOpAtomicStore && op != SpvOpAtomicExchange)
        return SPVD_USE_GATHERED;
    return stored == SPVD_USE_STORED ? SPVD_USE_COMBINED : SPVD_USE_LOST;
}

static void use_in_store(const struct visitor *v)
{
    const struct spvd_module *module = v->analysis->module;
    const uint32_t *inst = v->inst;
    use_all(v, SPVD_USE_DECIDES, 1, 2);
    if (spvd_op_info(spvd_inst_op(inst))->flags & SPVD_OP_COOPERATIVE)
        use_all(v, SPVD_USE_DECIDES, 3, UINT32_MAX);
    if (spvd_is_followed(spvd_local_of(v->analysis, inst[1])))
        return;
    struct spvd_value_use use = { kind_of_store(module, inst[1]), inst[2],
                                  spvd_scalars_of(v->analysis, inst[2]) };
    if (spvd_inst_op(inst) == SpvOpCopyMemory)
        use.count = spvd_is_followed(spvd_local_of(v->analysis, inst[2]))
                        ? spvd_scalars_in(v->analysis, spvd_copied_type(module, inst))
                        : 0;
    if (use.count && use.count <= SPVD_MAX_VALUE_SCALARS)
        v->visit(v->user, inst, use);
}

/* Of a handle or a pointer to one. NULL if that is no image. */
static const uint32_t *image_type(const struct spvd_module *module, spvd_id image)
{
    const spvd_id type = spvd_type_of(module, image), pointee = spvd_pointee(module, type);
    return spvd_image_type(module, pointee ? pointee : type);
}

uint32_t spvd_written_format(const struct spvd_module *module, const uint32_t *write)
{
    const uint32_t *image = image_type(module, write[1]);
    return image ? image[SPVD_IMAGE_FORMAT] : SpvImageFormatUnknown;
}

uint32_t spvd_written_components(const struct spvd_module *module, const uint32_t *write)
{
    uint32_t format = spvd_written_format(module, write);
    switch (format) {
    case SpvImageFormatR32f:
    case SpvImageFormatR16f:
    case SpvImageFormatR16:
    case SpvImageFormatR8:
    case SpvImageFormatR16Snorm:
    case SpvImageFormatR8Snorm:
    case SpvImageFormatR32i:
    case SpvImageFormatR16i:
    case SpvImageFormatR8i:
    case SpvImageFormatR32ui:
    case SpvImageFormatR16ui:
    case SpvImageFormatR8ui:
    case SpvImageFormatR64ui:
    case SpvImageFormatR64i:
        return 1;
    case SpvImageFormatRg32f:
    case SpvImageFormatRg16f:
    case SpvImageFormatRg16:
    case SpvImageFormatRg8:
    case SpvImageFormatRg16Snorm:
    case SpvImageFormatRg8Snorm:
    case SpvImageFormatRg32i:
    case SpvImageFormatRg16i:
    case SpvImageFormatRg8i:
    case SpvImageFormatRg32ui:
    case SpvImageFormatRg16ui:
    case SpvImageFormatRg8ui:
        return 2;
    default:
        return format == SpvImageFormatR11fG11fB10f ? 3 : 4;
    }
}

/* A coordinate may be longer than its image needs. The divisor of a projection is left out. */
static uint32_t axes_of(const uint32_t *inst, const uint32_t *image)
{
    uint32_t op = spvd_inst_op(inst), dimension = image[SPVD_IMAGE_DIM];
    bool has_layer = image[SPVD_IMAGE_ARRAYED] && op != SpvOpImageQueryLod;
    if (dimension == SpvDimCube)
        return 3 + (has_layer && !spvd_op_names_texel(op) && op != SpvOpImageTexelPointer);
    return has_layer + (dimension == SpvDim3D                                ? 3
                        : dimension == SpvDim1D || dimension == SpvDimBuffer ? 1
                                                                             : 2);
}

static void use_in_image_access(const struct visitor *v, uint32_t word)
{
    const struct spvd_module *module = v->analysis->module;
    const uint32_t *inst = v->inst;
    use_some(v, SPVD_USE_DECIDES, word + 1, axes_of(inst, image_type(module, inst[word])));
    if (spvd_inst_op(inst) == SpvOpImageWrite)
        use_some(v, SPVD_USE_STORED, ++word + 1, spvd_written_components(module, inst));
    use_all(v, SPVD_USE_DECIDES, word + 2, UINT32_MAX);
}

static void use_in_call(const struct visitor *v)
{
    uint32_t op = spvd_inst_op(v->inst);
    if (op != SpvOpFunctionCall && op != SPVD_OP_MATRIX_PER_ELEMENT)
        use_all(v, SPVD_USE_LOST, 3, UINT32_MAX);
}

static void use_in_flow(const struct visitor *v)
{
    const uint32_t *inst = v->inst;
    uint32_t op = spvd_inst_op(inst);
    struct spvd_inputs inputs = spvd_inputs_of(v->analysis, inst);
    if (op == SpvOpSelect && spvd_kind_of(v->analysis->module, inst[2]) > SPVD_KIND_PLAIN &&
        !spvd_scalars_of(v->analysis, inst[2]))
        use_all(v, SPVD_USE_DECIDES, 3, 4); /* which pointer or handle it is */
    else if (!spvd_scalars_of(v->analysis, inst[2]))
        use_all(v, SPVD_USE_LOST, inputs.first, inputs.end);
    else if (op == SpvOpConvertFToS || op == SpvOpConvertFToU)
        use_all(v, SPVD_USE_CONVERTED, 3, 4);
    else if (spvd_flow_of(v->analysis, inst) >= SPVD_FLOW_SHUFFLE)
        use_all(v, SPVD_USE_SENT, inputs.first, inputs.end);
    use_all(v, SPVD_USE_DECIDES, inputs.end, UINT32_MAX);
}

/* A tensor load takes from its Object operand only the elements that its view clips. */
static bool ignores_operand(const struct spvd_module *module, const uint32_t *inst, uint32_t word)
{
    return spvd_inst_op(inst) == SPVD_OP_MATRIX_LOAD_TENSOR && word == 4 &&
           !(module->reshapes_tensors && spvd_tensor_operands(inst).view);
}

/* An instruction that is not followed may use only some elements of a cooperative matrix. */
static void use_in_other(const struct visitor *v, uint32_t first)
{
    const struct spvd_module *module = v->analysis->module;
    for (uint32_t word = first; word < spvd_inst_words(v->inst); word++) {
        bool is_matrix = spvd_is_cooperative(module, spvd_type_of(module, v->inst[word]));
        if (!ignores_operand(module, v->inst, word))
            use_all(v, is_matrix ? SPVD_USE_LOST : SPVD_USE_DECIDES, word, word + 1);
    }
}

/* Their results have a bit for each invocation, of which a shader may look at only some. */
static bool is_ballot(uint32_t op)
{
    return op == SpvOpGroupNonUniformBallot || op == SpvOpSubgroupBallotKHR;
}

void spvd_each_use(struct spvd_analysis *analysis, const uint32_t *inst, spvd_use_visitor *visit,
                   void *user)
{
    const struct spvd_module *module = analysis->module;
    const struct visitor v = { analysis, inst, visit, user };
    uint32_t op = spvd_inst_op(inst);
    const struct spvd_op_info *info = spvd_op_info(op);
    uint32_t first = info->result_at + 1u;
    spvd_id subject = spvd_inst_word(inst, first);
    if (op == SpvOpStore || op == SpvOpCopyMemory ||
        (op == SPVD_OP_MATRIX_STORE_KHR && info->flags))
        use_in_store(&v);
    else if (op == SpvOpBranchConditional || op == SpvOpSwitch)
        use_all(&v, SPVD_USE_DECIDES, 1, 2);
    else if (spvd_flow_of(analysis, inst) != SPVD_FLOW_NONE)
        use_in_flow(&v);
    else if (info->op_class == SPVD_CLASS_CALL)
        use_in_call(&v);
    else if (info->flags & SPVD_OP_ATOMIC)
        use_all(&v, kind_of_atomic(module, op, subject), first, UINT32_MAX);
    else if (spvd_kind_of(module, subject) >= SPVD_KIND_HANDLE_POINTER &&
             image_type(module, subject))
        use_in_image_access(&v, first);
    else if (info->op_class == SPVD_CLASS_EXTENDED)
        use_all(&v, SPVD_USE_LOST, 5, spvd_info(module, inst[3])->set ? 0 : UINT32_MAX);
    else if (op != SpvOpPhi && op != SpvOpReturnValue && op != SpvOpVariable && !is_ballot(op))
        use_in_other(&v, first);
}
