/* Types, constants, variables, names and capabilities, each declared once. */
#include "passes/ir/builder.h"

/* A generous guess, since room that is never written costs nothing, and growing costs a copy. */
#define WORDS_A_GUARD 128u

static uint64_t key_of(uint32_t op, uint32_t first, uint32_t second)
{
    return (uint64_t)op << 54 ^ (uint64_t)first << 32 ^ second;
}

static uint32_t *interned(struct spvd_builder *b, uint32_t op, uint32_t first, uint32_t second)
{
    return spvd_map_at(b->context, &b->interned, key_of(op, first & SPVD_MAX_ID_BOUND, second));
}

static uint32_t operand_count_of(uint32_t op)
{
    return op == SpvOpTypeVoid || op == SpvOpTypeBool ? 0 : op == SpvOpTypeFloat ? 1 : 2;
}

/* Declaring one of these twice is invalid. Pointers and constants may repeat the module's. */
static void adopt_types(struct spvd_builder *b)
{
    const struct spvd_module *module = b->module;
    for (uint32_t i = 0; i < module->types.count; i++) {
        const uint32_t *def = spvd_def(module, module->types.items[i]);
        uint32_t op = spvd_inst_op(def);
        if (op >= SpvOpTypeVoid && op <= SpvOpTypeVector &&
            spvd_inst_words(def) == 2 + operand_count_of(op))
            *interned(b, op, spvd_inst_word(def, 2), spvd_inst_word(def, 3)) = def[1];
    }
}

struct spvd_builder *spvd_builder_create(const struct spvd_module *module)
{
    struct spvd_context *context = module->context;
    struct spvd_builder *b = SPVD_NEW(context, struct spvd_builder, 1);
    b->context = context;
    b->module = module;
    b->next_id = module->bound;
    b->version = module->version;
    b->out = &b->code;
    b->glsl_import = module->glsl_import;
    b->bodies = SPVD_NEW(context, struct spvd_body, module->functions.count);
    b->last_labels = SPVD_NEW(context, spvd_id, module->blocks.count);
    SPVD_RESERVE(context, b->code,
                 (size_t)module->word_count + (size_t)module->accesses * WORDS_A_GUARD + 2048);
    SPVD_RESERVE(context, b->sections[SPVD_SECTION_GLOBALS], 1024);

    adopt_types(b);
    b->void_type = spvd_type(b, SpvOpTypeVoid, 0, 0);
    b->bool_type = spvd_type(b, SpvOpTypeBool, 0, 0);
    b->u32 = spvd_type(b, SpvOpTypeInt, 32, 0);
    b->uvec2 = spvd_type_vector(b, b->u32, 2);
    b->uvec4 = spvd_type_vector(b, b->u32, 4);
    b->private_u32 = spvd_type(b, SpvOpTypePointer, SpvStorageClassPrivate, b->u32);
    return b;
}

spvd_id spvd_type_unique(struct spvd_builder *b, uint32_t op, const uint32_t *operands,
                         uint32_t count)
{
    uint32_t *inst = spvd_start_inst(b, &b->sections[SPVD_SECTION_GLOBALS], op, count + 1);
    inst[1] = spvd_new_id(b);
    memcpy(inst + 2, operands, (size_t)count * 4);
    return inst[1];
}

spvd_id spvd_type(struct spvd_builder *b, uint32_t op, uint32_t first, uint32_t second)
{
    uint32_t *id = interned(b, op, first, second);
    if (!*id)
        *id = spvd_type_unique(b, op, (const uint32_t[]){ first, second }, operand_count_of(op));
    return *id;
}

spvd_id spvd_type_vector(struct spvd_builder *b, spvd_id scalar, uint32_t count)
{
    return count == 1 ? scalar : spvd_type(b, SpvOpTypeVector, scalar, count);
}

spvd_id spvd_type_words(struct spvd_builder *b, uint32_t count)
{
    return spvd_type(b, SpvOpTypeArray, b->u32, spvd_u32(b, count));
}

