#include "rule_set.h"

#include <stdlib.h>
#include <string.h>

#define OTHER_ACCESS_FIELDS (FIELD_BIT(FIELD_OTHER_WORD) | FIELD_BIT(FIELD_OTHER_SOURCE))
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

struct entry {
    struct rule *rule;
    uint32_t literal_mask;
    uint32_t next; /* in its bucket, plus 1 */
};

static struct entry *entry_at(const struct rule_set *set, size_t number)
{
    return (struct entry *)(void *)set->entries.data + number;
}

size_t rule_set_count(const struct rule_set *set)
{
    return set->entries.size / sizeof(struct entry);
}

struct rule *rule_set_at(const struct rule_set *set, size_t number)
{
    return entry_at(set, number)->rule;
}

static bool is_literal(const char *pattern)
{
    for (const char *at = pattern; *at; at += at[0] == '\\' && at[1] ? 2 : 1)
        if (strchr("*?[", *at))
            return false;
    return true;
}

/* Patterns hash like the values that they match: backslashes and letter case do not count, nor do
 * bytes beyond ASCII, whose case depends on the program's locale. */
static uint32_t *bucket_of(const struct rule_set *set, const char *const *texts, uint32_t mask)
{
    uint64_t hash = FNV_BASIS ^ mask;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        for (const char *at = texts[field]; mask & FIELD_BIT(field) && at && *at; at++)
            if (*at != '\\' && (unsigned char)*at < 0x80)
                hash = (hash ^ ((unsigned char)*at | 0x20u)) * FNV_PRIME;
    return &set->buckets[(hash ^ hash >> 32) % set->bucket_count];
}

static const uint32_t *masks_of(const struct rule_set *set, size_t *count)
{
    *count = set->literal_masks.size / sizeof(uint32_t);
    return (const void *)set->literal_masks.data;
}

bool rule_set_add(struct rule_set *set, struct rule *rule)
{
    struct entry entry = { .rule = rule };
    for (size_t field = 0; field < FIELD_COUNT; field++)
        if (rule->patterns[field] && is_literal(rule->patterns[field]))
            entry.literal_mask |= FIELD_BIT(field);
    size_t count, known = 0;
    const uint32_t *masks = masks_of(set, &count);
    while (known < count && masks[known] != entry.literal_mask)
        known++;
    if ((known < count ||
         spvd_buffer_append(&set->literal_masks, &entry.literal_mask, sizeof(uint32_t))) &&
        spvd_buffer_append(&set->entries, &entry, sizeof(entry)))
        return true;
    free(rule);
    return false;
}

bool rule_set_index(struct rule_set *set)
{
    set->bucket_count = 2 * rule_set_count(set) + 1;
    set->buckets = calloc(set->bucket_count, sizeof(*set->buckets));
    for (uint32_t i = 0; set->buckets && i < rule_set_count(set); i++) {
        struct entry *entry = entry_at(set, i);
        uint32_t *bucket = bucket_of(set, entry->rule->patterns, entry->literal_mask);
        entry->next = *bucket;
        *bucket = i + 1;
    }
    return set->buckets != NULL;
}

void rule_set_free(struct rule_set *set)
{
    for (size_t i = 0; i < rule_set_count(set); i++)
        free(rule_set_at(set, i));
    spvd_buffer_free(&set->entries);
    spvd_buffer_free(&set->literal_masks);
    free(set->buckets);
    *set = (struct rule_set){ 0 };
}

/* Only among the rules that have one of any_fields. */
static bool search(const struct rule_set *set, const struct rule_values *values,
                   uint32_t any_fields, rule_visitor *visit, void *user)
{
    bool is_hidden = false;
    size_t count;
    const uint32_t *masks = masks_of(set, &count);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t next = *bucket_of(set, values->of, masks[i]); next;) {
            const struct entry *entry = entry_at(set, next - 1);
            if (entry->literal_mask == masks[i] && entry->rule->fields & any_fields &&
                rule_matches(entry->rule, values))
                is_hidden |= visit(user, entry->rule, values->place);
            next = entry->next;
        }
    }
    return is_hidden;
}

bool rule_set_search(const struct rule_set *set, const struct spvd_report *report,
                     const struct spvd_note *notes, size_t note_count, rule_visitor *visit,
                     void *user)
{
    if (!set->buckets || rule_set_count(set) == 0)
        return false;
    struct rule_values values;
    rule_values_read(&values, report, notes, note_count);
    bool is_hidden = search(set, &values, UINT32_MAX, visit, user);
    struct spvd_report mirrored;
    if (race_from_other_side(report, &mirrored)) {
        rule_values_read(&values, &mirrored, notes, note_count);
        is_hidden |= search(set, &values, OTHER_ACCESS_FIELDS, visit, user);
    }
    return is_hidden;
}
