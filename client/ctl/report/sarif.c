/* SARIF 2.1.0, with a result for each cause. */
#include <stdlib.h>

#include "client/ctl/json.h"
#include "client/ctl/report/baseline_rule.h"
#include "client/ctl/report/formats.h"
#include "client/ctl/report/memory.h"
#include "client/ctl/report/paths.h"
#include "client/ctl/report/wording.h"
#include "common/hash.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define URI_PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/"

struct log {
    const char *source_folder;
    json_t *rules;
    json_t *rule_numbers; /* by kind */
    json_t *fingerprints; /* how often each has been given */
};

/* In a message a brace would start a placeholder, and "](" would make a link. */
static json_t *message_json(const char *text)
{
    struct spvd_buffer out = { 0 };
    for (const char *at = text; *at; at++) {
        must_append(&out, at, 1);
        if (*at == '{' || *at == '}')
            must_append(&out, at, 1);
        else if (at[0] == ']' && at[1] == '(')
            must_append(&out, " ", 1);
    }
    must_append(&out, "", 1);
    json_t *message = json_pack("{s:s}", "text", out.data);
    spvd_buffer_free(&out);
    return message;
}

static json_t *artifact_json(const char *folder, const char *name)
{
    char *path = path_from_here(folder, name);
    const bool is_absolute = path_is_absolute(path);
    const char *scheme = !is_absolute ? "" : *path == '/' ? "file://" : "file:///";
    struct spvd_buffer uri = { 0 };
    must_append(&uri, scheme, strlen(scheme));
    for (const char *at = path; *at; at++) {
        char escape[4];
        if (strchr(URI_PLAIN, *at) || (is_absolute && *at == ':'))
            must_append(&uri, at, 1);
        else
            must_append(&uri, escape, (size_t)sprintf(escape, "%%%02X", (unsigned char)*at));
    }
    must_append(&uri, "", 1);
    json_t *artifact =
        json_pack("{s:s, s:s*}", "uri", uri.data, "uriBaseId", is_absolute ? NULL : "%SRCROOT%");
    spvd_buffer_free(&uri);
    free(path);
    return artifact;
}

struct place {
    const char *folder, *file;
    long long line, column;
    const char *source;
};

static json_t *location_json(struct place place)
{
    json_t *region = place.line > 0 ? json_pack("{s:I}", "startLine", place.line) : NULL;
    if (region && place.column > 0)
        json_object_set_new(region, "startColumn", json_integer(place.column));
    /* A region with a column would need a snippet that starts there. */
    else if (region && place.source && *place.source)
        json_object_set_new(region, "snippet", json_pack("{s:s}", "text", place.source));
    return json_pack("{s:{s:o, s:o*}}", "physicalLocation", "artifactLocation",
                     artifact_json(place.folder, place.file), "region", region);
}

static struct place place_of(const char *folder, const json_t *object)
{
    return (struct place){ folder, text_of(object, "file"), number_of(object, "line"),
                           number_of(object, "column"), text_of(object, "source") };
}

/* Services drop a result that has no file. So a fault without a line goes where its command was
 * recorded, and failing that to its own line of the report. */
static struct place main_place(const struct log *log, const struct cause *cause)
{
    if (*text_of(cause->first, "file"))
        return place_of(log->source_folder, cause->first);
    size_t i, k;
    json_t *stack, *frame;
    json_array_foreach (json_object_get(cause->first, "stacks"), i, stack)
        json_array_foreach (json_object_get(stack, "frames"), k, frame)
            if (strcmp(text_of(stack, "what"), "recorded") == 0 && *text_of(frame, "file"))
                return place_of(NULL, frame);
    return (struct place){ .file = cause->report_name, .line = (long long)cause->report_line };
}

static json_t *frame_json(const json_t *frame)
{
    json_t *location =
        *text_of(frame, "file") ? location_json(place_of(NULL, frame)) : json_object();
    char *text = frame_text(frame);
    json_object_set_new(location, "message", message_json(text));
    free(text);
    const char *object = text_of(frame, "object");
    return json_pack("{s:o, s:s*}", "location", location, "module", *object ? object : NULL);
}

/* NULL for none. The schema forbids two equal stacks. */
static json_t *stacks_json(const json_t *fault)
{
    json_t *stacks = json_array(), *seen = json_object(), *stack, *frame;
    size_t i, k;
    json_array_foreach (json_object_get(fault, "stacks"), i, stack) {
        json_t *frames = json_array();
        json_array_foreach (json_object_get(stack, "frames"), k, frame)
            json_array_append_new(frames, frame_json(frame));
        json_t *made = json_pack("{s:o, s:o}", "message", message_json(stack_heading(stack)),
                                 "frames", frames);
        char *key = json_dumps(made, JSON_COMPACT);
        if (!json_object_get(seen, key))
            json_array_append(stacks, made);
        json_object_set_new(seen, key, made);
        free(key);
    }
    json_decref(seen);
    if (json_array_size(stacks) > 0)
        return stacks;
    json_decref(stacks);
    return NULL;
}

