/* One suppression rule: words of the form FIELD=PATTERN, all of which must match. */
#ifndef SPVD_RUN_RULE_H
#define SPVD_RUN_RULE_H

#include "rule_fields.h"

enum { RULE_MOST_PLACES = 1000000 };

struct rule {
    const char *patterns[FIELD_COUNT];
    uint32_t fields; /* a FIELD_BIT for each pattern */
    uint32_t places; /* how many it may hide; 0 is any number */
    /* These are left to whoever keeps the rule. */
    unsigned line;
    size_t first_slot;
    char text[]; /* as it was written */
};

/* Free the rule with free(). It is NULL for a blank line or a comment. False for a mistake, which
 * includes a rule that no report could match. */
bool rule_parse(const char *line, struct rule **out, struct spvd_error *error);
bool rule_matches(const struct rule *rule, const struct rule_values *values);
/* False if its kinds are all found on the host, in commands. */
bool rule_may_match_shader_records(const struct rule *rule);

#endif
