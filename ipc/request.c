#include "ipc/request.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/binding.h"
#include "common/descriptor_classes.h"
#include "common/error.h"
#include "common/needs.h"
#include "common/text.h"
#include "ipc/fields.h"

#define SIZES_BYTES (SPVD_DESCRIPTOR_CLASSES * sizeof(uint32_t))
#define MAX_PASS_NAMES 64
#define MAX_PASSES_LENGTH 1023
#define MAX_ENTRY_POINT_LENGTH 65535

/* Strings keep their final zero, which tells an empty one from none. */
struct parameters {
    struct spvd_request request;
    struct spvd_bytes passes;
    struct spvd_bytes entry_point;
    struct spvd_bytes bindings, mappings, descriptor_sizes;
};

#define BYTES(name) SPVD_FIELD_BYTES, offsetof(struct parameters, name)
#define NUMBER(name) SPVD_FIELD_U32, offsetof(struct parameters, request.name)

/* A new uint32_t in struct spvd_request needs one row at the end, and nothing else. */
static const struct spvd_field fields[] = {
    { 1, BYTES(passes) },
    { 2, BYTES(entry_point) },
    { 3, BYTES(bindings) },
    { 4, NUMBER(flags) },
    { 5, NUMBER(entry_stages) },
    { 6, NUMBER(robustness) },
    { 7, NUMBER(root_kind) },
    { 8, NUMBER(root_set) },
    { 9, NUMBER(root_binding) },
    { 10, NUMBER(root_offset) },
    { 11, NUMBER(validation) },
    { 12, NUMBER(unroll_budget) },
    { 13, NUMBER(array_limit) },
    { 14, BYTES(mappings) },
    { 15, BYTES(descriptor_sizes) },
    { 16, NUMBER(uniform_alignment) },
    { 17, NUMBER(storage_alignment) },
};

