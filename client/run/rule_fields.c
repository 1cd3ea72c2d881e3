#include "rule_fields.h"

#include "client/lib/shim/fields.h"
#include "client/lib/shim/path.h"
#include "common/hash.h"
#include "settings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *const rule_field_names[FIELD_COUNT] = {
    "kind",    "severity", "what",     "stage",  "file",   "line",         "function",     "set",
    "binding", "path",     "opcode",   "word",   "source", "other_word",   "other_source", "shader",
    "hash",    "module",   "pipeline", "labels", "action", "other_action", "resource",
};

/* There are RULE_VALUE_SIZE bytes of it. */
static char *next_room(struct rule_values *values)
{
    return values->room + values->room_used;
}

static const char *keep_room(struct rule_values *values)
{
    const char *text = next_room(values);
    values->room_used += strlen(text) + 1;
    return text;
}

PRINTF_LIKE(2, 3) static const char *formatted(struct rule_values *values, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next_room(values), RULE_VALUE_SIZE, format, arguments);
    va_end(arguments);
    return keep_room(values);
}

static const char *bare_source(struct rule_values *values, const char *line)
{
    char *out = next_room(values), *end = out + RULE_VALUE_SIZE - 1;
    for (bool is_quoted = false; *line && out < end; line++) {
        is_quoted ^= *line == '"';
        if (!is_quoted && line[0] == '/' && line[1] == '/')
            break;
        if (!strchr(" \t\r\n", *line))
            *out++ = *line;
    }
    *out = '\0';
    return keep_room(values);
}

static const char *bare_path(struct rule_values *values, const struct spvd_report *report)
{
    char whole[2 * RULE_VALUE_SIZE];
    struct shim_writer writer = { whole, sizeof(whole), 0, SHIM_ESCAPE_TERMINAL };
    shim_put_path(&writer, report);
    shim_finish(&writer);
    char *out = next_room(values), *end = out + RULE_VALUE_SIZE - 1;
    for (const char *at = whole; *at && out < end; at++) {
        *out++ = *at;
        if (*at == '[')
            at += strspn(at + 1, "-0123456789");
    }
    *out = '\0';
    return keep_room(values);
}

static uint64_t hash_text(const char *text)
{
    const struct spvd_hash hash = spvd_hash_of((struct spvd_bytes){ text, strlen(text) });
    return spvd_hash_prefix(&hash);
}

static uint32_t place_of(const struct spvd_report *report, const struct spvd_site *site,
                         const char *module_hash)
{
    if (!site)
        return 0;
    const uint64_t parts[] = {
        hash_text(site->line ? spvd_site_string(report->table, site->file) : module_hash),
        site->line ? site->line : site->word_offset,
    };
    const struct spvd_hash hash = spvd_hash_of((struct spvd_bytes){ parts, sizeof(parts) });
    return (uint32_t)spvd_hash_prefix(&hash);
}

static const struct spvd_site *rival_of(const struct spvd_report *report)
{
    return report->kind == SPVD_REPORT_DATA_RACE ? shim_other_site(report) : NULL;
}

static void read_sites(struct rule_values *values, const struct spvd_report *report)
{
    const struct spvd_site *site = report->site, *rival = rival_of(report);
    const char **of = values->of;
    of[FIELD_LINE] = formatted(values, "%" PRIu32, site ? site->line : 0);
    if (site) {
        of[FIELD_FILE] = spvd_site_string(report->table, site->file);
        of[FIELD_FUNCTION] = spvd_site_string(report->table, site->function);
        of[FIELD_OPCODE] = spvd_site_string(report->table, site->opcode);
        of[FIELD_WORD] = formatted(values, "%" PRIu32, site->word_offset);
        of[FIELD_SOURCE] = bare_source(values, spvd_site_string(report->table, site->source));
    }
    if (rival) {
        of[FIELD_OTHER_WORD] = formatted(values, "%" PRIu32, rival->word_offset);
        of[FIELD_OTHER_SOURCE] =
            bare_source(values, spvd_site_string(report->table, rival->source));
    }
    const char *hash = of[FIELD_HASH] ? of[FIELD_HASH] : "";
    const uint32_t place = place_of(report, site, hash) + place_of(report, rival, hash);
    values->place = place ? place : 1;
}

static void read_notes(struct rule_values *values, const struct spvd_note *notes, size_t note_count)
{
    const char **of = values->of;
    for (size_t field = FIELD_HASH; field < FIELD_COUNT; field++)
        for (size_t i = 0; i < note_count; i++)
            if (strcmp(notes[i].name, rule_field_names[field]) == 0)
                of[field] = notes[i].value;
    for (size_t field = FIELD_ACTION; field <= FIELD_OTHER_ACTION; field++)
        if (of[field])
            of[field] = formatted(values, "%.*s", (int)strcspn(of[field], " ,"), of[field]);
}

void rule_values_read(struct rule_values *out, const struct spvd_report *report,
                      const struct spvd_note *notes, size_t note_count)
{
    const char **of = memset(out->of, 0, sizeof(out->of));
    out->room_used = 0;
    of[FIELD_KIND] = spvd_report_kind_name(report->kind);
    of[FIELD_SEVERITY] = shim_severity_name(
        report->robust && settings.robust_is_fault ? SPVD_SEVERITY_ERROR : report->severity);
    of[FIELD_WHAT] = shim_what_of(report).name;
    of[FIELD_SHADER] = formatted(out, "%016" PRIx64, report->shader_id);
    if (shim_is_from_shader(report))
        of[FIELD_STAGE] = spvd_stage_name(report->stage);
    if (report->variable) {
        of[FIELD_SET] = formatted(out, "%" PRId32, (int32_t)report->set);
        of[FIELD_BINDING] = formatted(out, "%" PRIu32, report->binding);
    }
    if (shim_has_path(report))
        of[FIELD_PATH] = bare_path(out, report);
    read_notes(out, notes, note_count);
    read_sites(out, report);
}

bool race_from_other_side(const struct spvd_report *report, struct spvd_report *out)
{
    const struct spvd_site *rival = rival_of(report);
    if (!rival || !report->site)
        return false;
    *out = *report;
    out->site = rival;
    const ptrdiff_t offset =
        (const char *)report->site - (const char *)spvd_site_at(report->table, 0);
    out->other_site = (uint32_t)offset / report->table->sites.stride + 1;
    out->variable = spvd_variable_at(report->table, rival->variable);
    if (out->variable) {
        out->set = out->variable->set;
        out->binding = out->variable->binding;
    }
    return true;
}
