#include "suppressions.h"

#include "say.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum field {
    FIELD_KIND,
    FIELD_STAGE,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_FUNCTION,
    FIELD_SET,
    FIELD_BINDING,
    FIELD_SHADER,
    FIELD_HASH, /* from here on they are notes */
    FIELD_MODULE,
    FIELD_PIPELINE,
    FIELD_LABELS,
    FIELD_COUNT,
};

static const char *const field_names[FIELD_COUNT] = {
    "kind",    "stage",  "file", "line",   "function", "set",
    "binding", "shader", "hash", "module", "pipeline", "labels",
};

static struct rule {
    struct rule *next;
    const char *patterns[FIELD_COUNT];
    char text[];
} * rules;

static bool read_word(struct rule *rule, const char *word)
{
    size_t length = strcspn(word, "=");
    for (size_t i = 0; word[length] && i < FIELD_COUNT; i++) {
        if (strncmp(word, field_names[i], length) == 0 && field_names[i][length] == '\0') {
            rule->patterns[i] = word + length + 1;
            return true;
        }
    }
    return false;
}

static bool read_rule(const char *line, const char *path, unsigned number)
{
    static const char spaces[] = " \t\r\n";
    size_t size = strlen(line) + 1;
    struct rule *rule = calloc(1, sizeof(*rule) + size);
    if (!rule)
        return false;
    char *rest, *word = strtok_r(memcpy(rule->text, line, size), spaces, &rest);
    bool usable = false;
    for (; word && *word != '#'; word = strtok_r(NULL, spaces, &rest)) {
        usable = read_word(rule, word);
        if (!usable) {
            say("%s:%u: '%s' is not a known FIELD=PATTERN", path, number, word);
            break;
        }
    }
    bool understood = !word || *word == '#';
    if (usable) {
        rule->next = rules;
        rules = rule;
    } else {
        free(rule);
    }
    return understood;
}

static void forget_rules(void)
{
    while (rules) {
        struct rule *next = rules->next;
        free(rules);
        rules = next;
    }
}

bool suppressions_load(const char *path)
{
    forget_rules();
    FILE *file = fopen(path, "re");
    if (!file) {
        say("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    char *line = NULL;
    size_t capacity = 0;
    bool good = true;
    for (unsigned number = 1; getline(&line, &capacity, file) > 0; number++)
        good &= read_rule(line, path, number);
    free(line);
    good &= !ferror(file);
    if (ferror(file))
        say("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return good;
}

static bool rule_matches(const struct rule *rule, const char *const *values)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (rule->patterns[i] && (!values[i] || fnmatch(rule->patterns[i], values[i], 0) != 0))
            return false;
    return true;
}

static bool names_command(const struct rule *rule)
{
    return rule->patterns[FIELD_PIPELINE] || rule->patterns[FIELD_LABELS];
}

bool suppressions_name_commands(void)
{
    for (const struct rule *rule = rules; rule; rule = rule->next)
        if (names_command(rule))
            return true;
    return false;
}

static bool any_rule_matches(const struct spvd_report *report, const struct spvd_note *notes,
                             size_t note_count, bool with_command)
{
    if (!rules)
        return false;
    const struct spvd_site *site = report->site;
    char line[16], set[16], binding[16], shader[24];
    snprintf(line, sizeof(line), "%" PRIu32, site ? site->line : 0);
    snprintf(set, sizeof(set), "%" PRIu32, report->set);
    snprintf(binding, sizeof(binding), "%" PRIu32, report->binding);
    snprintf(shader, sizeof(shader), "%016" PRIx64, report->shader_id);
    const char *values[FIELD_COUNT] = {
        [FIELD_KIND] = spvd_report_kind_name(report->kind),
        [FIELD_STAGE] = spvd_stage_name(report->stage),
        [FIELD_FILE] = site ? spvd_site_string(report->table, site->file) : NULL,
        [FIELD_LINE] = line,
        [FIELD_FUNCTION] = site ? spvd_site_string(report->table, site->function) : NULL,
        [FIELD_SET] = report->variable ? set : NULL,
        [FIELD_BINDING] = report->variable ? binding : NULL,
        [FIELD_SHADER] = shader,
    };
    for (size_t field = FIELD_HASH; field < FIELD_COUNT; field++)
        for (size_t i = 0; i < note_count; i++)
            if (strcmp(notes[i].name, field_names[field]) == 0)
                values[field] = notes[i].value;
    for (const struct rule *rule = rules; rule; rule = rule->next)
        if ((with_command || !names_command(rule)) && rule_matches(rule, values))
            return true;
    return false;
}

bool is_suppressed(const struct spvd_report *report, const struct spvd_note *notes,
                   size_t note_count)
{
    return any_rule_matches(report, notes, note_count, true);
}

bool is_always_suppressed(const struct spvd_report *report, const struct spvd_note *notes,
                          size_t note_count)
{
    return any_rule_matches(report, notes, note_count, false);
}
