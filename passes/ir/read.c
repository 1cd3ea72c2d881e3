/* Reads the header and everything outside functions. */
#include <string.h>

#include "passes/ir/reader.h"

/* Far above real use, and they keep searches by id from turning quadratic. */
#define MAX_ENTRY_POINTS 4096u
#define MAX_OWN_ANNOTATIONS 1024u
/* Decoration groups multiply, and one that is its own target doubles each time. */
#define MAX_ANNOTATIONS_A_WORD 16u

static _Noreturn void refuse_foreign(struct spvd_context *context, const char *bytes, size_t size)
{
    size_t looked = MIN(size, 4096);
    bool is_text = true;
    for (size_t i = 0; i < looked; i++)
        is_text &= (unsigned char)bytes[i] >= ' ' || (bytes[i] >= '\t' && bytes[i] <= '\r');
    const char *hint = "";
    if (is_text &&
        (memmem(bytes, looked, "OpCapability", 12) || memmem(bytes, looked, "; SPIR-V", 8)))
        hint = ": this is SPIR-V assembly text, so assemble it with spirv-as first";
    else if (is_text && memmem(bytes, looked, "#version", 8))
        hint = ": this is GLSL source text, so compile it with glslang first";
    else if (is_text)
        hint = ": this is text, so compile it first";
    spvd_fail(context, SPVD_ERROR_MODULE, "not SPIR-V (no magic number at byte 0)%s", hint);
}

static const uint32_t *native_words(struct spvd_context *context, const void *code, size_t size)
{
    uint32_t magic = 0;
    if (size == 0)
        spvd_fail(context, SPVD_ERROR_MODULE, "the module is empty");
    if (size >= sizeof(magic))
        memcpy(&magic, code, sizeof(magic));
    bool swapped = magic == __builtin_bswap32(SpvMagicNumber);
    if (magic != SpvMagicNumber && !swapped)
        refuse_foreign(context, code, size);
    if (size % 4 || size / 4 < SPVD_HEADER_WORDS)
        spvd_fail(context, SPVD_ERROR_MODULE,
                  "the module is cut short: it ends at byte %zu, inside %s", size,
                  size / 4 < SPVD_HEADER_WORDS ? "the header" : "a word");
    if (size / 4 > INT32_MAX / 4)
        spvd_fail(context, SPVD_ERROR_LIMIT, "a module of %zu bytes is too large", size);
    if (!swapped && (uintptr_t)code % 4 == 0)
        return code;

    uint32_t *words = memcpy(spvd_alloc(context, size, 1), code, size);
    for (size_t i = 0; swapped && i < size / 4; i++)
        words[i] = __builtin_bswap32(words[i]);
    return words;
}

static void annotate(struct spvd_module *module, spvd_id target, uint32_t member, uint32_t at)
{
    if (target == 0 || target >= module->bound)
        return;
    struct spvd_id_info *info = &module->ids[target];
    if (member == SPVD_NO_MEMBER && info->own_annotations++ == MAX_OWN_ANNOTATIONS)
        spvd_fail(module->context, SPVD_ERROR_LIMIT,
                  "%%%u has more than %u names and decorations, such as that at word %u", target,
                  MAX_OWN_ANNOTATIONS, at);
    struct spvd_annotation *annotation = SPVD_APPEND(module->context, module->annotations);
    uint32_t *link = &info->annotations;
    for (uint32_t i = 0; member != SPVD_NO_MEMBER && i < info->own_annotations; i++)
        link = &module->annotations.items[*link].next;
    *annotation = (struct spvd_annotation){ at, member, *link };
    *link = module->annotations.count - 1;

    const uint32_t *inst = module->words + at;
    if (spvd_inst_op(inst) != SpvOpDecorate || member != SPVD_NO_MEMBER)
        return;
    info->flags |= inst[2] == SpvDecorationNonUniform         ? SPVD_ID_NON_UNIFORM
                   : inst[2] == SpvDecorationRelaxedPrecision ? SPVD_ID_RELAXED
                   : inst[2] == SpvDecorationBlock            ? SPVD_ID_BLOCK
                   : inst[2] == SpvDecorationBufferBlock      ? SPVD_ID_BUFFER_BLOCK
                                                              : 0;
}

