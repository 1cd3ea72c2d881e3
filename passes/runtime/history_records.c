#include "passes/runtime/history_records.h"

#include "passes/analysis/calls.h"
#include "passes/analysis/workgroup.h"
#include "passes/runtime/invocation.h"

static uint32_t width_of(enum spvd_record_field field)
{
    return (uint32_t)field & 0xff;
}

spvd_id spvd_record_get(struct spvd_builder *b, const struct spvd_access_record *record,
                        enum spvd_record_field field)
{
    spvd_id word = record->words[field >> 16];
    return width_of(field) == 32
               ? word
               : spvd_value(b, SpvOpBitFieldUExtract, b->u32, word,
                            spvd_u32(b, spvd_field_shift(field)), spvd_u32(b, width_of(field)));
}

void spvd_record_set(struct spvd_builder *b, struct spvd_access_record *record,
                     enum spvd_record_field field, spvd_id value)
{
    spvd_id *word = &record->words[field >> 16];
    *word = width_of(field) == 32
                ? value
                : spvd_value(b, SpvOpBitFieldInsert, b->u32, *word ? *word : spvd_u32(b, 0), value,
                             spvd_u32(b, spvd_field_shift(field)), spvd_u32(b, width_of(field)));
}

/* The key is only added, so a whole record of another command never passes for one of this. */
spvd_id spvd_record_seal(struct spvd_builder *b, const struct spvd_access_record *record,
                         spvd_id ticket, spvd_id key)
{
    spvd_id hash = ticket;
    for (uint32_t i = 0; i < SPVD_RECORD_WORDS; i++)
        if (i != SPVD_RECORD_SEAL >> 16)
            hash = spvd_math(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, hash, 0x9e3779b1u),
                             record->words[i]);
    return spvd_math(b, SpvOpIAdd, hash, key);
}

struct pair {
    struct spvd_builder *b;
    const struct spvd_access_record *own, *other;
};

/* The other's field comes first. */
static spvd_id compare(struct pair pair, uint32_t op, enum spvd_record_field field)
{
    spvd_id other = spvd_record_get(pair.b, pair.other, field);
    return spvd_test(pair.b, op, other, spvd_record_get(pair.b, pair.own, field));
}

static const enum spvd_record_field axes[] = { SPVD_RECORD_X, SPVD_RECORD_Y, SPVD_RECORD_Z };

static spvd_id is_in_own_workgroup(struct spvd_runtime *rt, const struct spvd_access_record *record)
{
    struct spvd_builder *b = rt->b;
    spvd_id workgroup = spvd_built_in(rt, SPVD_WORKGROUP_ID), all = 0;
    for (uint32_t i = 0; i < ARRAY_LEN(axes); i++) {
        spvd_id side = spvd_workgroup_side(rt, i);
        spvd_id first = spvd_math(b, SpvOpIMul, spvd_extract(b, workgroup, i), side);
        spvd_id local = spvd_math(b, SpvOpISub, spvd_record_get(b, record, axes[i]), first);
        local = spvd_math_k(b, SpvOpBitwiseAnd, local, spvd_field_most(axes[i]));
        all = spvd_and(b, all, spvd_test(b, SpvOpULessThan, local, side));
    }
    return all;
}

/* The count stops at its most, and whatever follows is taken for ordered. */
static spvd_id is_past_subgroup_barrier(struct pair pair)
{
    const enum spvd_record_field count = SPVD_RECORD_SUBGROUP_BARRIERS;
    spvd_id is_full = spvd_test_k(pair.b, SpvOpIEqual, spvd_record_get(pair.b, pair.own, count),
                                  spvd_field_most(count));
    return spvd_or(pair.b, compare(pair, SpvOpULessThan, count), is_full);
}

struct spvd_relation spvd_relation_of(struct spvd_runtime *rt, const struct spvd_access_record *own,
                                      const struct spvd_access_record *other, spvd_id acquired,
                                      bool has_subgroups)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_entry_point *entry = spvd_lone_entry(rt->analysis);
    const struct pair pair = { b, own, other };
    struct spvd_relation out = { 0 };
    if (entry->model == SpvExecutionModelFragment)
        out.is_ordered = compare(pair, SpvOpIEqual, SPVD_RECORD_CLOCK);
    for (uint32_t i = 0; i < ARRAY_LEN(axes); i++)
        out.is_ordered = spvd_and(b, out.is_ordered, compare(pair, SpvOpIEqual, axes[i]));

    spvd_id distance = spvd_u32(b, SPVD_REACHES_SUBGROUP);
    if (spvd_has_workgroups(entry)) {
        out.same_workgroup = is_in_own_workgroup(rt, other);
        distance = spvd_select(b, out.same_workgroup, distance, spvd_u32(b, SPVD_REACHES_ALL));
        spvd_id is_past = compare(pair, SpvOpINotEqual, SPVD_RECORD_WORKGROUP_BARRIERS);
        out.is_ordered = spvd_or(b, out.is_ordered, spvd_and(b, out.same_workgroup, is_past));
    }
    if (has_subgroups) {
        out.same_subgroup =
            spvd_and(b, out.same_workgroup, compare(pair, SpvOpIEqual, SPVD_RECORD_SUBGROUP));
        spvd_id is_past = spvd_and(b, out.same_subgroup, is_past_subgroup_barrier(pair));
        out.is_ordered = spvd_or(b, out.is_ordered, is_past);
    }
    spvd_id handed = spvd_min(b, spvd_record_get(b, other, SPVD_RECORD_RELEASED), acquired);
    out.is_ordered =
        spvd_or(b, out.is_ordered, spvd_test(b, SpvOpUGreaterThanEqual, handed, distance));
    return out;
}
