#include "client/ctl/report/digest.h"

#include <limits.h>
#include <stdlib.h>

#include "client/ctl/json.h"
#include "client/ctl/report/memory.h"
#include "client/ctl/report/reader.h"
#include "client/ctl/report/restore.h"
#include "client/run/rule_fields.h"
#include "common/error.h"
#include "common/hash.h"

json_int_t add_counts(json_int_t a, json_int_t b)
{
    return b <= 0 ? a : a > LLONG_MAX - b ? LLONG_MAX : a + b;
}

static void add_to_member(json_t *object, const char *key, json_int_t more)
{
    json_object_set_new(object, key, json_integer(add_counts(number_of(object, key), more)));
}

void digest_start(struct digest *digest)
{
    *digest = (struct digest){ .totals = json_object(),
                               .unchecked = json_array(),
                               .cause_numbers = json_object(),
                               .faults = json_object(),
                               .reasons = json_object(),
                               .unfinished = json_object() };
}

static struct spvd_hash_text key_of(const void *bytes, size_t size)
{
    const struct spvd_hash hash = spvd_hash_of((struct spvd_bytes){ bytes, size });
    return spvd_hash_hex(&hash);
}

static struct spvd_hash_text cause_key(const json_t *record, const struct restored *restored)
{
    struct rule_values values;
    rule_values_read(&values, &restored->report, restored->notes, restored->note_count);
    uint32_t fields = FIELD_BIT(FIELD_SEVERITY) | FIELD_BIT(FIELD_FILE) | FIELD_BIT(FIELD_LINE) |
                      FIELD_BIT(FIELD_OPCODE) | FIELD_BIT(FIELD_PATH) | FIELD_BIT(FIELD_SOURCE) |
                      FIELD_BIT(FIELD_SET) | FIELD_BIT(FIELD_BINDING);
    if (number_of(record, "line") == 0)
        fields |= FIELD_BIT(FIELD_WORD);
    if (!restored->report.site || values.of[FIELD_OTHER_ACTION])
        fields |= FIELD_BIT(FIELD_WHAT) | FIELD_BIT(FIELD_ACTION) | FIELD_BIT(FIELD_OTHER_ACTION);

    struct spvd_buffer parts = { 0 };
    const char *kind = text_of(record, "kind");
    must_append(&parts, &values.place, sizeof(values.place));
    must_append(&parts, kind, strlen(kind) + 1);
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        const char *value = fields & FIELD_BIT(field) && values.of[field] ? values.of[field] : "";
        must_append(&parts, value, strlen(value) + 1);
    }
    const struct spvd_hash_text key = key_of(parts.data, parts.size);
    spvd_buffer_free(&parts);
    return key;
}

/* The line that counts a fault's repeats is its first line again, but for these. */
static struct spvd_hash_text fault_key(json_t *record)
{
    json_t *bare = json_copy(record);
    json_object_del(bare, "count");
    json_object_del(bare, "stacks");
    json_object_del(bare, "instructions");
    char *text = json_dumps(bare, JSON_COMPACT | JSON_SORT_KEYS);
    const struct spvd_hash_text key = key_of(text, strlen(text));
    free(text);
    json_decref(bare);
    return key;
}

static struct cause *find_cause(struct digest *digest, const struct report_reader *reader,
                                json_t *record, const struct restored *restored)
{
    const struct spvd_hash_text key = cause_key(record, restored);
    const json_t *known = json_object_get(digest->cause_numbers, key.text);
    if (known)
        return digest_cause(digest, (size_t)json_integer_value(known));
    const struct cause cause = { .faults = json_array(),
                                 .first = record,
                                 .is_error = restored->report.severity == SPVD_SEVERITY_ERROR,
                                 .report_name = reader->name,
                                 .report_line = reader->line,
                                 .arrival = digest_cause_count(digest) };
    json_object_set_new(digest->cause_numbers, key.text, json_integer((json_int_t)cause.arrival));
    must_append(&digest->causes, &cause, sizeof(cause));
    return digest_cause(digest, cause.arrival);
}

static void add_fault(struct digest *digest, const struct report_reader *reader, json_t *record,
                      const struct restored *restored)
{
    const json_int_t count = (json_int_t)restored->report.count;
    struct cause *cause = find_cause(digest, reader, record, restored);
    cause->times = add_counts(cause->times, count);
    const struct spvd_hash_text key = fault_key(record);
    json_t *known = json_object_get(digest->faults, key.text);
    if (known) {
        add_to_member(known, "count", count);
        json_object_update_missing(known, record);
        return;
    }
    json_object_set_new(record, "count", json_integer(count));
    json_object_set(digest->faults, key.text, record);
    json_array_append(cause->faults, record);
}