spvd_id spvd_wide_math(struct spvd_builder *b, uint32_t op, spvd_id left, spvd_id right,
                       spvd_id *high)
{
    spvd_id both = spvd_value(b, op, spvd_type(b, SpvOpTypeStruct, b->u32, b->u32), left, right);
    spvd_id low = spvd_extract(b, both, 0);
    *high = spvd_extract(b, both, 1);
    return low;
}

static bool is_function_type(const uint32_t *inst, const spvd_id *types, uint32_t count)
{
    return inst[0] == ((count + 2) << SpvWordCountShift | SpvOpTypeFunction) &&
           memcmp(inst + 2, types, (size_t)count * 4) == 0;
}

spvd_id spvd_type_function(struct spvd_builder *b, const spvd_id *types, uint32_t count)
{
    struct spvd_words *known = &b->function_types;
    for (uint32_t at = 0; at < known->count; at += spvd_inst_words(known->items + at))
        if (is_function_type(known->items + at, types, count))
            return known->items[at + 1];

    spvd_id id = 0;
    for (uint32_t i = 0; i < b->module->types.count && !id; i++)
        if (is_function_type(spvd_def(b->module, b->module->types.items[i]), types, count))
            id = b->module->types.items[i];
    if (!id)
        id = spvd_type_unique(b, SpvOpTypeFunction, types, count);
    uint32_t *copy = spvd_start_inst(b, known, SpvOpTypeFunction, count + 1);
    copy[1] = id;
    memcpy(copy + 2, types, (size_t)count * 4);
    return id;
}

spvd_id spvd_intern_u32(struct spvd_builder *b, uint32_t value)
{
    uint32_t *id = value < ARRAY_LEN(b->small_constants) ? &b->small_constants[value]
                                                         : interned(b, SpvOpConstant, 0, value);
    if (!*id)
        *id =
            spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpConstant, b->u32, &value, 1);
    return *id;
}

spvd_id spvd_number(struct spvd_builder *b, spvd_id type, uint64_t bits)
{
    const uint32_t *def = spvd_def(b->module, type);
    uint32_t width = def == spvd_no_inst ? 32 : spvd_scalar_bits(b->module, type);
    /* A narrow literal is extended as its type's sign would have it. */
    bits <<= 64 - width;
    bool is_signed = spvd_inst_op(def) == SpvOpTypeInt && def[3];
    bits = is_signed ? (uint64_t)((int64_t)bits >> (64 - width)) : bits >> (64 - width);
    const uint32_t words[] = { (uint32_t)bits, (uint32_t)(bits >> 32) };
    uint32_t *id = width <= 32 ? interned(b, SpvOpConstant, type, words[0]) : &(spvd_id){ 0 };
    if (!*id)
        *id = spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], SpvOpConstant, type, words,
                             width <= 32 ? 1 : 2);
    return *id;
}

spvd_id spvd_constant(struct spvd_builder *b, uint32_t op, spvd_id type)
{
    uint32_t *id = interned(b, op, 0, type);
    if (!*id)
        *id = spvd_put_value(b, &b->sections[SPVD_SECTION_GLOBALS], op, type, &type, 0);
    return *id;
}

/* An instruction of an optional id and a string. */
static void put_string(struct spvd_builder *b, enum spvd_module_section section, uint32_t op,
                       spvd_id id, const char *text)
{
    size_t size = strlen(text) + 1;
    uint32_t first = id ? 2 : 1;
    uint32_t last = first + (uint32_t)(size - 1) / 4;
    uint32_t *inst = spvd_start_inst(b, &b->sections[section], op, last);
    inst[1] = id;
    inst[last] = 0;
    memcpy(inst + first, text, size);
}

void spvd_name(struct spvd_builder *b, spvd_id id, const char *name)
{
    put_string(b, SPVD_SECTION_NAMES, SpvOpName, id, name);
}

