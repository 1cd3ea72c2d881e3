/* Draws often differ only in a number that says which object they are for. One proof for a range of
 * such numbers saves a proof for each. */
#ifndef SPVD_LAYER_SHADERS_FACT_RANGES_H
#define SPVD_LAYER_SHADERS_FACT_RANGES_H

#include <spvd/proofs.h>
#include <stdbool.h>

enum { PUSH_FACTS = 64, ALL_FACTS = PUSH_FACTS + SPVD_LAUNCH_AXES };

/* The push words, and then the axes, which go from their first id to the one after their last. Only
 * those in the masks have values. */
struct fact_range {
    uint64_t push_words;
    uint32_t axes;
    bool is_wide; /* some fact varies */
    bool varies[ALL_FACTS];
    uint32_t least[ALL_FACTS], most[ALL_FACTS];
};

/* Of one command: the facts in those masks that are known. */
void fact_range_of(struct fact_range *out, const struct spvd_command_facts *facts,
                   uint64_t push_words, uint32_t axes);
/* It points into the range. */
struct spvd_command_facts fact_range_as_facts(const struct fact_range *range);

/* Whether a proof for the one is to serve the other. One for a single command does not serve a
 * smaller one, whose buffers may be smaller too. */
bool fact_range_covers(const struct fact_range *range, const struct fact_range *other);
/* Grows it to cover the other. False if no range does, and then it is left as it was. */
bool fact_range_join(struct fact_range *range, const struct fact_range *other);
/* Moves the ends of each fact that varies outwards, to round numbers, by less than twice its width
 * over 2 ^ caution. Returns whether any has moved. */
bool fact_range_round(struct fact_range *range, uint32_t caution);

#endif
