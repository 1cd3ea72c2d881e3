#include "passes/shadow/pending.h"

#include "passes/ir/late.h"
#include "passes/runtime/memory.h"

struct spvd_pending {
    SPVD_LIST(struct spvd_site) sites;
    struct spvd_late before_first, last;
    struct {
        spvd_id shadow, sink; /* private words */
    } slots[SPVD_PENDING_SLOTS];
    uint32_t slot_count, sink_count;
    bool is_listed;
    const uint32_t *last_sink;
    uint32_t last_sink_number;
};

static struct spvd_pending *pending_of(struct spvd_tracer *t)
{
    if (!t->pending) {
        t->pending = SPVD_NEW(t->g->context, struct spvd_pending, 1);
        t->pending->before_first = spvd_late_declare(t->b);
        t->pending->last = spvd_late_declare(t->b);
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

uint32_t spvd_sites_numbered(const struct spvd_tracer *t)
{
    return t->pending ? t->pending->sites.count : 0;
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
    spvd_id replaces = 0;
    for (uint32_t i = 0; i < ARRAY_LEN(variables) && variables[i]; i++) {
        spvd_id kept = spvd_value(b, SpvOpLoad, b->u32, variables[i]);
        replaces = replaces ? replaces : spvd_test(b, SpvOpULessThan, kept, shadow);
        spvd_emit(b, SpvOpStore, variables[i], spvd_select(b, replaces, values[i], kept));
    }
}

static spvd_id greatest_pending(struct spvd_tracer *t)
{
    spvd_id greatest = 0;
    for (uint32_t i = 0; i < t->pending->slot_count; i++)
        greatest = spvd_join(t->b, greatest,
                             spvd_value(t->b, SpvOpLoad, t->b->u32, t->pending->slots[i].shadow));
    return greatest;
}

static spvd_id has_pending(const struct spvd_fault_queue *queue)
{
    struct spvd_tracer *t = queue->owner;
    return spvd_test_k(t->b, SpvOpINotEqual, greatest_pending(t), 0);
}

/* Clears every slot that has the shadow's source. Returns the first one's sink, or 0. */
static spvd_id clear_slots(struct spvd_tracer *t, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    spvd_id sink = 0;
    for (uint32_t i = t->pending->slot_count; i-- > 0;) {
        spvd_id own = spvd_value(b, SpvOpLoad, b->u32, t->pending->slots[i].shadow);
        spvd_id differs = spvd_math(b, SpvOpBitwiseXor, own, shadow);
        spvd_id is_taken = spvd_test_k(
            b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, differs, SPVD_SHADOW_WHAT(16) - 1), 0);
        if (t->checks_naming_use) {
            spvd_id own_sink = spvd_value(b, SpvOpLoad, b->u32, t->pending->slots[i].sink);
            sink = sink ? spvd_select(b, is_taken, own_sink, sink) : own_sink;
        }
        spvd_emit(b, SpvOpStore, t->pending->slots[i].shadow,
                  spvd_select(b, is_taken, spvd_u32(b, 0), own));
    }
    return sink;
}

static void take_greatest(const struct spvd_fault_queue *queue, struct spvd_taken_fault *out)
{
    struct spvd_tracer *t = queue->owner;
    struct spvd_builder *b = t->b;
    spvd_id shadow = greatest_pending(t), sink = clear_slots(t, shadow);
    spvd_id zero = spvd_u32(b, 0), none = spvd_u32(b, SPVD_NO_SITE);
    *out = (struct spvd_taken_fault){ .values = { zero, zero, zero, zero, zero, zero } };
    shadow = t->rules->describe(t, shadow, out->values);
    out->values[SPVD_VALUE_WHAT] = spvd_value(b, SpvOpBitFieldUExtract, b->u32, shadow,
                                              spvd_u32(b, SPVD_SHADOW_WHAT_SHIFT), spvd_u32(b, 4));
    if (sink)
        out->values[SPVD_VALUE_OTHER_SITE] =
            spvd_select(b, spvd_test_k(b, SpvOpIEqual, sink, 0), none, spvd_item_of(t, sink));
    spvd_id number = spvd_math_k(b, SpvOpBitwiseAnd, shadow, SPVD_SHADOW_NUMBER);
    spvd_id is_source =
        spvd_test(b, SpvOpULessThan, spvd_math_k(b, SpvOpISub, number, 1), spvd_last_number(t));
    out->site = spvd_select(b, is_source, spvd_item_of(t, number), none);
}

void spvd_pending_list_queue(struct spvd_tracer *t, struct spvd_drain *drain)
{
    if (t->pending && t->pending->slot_count)
        *SPVD_APPEND(t->g->context, drain->queues) =
            (struct spvd_fault_queue){ has_pending, take_greatest, .owner = t };
}

void spvd_pending_list_sites(struct spvd_tracer *t)
{
    struct spvd_pending *pending = t->pending;
    if (!pending)
        return;
    pending->is_listed = true;
    spvd_late_set(t->b, pending->before_first, t->g->sites->checked.count - 1);
    spvd_late_set(t->b, pending->last, pending->sites.count);
    for (uint32_t i = 0; i < pending->sites.count; i++)
        spvd_site_add(t->g, &pending->sites.items[i]);
}
