#include "passes/shadow/pending.h"

#include "passes/runtime/memory.h"
#include "passes/runtime/records.h"

/* A constant whose value is known only after the walk. */
struct late_constant {
    spvd_id id;
    uint32_t at; /* in the builder's globals */
};

struct spvd_pending {
    SPVD_LIST(struct spvd_site) sites;
    struct late_constant before_first, last;
    struct {
        spvd_id shadow, sink; /* private words */
    } slots[SPVD_PENDING_SLOTS];
    uint32_t slot_count, sink_count;
    bool is_listed;
    const uint32_t *last_sink;
    uint32_t last_sink_number;
};

static struct late_constant declare_late(struct spvd_builder *b)
{
    struct spvd_words *globals = &b->sections[SPVD_SECTION_GLOBALS];
    spvd_id id = spvd_put_value(b, globals, SpvOpConstant, b->u32, SPVD_WORDS(0));
    return (struct late_constant){ id, globals->count - 1 };
}

static struct spvd_pending *pending_of(struct spvd_tracer *t)
{
    if (!t->pending) {
        t->pending = SPVD_NEW(t->g->context, struct spvd_pending, 1);
        t->pending->before_first = declare_late(t->b);
        t->pending->last = declare_late(t->b);
    }
    return t->pending;
}

uint32_t spvd_number_site(struct spvd_tracer *t, const struct spvd_site *site)
{
    struct spvd_pending *pending = pending_of(t);
    if (pending->sites.count == SPVD_SHADOW_NUMBER)
        spvd_fail(t->g->context, SPVD_ERROR_LIMIT, "the module has over %u values to follow",
                  SPVD_SHADOW_NUMBER);
    *SPVD_APPEND(t->g->context, pending->sites) = *site;
    return pending->sites.count;
}

spvd_id spvd_source_shadow(struct spvd_tracer *t, const struct spvd_site *site, uint32_t bits)
{
    spvd_id shadow = spvd_u32(t->b, bits | spvd_number_site(t, site));
    return spvd_select(t->b, spvd_is_off(t->g->rt, site->checks), spvd_u32(t->b, 0), shadow);
}

spvd_id spvd_number_sink(struct spvd_tracer *t, uint32_t checks)
{
    struct spvd_pending *pending = pending_of(t);
    if (!(checks & t->checks_naming_use))
        return spvd_u32(t->b, 0);
    if (pending->last_sink != t->inst) {
        struct spvd_site site = spvd_site_of(t->g, t->inst, checks & t->checks_naming_use);
        pending->last_sink = t->inst;
        pending->last_sink_number = spvd_number_site(t, &site);
    }
    return spvd_u32(t->b, pending->last_sink_number);
}

spvd_id spvd_item_of(struct spvd_tracer *t, spvd_id number)
{
    return spvd_math(t->b, SpvOpIAdd, t->pending->before_first.id, number);
}

spvd_id spvd_last_number(struct spvd_tracer *t)
{
    return pending_of(t)->last.id;
}

static uint32_t next_slot(struct spvd_tracer *t)
{
    struct spvd_builder *b = t->b;
    struct spvd_pending *pending = pending_of(t);
    uint32_t slot =
        pending->sink_count++ % (pending->is_listed ? pending->slot_count : SPVD_PENDING_SLOTS);
    if (slot < pending->slot_count)
        return slot;
    spvd_id zero = spvd_u32(b, 0);
    pending->slot_count++;
    pending->slots[slot].shadow =
        spvd_variable(b, SpvStorageClassPrivate, b->u32, zero, "spvd_pending");
    if (t->checks_naming_use)
        pending->slots[slot].sink =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, zero, "spvd_sink");
    return slot;
}

void spvd_pending_reserve(struct spvd_tracer *t)
{
    next_slot(t);
}

void spvd_sink(struct spvd_tracer *t, spvd_id shadow, spvd_id sink)
{
    struct spvd_builder *b = t->b;
    uint32_t slot = next_slot(t);
    const spvd_id variables[] = { t->pending->slots[slot].shadow, t->pending->slots[slot].sink };
    const spvd_id values[] = { shadow, sink };
    spvd_id is_free = 0;
    for (uint32_t i = 0; i < ARRAY_LEN(variables) && variables[i]; i++) {
        spvd_id kept = spvd_value(b, SpvOpLoad, b->u32, variables[i]);
        is_free = is_free ? is_free : spvd_test_k(b, SpvOpIEqual, kept, 0);
        spvd_emit(b, SpvOpStore, variables[i], spvd_select(b, is_free, values[i], kept));
    }
}