static void add_reason(struct digest *digest, json_t *entry)
{
    const char *unit;
    json_t *count;
    json_object_foreach (entry, unit, count) {
        if (!json_is_integer(count))
            continue;
        char *key = must_format("%s: %s", unit, text_of(entry, "reason"));
        add_to_member(digest->reasons, key, json_integer_value(count));
        free(key);
    }
}

static void add_summary(struct digest *digest, json_t *record)
{
    const char *key;
    json_t *value;
    json_object_foreach (record, key, value)
        if (json_is_integer(value) && strcmp(key, "pid") != 0)
            add_to_member(digest->totals, key, json_integer_value(value));
    size_t i;
    json_array_foreach (json_object_get(record, "reasons"), i, value)
        add_reason(digest, value);
    digest->processes++;
}

static void add_record(struct digest *digest, const struct report_reader *reader, json_t *record)
{
    char pid[24];
    snprintf(pid, sizeof(pid), "%lld", number_of(record, "pid"));
    const char *kind = text_of(record, "kind");
    if (strcmp(kind, "summary") == 0) {
        add_summary(digest, record);
        json_object_del(digest->unfinished, pid);
        return;
    }
    json_object_set_new(digest->unfinished, pid, json_true());
    digest->messages += strcmp(kind, "printf") == 0;
    struct restored restored;
    report_restore(record, &restored);
    if (restored.report.severity != SPVD_SEVERITY_NONE)
        add_fault(digest, reader, record, &restored);
    restored_free(&restored);
}

/* It frees the sentence. */
static void add_gap(struct digest *digest, char *sentence)
{
    json_array_append_new(digest->unchecked, ctl_json_text(sentence));
    digest->gap_count++;
    free(sentence);
}

bool digest_read(struct digest *digest, FILE *file, const char *name, struct spvd_error *error)
{
    struct report_reader reader = { .file = file, .name = name };
    bool is_empty = true;
    for (json_t *record;; is_empty = false) {
        if (!report_reader_next(&reader, &record, error))
            return false;
        if (!record)
            break;
        add_record(digest, &reader, record);
        json_decref(record);
    }
    const size_t unfinished = json_object_size(digest->unfinished);
    json_object_clear(digest->unfinished);
    if (reader.is_cut_off)
        add_gap(digest, must_format("%s:%lu: the last record is cut off", name, reader.line));
    else if (is_empty)
        add_gap(digest, must_format("%s is empty: no process was checked", name));
    if (unfinished > 0)
        add_gap(digest, must_format("%s lacks the summary of %zu process%s", name, unfinished,
                                    unfinished == 1 ? "" : "es"));
    return true;
}

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    const char *files[] = { text_of(a->first, "file"), text_of(b->first, "file") };
    const long long lines[] = { number_of(a->first, "line"), number_of(b->first, "line") };
    const int orders[] = {
        b->is_error - a->is_error,
        !*files[0] - !*files[1],
        strcmp(files[0], files[1]),
        (lines[0] > lines[1]) - (lines[0] < lines[1]),
    };
    for (size_t i = 0; i < ARRAY_LEN(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* The key of a reason starts with its unit, in the plural. */
static json_t *reason_sentence(const char *key, json_int_t count)
{
    const int unit = (int)strcspn(key, ":");
    const int ending = count != 1                          ? 0
                       : strncmp(key, "accesses:", 9) == 0 ? 2
                                                           : unit > 0 && key[unit - 1] == 's';
    return json_sprintf("%lld %.*s%s", count, unit - ending, key, key + unit);
}

void digest_finish(struct digest *digest)
{
    if (digest_cause_count(digest) > 0)
        qsort(digest->causes.data, digest_cause_count(digest), sizeof(struct cause),
              compare_causes);
    const long long lost = number_of(digest->totals, "lost_faults");
    const long long unread = number_of(digest->totals, "unread_submissions");
    if (lost > 0)
        add_gap(digest,
                must_format("records that were lost, and may have been faults: %lld", lost));
    if (unread > 0)
        add_gap(digest, must_format("submissions whose records were never read: %lld", unread));
    const char *key;
    json_t *count;
    json_object_foreach (digest->reasons, key, count)
        json_array_append_new(digest->unchecked, reason_sentence(key, json_integer_value(count)));
    const long long sampled_out = number_of(digest->totals, "sampled_out");
    if (sampled_out > 0)
        json_array_append_new(digest->unchecked,
                              reason_sentence("commands: left out by --budget", sampled_out));
}

void digest_free(struct digest *digest)
{
    for (size_t i = 0; i < digest_cause_count(digest); i++)
        json_decref(digest_cause(digest, i)->faults);
    spvd_buffer_free(&digest->causes);
    json_decref(digest->totals);
    json_decref(digest->unchecked);
    json_decref(digest->cause_numbers);
    json_decref(digest->faults);
    json_decref(digest->reasons);
    json_decref(digest->unfinished);
}