static int compare_names(struct spvd_bytes a, struct spvd_bytes b)
{
    int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Keeps names sorted and unique. False if there is no room. */
static bool insert_name(struct spvd_bytes *names, size_t *count, struct spvd_bytes name)
{
    size_t position = *count;
    while (position > 0 && compare_names(names[position - 1], name) > 0)
        position--;
    if (position > 0 && compare_names(names[position - 1], name) == 0)
        return true;
    if (*count == MAX_PASS_NAMES)
        return false;
    for (size_t i = (*count)++; i > position; i--)
        names[i] = names[i - 1];
    names[position] = name;
    return true;
}

static const struct {
    struct spvd_bytes name;
    uint32_t groups;
} checks[] = {
#define SPVD_EACH_CHECK(name, enumerator, bit, groups, needs)                                      \
    { { #name, sizeof(#name) - 1 }, groups },
#include <spvd/checks.def>
};

static const struct spvd_bytes all = { "all", sizeof("all") - 1 };

/* `all` is spelt out, so that it has the key of its list. */
static bool insert_passes(struct spvd_bytes *names, size_t *count, struct spvd_bytes name)
{
    if (compare_names(name, all) != 0)
        return insert_name(names, count, name);
    for (size_t i = 0; i < ARRAY_LEN(checks); i++)
        if (checks[i].groups & SPVD_GROUP_ALL && !insert_name(names, count, checks[i].name))
            return false;
    return true;
}

void spvd_passes_shorten(char *list)
{
    uint32_t missing = 0;
    for (size_t i = 0; i < ARRAY_LEN(checks); i++)
        missing |= checks[i].groups & SPVD_GROUP_ALL ? 1u << i : 0;
    const uint32_t members = missing;
    char shorter[MAX_PASSES_LENGTH + sizeof("all,")] = "all";
    for (const char *at = list; *at && at - list < MAX_PASSES_LENGTH; at += *at == ',') {
        const struct spvd_bytes name = { at, strcspn(at, ",") };
        uint32_t bit = 0;
        for (size_t i = 0; i < ARRAY_LEN(checks); i++)
            bit |= compare_names(name, checks[i].name) == 0 ? 1u << i : 0;
        missing &= ~bit;
        const size_t used = strlen(shorter);
        if (!(bit & members))
            snprintf(shorter + used, sizeof(shorter) - used, ",%.*s", (int)name.size, at);
        at += name.size;
    }
    if (!missing)
        memcpy(list, shorter, strlen(shorter) + 1);
}

static char fold(char letter)
{
    return (char)(letter == '_' ? '-' : spvd_lower_case(letter));
}

/* Returns the size of the sorted list with its zero, or 0 if the list is too long. */
static size_t sort_passes(const char *given, char sorted[MAX_PASSES_LENGTH + 1])
{
    const size_t given_length = strnlen(given, MAX_PASSES_LENGTH + 1);
    if (given_length > MAX_PASSES_LENGTH)
        return 0;
    char folded[MAX_PASSES_LENGTH + 1];
    for (size_t i = 0; i < given_length; i++)
        folded[i] = fold(given[i]);
    folded[given_length] = '\0';

    struct spvd_bytes names[MAX_PASS_NAMES];
    size_t count = 0;
    for (const char *list = folded; list < folded + given_length;) {
        const size_t length = strcspn(list, SPVD_LIST_SEPARATORS);
        if (length > 0 && !insert_passes(names, &count, (struct spvd_bytes){ list, length }))
            return 0;
        list += MAX(length, 1);
    }

    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (size + (i > 0) + names[i].size > MAX_PASSES_LENGTH)
            return 0;
        if (i > 0)
            sorted[size++] = ',';
        memcpy(sorted + size, names[i].data, names[i].size);
        size += names[i].size;
    }
    sorted[size] = '\0';
    return size + 1;
}

/* The first binding that does not come after the one before it, or NULL. */
static const struct spvd_binding *first_out_of_order(const struct spvd_binding *bindings,
                                                     size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (spvd_compare_bindings(&bindings[i - 1], &bindings[i]) >= 0)
            return &bindings[i];
    return NULL;
}

static int sort_bindings(const struct spvd_request *request, struct spvd_buffer *storage,
                         struct spvd_bytes *out, struct spvd_error *error)
{
    size_t count = request->binding_count;
    if (count > SPVD_MAX_BINDINGS)
        return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the layout has %zu bindings; the limit is %d",
                         count, SPVD_MAX_BINDINGS);
    if (count > 0 && !request->bindings)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "binding_count is %zu, but bindings is NULL",
                         count);
    *out = (struct spvd_bytes){ request->bindings, count * sizeof(struct spvd_binding) };
    if (!first_out_of_order(request->bindings, count))
        return SPVD_OK;

    if (!spvd_buffer_append(storage, out->data, out->size))
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    qsort(storage->data, count, sizeof(struct spvd_binding), spvd_compare_bindings);
    out->data = storage->data;
    const struct spvd_binding *repeated = first_out_of_order(out->data, count);
    if (repeated)
        return SPVD_FAIL(error, SPVD_ERROR_LAYOUT, "the layout has set %u, binding %u twice",
                         repeated->set, repeated->binding);
    return SPVD_OK;
}

int spvd_parameters_encode(const struct spvd_request *request, struct spvd_buffer *out,
                           struct spvd_error *error)
{
    struct parameters parameters = { .request = *request };
    char passes[MAX_PASSES_LENGTH + 1];
    parameters.passes.data = passes;
    parameters.passes.size =
        sort_passes(request->passes ? request->passes : SPVD_DEFAULT_PASSES, passes);
    if (parameters.passes.size == 0)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "the list of passes is too long");

    if (request->entry_point) {
        size_t length = strnlen(request->entry_point, MAX_ENTRY_POINT_LENGTH + 1);
        if (length > MAX_ENTRY_POINT_LENGTH)
            return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the entry point's name is over %d bytes",
                             MAX_ENTRY_POINT_LENGTH);
        parameters.entry_point = (struct spvd_bytes){ request->entry_point, length + 1 };
    }

    if (request->mapping_count > SPVD_MAX_BINDINGS)
        return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "there are %zu mappings; the limit is %d",
                         request->mapping_count, SPVD_MAX_BINDINGS);
    if (request->mapping_count > 0 && (!request->mappings || !request->descriptor_sizes))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                         "mapping_count is %zu, but mappings or descriptor_sizes is NULL",
                         request->mapping_count);
    if (request->mapping_count > 0)
        parameters.mappings =
            (struct spvd_bytes){ request->mappings,
                                 request->mapping_count * sizeof(*request->mappings) };
    if (spvd_request_has_sizes(request) && request->descriptor_sizes)
        parameters.descriptor_sizes = (struct spvd_bytes){ request->descriptor_sizes, SIZES_BYTES };

    struct spvd_buffer sorted = { 0 };
    int status = sort_bindings(request, &sorted, &parameters.bindings, error);
    if (status == SPVD_OK)
        spvd_fields_pack(fields, ARRAY_LEN(fields), &parameters, out, NULL);
    spvd_buffer_free(&sorted);
    return out->failed ? SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory") : status;
}