static void write_record(struct spvd_tracer *t, spvd_id shadow, spvd_id sink)
{
    struct spvd_builder *b = t->b;
    spvd_id zero = spvd_u32(b, 0),
            values[SPVD_FAULT_VALUES] = { zero, zero, zero, zero, zero, zero };
    shadow = t->rules->describe(t, shadow, values);
    values[SPVD_VALUE_WHAT] = spvd_value(b, SpvOpBitFieldUExtract, b->u32, shadow,
                                         spvd_u32(b, SPVD_SHADOW_WHAT_SHIFT), spvd_u32(b, 4));
    if (sink)
        values[SPVD_VALUE_OTHER_SITE] = spvd_select(b, spvd_test_k(b, SpvOpIEqual, sink, 0),
                                                    spvd_u32(b, UINT32_MAX), spvd_item_of(t, sink));
    spvd_id number = spvd_math_k(b, SpvOpBitwiseAnd, shadow, SPVD_SHADOW_NUMBER);
    struct spvd_if is_source = spvd_if_begin(
        b, spvd_test(b, SpvOpULessThan, spvd_math_k(b, SpvOpISub, number, 1), spvd_last_number(t)),
        SpvSelectionControlDontFlattenMask);
    spvd_write_fault_here(t->g->rt, spvd_item_of(t, number), values);
    spvd_if_end(b, &is_source);
}

/* Takes the greatest shadow out of every slot that has its source. */
static spvd_id take_greatest(struct spvd_tracer *t, uint32_t count, spvd_id greatest, spvd_id *sink)
{
    struct spvd_builder *b = t->b;
    spvd_id rest = 0;
    for (uint32_t i = count; i-- > 0;) {
        spvd_id own = spvd_value(b, SpvOpLoad, b->u32, t->pending->slots[i].shadow);
        spvd_id differs = spvd_math(b, SpvOpBitwiseXor, own, greatest);
        spvd_id is_taken = spvd_test_k(
            b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, differs, SPVD_SHADOW_WHAT(16) - 1), 0);
        if (t->checks_naming_use) {
            spvd_id own_sink = spvd_value(b, SpvOpLoad, b->u32, t->pending->slots[i].sink);
            *sink = *sink ? spvd_select(b, is_taken, own_sink, *sink) : own_sink;
        }
        own = spvd_select(b, is_taken, spvd_u32(b, 0), own);
        spvd_emit(b, SpvOpStore, t->pending->slots[i].shadow, own);
        rest = spvd_join(b, rest, own);
    }
    return rest;
}

void spvd_pending_report(struct spvd_tracer *t)
{
    struct spvd_builder *b = t->b;
    uint32_t count = t->pending ? t->pending->slot_count : 0;
    spvd_id greatest = 0, sink = 0;
    for (uint32_t i = 0; i < count; i++)
        greatest =
            spvd_join(b, greatest, spvd_value(b, SpvOpLoad, b->u32, t->pending->slots[i].shadow));
    if (!greatest)
        return;
    struct spvd_if any = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, greatest, 0),
                                       SpvSelectionControlDontFlattenMask);
    struct spvd_loop loop = spvd_loop_begin(b, &greatest, 1);
    spvd_id rest = take_greatest(t, count, loop.values[0], &sink);
    write_record(t, loop.values[0], sink);
    spvd_loop_end(b, &loop, spvd_test_k(b, SpvOpINotEqual, rest, 0), &rest);
    spvd_if_end(b, &any);
}

void spvd_pending_list_sites(struct spvd_tracer *t)
{
    struct spvd_pending *pending = t->pending;
    if (!pending)
        return;
    pending->is_listed = true;
    uint32_t *globals = t->b->sections[SPVD_SECTION_GLOBALS].items;
    globals[pending->before_first.at] = t->g->sites->checked.count - 1;
    globals[pending->last.at] = pending->sites.count;
    for (uint32_t i = 0; i < pending->sites.count; i++)
        spvd_site_add(t->g, &pending->sites.items[i]);
}
