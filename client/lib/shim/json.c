/* A report as one line of JSON. */
#include <inttypes.h>
#include <string.h>

#include "client/lib/shim/wording.h"

#define MAX_KEYS 64

struct object {
    struct shim_writer out;
    const char *keys[MAX_KEYS];
    size_t key_count;
};

/* The first use of a key wins, so that no note can replace a field that scripts rely on. */
static bool begin_field(struct object *object, const char *key)
{
    for (size_t i = 0; i < object->key_count; i++)
        if (strcmp(object->keys[i], key) == 0)
            return false;
    shim_put(&object->out, object->key_count == 0 ? "{\"" : ",\"");
    shim_put_escaped(&object->out, key);
    shim_put(&object->out, "\":");
    if (object->key_count < MAX_KEYS)
        object->keys[object->key_count++] = key;
    return true;
}

static void add_number(struct object *object, const char *key, int64_t value)
{
    if (begin_field(object, key))
        shim_put_format(&object->out, "%" PRId64, value);
}

static void add_string(struct object *object, const char *key, const char *value)
{
    if (!key || !value || !begin_field(object, key))
        return;
    shim_put(&object->out, "\"");
    shim_put_escaped(&object->out, value);
    shim_put(&object->out, "\"");
}

static void add_if_true(struct object *object, const char *key, bool value)
{
    if (value && begin_field(object, key))
        shim_put(&object->out, "true");
}

static void add_site_string(struct object *object, const char *key,
                            const struct spvd_report *report, spvd_string string)
{
    const char *text = spvd_site_string(report->table, string);
    if (*text)
        add_string(object, key, text);
}

static void add_descriptor(struct object *object, const struct spvd_report *report)
{
    add_number(object, "set", report->set);
    add_number(object, "binding", report->binding);
    add_number(object, "index", report->index);
}

static void add_fields_of_kind(struct object *object, const struct spvd_report *report)
{
    switch (report->kind) {
    case SPVD_REPORT_DESCRIPTOR_INDEX:
        add_descriptor(object, report);
        add_number(object, "limit", (int64_t)report->limit);
        break;
    case SPVD_REPORT_DESCRIPTOR_UNWRITTEN:
    case SPVD_REPORT_DESCRIPTOR_DESTROYED:
    case SPVD_REPORT_DESCRIPTOR_MISMATCH:
    case SPVD_REPORT_DESCRIPTOR_USED:
        add_descriptor(object, report);
        break;
    case SPVD_REPORT_BUFFER_BOUNDS:
        add_string(object, "access", shim_access_name(report->access));
        add_descriptor(object, report);
        add_number(object, "offset", report->offset);
        add_number(object, "size", report->size);
        add_number(object, "limit", (int64_t)report->limit);
        break;
    case SPVD_REPORT_TEXEL_BOUNDS:
        add_string(object, "access", shim_access_name(report->access));
        add_descriptor(object, report);
        add_number(object, "texel", report->offset);
        add_number(object, "limit", (int64_t)report->limit);
        break;
    case SPVD_REPORT_ADDRESS_RANGE:
    case SPVD_REPORT_ADDRESS_ALIGNMENT:
        add_string(object, "access", shim_access_name(report->access));
        if (begin_field(object, "address"))
            shim_put_format(&object->out, "\"0x%" PRIx64 "\"", report->address);
        add_number(object, "size", report->size);
        if (report->kind == SPVD_REPORT_ADDRESS_ALIGNMENT)
            add_number(object, "alignment", report->alignment);
        break;
    case SPVD_REPORT_LOCAL_BOUNDS:
        add_string(object, "access", shim_access_name(report->access));
        add_number(object, "index", report->offset);
        add_number(object, "limit", (int64_t)report->limit);
        break;
    case SPVD_REPORT_IMAGE_BOUNDS:
        add_string(object, "access", shim_access_name(report->access));
        add_descriptor(object, report);
        add_string(object, "what", shim_what_of(report).name);
        add_number(object, "coordinate", report->offset);
        add_number(object, "limit", (int64_t)report->limit);
        break;
    case SPVD_REPORT_ARITHMETIC:
        add_string(object, "what", shim_what_of(report).name);
        break;
    case SPVD_REPORT_LOOP_LIMIT:
        add_number(object, "limit", (int64_t)report->limit);
        if (begin_field(object, "ended"))
            shim_put(&object->out, report->ended ? "true" : "false");
        break;
    default:
        break;
    }
    add_string(object, "text", report->text);
    add_if_true(object, "robust", report->robust);
    add_if_true(object, "merged", report->merged);
    add_if_true(object, "null", report->null_pointer);
    add_if_true(object, "near_null", shim_is_near_null(report));
    if (report->kind == SPVD_REPORT_BUFFER_BOUNDS && report->site) {
        add_if_true(object, "limit_rounded", report->site->flags & SPVD_SITE_LIMIT_ROUNDED);
        add_if_true(object, "offset_clamped", !shim_offset_is_exact(report));
    }
    if (spvd_report_is_fault(report->kind) || report->kind == SPVD_REPORT_DROPPED)
        add_number(object, "count", (int64_t)report->count);
}

static void add_origin(struct object *object, const struct spvd_report *report)
{
    add_string(object, "stage", spvd_stage_name(report->stage));
    if (begin_field(object, "invocation"))
        shim_put_format(&object->out, "[%" PRIu32 ",%" PRIu32 ",%" PRIu32 "]",
                        report->invocation[0], report->invocation[1], report->invocation[2]);
    if (report->site && report->site->line != 0) {
        add_string(object, "file", spvd_site_string(report->table, report->site->file));
        add_number(object, "line", report->site->line);
    }
}

static void add_extras(struct object *object, const struct spvd_report *report)
{
    const struct spvd_site *site = report->site;
    if (shim_has_path(report) && begin_field(object, "path")) {
        shim_put(&object->out, "\"");
        shim_put_path(&object->out, report);
        shim_put(&object->out, "\"");
    }
    if (site && report->kind != SPVD_REPORT_PRINTF) {
        if (site->line != 0 && site->column != 0)
            add_number(object, "column", site->column);
        add_site_string(object, "source", report, site->source);
        add_site_string(object, "function", report, site->function);
        add_site_string(object, "opcode", report, site->opcode);
        add_number(object, "word", site->word_offset);
    }
    if (begin_field(object, "shader"))
        shim_put_format(&object->out, "\"%016" PRIx64 "\"", report->shader_id);
    add_number(object, "command", report->command);
}

size_t spvd_report_json(const struct spvd_report *report, const struct spvd_note *notes,
                        size_t note_count, char *buffer, size_t size)
{
    struct object object = { .out = { buffer, buffer ? size : 0, 0, SHIM_ESCAPE_JSON } };
    if (!report)
        return shim_finish(&object.out);
    const struct spvd_report whole = shim_read_report(report);
    report = &whole;

    bool from_shader = report->kind != SPVD_REPORT_DROPPED;
    add_string(&object, "kind", spvd_report_kind_name(report->kind));
    add_fields_of_kind(&object, report);
    if (from_shader)
        add_origin(&object, report);
    if (report->severity != SPVD_SEVERITY_NONE)
        add_string(&object, "severity", shim_severity_name(report->severity));
    if (report->pid != 0)
        add_number(&object, "pid", report->pid);
    for (size_t i = 0; notes && i < note_count; i++)
        add_string(&object, notes[i].name, notes[i].value);
    if (from_shader)
        add_extras(&object, report);
    shim_put(&object.out, "}\n");
    return shim_finish(&object.out);
}
