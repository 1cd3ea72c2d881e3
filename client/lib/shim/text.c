/* A report as a compiler would word it. */
#include <inttypes.h>
#include <spvd/heaps.h>
#include <string.h>

#include "client/lib/shim/fields.h"
#include "client/lib/shim/path.h"

#define INDENT "  "
#define MAX_SOURCE_BYTES 240

/* By SPIR-V's ExecutionModel. X, Y and Z stand for the words of an invocation's id, and U and V for
 * the last two as floats. The last row serves any other stage. */
static const struct stage_words {
    uint32_t model;
    const char *name, *invocation;
} stages[] = {
    { 0, "vertex", "vertex X of instance Y" },
    { 1, "tessellation-control", "invocation X of patch Y" },
    { 2, "tessellation-evaluation", "patch X at (U, V)" },
    { 3, "geometry", "invocation Y of primitive X" },
    { 4, "fragment", "pixel (X, Y)" },
    { 5, "compute", "invocation (X, Y, Z)" },
    { 5267, "task", "invocation (X, Y, Z)" },
    { 5268, "mesh", "invocation (X, Y, Z)" },
    { 5313, "ray-generation", "launch (X, Y, Z)" },
    { 5314, "intersection", "launch (X, Y, Z)" },
    { 5315, "any-hit", "launch (X, Y, Z)" },
    { 5316, "closest-hit", "launch (X, Y, Z)" },
    { 5317, "miss", "launch (X, Y, Z)" },
    { 5318, "callable", "launch (X, Y, Z)" },
    { 5364, "task", "invocation (X, Y, Z)" },
    { 5365, "mesh", "invocation (X, Y, Z)" },
    { UINT32_MAX, "unknown", "invocation (X, Y, Z)" },
};

static const struct stage_words *find_stage(uint32_t model)
{
    const struct stage_words *stage = stages;
    while (stage->model != model && stage->model != UINT32_MAX)
        stage++;
    return stage;
}

const char *spvd_stage_name(uint32_t stage)
{
    return find_stage(stage)->name;
}

static bool has_line(const struct spvd_report *report)
{
    return report->site && report->site->line != 0;
}

static void put_location(struct shim_writer *out, const struct spvd_report *report)
{
    const char *file = has_line(report) ? spvd_site_string(report->table, report->site->file) : "";
    if (*file)
        shim_put_escaped(out, file);
    else
        shim_put_format(out, "shader %016" PRIx64, report->shader_id);
    if (has_line(report))
        shim_put_format(out, ":%" PRIu32, report->site->line);
    if (has_line(report) && report->site->column != 0)
        shim_put_format(out, ":%" PRIu32, report->site->column);
    shim_put(out, ": ");
}

static void put_descriptor(struct shim_writer *out, const struct spvd_report *report)
{
    if (report->set == SPVD_NO_SET)
        shim_put(out,
                 report->binding == SPVD_SAMPLER_HEAP ? "the sampler heap" : "the resource heap");
    else
        shim_put_format(out, "set %" PRIu32 ", binding %" PRIu32, report->set, report->binding);
    if (report->index != 0 || (report->variable && report->variable->arrayed) ||
        report->kind == SPVD_REPORT_DESCRIPTOR_INDEX)
        shim_put_format(out, ", index %" PRIu32, report->index);
}

/* A coordinate from 0 to 1, in integers so that the locale has no say. */
static void put_coordinate(struct shim_writer *out, uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof(value));
    unsigned thousandths = value > 0 ? (unsigned)(MIN(value, 1.0f) * 1000 + 0.5f) : 0;
    shim_put_format(out, "%u.%03u", thousandths / 1000, thousandths % 1000);
}