spvd_id spvd_variable(struct spvd_builder *b, uint32_t storage_class, spvd_id type,
                      spvd_id initializer, const char *name)
{
    bool is_local = storage_class == SpvStorageClassFunction;
    spvd_id pointer = spvd_type(b, SpvOpTypePointer, storage_class, type);
    spvd_id id = spvd_put_value(
        b, is_local ? &b->locals : &b->sections[SPVD_SECTION_GLOBALS], SpvOpVariable, pointer,
        (const uint32_t[]){ storage_class, initializer }, initializer ? 2 : 1);
    spvd_name(b, id, name);
    /* An entry point may list only one push-constant block, and only its own stage's inputs. */
    if (!is_local && storage_class != SpvStorageClassInput &&
        storage_class != SpvStorageClassPushConstant)
        *spvd_extend(b, &b->interface, 1) = id;
    return id;
}

void spvd_inherit(struct spvd_builder *b, spvd_id id, spvd_id original)
{
    uint32_t flags = spvd_info(b->module, original)->flags;
    if (flags & SPVD_ID_NON_UNIFORM)
        spvd_decorate(b, id, SpvDecorationNonUniform);
    if (flags & SPVD_ID_RELAXED)
        spvd_decorate(b, id, SpvDecorationRelaxedPrecision);
}

void spvd_decorate_as(struct spvd_builder *b, spvd_id copy, spvd_id original, bool with_non_uniform)
{
    const struct spvd_module *module = b->module;
    for (uint32_t i = spvd_info(module, original)->annotations; i;
         i = module->annotations.items[i].next) {
        const uint32_t *annotation = module->words + module->annotations.items[i].at;
        if (!spvd_op_decorates(spvd_inst_op(annotation)) ||
            (annotation[2] == SpvDecorationNonUniform && !with_non_uniform))
            continue;
        uint32_t *words =
            spvd_extend(b, &b->sections[SPVD_SECTION_ANNOTATIONS], spvd_inst_words(annotation));
        memcpy(words, annotation, (size_t)spvd_inst_words(annotation) * 4);
        words[1] = copy;
    }
}

void spvd_require_capability(struct spvd_builder *b, uint32_t capability)
{
    uint32_t *seen = interned(b, SpvOpCapability, 0, capability);
    if (!*seen && !spvd_has_capability(b->module, capability))
        spvd_put(b, &b->sections[SPVD_SECTION_CAPABILITIES], SpvOpCapability, &capability, 1);
    *seen = 1;
}

/* Whatever is valid in an earlier version is valid in 1.3, so nothing else has to change. */
void spvd_require_subgroups(struct spvd_builder *b, uint32_t capability)
{
    spvd_require_capability(b, capability);
    b->version = MAX(b->version, SPVD_SPIRV_VERSION(1, 3));
}

void spvd_require_float16(struct spvd_builder *b)
{
    spvd_require_capability(b, SpvCapabilityFloat16);
    b->features |= SPVD_FEATURE_SHADER_FLOAT16;
}

void spvd_require_extension(struct spvd_builder *b, const char *name)
{
    if (!spvd_find_extension(b->module, name))
        put_string(b, SPVD_SECTION_EXTENSIONS, SpvOpExtension, 0, name);
}

spvd_id spvd_glsl_import(struct spvd_builder *b)
{
    if (!b->glsl_import) {
        b->glsl_import = spvd_new_id(b);
        put_string(b, SPVD_SECTION_IMPORTS, SpvOpExtInstImport, b->glsl_import, "GLSL.std.450");
    }
    return b->glsl_import;
}

uint32_t *spvd_replace_global(struct spvd_builder *b, const uint32_t *inst, uint32_t words)
{
    uint32_t start = b->replacements.count;
    *SPVD_APPEND(b->context, b->edits) =
        (struct spvd_edit){ spvd_inst_offset(b->module, inst), { start, start + words } };
    return words ? spvd_extend(b, &b->replacements, words) : NULL;
}

void spvd_forget(struct spvd_builder *b, spvd_id id)
{
    if (!b->forgotten)
        b->forgotten = SPVD_NEW(b->context, bool, b->module->bound);
    if (id < b->module->bound)
        b->forgotten[id] = true;
}