static json_t *related_json(const struct log *log, const json_t *fault)
{
    const struct other_place other = fault_other_place(fault);
    if (other.line == 0 || other.file_length == 0)
        return NULL;
    char *file = must_format("%.*s", other.file_length, other.file);
    json_t *location =
        location_json((struct place){ log->source_folder, file, other.line, 0, other.source });
    json_object_set_new(location, "id", json_integer(1));
    json_object_set_new(location, "message", message_json(other.label));
    free(file);
    return json_pack("[o]", location);
}

static void add_line(struct spvd_buffer *text, const char *name, const char *value)
{
    char *raw = must_format("%s%s%s", name, *name ? ": " : "", value ? value : "");
    char *line = printable(raw);
    must_append(text, "\n", 1);
    must_append(text, line, strlen(line));
    free(line);
    free(raw);
}

static json_t *result_message(const json_t *fault, const struct restored *restored)
{
    struct fault_words words = fault_words_of(fault);
    struct spvd_buffer text = { 0 };
    must_append(&text, words.message, strlen(words.message));
    must_append(&text, "\n", *words.details != '\0');
    must_append(&text, words.details, strlen(words.details));
    for (size_t i = 0; i < restored->note_count; i++)
        add_line(&text, restored->notes[i].name, restored->notes[i].value);
    size_t i;
    json_t *instruction;
    json_array_foreach (json_object_get(fault, "instructions"), i, instruction)
        add_line(&text, "", json_string_value(instruction));
    must_append(&text, "", 1);
    json_t *message = message_json((const char *)text.data);
    spvd_buffer_free(&text);
    fault_words_free(&words);
    return message;
}

/* From its baseline rule, so that a service knows it again when its line has moved. */
static json_t *fingerprint_json(struct log *log, const json_t *fault,
                                const struct restored *restored)
{
    char *rule = baseline_rule(restored);
    const char *text = rule ? rule : text_of(fault, "kind");
    const struct spvd_hash hash = spvd_hash_of((struct spvd_bytes){ text, strlen(text) });
    const struct spvd_hash_text hex = spvd_hash_hex(&hash);
    const json_int_t number = number_of(log->fingerprints, hex.text) + 1;
    json_object_set_new(log->fingerprints, hex.text, json_integer(number));
    free(rule);
    return json_pack("{s:o}", "spvdCause/v1", json_sprintf("%s:%lld", hex.text, number));
}

static json_int_t rule_number(struct log *log, const char *kind)
{
    if (!json_object_get(log->rule_numbers, kind)) {
        json_object_set_new(log->rule_numbers, kind,
                            json_integer((json_int_t)json_array_size(log->rules)));
        char *description = must_format("Shader fault: %s", kind);
        json_array_append_new(log->rules, json_pack("{s:s, s:o}", "id", kind, "shortDescription",
                                                    message_json(description)));
        free(description);
    }
    return number_of(log->rule_numbers, kind);
}

static json_t *result_json(struct log *log, const struct cause *cause)
{
    const json_t *fault = cause->first;
    const char *kind = text_of(fault, "kind"), *function = text_of(fault, "function");
    struct restored restored;
    report_restore(fault, &restored);
    json_t *location = location_json(main_place(log, cause));
    if (*function)
        json_object_set_new(location, "logicalLocations",
                            json_pack("[{s:s, s:s}]", "name", function, "kind", "function"));
    json_t *result = json_pack(
        "{s:s, s:I, s:s, s:o, s:[o], s:o*, s:o*, s:I, s:o, s:{s:I}}", "ruleId", kind, "ruleIndex",
        rule_number(log, kind), "level", cause->is_error ? "error" : "warning", "message",
        result_message(fault, &restored), "locations", location, "relatedLocations",
        related_json(log, fault), "stacks", stacks_json(fault), "occurrenceCount",
        MAX(cause->times, 1), "partialFingerprints", fingerprint_json(log, fault, &restored),
        "properties", "faults", (json_int_t)json_array_size(cause->faults));
    restored_free(&restored);
    return result;
}

static json_t *invocation_json(const struct digest *digest)
{
    json_t *notifications = json_array(), *sentence;
    size_t i;
    json_array_foreach (digest->unchecked, i, sentence) {
        char *text = must_format("unchecked: %s", json_string_value(sentence));
        json_array_append_new(notifications, json_pack("{s:s, s:o}", "level", "warning", "message",
                                                       message_json(text)));
        free(text);
    }
    return json_pack("{s:b, s:o}", "executionSuccessful", digest->processes > 0,
                     "toolExecutionNotifications", notifications);
}

void write_sarif(FILE *out, const struct digest *digest, const char *source_folder)
{
    struct log log = { source_folder, json_array(), json_object(), json_object() };
    json_t *results = json_array();
    for (size_t i = 0; i < digest_cause_count(digest); i++)
        json_array_append_new(results, result_json(&log, digest_cause(digest, i)));
    json_t *root =
        json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:[o], s:o, s:{s:O}}]}", "$schema", SCHEMA,
                  "version", "2.1.0", "runs", "tool", "driver", "name", "spvd", "version",
                  SPVD_VERSION, "rules", log.rules, "invocations", invocation_json(digest),
                  "results", results, "properties", "summary", digest->totals);
    json_dumpf(root, out, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    fputc('\n', out);
    json_decref(root);
    json_decref(log.rule_numbers);
    json_decref(log.fingerprints);
}