static void put_invocation_id(struct shim_writer *out, uint32_t stage, const uint32_t id[3])
{
    for (const char *at = find_stage(stage)->invocation; *at; at++) {
        bool is_float = *at == 'U' || *at == 'V';
        uint32_t word = id[*at == 'X' ? 0 : *at == 'Y' || *at == 'U' ? 1 : 2];
        if (!strchr("XYZUV", *at))
            shim_put_bytes(out, at, 1);
        else if (word == SPVD_UNKNOWN_ID)
            shim_put(out, "?");
        else if (is_float)
            put_coordinate(out, word);
        else
            shim_put_format(out, "%" PRIu32, word);
    }
}

static bool is_key(const char *start, const char *key)
{
    return strncmp(start, key, strlen(key)) == 0 && strchr("}?", start[strlen(key)]);
}

static enum shim_type type_of(const struct spvd_report *report, const char *key)
{
    for (const struct shim_field *field = shim_kind_of(report->kind)->fields; field->key; field++)
        if (is_key(key, field->key))
            return field->type;
    return is_key(key, "text") ? SHIM_TEXT : is_key(key, "count") ? SHIM_COUNT : SHIM_NONE;
}

static void put_name(struct shim_writer *out, const struct spvd_report *report)
{
    if (!shim_has_path(report)) {
        shim_put(out, "a value");
        return;
    }
    shim_put(out, "`");
    shim_put_path(out, report);
    shim_put(out, "`");
}

static void put_subject(struct shim_writer *out, const struct spvd_report *report)
{
    static const char *const uses[] = { "use of ", "read of ", "write to ", "atomic on " };
    shim_put(out, uses[report->access < ARRAY_LEN(uses) ? report->access : SPVD_ACCESS_NONE]);
    if (shim_has_path(report)) {
        put_name(out, report);
    } else if (type_of(report, "address")) {
        shim_put_format(out, "address 0x%" PRIx64, report->address);
    } else if (type_of(report, "binding")) {
        put_descriptor(out, report);
    } else {
        shim_put(out, "an element");
    }
}

/* Returns the field's number, for the plural after it. */
static int64_t put_placeholder(struct shim_writer *out, const struct spvd_report *report,
                               const char *key, int64_t last_number)
{
    enum shim_type type = type_of(report, key);
    struct shim_value value = shim_value_of(report, type);
    if (is_key(key, "subject"))
        put_subject(out, report);
    else if (is_key(key, "name"))
        put_name(out, report);
    else if (is_key(key, "descriptor"))
        put_descriptor(out, report);
    else if (is_key(key, "phrase"))
        shim_put(out, shim_what_of(report).phrase);
    else if (is_key(key, "s"))
        shim_put(out, last_number == 1 ? "" : "s");
    else if (type == SHIM_OPERANDS)
        shim_put_operands(out, report);
    else if (type == SHIM_OTHER_INVOCATION)
        put_invocation_id(out, report->stage, report->other_invocation);
    else if (value.text)
        shim_put_escaped(out, value.text);
    else
        shim_put_format(out, type == SHIM_ADDRESS ? "0x%" PRIx64 : "%" PRId64, value.number);
    return value.number;
}

/* Expands a kind's message or details. */
static void put_template(struct shim_writer *out, const struct spvd_report *report, const char *at)
{
    bool is_shown = true;
    int64_t last_number = 0;
    for (; *at; at++) {
        if (*at == '[')
            is_shown = shim_value_of(report, type_of(report, at + 1)).number != 0;
        else if (*at == '|' || *at == ']')
            is_shown = *at == ']' || !is_shown;
        else if (is_shown && *at == '{')
            last_number = put_placeholder(out, report, at + 1, last_number);
        else if (is_shown)
            shim_put_bytes(out, at, 1);
        if (*at == '[' || *at == '{')
            at += strcspn(at, "}?");
    }
}

