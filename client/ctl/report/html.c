/* One page that needs nothing else. All that comes from a report travels as JSON, and page.js puts
 * it into text nodes, so none of it is ever read as markup. */
#include <stdlib.h>
#include <string.h>

#include "client/ctl/json.h"
#include "client/ctl/report/formats.h"
#include "client/ctl/report/memory.h"
#include "client/ctl/report/wording.h"

#define STYLE_END "</style>"

/* The build makes these from the files beside this one. */
static const unsigned char page_html[] = {
#include "page.html.inc"
};
static const unsigned char page_css[] = {
#include "page.css.inc"
};
static const unsigned char page_js[] = {
#include "page.js.inc"
};

/* It frees the text. */
static json_t *string_from(char *text)
{
    json_t *string = json_string(text);
    free(text);
    return string;
}

static json_t *place_json(struct sources *sources, struct source_line line)
{
    if (line.number == 0)
        return json_null();
    return json_pack("{s:I, s:I, s:s}", "source", (json_int_t)sources_find(sources, line), "line",
                     line.number, "text", line.text);
}

static json_t *other_place_json(struct sources *sources, const json_t *fault)
{
    const struct other_place other = fault_other_place(fault);
    char *file = must_format("%.*s", other.file_length, other.file);
    json_t *place = place_json(sources, (struct source_line){ file, other.line, other.source });
    json_object_set_new(place, "label", json_string(other.label));
    free(file);
    return place;
}

static json_t *stacks_json(const json_t *fault)
{
    json_t *stacks = json_array(), *stack, *frame;
    size_t i, k;
    json_array_foreach (json_object_get(fault, "stacks"), i, stack) {
        json_t *frames = json_array();
        json_array_foreach (json_object_get(stack, "frames"), k, frame)
            json_array_append_new(frames, string_from(frame_text(frame)));
        json_array_append_new(
            stacks, json_pack("{s:s, s:o}", "what", stack_heading(stack), "frames", frames));
    }
    return stacks;
}

static json_t *notes_json(const json_t *fault)
{
    struct restored restored;
    report_restore(fault, &restored);
    json_t *notes = json_array();
    for (size_t i = 0; i < restored.note_count; i++)
        json_array_append_new(notes,
                              json_pack("[s s]", restored.notes[i].name, restored.notes[i].value));
    if (number_of(fault, "pid") > 0)
        json_array_append_new(
            notes, json_pack("[s o]", "process", json_sprintf("%lld", number_of(fault, "pid"))));
    restored_free(&restored);
    return notes;
}

static json_t *fault_json(const json_t *fault)
{
    json_t *instructions = json_array(), *instruction;
    size_t i;
    json_array_foreach (json_object_get(fault, "instructions"), i, instruction)
        if (json_is_string(instruction))
            json_array_append(instructions, instruction);
    struct fault_words words = fault_words_of(fault);
    json_t *made = json_pack("{s:s, s:s, s:o, s:o, s:o}", "message", words.message, "details",
                             words.details, "notes", notes_json(fault), "stacks",
                             stacks_json(fault), "instructions", instructions);
    fault_words_free(&words);
    return made;
}

static json_t *cause_json(struct sources *sources, const struct cause *cause)
{
    json_t *faults = json_array(), *fault;
    size_t i;
    json_array_foreach (cause->faults, i, fault)
        json_array_append_new(faults, fault_json(fault));
    const json_t *first = cause->first;
    const struct source_line line = { text_of(first, "file"), number_of(first, "line"),
                                      text_of(first, "source") };
    return json_pack("{s:s, s:s, s:I, s:s, s:s, s:o, s:o, s:o}", "kind", text_of(first, "kind"),
                     "severity", cause->is_error ? "error" : "warning", "times", cause->times,
                     "hash", text_of(first, "hash"), "module", text_of(first, "module"), "place",
                     place_json(sources, line), "other", other_place_json(sources, first), "faults",
                     faults);
}

/* With no "<" in it, the data can neither end its element nor open a comment. */
static int put_without_markup(const char *bytes, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(bytes[i], out);
    }
    return 0;
}

/* It releases the value. */
static void put_value(FILE *out, const char *before, json_t *value)
{
    fputs(before, out);
    json_dump_callback(value, put_without_markup, out, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
}

/* A cause at a time, so that no second copy of all the faults is held. */
static void put_data(FILE *out, const struct digest *digest, struct sources *sources)
{
    fputs("{\"causes\":[", out);
    for (size_t i = 0; i < digest_cause_count(digest); i++)
        put_value(out, i > 0 ? ",\n" : "\n", cause_json(sources, digest_cause(digest, i)));
    put_value(out, "],\n\"sources\":", json_incref(sources->in_use));
    put_value(out, ",\n\"unchecked\":", json_incref(digest->unchecked));
    put_value(out, ",\n\"headline\":", string_from(digest_headline(digest)));
    put_value(out, ",\n\"figures\":", string_from(digest_figures(digest)));
    fputs("}", out);
}

void write_html(FILE *out, const struct digest *digest, struct sources *sources)
{
    const unsigned char *style = memmem(page_html, sizeof(page_html), STYLE_END, strlen(STYLE_END));
    fwrite(page_html, 1, (size_t)(style - page_html), out);
    fwrite(page_css, 1, sizeof(page_css), out);
    fwrite(style, 1, sizeof(page_html) - (size_t)(style - page_html), out);
    fputs("<script type=\"application/json\" id=\"data\">", out);
    put_data(out, digest, sources);
    fputs("</script>\n<script type=\"module\">\n", out);
    fwrite(page_js, 1, sizeof(page_js), out);
    fputs("</script>\n", out);
}