static void read_group(struct spvd_module *module, const uint32_t *inst)
{
    bool of_members = spvd_inst_op(inst) == SpvOpGroupMemberDecorate;
    uint32_t head = spvd_info(module, inst[1])->annotations;
    for (uint32_t word = 2; word + of_members < spvd_inst_words(inst); word += 1 + of_members) {
        if (module->annotations.count / MAX_ANNOTATIONS_A_WORD > module->word_count)
            spvd_fail(module->context, SPVD_ERROR_LIMIT,
                      "groups give too many decorations for the module's size, at word %u",
                      spvd_inst_offset(module, inst));
        for (uint32_t i = head; i; i = module->annotations.items[i].next) {
            uint32_t at = module->annotations.items[i].at;
            if (spvd_inst_op(module->words + at) != SpvOpName)
                annotate(module, inst[word], of_members ? inst[word + 1] : SPVD_NO_MEMBER, at);
        }
    }
}

static void read_entry_point(struct spvd_module *module, uint32_t at)
{
    const uint32_t *inst = module->words + at;
    if (inst[1] == SpvExecutionModelKernel)
        spvd_read_refuse(module, at, "declares an OpenCL kernel, not a Vulkan shader");
    if (module->entry_points.count == MAX_ENTRY_POINTS)
        spvd_fail(module->context, SPVD_ERROR_LIMIT, "the module has more than %u entry points",
                  MAX_ENTRY_POINTS);
    const char *name = spvd_inst_string(inst, 3);
    *SPVD_APPEND(module->context, module->entry_points) = (struct spvd_entry_point){
        .inst = inst,
        .model = inst[1],
        .function = inst[2],
        .name = name,
        .interface_at = 4 + (uint32_t)strlen(name) / 4,
    };
}

static void read_import(struct spvd_module *module, const uint32_t *inst)
{
    const char *name = spvd_inst_string(inst, 2);
    const char debug[] = "NonSemantic.Shader.DebugInfo.", non_semantic[] = "NonSemantic.";
    struct spvd_id_info *info = spvd_info(module, inst[1]);
    if (strcmp(name, "GLSL.std.450") == 0) {
        info->set = SPVD_SET_GLSL;
        module->glsl_import = inst[1];
    } else if (strncmp(name, debug, sizeof(debug) - 1) == 0) {
        info->set = SPVD_SET_DEBUG_INFO;
        module->debug_import = inst[1];
    } else if (strncmp(name, non_semantic, sizeof(non_semantic) - 1) == 0 ||
               strstr(name, "DebugInfo")) {
        info->set = SPVD_SET_NON_SEMANTIC;
    }
}

static enum spvd_kind pointer_kind(const struct spvd_module *module, const uint32_t *inst)
{
    switch (inst[2]) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return SPVD_KIND_BUFFER;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassImage:
    case SPVD_STORAGE_TILE_ATTACHMENT:
        return SPVD_KIND_HANDLE_POINTER;
    case SpvStorageClassPhysicalStorageBuffer:
        return SPVD_KIND_ADDRESS;
    case SpvStorageClassPushConstant:
        return SPVD_KIND_PUSH;
    default: {
        enum spvd_kind held = spvd_kind_of(module, spvd_inst_word(inst, 3));
        return spvd_kind_has_descriptor(held) || held == SPVD_KIND_TENSOR ? SPVD_KIND_INDIRECT
                                                                          : SPVD_KIND_LOCAL;
    }
    }
}

static bool is_storage_only(const struct spvd_module *module, const uint32_t *scalar)
{
    if (spvd_inst_op(scalar) == SpvOpTypeFloat)
        return scalar[2] == 16 && spvd_inst_words(scalar) == 3 && !module->has_float16;
    return (scalar[2] == 16 && !module->has_int16) || (scalar[2] == 8 && !module->has_int8);
}

static void read_capability(struct spvd_module *module, uint32_t at)
{
    uint32_t capability = module->words[at + 1];
    if (capability == SpvCapabilityKernel)
        spvd_read_refuse(module, at, "declares an OpenCL kernel, not a Vulkan shader");
    module->has_float16 |= capability == SpvCapabilityFloat16;
    module->has_int8 |= capability == SpvCapabilityInt8;
    module->has_int16 |= capability == SpvCapabilityInt16;
    module->has_int64 |= capability == SpvCapabilityInt64;
}

