/* Many rules, hashed by those of their patterns that have no wildcard, so that a baseline of
 * thousands costs a report little more than one rule does. */
#ifndef SPVD_RUN_RULE_SET_H
#define SPVD_RUN_RULE_SET_H

#include "common/buffer.h"
#include "rule.h"

/* Starts as zero. Once it is indexed, any thread may search it. */
struct rule_set {
    struct spvd_buffer entries;
    struct spvd_buffer literal_masks; /* each distinct set of fields without a wildcard */
    uint32_t *buckets;                /* the number of a first entry, plus 1 */
    size_t bucket_count;
};

/* Takes the rule, even if it fails. Both return false if memory ran out. */
bool rule_set_add(struct rule_set *set, struct rule *rule);
bool rule_set_index(struct rule_set *set);
void rule_set_free(struct rule_set *set);

size_t rule_set_count(const struct rule_set *set);
struct rule *rule_set_at(const struct rule_set *set, size_t number);

/* Returns whether the rule hides the report. */
typedef bool rule_visitor(void *user, const struct rule *rule, uint32_t place);

/* Visits every rule that matches, and returns whether any hid the report. Either invocation of a
 * race may be the one to report it, so a rule that names the other access is tried both ways. */
bool rule_set_search(const struct rule_set *set, const struct spvd_report *report,
                     const struct spvd_note *notes, size_t note_count, rule_visitor *visit,
                     void *user);

#endif
