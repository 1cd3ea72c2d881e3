/* Each cause as the run printed its first fault, and then the counts. */
#include <stdlib.h>
#include <string.h>

#include "client/ctl/json.h"
#include "client/ctl/report/formats.h"
#include "client/ctl/report/memory.h"
#include "client/ctl/report/wording.h"

enum { MOST_NAMES_LISTED = 8 };

static void put_escaped(FILE *out, const char *before, const char *text, const char *after)
{
    char *safe = printable(text ? text : "");
    fprintf(out, "%s%s%s", before, safe, after);
    free(safe);
}

static void put_stack(FILE *out, const json_t *stack)
{
    put_escaped(out, "  ", stack_heading(stack), " at:\n");
    size_t i;
    json_t *frame;
    json_array_foreach (json_object_get(stack, "frames"), i, frame) {
        char *text = frame_text(frame);
        fprintf(out, "    %s\n", text);
        free(text);
    }
}

/* Lists the values of one note that the other faults have, and the first has not. */
static void put_other_names(FILE *out, const struct cause *cause, const char *note)
{
    json_t *seen = json_pack("{s:b, s:b}", "", true, text_of(cause->first, note), true), *fault;
    size_t i, count = 0;
    json_array_foreach (cause->faults, i, fault) {
        const char *name = text_of(fault, note);
        if (json_object_get(seen, name))
            continue;
        json_object_set_new(seen, name, json_true());
        if (++count == 1)
            fprintf(out, "  also %s: ", note);
        if (count <= MOST_NAMES_LISTED)
            put_escaped(out, count > 1 ? ", " : "", name, "");
    }
    if (count > MOST_NAMES_LISTED)
        fprintf(out, " and %zu more", count - MOST_NAMES_LISTED);
    fputs(count > 0 ? "\n" : "", out);
    json_decref(seen);
}

static void put_cause(FILE *out, const struct cause *cause)
{
    static const char *const notes[] = { "resource", "pipeline", "labels", "hash" };
    char *text = fault_text(cause->first);
    fputs(text, out);
    free(text);
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(cause->first, "instructions"), i, item)
        put_escaped(out, i == 0 ? "  instructions:\n  " : "  ", json_string_value(item), "\n");
    json_array_foreach (json_object_get(cause->first, "stacks"), i, item)
        put_stack(out, item);
    const long long faults = (long long)json_array_size(cause->faults);
    fprintf(out, "  this cause: %lld fault%s, %lld time%s\n", faults, plural(faults), cause->times,
            plural(cause->times));
    for (i = 0; faults > 1 && i < ARRAY_LEN(notes); i++)
        put_other_names(out, cause, notes[i]);
    fputc('\n', out);
}

static void put_kinds(FILE *out, const struct digest *digest)
{
    json_t *rows = json_object(), *row;
    for (size_t i = 0; i < digest_cause_count(digest); i++) {
        const struct cause *cause = digest_cause(digest, i);
        char *key = must_format("%-9s %s", cause->is_error ? "error" : "warning",
                                text_of(cause->first, "kind"));
        row = json_object_get(rows, key);
        json_object_set_new(
            rows, key,
            json_pack("{s:I, s:I, s:I}", "causes", number_of(row, "causes") + 1, "faults",
                      number_of(row, "faults") + (json_int_t)json_array_size(cause->faults),
                      "times", add_counts(number_of(row, "times"), cause->times)));
        free(key);
    }
    if (json_object_size(rows) > 0)
        fprintf(out, "%7s %7s %11s  %-9s %s\n", "CAUSES", "FAULTS", "TIMES", "SEVERITY", "KIND");
    const char *key;
    json_object_foreach (rows, key, row) {
        fprintf(out, "%7lld %7lld %11lld", number_of(row, "causes"), number_of(row, "faults"),
                number_of(row, "times"));
        put_escaped(out, "  ", key, "\n");
    }
    fputs(json_object_size(rows) > 0 ? "\n" : "", out);
    json_decref(rows);
}

void write_text(FILE *out, const struct digest *digest)
{
    for (size_t i = 0; i < digest_cause_count(digest); i++)
        put_cause(out, digest_cause(digest, i));
    put_kinds(out, digest);
    size_t i;
    json_t *sentence;
    json_array_foreach (digest->unchecked, i, sentence)
        put_escaped(out, "unchecked: ", json_string_value(sentence), "\n");
    char *headline = digest_headline(digest), *figures = digest_figures(digest);
    fprintf(out, "%s; %s\n", headline, figures);
    free(headline);
    free(figures);
}
