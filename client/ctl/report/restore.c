#include "client/ctl/report/restore.h"

#include <stdlib.h>
#include <string.h>

#include "client/ctl/json.h"
#include "client/ctl/report/memory.h"
#include "client/lib/shim/fields.h"
#include "client/run/patterns.h"
#include "common/error.h"

/* A site table with just what one report refers to. Its strings follow it. */
struct small_table {
    struct spvd_site_table header;
    struct spvd_site site, other;
    struct spvd_variable variable;
    uint32_t stride;
};

static uint32_t word_of(const json_t *record, const char *key)
{
    return (uint32_t)number_of(record, key);
}

static uint32_t kind_named(const char *name)
{
    for (uint32_t kind = 1; kind < MOST_KINDS; kind++)
        if (strcmp(shim_kind_of(kind)->name, name) == 0 && shim_kind_of(kind) != shim_kind_of(0))
            return kind;
    return 0;
}

static uint32_t stage_named(const char *name)
{
    for (uint32_t model = 0; model <= LAST_EXTENSION_MODEL;
         model = model + 1 == CORE_MODELS ? FIRST_EXTENSION_MODEL : model + 1)
        if (strcmp(spvd_stage_name(model), name) == 0)
            return model;
    return UINT32_MAX;
}

static bool check_numbers(const json_t *record, struct spvd_error *error)
{
    static const struct {
        const char *key;
        bool is_signed;
    } numbers[] = {
        { "count", false },     { "line", false }, { "other_line", false },
        { "column", false },    { "word", false }, { "other_word", false },
        { "binding", false },   { "size", false }, { "location", false },
        { "alignment", false }, { "set", true },   { "index", true },
        { "offset", true },     { "limit", true }, { "texel", true },
        { "coordinate", true }, { "value", true },
    };
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
        const json_t *value = json_object_get(record, numbers[i].key);
        if (value &&
            (!json_is_integer(value) || (!numbers[i].is_signed && json_integer_value(value) < 0)))
            return SPVD_FAIL(error, false, "%s must be a whole number", numbers[i].key);
    }
    return true;
}

bool report_check_record(const json_t *record, struct spvd_error *error)
{
    const char *kind = text_of(record, "kind"), *severity = text_of(record, "severity");
    const bool has_severity = json_object_get(record, "severity");
    if (has_severity && strcmp(severity, "error") != 0 && strcmp(severity, "warning") != 0)
        return SPVD_FAIL(error, false, "severity must be error or warning");
    if (!has_severity && strcmp(kind, "summary") != 0 && kind_named(kind) == 0)
        return SPVD_FAIL(error, false, "'%.100s' is no kind of record that spvd writes", kind);
    if (json_object_get(record, "stage") && stage_named(text_of(record, "stage")) == UINT32_MAX)
        return SPVD_FAIL(error, false, "'%.100s' is no stage", text_of(record, "stage"));
    return check_numbers(record, error);
}

static uint32_t access_named(const char *name)
{
    return strcmp(name, "write") == 0    ? SPVD_ACCESS_WRITE
           : strcmp(name, "atomic") == 0 ? SPVD_ACCESS_ATOMIC
                                         : SPVD_ACCESS_READ;
}

/* For the kinds whose records do not name their access. */
static uint32_t access_of_opcode(const char *opcode)
{
    return strcmp(opcode, "OpLoad") == 0    ? SPVD_ACCESS_READ
           : strcmp(opcode, "OpStore") == 0 ? SPVD_ACCESS_WRITE
                                            : SPVD_ACCESS_NONE;
}

/* The three kinds of unwritten output share a name, and differ in their stage and severity. */
static uint32_t what_named(const struct spvd_report *report, const char *name)
{
    if (report->kind == SPVD_REPORT_UNINITIALIZED && strcmp(name, "output") == 0)
        return report->severity == SPVD_SEVERITY_WARNING  ? SPVD_MEMORY_OUTPUT_MAYBE_USED
               : report->stage == stage_named("fragment") ? SPVD_MEMORY_FRAGMENT_OUTPUT
                                                          : SPVD_MEMORY_OUTPUT;
    const struct shim_kind *kind = shim_kind_of(report->kind);
    for (uint32_t what = 0; what < ARRAY_LEN(kind->whats); what++)
        if (kind->whats[what].name && strcmp(kind->whats[what].name, name) == 0)
            return what;
    return 0;
}