static void put_source(struct shim_writer *out, const struct spvd_report *report)
{
    const struct spvd_site *site = report->site;
    if (!site)
        return;
    const char *source = spvd_site_string(report->table, site->source);
    source += strspn(source, " \t");
    size_t length = strcspn(source, "\r\n");

    if (has_line(report) && length > 0) {
        shim_put_format(out, INDENT "%" PRIu32 " | ", site->line);
        shim_put_escaped_bytes(out, source, MIN(length, MAX_SOURCE_BYTES));
        shim_put(out, length > MAX_SOURCE_BYTES ? "...\n" : "\n");
    } else if (!has_line(report)) {
        const char *function = spvd_site_string(report->table, site->function);
        shim_put(out, INDENT);
        if (site->result_id != 0)
            shim_put_format(out, "%%%" PRIu32 " = ", site->result_id);
        shim_put_escaped(out, spvd_site_string(report->table, site->opcode));
        shim_put_format(out, " at word %" PRIu32 "%s", site->word_offset, *function ? " in " : "");
        shim_put_escaped(out, function);
        shim_put(out, "\n");
    }
}

static void put_other_site(struct shim_writer *out, const struct spvd_report *report,
                           const char *what)
{
    struct spvd_report other = *report;
    other.site = shim_other_site(report);
    if (!other.site || !what)
        return;
    shim_put(out, INDENT);
    if (has_line(&other))
        put_location(out, &other);
    shim_put_format(out, "%s here\n", what);
    put_source(out, &other);
}

static void put_invocation(struct shim_writer *out, const struct spvd_report *report)
{
    const uint32_t *id = report->invocation;
    shim_put_format(out, INDENT "%s shader", spvd_stage_name(report->stage));
    if ((id[0] & id[1] & id[2]) != SPVD_UNKNOWN_ID) {
        shim_put(out, ", ");
        put_invocation_id(out, report->stage, id);
    }
    if (report->count > 1)
        shim_put_format(out, "; %" PRIu64 " times in all", report->count);
    shim_put(out, "\n");
}

static void put_note(struct shim_writer *out, const struct spvd_note *note)
{
    if (!note->name || !note->value)
        return;
    shim_put(out, INDENT);
    for (const char *word = note->name;; word++) {
        size_t length = strcspn(word, "_");
        shim_put_escaped_bytes(out, word, length);
        word += length;
        if (*word == '\0')
            break;
        shim_put(out, " ");
    }
    shim_put(out, ": ");
    shim_put_escaped(out, note->value);
    shim_put(out, "\n");
}

static void put_message(struct shim_writer *out, const struct spvd_report *report)
{
    const char *text = report->text ? report->text : "";
    if (has_line(report))
        put_location(out, report);
    do {
        size_t length = strcspn(text, "\n");
        bool is_crlf = length > 0 && text[length] == '\n' && text[length - 1] == '\r';
        shim_put_escaped_bytes(out, text, length - is_crlf);
        shim_put(out, "\n");
        text += length + (text[length] == '\n');
    } while (*text);
}

size_t spvd_report_text(const struct spvd_report *report, const struct spvd_note *notes,
                        size_t note_count, char *buffer, size_t size)
{
    struct shim_writer out = { buffer, buffer ? size : 0, 0, SHIM_ESCAPE_TERMINAL };
    if (!report)
        return shim_finish(&out);
    const struct spvd_report whole = shim_read_report(report);
    report = &whole;
    if (report->kind == SPVD_REPORT_PRINTF) {
        put_message(&out, report);
        return shim_finish(&out);
    }

    const struct shim_kind *kind = shim_kind_of(report->kind);
    bool from_shader = shim_is_from_shader(report);
    if (from_shader)
        put_location(&out, report);
    shim_put_format(&out, "%s: ", shim_severity_name(report->severity));
    put_template(&out, report, kind->message);
    shim_put_format(&out, " [%s]\n", kind->name);
    put_source(&out, report);
    put_other_site(&out, report, kind->other);
    if (kind->details) {
        shim_put(&out, INDENT);
        put_template(&out, report, kind->details);
        shim_put(&out, report->robust ? "; left to the device's robust access\n" : "\n");
    }
    if (from_shader)
        put_invocation(&out, report);
    for (size_t i = 0; notes && i < note_count; i++)
        put_note(&out, &notes[i]);
    return shim_finish(&out);
}