static bool is_string(struct spvd_bytes bytes)
{
    return bytes.size > 0 && strnlen(bytes.data, bytes.size) == bytes.size - 1;
}

int spvd_parameters_decode(struct spvd_bytes parameters, struct spvd_buffer *storage,
                           struct spvd_request *out, struct spvd_error *error)
{
    struct parameters got = { .request.struct_size = sizeof(struct spvd_request) };
    int unknown = spvd_fields_unpack(fields, ARRAY_LEN(fields), parameters, &got);
    if (unknown < 0 || !is_string(got.passes) ||
        (got.entry_point.data && !is_string(got.entry_point)) ||
        got.bindings.size % sizeof(struct spvd_binding) != 0 ||
        got.mappings.size % sizeof(struct spvd_mapping) != 0 ||
        got.descriptor_sizes.size !=
            (got.mappings.size || got.descriptor_sizes.size ? SIZES_BYTES : 0))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "the request's parameters are malformed");
    if (unknown > 0 || got.request.validation > SPVD_VALIDATE_OFF)
        return SPVD_FAIL(error, SPVD_ERROR_UNSUPPORTED,
                         "the request has an option that spvd " SPVD_VERSION " does not know");

    storage->size = 0;
    if (!spvd_buffer_append(storage, got.bindings.data, got.bindings.size) ||
        !spvd_buffer_append(storage, got.mappings.data, got.mappings.size) ||
        !spvd_buffer_append(storage, got.descriptor_sizes.data, got.descriptor_sizes.size))
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    *out = got.request;
    out->passes = got.passes.data;
    out->entry_point = got.entry_point.data;
    out->binding_count = got.bindings.size / sizeof(struct spvd_binding);
    out->bindings = out->binding_count > 0 ? (const void *)storage->data : NULL;
    out->mapping_count = got.mappings.size / sizeof(struct spvd_mapping);
    if (out->mapping_count > 0)
        out->mappings = (const void *)((const char *)storage->data + got.bindings.size);
    if (got.descriptor_sizes.size > 0)
        out->descriptor_sizes =
            (const void *)((const char *)storage->data + got.bindings.size + got.mappings.size);
    return SPVD_OK;
}

struct spvd_hash spvd_request_digest(struct spvd_bytes parameters, struct spvd_bytes code)
{
    return spvd_hash_join(spvd_hash_of(parameters), spvd_hash_of(code));
}

int spvd_request_shader_id(const struct spvd_request *request, uint64_t *out,
                           struct spvd_error *error)
{
    struct spvd_request plain = *request;
    plain.validation = SPVD_VALIDATE_ON;
    plain.flags &= ~((uint32_t)SPVD_REQUEST_EARLY_DESPITE_DISCARD | SPVD_REQUEST_ZERO_OUTPUTS |
                     SPVD_REQUEST_SUMMARY);
    struct spvd_buffer parameters = { 0 };
    int status = spvd_parameters_encode(&plain, &parameters, error);
    const struct spvd_hash digest = spvd_request_digest(
        spvd_buffer_bytes(&parameters), (struct spvd_bytes){ request->code, request->code_size });
    *out = spvd_hash_prefix(&digest);
    spvd_buffer_free(&parameters);
    return status;
}