static void read_invocation(const json_t *list, uint32_t id[3])
{
    for (size_t i = 0; i < 3; i++) {
        const json_t *number = json_array_get(list, i);
        id[i] = number ? (uint32_t)json_integer_value(number) : SPVD_UNKNOWN_ID;
    }
}

/* From text such as "1, 6 and 0". */
static void read_operands(const char *text, struct spvd_report *report)
{
    while (report->operand_count < ARRAY_LEN(report->operands)) {
        char *end;
        const float value = strtof(text, &end);
        if (end == text)
            return;
        report->operands[report->operand_count++] = value;
        text = end + (strncmp(end, " and", 4) == 0 ? 4 : *end == ',');
    }
}

/* The inverse of shim_value_of(). False for a field that a report does not hold as such. */
static bool read_field(const json_t *record, struct shim_field field, struct spvd_report *report,
                       struct small_table *table)
{
    const json_t *value = json_object_get(record, field.key);
    const json_int_t number = json_integer_value(value);
    const char *text = text_of(record, field.key);
    switch (field.type) {
    case SHIM_ACCESS:
        report->access = access_named(text);
        return true;
    case SHIM_OTHER_ACCESS:
        table->other.access = access_named(text);
        return true;
    case SHIM_LOCATION:
        report->index = (uint32_t)number;
        return true;
    case SHIM_ELEMENT_COUNT:
    case SHIM_BOUND:
    case SHIM_LIMIT:
        report->limit = (uint64_t)number;
        return true;
    case SHIM_BYTE_OFFSET:
    case SHIM_POSITION:
    case SHIM_UNSIGNED:
        report->offset = number;
        return true;
    case SHIM_BYTE_COUNT:
        report->size = (uint32_t)number;
        return true;
    case SHIM_WHAT:
        report->what = what_named(report, text);
        return true;
    case SHIM_ADDRESS:
        report->address = strtoull(text, NULL, 16);
        return true;
    case SHIM_ALIGNMENT:
        report->alignment = (uint32_t)number;
        return true;
    case SHIM_OPERANDS:
        read_operands(text, report);
        return true;
    case SHIM_MEMORY:
        table->site.flags |= strcmp(text, "shared") == 0  ? SPVD_SITE_SHARED
                             : strcmp(text, "image") == 0 ? SPVD_SITE_IMAGE
                                                          : 0;
        return true;
    case SHIM_OTHER_INVOCATION:
        read_invocation(value, report->other_invocation);
        return true;
    case SHIM_ENDED:
        report->ended = json_is_true(value);
        return true;
    case SHIM_NULL:
        report->null_pointer = json_is_true(value);
        return true;
    case SHIM_ROUNDED:
        table->site.flags |= json_is_true(value) ? SPVD_SITE_LIMIT_ROUNDED : 0;
        return true;
    case SHIM_CLAMPED:
        /* With a stride of 1, an offset counts as exact unless it is -1 of a wide index. */
        table->site.flags |= SPVD_SITE_WHERE_IS_INDEX;
        table->site.detail_count = table->stride = 1;
        if (json_is_true(value)) {
            table->site.flags |= SPVD_SITE_WIDE_INDEX;
            report->offset = -1;
        }
        return true;
    default:
        return false;
    }
}

static spvd_string add_string(struct spvd_buffer *table, const json_t *record, const char *key)
{
    const size_t offset = table->size - sizeof(struct small_table);
    const char *text = text_of(record, key);
    must_append(table, text, strlen(text) + 1);
    return (spvd_string)offset;
}

static void read_sites(const json_t *record, struct small_table *table, struct spvd_buffer *bytes)
{
    table->site.line = word_of(record, "line");
    table->site.column = word_of(record, "column");
    table->site.word_offset = word_of(record, "word");
    table->site.file = add_string(bytes, record, "file");
    table->site.source = add_string(bytes, record, "source");
    table->site.function = add_string(bytes, record, "function");
    table->site.opcode = add_string(bytes, record, "opcode");
    table->site.path = add_string(bytes, record, "path");
    table->other.line = word_of(record, "other_line");
    table->other.word_offset = word_of(record, "other_word");
    table->other.file = add_string(bytes, record, "other_file");
    table->other.source = add_string(bytes, record, "other_source");
    table->other.variable = SPVD_NO_VARIABLE;
}

