#include "passes/analysis/names.h"

#include <string.h>

/* A longer name is nobody's wrapper, and is not searched at each use. */
#define MAX_NAME 512u

static struct spvd_text name_of(const struct spvd_module *module, spvd_id id)
{
    const char *name = spvd_name_of(module, id);
    return (struct spvd_text){ name, strnlen(name, MAX_NAME) };
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool equals(struct spvd_text text, const char *string)
{
    return text.length == strlen(string) && memcmp(text.start, string, text.length) == 0;
}

static bool drop_suffix(struct spvd_text *text, const char *suffix)
{
    size_t length = strlen(suffix);
    if (text->length <= length || memcmp(text->start + text->length - length, suffix, length) != 0)
        return false;
    text->length -= length;
    return true;
}

/* Slang makes a copy of a struct for each layout. */
static bool drop_layout(struct spvd_text *name)
{
    struct spvd_text rest = *name;
    drop_suffix(&rest, "_logical");
    if (!drop_suffix(&rest, "_natural") && !drop_suffix(&rest, "_std140") &&
        !drop_suffix(&rest, "_std430"))
        return false;
    *name = rest;
    return true;
}

struct spvd_text spvd_source_type_name(const struct spvd_module *module, spvd_id type)
{
    struct spvd_text name = name_of(module, type);
    if (starts_with(name.start, "_Array_") || starts_with(name.start, "_MatrixStorage_") ||
        starts_with(name.start, "type."))
        name.length = 0;
    drop_layout(&name);
    return name;
}

/* A cbuffer, or the block that gathers global or entry-point uniforms. */
static bool is_implicit_block(const struct spvd_module *module, spvd_id id, struct spvd_text name)
{
    spvd_id type = spvd_variable_type(module, id);
    if (spvd_def_op(module, type) != SpvOpTypeStruct)
        return false;
    struct spvd_text type_name = name_of(module, type);
    if (starts_with(type_name.start, "type."))
        return equals(name, type_name.start + strlen("type."));
    return starts_with(type_name.start, "SLANG_ParameterGroup_") ||
           (drop_layout(&type_name) &&
            (equals(type_name, "GlobalParams") || equals(type_name, "EntryPointParams")));
}

/* The hidden counter of an append or consume buffer. */
static const char *counter_name(const struct spvd_module *module, struct spvd_text buffer)
{
    static const char suffix[] = ".counter";
    char *name = SPVD_NEW(module->context, char, buffer.length + sizeof(suffix));
    memcpy(name, buffer.start, buffer.length);
    memcpy(name + buffer.length, suffix, sizeof(suffix));
    return name;
}

const char *spvd_source_name(const struct spvd_module *module, spvd_id id)
{
    struct spvd_text name = name_of(module, id);
    if (!name.length || spvd_def_op(module, id) != SpvOpVariable)
        return name.start;
    if (starts_with(name.start, "param.var."))
        return name.start + strlen("param.var.");
    if (starts_with(name.start, "counter.var.")) {
        size_t skipped = strlen("counter.var.");
        return counter_name(module,
                            (struct spvd_text){ name.start + skipped, name.length - skipped });
    }
    if (drop_suffix(&name, "@count"))
        return counter_name(module, name);
    /* glslang copies a constant array into "indexable" before it indexes it. */
    bool is_temporary =
        starts_with(name.start, "temp.var.") ||
        (equals(name, "indexable") && spvd_def(module, id)[3] == SpvStorageClassFunction);
    return is_temporary || is_implicit_block(module, id, name) ? "" : name.start;
}

enum spvd_wrapper spvd_wrapper_of(const struct spvd_module *module, spvd_id type,
                                  const char *member)
{
    /* An author may call a member "data" too, so the struct's name must agree. */
    static const struct {
        const char *member, *type_prefix;
        enum spvd_wrapper wrapper;
    } wrappers[] = {
        { "", "type.ByteAddressBuffer", SPVD_WRAPPER_REINDEXED },
        { "", "type.RWByteAddressBuffer", SPVD_WRAPPER_REINDEXED },
        { "", "", SPVD_WRAPPER_PLAIN },
        { "@data", "", SPVD_WRAPPER_PLAIN },
        { "@count", "", SPVD_WRAPPER_PLAIN },
        { "counter", "type.ACSBuffer.", SPVD_WRAPPER_PLAIN },
        { "__member0", "", SPVD_WRAPPER_PLAIN },
        { "data", "_Array_", SPVD_WRAPPER_PLAIN },
        { "data", "_MatrixStorage_", SPVD_WRAPPER_PLAIN },
        { "_data", "BufferPointer_", SPVD_WRAPPER_PLAIN },
        { "_data", "StructuredBuffer_", SPVD_WRAPPER_PLAIN },
        { "_ptr", "ConstBufferPointer", SPVD_WRAPPER_PLAIN },
    };
    struct spvd_text name = name_of(module, type);
    for (size_t i = 0; i < ARRAY_LEN(wrappers); i++)
        if (strcmp(member ? member : "", wrappers[i].member) == 0 &&
            starts_with(name.start, wrappers[i].type_prefix))
            return memmem(name.start, name.length, "_ColMajor", strlen("_ColMajor"))
                       ? SPVD_WRAPPER_REINDEXED
                       : wrappers[i].wrapper;
    return SPVD_WRAPPER_NONE;
}