static void read_type(struct spvd_module *module, const uint32_t *inst)
{
    const uint8_t inherited = SPVD_ID_HOLDS_ADDRESS | SPVD_ID_STORAGE_ONLY;
    struct spvd_id_info *info = spvd_info(module, inst[1]);
    switch (spvd_inst_op(inst)) {
    case SpvOpTypeForwardPointer:
        info->flags |= SPVD_ID_HOLDS_ADDRESS | SPVD_ID_FORWARD_POINTER;
        return;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        info->flags |= is_storage_only(module, inst) ? SPVD_ID_STORAGE_ONLY : 0;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        info->flags |= spvd_info(module, inst[2])->flags & inherited;
        break;
    case SpvOpTypePointer:
    case SPVD_OP_TYPE_UNTYPED_POINTER:
        info->kind = (uint8_t)pointer_kind(module, inst);
        info->flags |= info->kind == SPVD_KIND_ADDRESS ? SPVD_ID_HOLDS_ADDRESS : 0;
        if (!(info->flags & SPVD_ID_FORWARD_POINTER))
            info->flags |= spvd_info(module, spvd_inst_word(inst, 3))->flags & SPVD_ID_STORAGE_ONLY;
        break;
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage:
    case SpvOpTypeAccelerationStructureKHR:
    case SPVD_OP_TYPE_TENSOR:
        info->kind = SPVD_KIND_HANDLE;
        break;
    case SPVD_OP_TYPE_TENSOR_LAYOUT:
        info->kind = SPVD_KIND_TENSOR;
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        if (spvd_kind_of(module, inst[2]) == SPVD_KIND_HANDLE)
            info->kind = SPVD_KIND_HANDLE;
        info->flags |= spvd_info(module, inst[2])->flags & inherited;
        break;
    case SpvOpTypeStruct:
        for (uint32_t word = 2; word < spvd_inst_words(inst); word++)
            info->flags |= spvd_info(module, inst[word])->flags & inherited;
        break;
    default:
        break;
    }
    if (spvd_inst_result(inst)) {
        info->slot = module->types.count;
        *SPVD_APPEND(module->context, module->types) = inst[1];
    }
}

/* Returns the section that the instruction belongs to, or -1 if it may stand anywhere. */
static int read_declaration(struct spvd_module *module, uint32_t at,
                            const struct spvd_op_info *info)
{
    const uint32_t *inst = module->words + at;
    if (info->op_class == SPVD_CLASS_UNKNOWN || info->op_class == SPVD_CLASS_LINE)
        return -1;
    switch (spvd_inst_op(inst)) {
    case SpvOpNop:
        return -1;
    case SpvOpCapability:
        read_capability(module, at);
        return SPVD_SECTION_CAPABILITIES;
    case SpvOpExtension:
        return SPVD_SECTION_EXTENSIONS;
    case SpvOpExtInstImport:
        read_import(module, inst);
        return SPVD_SECTION_IMPORTS;
    case SpvOpMemoryModel:
        if (inst[1] != SpvAddressingModelLogical &&
            inst[1] != SpvAddressingModelPhysicalStorageBuffer64)
            spvd_read_refuse(module, at,
                             "asks for OpenCL's physical addressing, which Vulkan lacks");
        module->memory_model_at = at;
        return SPVD_SECTION_ENTRY_POINTS;
    case SpvOpEntryPoint:
        read_entry_point(module, at);
        return SPVD_SECTION_ENTRY_POINTS;
    case SpvOpSamplerImageAddressingModeNV:
        return SPVD_SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SPVD_SECTION_MODES;
    case SpvOpSource:
    case SpvOpSourceContinued:
        *SPVD_APPEND(module->context, module->sources) = at;
        return SPVD_SECTION_NAMES;
    case SpvOpString:
    case SpvOpSourceExtension:
        return SPVD_SECTION_NAMES;
    case SpvOpName:
        annotate(module, inst[1], SPVD_NO_MEMBER, at);
        return SPVD_SECTION_NAMES;
    case SpvOpMemberName:
        annotate(module, inst[1], inst[2], at);
        return SPVD_SECTION_NAMES;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
        annotate(module, inst[1], SPVD_NO_MEMBER, at);
        return SPVD_SECTION_ANNOTATIONS;
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SPVD_OP_MEMBER_DECORATE_ID:
        annotate(module, inst[1], inst[2], at);
        module->has_volatile_member |= spvd_inst_word(inst, 3) == SpvDecorationVolatile;
        return SPVD_SECTION_ANNOTATIONS;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        read_group(module, inst);
        return SPVD_SECTION_ANNOTATIONS;
    case SpvOpModuleProcessed:
    case SpvOpDecorationGroup:
        return SPVD_SECTION_ANNOTATIONS;
    case SpvOpVariable:
    case SPVD_OP_UNTYPED_VARIABLE:
        *SPVD_APPEND(module->context, module->variables) = inst[2];
        module->indirect_escapes |=
            spvd_kind_of(module, inst[2]) == SPVD_KIND_INDIRECT && spvd_inst_words(inst) > 4;
        return SPVD_SECTION_GLOBALS;
    case SpvOpLabel:
    case SpvOpFunctionEnd:
        spvd_read_refuse(module, at, "stands outside any function");
    default:
        break;
    }
    if (info->op_class == SPVD_CLASS_TYPE) {
        read_type(module, inst);
    } else if (info->op_class == SPVD_CLASS_EXTENDED) {
        spvd_read_count_use(module, inst);
        uint32_t debug = spvd_debug_op(module, inst);
        if (debug == SPVD_DEBUG(Source) || debug == SPVD_DEBUG(SourceContinued))
            *SPVD_APPEND(module->context, module->sources) = at;
    } else if (!info->result_at) {
        return -1;
    }
    return SPVD_SECTION_GLOBALS;
}

