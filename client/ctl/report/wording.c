#include "client/ctl/report/wording.h"

#include <stdlib.h>
#include <string.h>

#include "client/ctl/json.h"
#include "client/ctl/report/memory.h"
#include "client/lib/shim/fields.h"

char *printable(const char *text)
{
    struct shim_writer out = { .escape = SHIM_ESCAPE_TERMINAL };
    shim_put_escaped(&out, text);
    out = (struct shim_writer){ must_allocate(out.length + 1), out.length + 1, 0, out.escape };
    shim_put_escaped(&out, text);
    shim_finish(&out);
    return out.buffer;
}

static char *library_text(const struct restored *restored)
{
    const struct spvd_report *report = &restored->report;
    const size_t size =
        spvd_report_text(report, restored->notes, restored->note_count, NULL, 0) + 1;
    char *text = must_allocate(size);
    spvd_report_text(report, restored->notes, restored->note_count, text, size);
    return text;
}

/* The library has no words for a kind that is newer than it is, nor for a message as a fault. */
static bool has_wording(const struct spvd_report *report)
{
    return report->kind != 0 && report->kind != SPVD_REPORT_PRINTF;
}

static const char *plain_message(const json_t *record)
{
    return text_of(record, *text_of(record, "text") ? "text" : "kind");
}

static char *plain_text(const json_t *record, struct restored *restored)
{
    const long long line = number_of(record, "line");
    char *place = line ? must_format("%s:%lld: ", text_of(record, "file"), line) : NULL;
    char *raw = must_format("%s%s: %s [%s]", place ? place : "", text_of(record, "severity"),
                            plain_message(record), text_of(record, "kind"));
    /* This kind has no line of figures, and needs no shader. */
    restored->report.kind = SPVD_REPORT_DROPPED;
    char *headline = printable(raw), *rest = library_text(restored);
    char *text = must_format("%s%s", headline, strchr(rest, '\n'));
    free(place);
    free(raw);
    free(headline);
    free(rest);
    return text;
}

char *fault_text(const json_t *record)
{
    struct restored restored;
    report_restore(record, &restored);
    char *text =
        has_wording(&restored.report) ? library_text(&restored) : plain_text(record, &restored);
    restored_free(&restored);
    return text;
}

/* Without a site, a headline starts with the shader's id, in which no severity can be mistaken. */
static char *message_of(const struct restored *restored)
{
    struct restored bare = *restored;
    struct spvd_site site = { 0 };
    if (bare.report.site) {
        site = *bare.report.site;
        site.line = 0;
        bare.report.site = &site;
    }
    char *text = library_text(&bare);
    const char *severity = shim_severity_name(bare.report.severity);
    const char *start = strstr(text, severity) + strlen(severity) + strlen(": ");
    const size_t ending = strlen(" []") + strlen(spvd_report_kind_name(bare.report.kind));
    char *message = must_format("%.*s", (int)(strcspn(start, "\n") - ending), start);
    free(text);
    return message;
}

static char *details_of(struct restored *restored)
{
    const struct spvd_site *other = shim_other_site(&restored->report);
    const bool has_place_lines = !restored->report.site || restored->report.site->line != 0;
    /* The lines that follow the headline: the instruction, and then the other place. */
    const size_t other_line = other && other->line && shim_kind_of(restored->report.kind)->other
                                  ? 1 + !has_place_lines
                                  : 0;
    restored_drop_source(restored);
    restored->note_count = 0;
    char *text = library_text(restored), *rest = text;
    struct spvd_buffer details = { 0 };
    for (size_t number = 0; rest; number++) {
        const char *line = strsep(&rest, "\n");
        line += strspn(line, " ");
        if (number == 0 || number == other_line || !*line)
            continue;
        must_append(&details, "\n", details.size > 0);
        must_append(&details, line, strlen(line));
    }
    must_append(&details, "", 1);
    free(text);
    return (char *)details.data;
}

struct fault_words fault_words_of(const json_t *record)
{
    struct restored restored;
    report_restore(record, &restored);
    const bool is_known = has_wording(&restored.report);
    struct fault_words words = { is_known ? message_of(&restored)
                                          : printable(plain_message(record)),
                                 NULL };
    if (!is_known)
        restored.report.kind = SPVD_REPORT_DROPPED;
    words.details = details_of(&restored);
    restored_free(&restored);
    return words;
}

