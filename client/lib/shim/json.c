#include "client/lib/shim/json.h"

#include <inttypes.h>
#include <string.h>

#include "client/lib/shim/fields.h"
#include "client/lib/shim/path.h"

bool shim_json_key(struct shim_object *object, const char *key)
{
    for (size_t i = 0; i < object->key_count; i++)
        if (strcmp(object->keys[i], key) == 0)
            return false;
    shim_put(&object->out, object->key_count == 0 ? "{\"" : ",\"");
    shim_put_escaped(&object->out, key);
    shim_put(&object->out, "\":");
    if (object->key_count < SHIM_MAX_KEYS)
        object->keys[object->key_count++] = key;
    return true;
}

void shim_json_number(struct shim_object *object, const char *key, int64_t value)
{
    if (shim_json_key(object, key))
        shim_put_format(&object->out, "%" PRId64, value);
}

void shim_json_string(struct shim_object *object, const char *key, const char *value)
{
    if (!key || !value || !shim_json_key(object, key))
        return;
    shim_put(&object->out, "\"");
    shim_put_escaped(&object->out, value);
    shim_put(&object->out, "\"");
}

static void add_site_string(struct shim_object *object, const char *key,
                            const struct spvd_report *report, spvd_string string)
{
    const char *text = spvd_site_string(report->table, string);
    if (*text)
        shim_json_string(object, key, text);
}

static void add_other_site(struct shim_object *object, const struct spvd_report *report,
                           const char *key)
{
    const struct spvd_site *other = shim_other_site(report);
    if (!other)
        return;
    if (other->line != 0) {
        shim_json_number(object, key, other->line);
        add_site_string(object, "other_file", report, other->file);
        add_site_string(object, "other_source", report, other->source);
    }
    shim_json_number(object, "other_word", other->word_offset);
}

static void add_operands(struct shim_object *object, const struct spvd_report *report,
                         const char *key)
{
    if (report->operand_count == 0 || !shim_json_key(object, key))
        return;
    shim_put(&object->out, "\"");
    shim_put_operands(&object->out, report);
    shim_put(&object->out, "\"");
}

static void add_invocation(struct shim_object *object, const char *key, const uint32_t id[3])
{
    if (shim_json_key(object, key))
        shim_put_format(&object->out, "[%" PRIu32 ",%" PRIu32 ",%" PRIu32 "]", id[0], id[1], id[2]);
}

static void add_any_descriptor(struct shim_object *object, const struct spvd_report *report)
{
    static const struct shim_field fields[] = { SHIM_DESCRIPTOR };
    for (size_t i = 0; report->variable && i < ARRAY_LEN(fields); i++)
        shim_json_number(object, fields[i].key, shim_value_of(report, fields[i].type).number);
}

static void add_field(struct shim_object *object, const struct spvd_report *report,
                      struct shim_field field)
{
    struct shim_value value = shim_value_of(report, field.type);
    if (value.text)
        shim_json_string(object, field.key, value.text);
    else if (field.type == SHIM_OTHER_SITE)
        add_other_site(object, report, field.key);
    else if (field.type == SHIM_OPERANDS)
        add_operands(object, report, field.key);
    else if (field.type == SHIM_OTHER_INVOCATION)
        add_invocation(object, field.key, report->other_invocation);
    else if (field.type == SHIM_ANY_DESCRIPTOR)
        add_any_descriptor(object, report);
    else if (field.type == SHIM_ADDRESS && shim_json_key(object, field.key))
        shim_put_format(&object->out, "\"0x%" PRIx64 "\"", report->address);
    else if (field.type < SHIM_ENDED)
        shim_json_number(object, field.key, value.number);
    else if ((value.number || field.type == SHIM_ENDED) && shim_json_key(object, field.key))
        shim_put(&object->out, value.number ? "true" : "false");
}

static void add_origin(struct shim_object *object, const struct spvd_report *report)
{
    shim_json_string(object, "stage", spvd_stage_name(report->stage));
    add_invocation(object, "invocation", report->invocation);
    if (report->site && report->site->line != 0) {
        shim_json_string(object, "file", spvd_site_string(report->table, report->site->file));
        shim_json_number(object, "line", report->site->line);
    }
}

static void add_extras(struct shim_object *object, const struct spvd_report *report)
{
    const struct spvd_site *site = report->site;
    if (shim_has_path(report) && shim_json_key(object, "path")) {
        shim_put(&object->out, "\"");
        shim_put_path(&object->out, report);
        shim_put(&object->out, "\"");
    }
    if (site && report->kind != SPVD_REPORT_PRINTF) {
        if (site->line != 0 && site->column != 0)
            shim_json_number(object, "column", site->column);
        add_site_string(object, "source", report, site->source);
        add_site_string(object, "function", report, site->function);
        add_site_string(object, "opcode", report, site->opcode);
        shim_json_number(object, "word", site->word_offset);
    }
    if (shim_json_key(object, "shader"))
        shim_put_format(&object->out, "\"%016" PRIx64 "\"", report->shader_id);
    shim_json_number(object, "command", report->command);
}

size_t spvd_report_json(const struct spvd_report *report, const struct spvd_note *notes,
                        size_t note_count, char *buffer, size_t size)
{
    struct shim_object object = { .out = { buffer, buffer ? size : 0, 0, SHIM_ESCAPE_JSON } };
    if (!report)
        return shim_finish(&object.out);
    const struct spvd_report whole = shim_read_report(report);
    report = &whole;

    bool from_shader = shim_is_from_shader(report);
    shim_json_string(&object, "kind", spvd_report_kind_name(report->kind));
    for (const struct shim_field *field = shim_kind_of(report->kind)->fields; field->key; field++)
        add_field(&object, report, *field);
    shim_json_string(&object, "text", report->text);
    add_field(&object, report, (struct shim_field){ "merged", SHIM_MERGED });
    if (spvd_report_is_fault(report->kind) || !from_shader)
        shim_json_number(&object, "count", (int64_t)report->count);
    if (from_shader)
        add_origin(&object, report);
    if (report->severity != SPVD_SEVERITY_NONE)
        shim_json_string(&object, "severity", shim_severity_name(report->severity));
    if (report->pid != 0)
        shim_json_number(&object, "pid", report->pid);
    for (size_t i = 0; notes && i < note_count; i++)
        shim_json_string(&object, notes[i].name, notes[i].value);
    if (from_shader)
        add_extras(&object, report);
    shim_put(&object.out, "}\n");
    return shim_finish(&object.out);
}