static void read_body(struct spvd_module *module)
{
    for (uint32_t at = SPVD_HEADER_WORDS; at < module->word_count;) {
        const uint32_t *inst = module->words + at;
        if (spvd_inst_op(inst) == SpvOpFunction) {
            at = spvd_read_function(module, at);
            continue;
        }
        const struct spvd_op_info *info = spvd_read_inst(module, at);
        if (spvd_inst_op(inst) == SPVD_OP_GRAPH_ENTRY_POINT && !module->entry_points.count)
            module->is_graph = true;
        int section = read_declaration(module, at, info);
        /* Only non-semantic instructions may follow the first function. */
        if (module->functions.count && section >= 0 && info->op_class != SPVD_CLASS_EXTENDED)
            spvd_read_refuse(module, at, "stands after the first function");
        at += spvd_inst_words(inst);
        if (section >= 0 && !module->functions.count)
            module->section_ends[section] = at;
    }
    for (int i = 0; i < SPVD_SECTION_COUNT; i++)
        module->section_ends[i] =
            MAX(module->section_ends[i], i ? module->section_ends[i - 1] : SPVD_HEADER_WORDS);
}

struct spvd_module *spvd_module_read(struct spvd_context *context, const void *code, size_t size)
{
    const uint32_t *words = native_words(context, code, size);
    struct spvd_module *module = SPVD_NEW(context, struct spvd_module, 1);
    module->context = context;
    module->words = words;
    module->word_count = (uint32_t)(size / 4);
    module->version = words[1];
    module->bound = words[3];
    if ((module->version & 0xffff00ffu) != SPVD_SPIRV_VERSION(1, 0) ||
        module->version > SPVD_SPIRV_VERSION(1, 6))
        spvd_fail(context, SPVD_ERROR_MODULE,
                  "the version at word 1 is 0x%x, not SPIR-V 1.0 to 1.6", module->version);
    if (module->bound == 0 || module->bound > SPVD_MAX_ID_BOUND)
        spvd_fail(context, module->bound ? SPVD_ERROR_LIMIT : SPVD_ERROR_MODULE,
                  "the id bound at word 3 is %u, outside 1 to %u", module->bound,
                  SPVD_MAX_ID_BOUND);

    module->ids = SPVD_NEW(context, struct spvd_id_info, module->bound);
    *SPVD_APPEND(context, module->annotations) = (struct spvd_annotation){ 0 };
    read_body(module);

    const char *missing = !module->memory_model_at                           ? "OpMemoryModel"
                          : !module->entry_points.count && !module->is_graph ? "OpEntryPoint"
                                                                             : NULL;
    if (missing)
        spvd_fail(context, SPVD_ERROR_MODULE,
                  "the module ends at word %u with no %s: it is cut short, or is no shader",
                  module->word_count, missing);
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const struct spvd_entry_point *entry = &module->entry_points.items[i];
        if (!spvd_function_of(module, entry->function))
            spvd_read_refuse(module, spvd_inst_offset(module, entry->inst),
                             "names a function that is not there: the module may be cut short");
    }
    return module;
}
