/* Suppressions that hide the faults of a digest, and as few others as can be told from them. */
#include <stdlib.h>
#include <string.h>

#include "client/ctl/json.h"
#include "client/ctl/report/baseline_rule.h"
#include "client/ctl/report/formats.h"
#include "client/ctl/report/memory.h"
#include "client/ctl/report/wording.h"
#include "client/run/rule_set.h"

struct baseline {
    struct rule_set rules; /* the line of each is its number in places */
    json_t *places;        /* for each rule, the set of those that it matches */
    json_t *texts;         /* the set of the rules' words */
};

static bool add_rule(struct baseline *baseline, const char *text)
{
    struct rule *rule;
    if (json_object_get(baseline->texts, text))
        return true;
    if (!rule_parse(text, &rule, NULL) || !rule)
        return false;
    rule->line = (unsigned)json_array_size(baseline->places);
    if (!rule_set_add(&baseline->rules, rule))
        out_of_memory();
    json_array_append_new(baseline->places, json_object());
    json_object_set_new(baseline->texts, text, json_true());
    return true;
}

/* Returns whether each of its faults has a rule. */
static bool add_rules(struct baseline *baseline, const struct cause *cause)
{
    bool is_whole = true;
    size_t i;
    json_t *fault;
    json_array_foreach (cause->faults, i, fault) {
        struct restored restored;
        report_restore(fault, &restored);
        char *text = baseline_rule(&restored);
        is_whole &= text && add_rule(baseline, text);
        free(text);
        restored_free(&restored);
    }
    return is_whole;
}

static bool note_place(void *user, const struct rule *rule, uint32_t place)
{
    const struct baseline *baseline = user;
    char key[16];
    snprintf(key, sizeof(key), "%x", place);
    json_object_set_new(json_array_get(baseline->places, rule->line), key, json_true());
    return true;
}

/* One fault's rule may match another fault too, which in a run then takes one of its places. */
static void count_places(struct baseline *baseline, const struct cause *cause)
{
    size_t i;
    json_t *fault;
    json_array_foreach (cause->faults, i, fault) {
        struct restored restored;
        report_restore(fault, &restored);
        rule_set_search(&baseline->rules, &restored.report, restored.notes, restored.note_count,
                        note_place, baseline);
        restored_free(&restored);
    }
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, and with no line numbers or counts, so that a new baseline differs from the old one only
 * where the faults do. */
static void put_rules(FILE *out, const struct baseline *baseline)
{
    const size_t count = rule_set_count(&baseline->rules);
    char **lines = must_allocate(count * sizeof(*lines));
    for (size_t i = 0; i < count; i++) {
        const struct rule *rule = rule_set_at(&baseline->rules, i);
        const size_t places = json_object_size(json_array_get(baseline->places, i));
        const bool needs_limit = rule->patterns[FIELD_OPCODE] || rule->patterns[FIELD_FILE];
        lines[i] = needs_limit && places > 0 && places <= RULE_MOST_PLACES
                       ? must_format("%s places=%zu", rule->text, places)
                       : must_format("%s", rule->text);
    }
    qsort(lines, count, sizeof(*lines), compare_texts);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "%s\n", lines[i]);
        free(lines[i]);
    }
    free(lines);
}

size_t write_baseline(FILE *out, const struct digest *digest)
{
    struct baseline baseline = { .places = json_array(), .texts = json_object() };
    size_t unhidden = 0;
    fputs(
        "# Known faults, for spvctl run --suppress. Made by spvctl report --format suppressions.\n",
        out);
    for (size_t i = 0; i < digest_cause_count(digest); i++) {
        const struct cause *cause = digest_cause(digest, i);
        if (add_rules(&baseline, cause) || !cause->is_error)
            continue;
        char *text = fault_text(cause->first);
        fprintf(out, "# No rule can hide this: %.*s\n", (int)strcspn(text, "\n"), text);
        free(text);
        unhidden++;
    }
    if (!rule_set_index(&baseline.rules))
        out_of_memory();
    for (size_t i = 0; i < digest_cause_count(digest); i++)
        count_places(&baseline, digest_cause(digest, i));
    put_rules(out, &baseline);
    rule_set_free(&baseline.rules);
    json_decref(baseline.places);
    json_decref(baseline.texts);
    return unhidden;
}