void fault_words_free(struct fault_words *words)
{
    free(words->message);
    free(words->details);
}

struct other_place fault_other_place(const json_t *record)
{
    const char *location = text_of(record, "other_location"), *colon = strrchr(location, ':');
    if (colon)
        return (struct other_place){ location, "", (int)(colon - location),
                                     MAX(strtoll(colon + 1, NULL, 10), 0),
                                     "the earlier command's access is here" };
    const char *file =
        text_of(record, json_object_get(record, "other_file") ? "other_file" : "file");
    struct other_place place = { file, text_of(record, "other_source"), (int)strlen(file),
                                 number_of(record, "other_line"), "" };
    struct restored restored;
    report_restore(record, &restored);
    const char *what = shim_kind_of(restored.report.kind)->other;
    snprintf(place.label, sizeof(place.label), "%s here", what ? what : "the other place is");
    restored_free(&restored);
    return place;
}

const char *stack_heading(const json_t *stack)
{
    static const char *const headings[][2] = {
        { "recorded", "the command was recorded" },
        { "written", "the descriptor was written" },
        { "created", "the resource was created" },
        { "destroyed", "the resource was destroyed" },
    };
    if (json_is_true(json_object_get(stack, "other")))
        return "the other command was recorded";
    for (size_t i = 0; i < ARRAY_LEN(headings); i++)
        if (strcmp(text_of(stack, "what"), headings[i][0]) == 0)
            return headings[i][1];
    return text_of(stack, "what");
}

char *frame_text(const json_t *frame)
{
    const char *function = text_of(frame, "function"), *space = *function ? " " : "";
    char *raw = *text_of(frame, "file")
                    ? must_format("%s%s%s:%lld", function, space, text_of(frame, "file"),
                                  number_of(frame, "line"))
                    : must_format("%s%s%s+%s", function, space, text_of(frame, "object"),
                                  text_of(frame, "address"));
    char *text = printable(raw);
    free(raw);
    return text;
}

char *digest_headline(const struct digest *digest)
{
    long long errors = 0, warnings = 0;
    const long long causes = (long long)digest_cause_count(digest);
    for (size_t i = 0; i < digest_cause_count(digest); i++) {
        const struct cause *cause = digest_cause(digest, i);
        *(cause->is_error ? &errors : &warnings) += (long long)json_array_size(cause->faults);
    }
    if (causes == 0)
        return must_format("no errors and no warnings");
    return must_format("%lld error%s and %lld warning%s, from %lld cause%s", errors, plural(errors),
                       warnings, plural(warnings), causes, plural(causes));
}

char *digest_figures(const struct digest *digest)
{
    static const struct {
        const char *key, *one, *many;
        bool is_shown_at_zero;
    } figures[] = {
        { "sites", "site", "sites", true },
        { "unchecked", "unchecked", "unchecked", true },
        { "commands", "command", "commands", true },
        { "proved", "proved", "proved", true },
        { "sampled_out", "sampled out", "sampled out", true },
        { "suppressed", "suppressed", "suppressed", false },
        { "dropped", "record dropped", "records dropped", false },
    };
    const json_t *totals = digest->totals;
    const long long shaders = number_of(totals, "shaders");
    char text[1024];
    struct shim_writer out = { .buffer = text, .size = sizeof(text) };
    shim_put_format(&out, "%lld process%s, %lld of %lld shader%s instrumented", digest->processes,
                    digest->processes == 1 ? "" : "es", number_of(totals, "instrumented"), shaders,
                    plural(shaders));
    for (size_t i = 0; i < ARRAY_LEN(figures); i++) {
        const long long count = number_of(totals, figures[i].key);
        if (count > 0 || (figures[i].is_shown_at_zero && json_object_get(totals, figures[i].key)))
            shim_put_format(&out, ", %lld %s", count,
                            count == 1 ? figures[i].one : figures[i].many);
    }
    if (digest->messages > 0)
        shim_put_format(&out, ", %lld printf message%s", digest->messages,
                        plural(digest->messages));
    shim_finish(&out);
    return must_format("%s", text);
}
