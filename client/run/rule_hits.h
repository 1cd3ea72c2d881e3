/* The places that each rule has hidden. The processes of one `spvctl run` share them through a
 * mapped file in the tally folder. They take no lock, so a crash or a fork() leaves them sound. */
#ifndef SPVD_RUN_RULE_HITS_H
#define SPVD_RUN_RULE_HITS_H

#include "common/hash.h"
#include "rule_set.h"

/* Starts as zero. A rule has a slot for each of its places, or one if it has no limit. */
struct rule_hits {
    _Atomic uint32_t *slots; /* a place, or 0 */
    size_t slot_count;
};

/* Gives each rule its first_slot. Processes share hits if their rules have the same identity. With
 * no folder, or if it cannot be used, only forks do. False if there is no room for them. */
bool rule_hits_open(struct rule_hits *hits, const struct rule_set *rules, const char *folder,
                    const struct spvd_hash *identity);
void rule_hits_close(struct rule_hits *hits);
/* Removes the files of all sets of rules. */
void rule_hits_remove(const char *folder);

/* False if the rule has as many other places as it may. */
bool rule_hits_add(const struct rule_hits *hits, const struct rule *rule, uint32_t place);
bool rule_hits_any(const struct rule_hits *hits, const struct rule *rule);

#endif