static void read_descriptor(const json_t *record, struct spvd_report *report,
                            struct spvd_variable *variable)
{
    report->set = word_of(record, "set");
    report->binding = word_of(record, "binding");
    report->index = word_of(record, "index");
    const char *path = text_of(record, "path");
    variable->arrayed = strncmp(path + strcspn(path, ".["), "[0]", 3) == 0;
}

static void build_table(const json_t *record, struct small_table *table, struct restored *out)
{
    must_append(&out->table, table, sizeof(*table));
    must_append(&out->table, "", 1);
    read_sites(record, table, &out->table);
    const bool has_descriptor = json_object_get(record, "binding");
    if (!out->report.access)
        out->report.access = access_of_opcode(text_of(record, "opcode"));
    if (has_descriptor)
        read_descriptor(record, &out->report, &table->variable);
    table->header = (struct spvd_site_table){
        .sites = { offsetof(struct small_table, site), 2, sizeof(struct spvd_site) },
        .details = { offsetof(struct small_table, stride), 1, sizeof(uint32_t) },
        .strings = { sizeof(*table), (uint32_t)(out->table.size - sizeof(*table)), 1 },
    };
    const struct small_table *kept = memcpy(out->table.data, table, sizeof(*table));
    out->report.table = &kept->header;
    out->report.site = table->site.line || json_object_get(record, "word") ? &kept->site : NULL;
    out->report.variable = has_descriptor ? &kept->variable : NULL;
    out->report.other_site = table->other.line || json_object_get(record, "other_word") ? 2 : 0;
}

static bool is_among(const char *key, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

/* Any text that the report does not hold itself was a note. */
static void read_notes(const json_t *record, const char *const *fields, size_t field_count,
                       struct restored *out)
{
    static const char *const held[] = { "kind",   "text",   "stage",      "severity",
                                        "file",   "source", "other_file", "other_source",
                                        "opcode", "path",   "function",   "shader" };
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)record, key, value)
        if (json_is_string(value) && out->note_count < RESTORED_NOTES &&
            !is_among(key, held, ARRAY_LEN(held)) && !is_among(key, fields, field_count))
            out->notes[out->note_count++] = (struct spvd_note){ key, json_string_value(value) };
}

void report_restore(const json_t *record, struct restored *out)
{
    const char *severity = text_of(record, "severity");
    *out =
        (struct restored){ .report = {
                               .struct_size = sizeof(struct spvd_report),
                               .kind = kind_named(text_of(record, "kind")),
                               .count = json_object_get(record, "count")
                                            ? (uint64_t)number_of(record, "count")
                                            : 1,
                               .shader_id = strtoull(text_of(record, "shader"), NULL, 16),
                               .stage = stage_named(text_of(record, "stage")),
                               .robust = json_is_true(json_object_get(record, "robust")),
                               .text = json_string_value(json_object_get(record, "text")),
                               .severity = !*severity                       ? SPVD_SEVERITY_NONE
                                           : strcmp(severity, "error") == 0 ? SPVD_SEVERITY_ERROR
                                                                            : SPVD_SEVERITY_WARNING,
                           } };
    struct spvd_report *report = &out->report;
    read_invocation(json_object_get(record, "invocation"), report->invocation);

    const struct shim_kind *kind = shim_kind_of(report->kind);
    struct small_table table = { 0 };
    const char *fields[ARRAY_LEN(kind->fields)];
    size_t field_count = 0;
    for (const struct shim_field *field = kind->fields; field->key; field++)
        if (read_field(record, *field, report, &table))
            fields[field_count++] = field->key;
    if (json_object_get(record, "stage"))
        build_table(record, &table, out);
    read_notes(record, fields, field_count, out);
    /* Release 0.1 wrote no severity. */
    *report = shim_read_report(report);
}

void restored_drop_source(struct restored *restored)
{
    struct small_table *table = (void *)restored->table.data;
    if (table)
        table->site.source = table->other.source = 0;
}

void restored_free(struct restored *restored)
{
    spvd_buffer_free(&restored->table);
}
