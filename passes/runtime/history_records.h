/* The record of one access in a history, and how two of them lie to each other. */
#ifndef SPVD_PASSES_RUNTIME_HISTORY_RECORDS_H
#define SPVD_PASSES_RUNTIME_HISTORY_RECORDS_H

#include "passes/analysis/sync.h"
#include "passes/runtime/memory.h"

#define SPVD_RECORD_WORDS 8u

struct spvd_access_record {
    spvd_id words[SPVD_RECORD_WORDS];
};

/* A field is its word, its first bit and its width. */
#define SPVD_RECORD_FIELD(word, first, width) ((word) << 16 | (first) << 8 | (width))
enum spvd_record_field {
    SPVD_RECORD_LOCATION = SPVD_RECORD_FIELD(0, 0, 32),
    SPVD_RECORD_SEAL = SPVD_RECORD_FIELD(1, 0, 32),
    SPVD_RECORD_X = SPVD_RECORD_FIELD(2, 0, 32),
    SPVD_RECORD_Y = SPVD_RECORD_FIELD(3, 0, 32),
    SPVD_RECORD_Z = SPVD_RECORD_FIELD(4, 0, 16),
    SPVD_RECORD_SUBGROUP = SPVD_RECORD_FIELD(4, 16, 16),
    /* The barriers that its invocation has passed. A fragment has a number of its own instead,
     * since a pixel may have many. */
    SPVD_RECORD_CLOCK = SPVD_RECORD_FIELD(5, 0, 32),
    SPVD_RECORD_SUBGROUP_BARRIERS = SPVD_RECORD_FIELD(5, 0, 12), /* since the last of the others */
    SPVD_RECORD_WORKGROUP_BARRIERS = SPVD_RECORD_FIELD(5, 12, 20),
    SPVD_RECORD_ACCESS = SPVD_RECORD_FIELD(6, 0, 32), /* the next four, which are constants */
    SPVD_RECORD_SITE = SPVD_RECORD_FIELD(6, 0, 17),
    SPVD_RECORD_FURTHER = SPVD_RECORD_FIELD(6, 17, 11), /* locations after the first */
    SPVD_RECORD_KIND = SPVD_RECORD_FIELD(6, 28, 2),
    SPVD_RECORD_RELEASED = SPVD_RECORD_FIELD(6, 30, 2),
    /* The rest of the location's upper word is in the seal. */
    SPVD_RECORD_UPPER_LOCATION = SPVD_RECORD_FIELD(7, 0, 16),
    SPVD_RECORD_VALUE = SPVD_RECORD_FIELD(7, 16, 16), /* 0 if it is not known */
};

static inline uint32_t spvd_field_shift(enum spvd_record_field field)
{
    return (uint32_t)field >> 8 & 0xff;
}

static inline uint32_t spvd_field_most(enum spvd_record_field field)
{
    return UINT32_MAX >> (32 - ((uint32_t)field & 0xff));
}

spvd_id spvd_record_get(struct spvd_builder *b, const struct spvd_access_record *record,
                        enum spvd_record_field field);
/* Once for each field. It takes the value's low bits. */
void spvd_record_set(struct spvd_builder *b, struct spvd_access_record *record,
                     enum spvd_record_field field, spvd_id value);
/* What the seal is, or must be. */
spvd_id spvd_record_seal(struct spvd_builder *b, const struct spvd_access_record *record,
                         spvd_id ticket, spvd_id key);

/* How another access lies to this invocation's. Each is a condition. */
struct spvd_relation {
    spvd_id same_workgroup, same_subgroup; /* or 0, where the stage or the module has none */
    spvd_id is_ordered;
};

/* acquired is the enum spvd_reach of this invocation's acquires since the other access ran. */
struct spvd_relation spvd_relation_of(struct spvd_runtime *rt, const struct spvd_access_record *own,
                                      const struct spvd_access_record *other, spvd_id acquired,
                                      bool has_subgroups);

#endif
