#include "client/ctl/layout.h"

#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/text.h"

struct name {
    const char *text;
    uint32_t value;
};

/* Each list ends with a zero. The first name of a value is the one printed. */
static const struct name types[] = {
    { "sampler", SPVD_DESCRIPTOR_SAMPLER },
    { "combined-image-sampler", SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER },
    { "sampled-image", SPVD_DESCRIPTOR_SAMPLED_IMAGE },
    { "storage-image", SPVD_DESCRIPTOR_STORAGE_IMAGE },
    { "uniform-texel-buffer", SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER },
    { "storage-texel-buffer", SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER },
    { "uniform-buffer", SPVD_DESCRIPTOR_UNIFORM_BUFFER },
    { "storage-buffer", SPVD_DESCRIPTOR_STORAGE_BUFFER },
    { "uniform-buffer-dynamic", SPVD_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC },
    { "storage-buffer-dynamic", SPVD_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC },
    { "input-attachment", SPVD_DESCRIPTOR_INPUT_ATTACHMENT },
    { "inline-uniform-block", SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK },
    { "acceleration-structure", SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE },
    { "acceleration-structure-nv", SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE_NV },
    { "mutable", SPVD_DESCRIPTOR_MUTABLE },
    { 0 },
};

static const struct name flags[] = {
    { "update-after-bind", SPVD_BINDING_UPDATE_AFTER_BIND },
    { "update-unused-while-pending", SPVD_BINDING_UPDATE_UNUSED_WHILE_PENDING },
    { "partially-bound", SPVD_BINDING_PARTIALLY_BOUND },
    { "variable-count", SPVD_BINDING_VARIABLE_COUNT },
    { "variable-descriptor-count", SPVD_BINDING_VARIABLE_COUNT },
    { "opaque", SPVD_BINDING_OPAQUE },
    { 0 },
};

enum key { SET, BINDING, TYPE, COUNT, FLAGS };

static const struct name keys[] = { { "set", SET },     { "binding", BINDING }, { "type", TYPE },
                                    { "count", COUNT }, { "flags", FLAGS },     { 0 } };

static const struct name *find_name(const struct name *names, const char *text)
{
    for (; names->text; names++)
        if (spvd_names_match(names->text, text))
            return names;
    return NULL;
}

static const struct name *find_value(const struct name *names, uint32_t value)
{
    for (; names->text; names++)
        if (names->value == value)
            return names;
    return NULL;
}

static void strip_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    if (length > suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0)
        text[length - suffix_length] = '\0';
}

/* Also by Vulkan's own name, such as VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT_EXT. */
static const struct name *find_constant(const struct name *names, const char *prefix,
                                        const char *text)
{
    static const char *const suffixes[] = { "_EXT", "_KHR", "_VALVE", "_BIT" };
    char bare[80];
    if (strncasecmp(text, prefix, strlen(prefix)) == 0)
        text += strlen(prefix);
    snprintf(bare, sizeof(bare), "%s", text);
    for (size_t i = 0; i < ARRAY_LEN(suffixes); i++)
        strip_suffix(bare, suffixes[i]);
    return find_name(names, bare);
}

static bool read_number(const json_t *value, uint32_t *out)
{
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    if (number < 0 || number > UINT32_MAX || number != (double)(uint32_t)number)
        return false;
    *out = (uint32_t)number;
    return true;
}

static bool read_type(const json_t *value, uint32_t *out)
{
    if (read_number(value, out))
        return find_value(types, *out) != NULL;
    const struct name *type = json_is_string(value) ? find_constant(types, "VK_DESCRIPTOR_TYPE_",
                                                                    json_string_value(value))
                                                    : NULL;
    if (type)
        *out = type->value;
    return type != NULL;
}

static bool read_flags(const json_t *value, uint32_t *out)
{
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        const char *text =
            json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        const struct name *flag =
            text ? find_constant(flags, "VK_DESCRIPTOR_BINDING_", text) : NULL;
        if (!flag)
            return false;
        *out |= flag->value;
    }
    return true;
}

