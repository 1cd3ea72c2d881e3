#include "suppressions.h"

#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "rule_hits.h"
#include "say.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_RULES_QUOTED = 20 };

static struct {
    struct rule_set rules;
    struct rule_hits hits;
    struct spvd_hash identity;
    bool name_commands;
} loaded;

static bool read_rule(const char *line, const char *path, unsigned number)
{
    struct rule *rule;
    struct spvd_error error;
    if (!rule_parse(line, &rule, &error)) {
        say("%s:%u: %s", path, number, error.message);
        return false;
    }
    if (!rule)
        return true;
    rule->line = number;
    loaded.name_commands |= rule->fields & COMMAND_FIELDS && rule_may_match_shader_records(rule);
    return rule_set_add(&loaded.rules, rule);
}

static void forget_rules(void)
{
    rule_set_free(&loaded.rules);
    rule_hits_close(&loaded.hits);
    loaded.name_commands = false;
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
    loaded.identity = spvd_hash_of(spvd_buffer_bytes(&saved));
    spvd_buffer_free(&saved);
    free(text);
    if (rule_set_index(&loaded.rules) &&
        rule_hits_open(&loaded.hits, &loaded.rules, settings.tally_folder, &loaded.identity))
        return good;
    say("%s: there is no room for so many rules and places", path);
    forget_rules();
    return false;
}

bool suppressions_name_commands(void)
{
    return loaded.name_commands;
}

static bool hides(void *unused, const struct rule *rule, uint32_t place)
{
    (void)unused;
    return rule_hits_add(&loaded.hits, rule, place);
}

static bool hides_in_every_command(void *unused, const struct rule *rule, uint32_t place)
{
    return !(rule->fields & COMMAND_FIELDS) && hides(unused, rule, place);
}

bool is_suppressed(const struct spvd_report *report, const struct spvd_note *notes,
                   size_t note_count)
{
    return rule_set_search(&loaded.rules, report, notes, note_count, hides, NULL);
}

bool is_always_suppressed(const struct spvd_report *report, const struct spvd_note *notes,
                          size_t note_count)
{
    return rule_set_search(&loaded.rules, report, notes, note_count, hides_in_every_command, NULL);
}

static void say_unmatched(void)
{
    struct spvd_buffer lines = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < rule_set_count(&loaded.rules); i++) {
        const struct rule *rule = rule_set_at(&loaded.rules, i);
        if (rule_hits_any(&loaded.hits, rule))
            continue;
        char number[16];
        if (++count <= MOST_RULES_QUOTED)
            say("%s:%u: this rule matched nothing: %s", settings.suppressions_path, rule->line,
                rule->text);
        else
            spvd_buffer_append(&lines, number, (size_t)sprintf(number, " %u", rule->line));
    }
    if (lines.size > 0 && spvd_buffer_append(&lines, "\n", 1)) {
        say("%zu rules matched nothing in all; the others are on these lines:", count);
        say_text((const char *)lines.data, lines.size);
    }
    spvd_buffer_free(&lines);
}

void suppressions_finish(const char *tally_folder, bool was_checked)
{
    rule_hits_close(&loaded.hits);
    if (was_checked && rule_hits_open(&loaded.hits, &loaded.rules, tally_folder, &loaded.identity))
        say_unmatched();
    rule_hits_remove(tally_folder);
    forget_rules();
}
