#include "suppressions.h"

#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "patterns.h"
#include "say.h"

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

static bool has_stray_punctuation(const char *pattern)
{
    /* What word processors put in: curly quotes, a no-break space, a byte-order mark. */
    static const char *const strays[] = { "\"",     "\u2018", "\u2019", "\u201c",
                                          "\u201d", "\u00a0", "\ufeff" };
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && at[1]) {
            at++;
            continue;
        }
        if (*at == ',' || (strchr("'`;", *at) && (at == pattern || !at[1])))
            return true;
        for (size_t i = 0; i < ARRAY_LEN(strays); i++)
            if (strncmp(at, strays[i], strlen(strays[i])) == 0)
                return true;
    }
    return false;
}

/* length is how many digits every value has, or 0 for a decimal number. */
static bool can_match_digits(const char *pattern, const char *digits, size_t length)
{
    size_t characters = 0;
    bool has_star = false;
    for (const char *at = pattern; *at; at++) {
        if (*at == '[' ? !(at = strchr(at, ']')) : !strchr("*?", *at) && !strchr(digits, *at))
            return false;
        has_star |= *at == '*';
        characters += *at != '*';
    }
    if (length == 0)
        return pattern[0] != '0' || characters == 1;
    return has_star ? characters <= length : characters == length;
}

/* NULL if some report could match it. */
static const char *why_impossible(enum field field, const char *pattern)
{
    if (!*pattern)
        return "has no pattern";
    if (has_stray_punctuation(pattern))
        return "has stray punctuation; a rule has one pattern a field, and \\ quotes a character";
    if (field == FIELD_KIND && !matches_a_report_kind(pattern))
        return "matches no kind of report";
    if (field == FIELD_STAGE && !matches_a_stage(pattern))
        return "matches no stage";
    if ((field == FIELD_LINE || field == FIELD_BINDING ||
         (field == FIELD_SET && strcmp(pattern, "-1") != 0)) &&
        !can_match_digits(pattern, "0123456789", 0))
        return "matches no number";
    if ((field == FIELD_SHADER || field == FIELD_HASH) &&
        !can_match_digits(pattern, "0123456789abcdefABCDEF", 16))
        return "does not match 16 hexadecimal digits";
    return NULL;
}

/* Returns what is wrong with the word, or NULL. */
static const char *read_word(struct rule *rule, const char *word)
{
    const size_t length = strcspn(word, "=");
    for (enum field field = 0; word[length] && field < FIELD_COUNT; field++) {
        if (strncasecmp(word, field_names[field], length) != 0 || field_names[field][length])
            continue;
        if (rule->patterns[field])
            return "gives a field for the second time; write a rule for each";
        rule->patterns[field] = word + length + 1;
        return why_impossible(field, rule->patterns[field]);
    }
    return "is not a known FIELD=PATTERN";
}

static bool read_rule(const char *line, const char *path, unsigned number)
{
    static const char spaces[] = " \t";
    line += strspn(line, spaces);
    if (!*line || *line == '#')
        return true;
    const size_t size = strlen(line) + 1;
    struct rule *rule = calloc(1, sizeof(*rule) + size);
    if (!rule)
        return false;
    char *rest, *word = strtok_r(memcpy(rule->text, line, size), spaces, &rest);
    for (; word && *word != '#'; word = strtok_r(NULL, spaces, &rest)) {
        const char *problem = read_word(rule, word);
        if (problem) {
            say("%s:%u: '%s' %s", path, number, word, problem);
            free(rule);
            return false;
        }
    }
    rule->next = rules;
    rules = rule;
    return true;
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
    struct spvd_buffer saved = { 0 };
    struct spvd_error error;
    const int r = spvd_file_read(path, MAX_SUPPRESSIONS_SIZE, &saved);
    char *text = r < 0 ? SPVD_FAIL(&error, NULL, "cannot read %s: %s", path, strerror(-r))
                       : spvd_text_decode(path, spvd_buffer_bytes(&saved), &error);
    if (!text)
        say("%s", error.message);
    bool good = text != NULL;
    char *rest = text;
    for (unsigned number = 1; rest; number++)
        good &= read_rule(strsep(&rest, "\n"), path, number);
    spvd_buffer_free(&saved);
    free(text);
    return good;
}

static bool rule_matches(const struct rule *rule, const char *const *values)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (rule->patterns[i] && (!values[i] || !pattern_matches(rule->patterns[i], values[i])))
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
    snprintf(set, sizeof(set), "%" PRId32, (int32_t)report->set);
    snprintf(binding, sizeof(binding), "%" PRIu32, report->binding);
    snprintf(shader, sizeof(shader), "%016" PRIx64, report->shader_id);
    const char *values[FIELD_COUNT] = {
        [FIELD_KIND] = spvd_report_kind_name(report->kind),
        [FIELD_STAGE] = report->kind != SPVD_REPORT_MISSING_BARRIER || report->table
                            ? spvd_stage_name(report->stage)
                            : NULL,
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
