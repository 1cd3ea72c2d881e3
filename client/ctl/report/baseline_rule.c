#include "client/ctl/report/baseline_rule.h"

#include <string.h>

#include "client/ctl/report/memory.h"
#include "client/ctl/report/paths.h"
#include "client/lib/shim/kinds.h"
#include "client/run/patterns.h"
#include "client/run/rule_fields.h"
#include "common/utf8.h"

/* A report has this for each byte that was not UTF-8. */
#define REPLACEMENT_CHARACTER 0xfffd

/* Well below RULE_VALUE_SIZE, at which a value is cut. */
enum { MOST_PATTERN_BYTES = 400 };

static bool needs_backslash(uint32_t c, bool is_at_an_end)
{
    if (c >= 0x80)
        return c == 0xa0 || c == 0xfeff || (c >= 0x2018 && c <= 0x201d);
    return strchr("\\*?[,\" ", (int)c) || (is_at_an_end && strchr("'`;", (int)c));
}

static void put_text(struct spvd_buffer *out, const char *text)
{
    must_append(out, text, strlen(text));
}

/* What a line of the file cannot hold becomes a star. */
static void put_literal(struct spvd_buffer *out, const char *text)
{
    const size_t size = strlen(text);
    bool follows_star = false;
    for (size_t at = 0; at < size;) {
        uint32_t c;
        const size_t length = spvd_utf8_read(text + at, size - at, &c);
        const bool is_star = length == 0 || spvd_is_control(c) || c == REPLACEMENT_CHARACTER ||
                             at >= MOST_PATTERN_BYTES;
        if (is_star) {
            put_text(out, follows_star ? "" : "*");
        } else {
            put_text(out, needs_backslash(c, at == 0 || at + length == size) ? "\\" : "");
            must_append(out, text + at, length);
        }
        follows_star = is_star;
        at += MAX(length, 1);
    }
}

/* The pattern is wildcards and then text, taken literally. */
static void put_word(struct spvd_buffer *out, enum rule_field field, const char *wildcards,
                     const char *text)
{
    put_text(out, out->size > 0 ? " " : "");
    put_text(out, rule_field_names[field]);
    put_text(out, "=");
    put_text(out, wildcards);
    put_literal(out, text);
}

static bool has(const struct rule_values *values, enum rule_field field)
{
    return values->of[field] && *values->of[field];
}

static void put_field(struct spvd_buffer *out, const struct rule_values *values,
                      enum rule_field field)
{
    if (has(values, field))
        put_word(out, field, "", values->of[field]);
}

/* The checkout lies elsewhere on another machine. */
static void put_file(struct spvd_buffer *out, const char *file)
{
    const char *below = path_below_here(file);
    put_word(out, FIELD_FILE, below ? "*/" : "", below ? below : file);
}

/* A path of a module without names has only the numbers of members. */
static bool has_named_path(const struct rule_values *values)
{
    const char *path = values->of[FIELD_PATH];
    return path && path[strspn(path, ".[]0123456789")];
}

/* Nearly every shader has a function called main. */
static bool has_lasting_name(const struct rule_values *values)
{
    return has(values, FIELD_FILE) || has(values, FIELD_MODULE) || has_named_path(values) ||
           (has(values, FIELD_FUNCTION) && strcmp(values->of[FIELD_FUNCTION], "main") != 0);
}

static void put_site(struct spvd_buffer *out, const struct rule_values *values)
{
    const bool is_race = values->of[FIELD_OTHER_WORD];
    if (!has_lasting_name(values)) {
        put_field(out, values, FIELD_HASH);
        put_field(out, values, FIELD_WORD);
        put_field(out, values, FIELD_OTHER_WORD);
        put_field(out, values, FIELD_SET);
        put_field(out, values, FIELD_BINDING);
        return;
    }
    if (has(values, FIELD_FILE))
        put_file(out, values->of[FIELD_FILE]);
    else
        put_field(out, values, FIELD_MODULE);
    if (!has(values, FIELD_SOURCE))
        put_field(out, values, FIELD_FUNCTION);
    if (!has(values, FIELD_SOURCE) || !has_named_path(values)) {
        put_field(out, values, FIELD_SET);
        put_field(out, values, FIELD_BINDING);
    }
    put_field(out, values, FIELD_OPCODE);
    put_field(out, values, FIELD_PATH);
    put_field(out, values, FIELD_SOURCE);
    if (is_race)
        put_word(out, FIELD_OTHER_SOURCE, has(values, FIELD_OTHER_SOURCE) ? "" : "*",
                 values->of[FIELD_OTHER_SOURCE]);
}

/* The layer calls a resource without a name by its handle, which differs from run to run. */
static void put_resource(struct spvd_buffer *out, const struct rule_values *values)
{
    static const char *const unnamed[][2] = { { "VkBuffer 0x", "VkBuffer?0x*" },
                                              { "VkImage 0x", "VkImage?0x*" } };
    for (size_t i = 0; has(values, FIELD_RESOURCE) && i < ARRAY_LEN(unnamed); i++) {
        if (strncmp(values->of[FIELD_RESOURCE], unnamed[i][0], strlen(unnamed[i][0])) == 0) {
            put_word(out, FIELD_RESOURCE, unnamed[i][1], "");
            return;
        }
    }
    put_field(out, values, FIELD_RESOURCE);
}

char *baseline_rule(const struct restored *fault)
{
    const struct spvd_report *report = &fault->report;
    if (report->kind == 0 || report->kind == SPVD_REPORT_DROPPED)
        return NULL;
    struct rule_values values;
    rule_values_read(&values, report, fault->notes, fault->note_count);
    struct spvd_buffer out = { 0 };
    put_field(&out, &values, FIELD_KIND);
    if (report->severity == SPVD_SEVERITY_WARNING)
        put_field(&out, &values, FIELD_SEVERITY);
    if (report->table && matches_a_stage(values.of[FIELD_STAGE]))
        put_field(&out, &values, FIELD_STAGE);
    if (report->site)
        put_site(&out, &values);
    else if (report->table)
        put_field(&out, &values, FIELD_HASH);
    /* Of a shader's own fault, these depend on the invocation and the command that came first. */
    if (shim_kind_of(report->kind)->may_lack_shader) {
        put_field(&out, &values, FIELD_WHAT);
        put_field(&out, &values, FIELD_ACTION);
        put_field(&out, &values, FIELD_OTHER_ACTION);
        if (!report->site)
            put_field(&out, &values, FIELD_PIPELINE);
        put_resource(&out, &values);
    }
    must_append(&out, "", 1);
    return (char *)out.data;
}
