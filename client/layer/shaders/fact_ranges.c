#include "fact_ranges.h"

#include "client/layer/vk/points.h"
#include "common/macros.h"

#include <string.h>

/* A shader can read how many groups there are, so a launch of fewer is no part of one of more. */
#define GROUP_AXES ((1U << SPVD_LAUNCH_VERTICES) - 1)

struct fact_cursor {
    uint64_t push_words;
    unsigned axes;
};

static struct fact_cursor facts_in(const struct fact_range *range, unsigned axes)
{
    return (struct fact_cursor){ range->push_words, range->axes & axes };
}

/* Returns ALL_FACTS at the end. */
static unsigned next_fact(struct fact_cursor *cursor)
{
    if (!cursor->push_words)
        return cursor->axes ? PUSH_FACTS + take_bit(&cursor->axes) : ALL_FACTS;
    const unsigned word = (unsigned)__builtin_ctzll(cursor->push_words);
    cursor->push_words &= cursor->push_words - 1;
    return word;
}

void fact_range_of(struct fact_range *out, const struct spvd_command_facts *facts,
                   uint64_t push_words, uint32_t axes)
{
    out->push_words = facts->known_push & push_words;
    out->axes = facts->known_axes & axes;
    out->is_wide = false;
    struct fact_cursor cursor = facts_in(out, ~0U);
    for (unsigned i; (i = next_fact(&cursor)) < ALL_FACTS;) {
        out->varies[i] = false;
        if (i < PUSH_FACTS) {
            memcpy(&out->least[i], (const uint8_t *)facts->push + i * sizeof(uint32_t),
                   sizeof(uint32_t));
            out->most[i] = out->least[i];
        } else if (__builtin_add_overflow(out->least[i] = facts->first[i - PUSH_FACTS],
                                          facts->count[i - PUSH_FACTS], &out->most[i])) {
            out->axes &= ~(1U << (i - PUSH_FACTS));
        }
    }
}

struct spvd_command_facts fact_range_as_facts(const struct fact_range *range)
{
    struct spvd_command_facts facts = { .struct_size = sizeof(facts),
                                        .known_axes = range->axes,
                                        .known_push = range->push_words,
                                        .push = range->least,
                                        .push_most = range->most };
    for (unsigned axes = range->axes; axes;) {
        const unsigned axis = take_bit(&axes);
        facts.first[axis] = range->least[PUSH_FACTS + axis];
        facts.count[axis] = range->most[PUSH_FACTS + axis] - facts.first[axis];
    }
    return facts;
}

static bool are_alike(const struct fact_range *a, const struct fact_range *b)
{
    bool alike = a->push_words == b->push_words && a->axes == b->axes;
    for (unsigned axes = a->axes & GROUP_AXES; alike && axes;) {
        const unsigned i = PUSH_FACTS + take_bit(&axes);
        alike = a->least[i] == b->least[i] && a->most[i] == b->most[i];
    }
    return alike;
}

bool fact_range_covers(const struct fact_range *range, const struct fact_range *other)
{
    bool covers = are_alike(range, other);
    struct fact_cursor cursor = facts_in(range, ~GROUP_AXES);
    for (unsigned i; covers && (i = next_fact(&cursor)) < ALL_FACTS;)
        covers = range->is_wide
                     ? range->least[i] <= other->least[i] && other->most[i] <= range->most[i]
                     : range->least[i] == other->least[i] && other->most[i] == range->most[i];
    return covers;
}

bool fact_range_join(struct fact_range *range, const struct fact_range *other)
{
    if (!are_alike(range, other))
        return false;
    struct fact_cursor cursor = facts_in(range, ~GROUP_AXES);
    for (unsigned i; (i = next_fact(&cursor)) < ALL_FACTS;) {
        range->varies[i] |= range->least[i] != other->least[i] || range->most[i] != other->most[i];
        range->is_wide |= range->varies[i];
        range->least[i] = MIN(range->least[i], other->least[i]);
        range->most[i] = MAX(range->most[i], other->most[i]);
    }
    return true;
}

bool fact_range_round(struct fact_range *range, uint32_t caution)
{
    bool has_moved = false;
    struct fact_cursor cursor = facts_in(range, ~GROUP_AXES);
    for (unsigned i; (i = next_fact(&cursor)) < ALL_FACTS;) {
        const uint32_t slack =
            range->varies[i] && caution < 32 ? (range->most[i] - range->least[i]) >> caution : 0;
        const uint32_t low_bits = slack ? UINT32_MAX >> __builtin_clz(slack) : 0;
        has_moved |= range->least[i] & low_bits || ~range->most[i] & low_bits;
        range->least[i] &= ~low_bits;
        range->most[i] |= low_bits;
    }
    return has_moved;
}
