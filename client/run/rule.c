#include "rule.h"

#include "common/error.h"
#include "common/text.h"
#include "patterns.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t"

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
static const char *why_impossible(enum rule_field field, const char *pattern)
{
    if (!*pattern)
        return "has no pattern";
    if (has_stray_punctuation(pattern))
        return "has stray punctuation; a rule has one pattern a field, and \\ quotes a character";
    if (field == FIELD_KIND && !matches_a_report_kind(pattern))
        return "matches no kind of report";
    if (field == FIELD_STAGE && !matches_a_stage(pattern))
        return "matches no stage";
    if (field == FIELD_SEVERITY && !pattern_matches(pattern, "error") &&
        !pattern_matches(pattern, "warning") && !pattern_matches(pattern, "note"))
        return "matches no severity";
    if (field == FIELD_PATH && strstr(pattern, "[]") && !strstr(pattern, "\\[]"))
        return "needs \\[] for each index";
    if ((field == FIELD_LINE || field == FIELD_BINDING || field == FIELD_WORD ||
         field == FIELD_OTHER_WORD || (field == FIELD_SET && strcmp(pattern, "-1") != 0)) &&
        !can_match_digits(pattern, "0123456789", 0))
        return "matches no number";
    if ((field == FIELD_SHADER || field == FIELD_HASH) &&
        !can_match_digits(pattern, "0123456789abcdefABCDEF", 16))
        return "does not match 16 hexadecimal digits";
    return NULL;
}

static const char *read_places(struct rule *rule, const char *number)
{
    if (rule->places)
        return "is given for the second time";
    const char *rest = spvd_read_count(number, &rule->places);
    return !rest || *rest || rule->places == 0 || rule->places > RULE_MOST_PLACES
               ? "is not a number from 1 to 1000000"
               : NULL;
}

/* Returns what is wrong with the word, or NULL. */
static const char *read_word(struct rule *rule, const char *word)
{
    const char *rest = spvd_skip_prefix(word, "places=");
    if (rest)
        return read_places(rule, rest);
    for (enum rule_field field = 0; field < FIELD_COUNT; field++) {
        rest = spvd_skip_prefix(word, rule_field_names[field]);
        if (!rest || *rest != '=')
            continue;
        if (rule->patterns[field])
            return "gives a field for the second time; write a rule for each";
        rule->patterns[field] = rest + 1;
        rule->fields |= FIELD_BIT(field);
        return why_impossible(field, rule->patterns[field]);
    }
    return "is not a known FIELD=PATTERN";
}

/* Ends the word at the first space that no backslash quotes. NULL at a comment, or at the end. */
static char *take_word(char **rest)
{
    char *word = *rest + strspn(*rest, SPACES), *end = word;
    if (!*word || *word == '#')
        return NULL;
    while (*end && !strchr(SPACES, *end))
        end += end[0] == '\\' && end[1] ? 2 : 1;
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static bool read_words(struct rule *rule, char *rest, struct spvd_error *error)
{
    for (const char *word; (word = take_word(&rest));) {
        const char *problem = read_word(rule, word);
        if (problem)
            return SPVD_FAIL(error, false, "'%.300s' %s", word, problem);
    }
    if (rule->fields == 0)
        return SPVD_FAIL(error, false, "'%s' names no field", rule->text);
    if (rule->patterns[FIELD_RESOURCE] && rule_may_match_shader_records(rule))
        return SPVD_FAIL(error, false,
                         "'resource' needs a kind that is found in commands, such as "
                         "kind=missing-barrier");
    return true;
}

bool rule_parse(const char *line, struct rule **out, struct spvd_error *error)
{
    *out = NULL;
    line += strspn(line, SPACES);
    if (!*line || *line == '#')
        return true;
    const size_t size = strlen(line) + 1;
    struct rule *rule = calloc(1, sizeof(*rule) + 2 * size);
    if (!rule)
        return SPVD_FAIL(error, false, "out of memory");
    memcpy(rule->text, line, size);
    if (!read_words(rule, memcpy(rule->text + size, line, size), error)) {
        free(rule);
        return false;
    }
    *out = rule;
    return true;
}

bool rule_matches(const struct rule *rule, const struct rule_values *values)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (rule->patterns[i] &&
            (!values->of[i] || !pattern_matches(rule->patterns[i], values->of[i])))
            return false;
    return true;
}

bool rule_may_match_shader_records(const struct rule *rule)
{
    return !rule->patterns[FIELD_KIND] || matches_a_kind_of_shaders(rule->patterns[FIELD_KIND]);
}