static int read_member(enum key key, const char *name, const json_t *value,
                       struct spvd_binding *binding, struct spvd_error *error)
{
    const struct {
        bool (*read)(const json_t *value, uint32_t *out);
        uint32_t *field;
        const char *wanted;
    } members[] = {
        [SET] = { read_number, &binding->set, "a whole number from 0" },
        [BINDING] = { read_number, &binding->binding, "a whole number from 0" },
        [TYPE] = { read_type, &binding->type, "a descriptor type, such as \"storage-buffer\"" },
        [COUNT] = { read_number, &binding->count, "a whole number from 0" },
        [FLAGS] = { read_flags, &binding->flags, "a list of flags, such as [\"partially-bound\"]" },
    };
    if (members[key].read(value, members[key].field))
        return SPVD_OK;
    char *shown = json_dumps(value, JSON_ENCODE_ANY);
    spvd_error_format(error, "\"%s\" is %.100s, which is not %s", name, shown ? shown : "",
                      members[key].wanted);
    free(shown);
    return SPVD_ERROR_ARGUMENT;
}

static bool is_remark(const char *key)
{
    return spvd_names_match(key, "name") || spvd_names_match(key, "comment");
}

static int read_binding(json_t *object, struct spvd_binding *out, struct spvd_error *error)
{
    if (!json_is_object(object))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "it is not an object");
    *out = (struct spvd_binding){ .count = 1 };
    uint32_t seen = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        const struct name *key = find_name(keys, name);
        if (!key && is_remark(name))
            continue;
        if (!key)
            return SPVD_FAIL(
                error, SPVD_ERROR_ARGUMENT,
                "unknown key \"%.100s\"; the keys are set, binding, type, count and flags", name);
        if (seen & 1u << key->value)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "\"%s\" is given twice", key->text);
        seen |= 1u << key->value;
        if (read_member((enum key)key->value, name, json_object_iter_value(at), out, error) < 0)
            return SPVD_ERROR_ARGUMENT;
    }
    for (uint32_t key = SET; key <= TYPE; key++)
        if (!(seen & 1u << key))
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "\"%s\" is missing", keys[key].text);
    return SPVD_OK;
}

static json_t *find_list(json_t *root, const char *file, struct spvd_error *error)
{
    json_t *list = NULL;
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const char *key = json_object_iter_key(at);
        if (!list && spvd_names_match(key, "bindings"))
            list = json_object_iter_value(at);
        else if (!is_remark(key))
            return SPVD_FAIL(error, NULL,
                             "%s: unexpected key \"%.100s\"; a layout has one \"bindings\"", file,
                             key);
    }
    return json_is_array(list) ? list
                               : SPVD_FAIL(error, NULL, "%s: there is no list \"bindings\"", file);
}

static int read_layout(json_t *root, const char *file, struct spvd_buffer *bindings,
                       struct spvd_error *error)
{
    const json_t *list = find_list(root, file, error);
    if (!list)
        return SPVD_ERROR_ARGUMENT;
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct spvd_binding binding;
        struct spvd_error cause;
        if (read_binding(json_array_get(list, i), &binding, &cause) < 0)
            return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "%s: bindings[%zu]: %s", file, i,
                             cause.message);
        if (!spvd_buffer_append(bindings, &binding, sizeof(binding)))
            return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    }
    return SPVD_OK;
}

int ctl_layout_parse(const char *name, struct spvd_bytes saved, struct spvd_buffer *bindings,
                     struct spvd_error *error)
{
    char *text = spvd_text_decode(name, saved, error);
    if (!text)
        return SPVD_ERROR_ARGUMENT;
    json_error_t syntax;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &syntax);
    const int status = root ? read_layout(root, name, bindings, error)
                            : SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "%s:%d:%d: not JSON: %s", name,
                                        syntax.line, syntax.column, syntax.text);
    json_decref(root);
    free(text);
    return status;
}

json_t *ctl_binding_json(const struct spvd_binding *binding)
{
    const struct name *type = find_value(types, binding->type);
    json_t *names = json_array();
    for (uint32_t bit = 1; bit != 0; bit <<= 1) {
        const struct name *flag = find_value(flags, bit);
        if (binding->flags & bit)
            json_array_append_new(names, flag ? json_string(flag->text) : json_integer(bit));
    }
    return json_pack("{s:I, s:I, s:o, s:I, s:o}", "set", (json_int_t)binding->set, "binding",
                     (json_int_t)binding->binding, "type",
                     type ? json_string(type->text) : json_integer(binding->type), "count",
                     (json_int_t)binding->count, "flags", names);
}
