#include "passes/guard/lookups.h"

#include "passes/analysis/distance.h"
#include "passes/analysis/writes.h"
#include "passes/guard/describe.h"
#include "passes/runtime/push.h"
#include "passes/runtime/ranges.h"

#define MAX_POINTERS 8u  /* before one loop */
#define MAX_LOOPS_OUT 8u /* from an access */
#define MAX_RECENT 32u
#define MAX_RELOADING 6u /* instructions that make a pointer again */

/* Unoptimised code loads a pointer for each use. The first instruction gives the pointer, and each
 * takes the result of the next; the last takes source. */
struct pointer {
    spvd_id base; /* of the access */
    spvd_id source;
    const uint32_t *reloading[MAX_RELOADING];
    uint32_t count;
    uint64_t key; /* the same for all that are reloaded alike */
    struct spvd_lookup lookup;
};

struct pointers {
    struct pointer items[MAX_POINTERS];
    uint32_t count;
};

/* One that was made at a read. */
struct recent {
    spvd_id base;
    struct spvd_walked_block made;
    struct spvd_lookup lookup;
};

struct spvd_lookups {
    const struct recent *recent[MAX_RECENT];
    uint32_t recent_count;
    const struct spvd_cfg *cfg;
    struct pointers **by_header;
    /* By the word of a pointer: its header times MAX_POINTERS, plus an index. */
    struct spvd_map places;
};

static bool stays_in_loop(struct spvd_guard *g, uint32_t header, spvd_id pointer)
{
    uint32_t storage = spvd_storage_class(g->module, spvd_type_of(g->module, pointer));
    bool is_fixed;
    spvd_id variable = spvd_base_of(g->module, pointer, &is_fixed);
    /* With a run-time index the load would need a guard. */
    uint32_t op = spvd_def_op(g->module, variable);
    if (!is_fixed || (op != SpvOpVariable && op != SpvOpFunctionParameter))
        return false;
    if (storage == SpvStorageClassPushConstant)
        return !spvd_push_stand_in(g->rt, pointer);
    struct spvd_writes all = spvd_writes_of(g->analysis, g->cfg);
    uint32_t end = g->cfg->nodes[header].merge;
    bool calls = spvd_writes_to(all, 0, header, end).count != 0;
    if (spvd_writes_to(all, SPVD_ANY_VARIABLE, header, end).count)
        return false;
    return (storage == SpvStorageClassFunction || (storage == SpvStorageClassPrivate && !calls)) &&
           spvd_writes_to(all, variable, header, end).count == 0;
}

/* Whether it is safe to repeat before the loop, and depends on its first operand alone. */
static bool can_repeat(struct spvd_guard *g, uint32_t header, const uint32_t *inst)
{
    int64_t value;
    switch (spvd_inst_op(inst)) {
    case SpvOpLoad:
        return stays_in_loop(g, header, inst[3]);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        for (uint32_t word = 4; word < spvd_inst_words(inst); word++)
            if (!spvd_constant_value(g->module, inst[word], &value))
                return false;
        return !spvd_push_stand_in(g->rt, inst[2]);
    case SpvOpBitcast:
    case SpvOpConvertUToPtr:
    case SpvOpCompositeExtract:
    case SpvOpCopyObject:
        return spvd_kind_of(g->module, inst[2]) != SPVD_KIND_PUSH;
    default:
        return false;
    }
}

static bool find_before(struct spvd_guard *g, uint32_t header, spvd_id base, struct pointer *out)
{
    *out = (struct pointer){ .base = base, .source = base };
    while (!spvd_is_defined_before(g->cfg, header, out->source)) {
        const uint32_t *def = spvd_def(g->module, out->source);
        if (out->count == MAX_RELOADING || !can_repeat(g, header, def))
            return false;
        out->reloading[out->count++] = def;
        out->source = def[3];
        for (uint32_t word = 4; spvd_inst_op(def) != SpvOpLoad && word < spvd_inst_words(def);
             word++)
            out->key = (out->key + def[word] + 1) * 0x9e3779b97f4a7c15u;
    }
    out->key += out->source;
    return true;
}

static void plan_access(struct spvd_guard *g, uint32_t rpo, uint32_t word, spvd_id base)
{
    const struct spvd_node *nodes = g->cfg->nodes;
    struct pointer pointer, further;
    uint32_t header = 0, depth = 0;
    for (uint32_t loop = nodes[rpo].loop;
         loop && depth++ < MAX_LOOPS_OUT && find_before(g, loop, base, &further);
         loop = nodes[loop].outer) {
        header = loop;
        pointer = further;
    }
    if (!header || !spvd_dominates(g->cfg, header - 1, header))
        return;
    struct pointers **list = &g->lookups->by_header[header];
    if (!*list)
        *list = SPVD_NEW(g->context, struct pointers, 1);
    uint32_t at = 0;
    while (at < (*list)->count && (*list)->items[at].key != pointer.key)
        at++;
    if (at == MAX_POINTERS)
        return;
    if (at == (*list)->count)
        (*list)->items[(*list)->count++] = pointer;
    *spvd_map_at(g->context, &g->lookups->places, word) = header * MAX_POINTERS + at;
}

static void plan_function(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    g->lookups->cfg = g->cfg;
    g->lookups->by_header = SPVD_NEW(g->context, struct pointers *, g->cfg->count);
    for (uint32_t rpo = 0; rpo < g->cfg->count; rpo++) {
        const struct spvd_block *block = g->cfg->nodes[rpo].block;
        if (!g->cfg->nodes[rpo].loop || !block->accesses)
            continue;
        SPVD_EACH_INST (module, inst, block->body, block->tail) {
            const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
            uint32_t word = info->result_at + 1u;
            spvd_id pointer = spvd_inst_word(inst, word);
            if (info->op_class != SPVD_CLASS_ACCESS ||
                spvd_kind_of(module, pointer) != SPVD_KIND_ADDRESS)
                continue;
            const struct spvd_origin *origin = spvd_origin_of(g->analysis, pointer, inst);
            if (origin->kind == SPVD_ORIGIN_ADDRESS &&
                spvd_has_address_bits(module, spvd_type_of(module, origin->root)))
                plan_access(g, rpo, spvd_inst_offset(module, inst) + word, origin->root);
        }
    }
}

static spvd_id reload(struct spvd_guard *g, const struct pointer *pointer)
{
    spvd_id stand_in = spvd_push_stand_in(g->rt, pointer->source);
    spvd_id value = stand_in ? stand_in : pointer->source;
    for (uint32_t i = pointer->count; i-- > 0;) {
        const uint32_t *inst = pointer->reloading[i];
        uint32_t *copy = spvd_emit_copy(g->b, inst);
        copy[3] = value;
        value = copy[2] = spvd_new_id(g->b);
    }
    return value;
}

static struct spvd_lookup look_up(struct spvd_guard *g, spvd_id pointer, struct spvd_address base)
{
    const uint32_t check = spvd_checks_with(g, SPVD_NEEDS_RANGES);
    return (struct spvd_lookup){ base, spvd_room_after(g->rt, check, pointer, base, g->runs_once) };
}

void spvd_look_up_before_loop(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const uint32_t header = g->rpo + 1, check = spvd_checks_with(g, SPVD_NEEDS_RANGES);
    if (!check || header == g->cfg->count || !g->cfg->nodes[header].is_loop ||
        !g->cfg->nodes[header].accesses)
        return;
    if (!g->lookups)
        g->lookups = SPVD_NEW(g->context, struct spvd_lookups, 1);
    if (g->lookups->cfg != g->cfg)
        plan_function(g);
    struct pointers *list = g->lookups->by_header[header];
    for (uint32_t i = 0; list && i < list->count; i++) {
        struct pointer *pointer = &list->items[i];
        spvd_cursor_to(b, b->block->tail);
        struct spvd_address base = spvd_address_split(
            b, spvd_address_bits(b, reload(g, pointer), spvd_type_of(g->module, pointer->base)));
        pointer->lookup = look_up(g, pointer->base, base);
    }
}

static const struct spvd_lookup *find_recent(struct spvd_guard *g, spvd_id base)
{
    const struct spvd_lookups *lookups = g->lookups;
    for (uint32_t age = 1; age <= MIN(lookups->recent_count, MAX_RECENT); age++) {
        const struct recent *recent = lookups->recent[(lookups->recent_count - age) % MAX_RECENT];
        int32_t distance;
        if (spvd_has_passed(g, recent->made) &&
            (recent->base == base ||
             (recent->made.rpo == g->rpo &&
              spvd_value_distance(g->analysis, g->b->block, recent->base, base, &distance) &&
              distance == 0)))
            return &recent->lookup;
    }
    return NULL;
}

const struct spvd_lookup *spvd_lookup_for(struct spvd_guard *g, const struct spvd_access *access)
{
    if (!g->lookups)
        return NULL;
    uint32_t word = spvd_inst_offset(g->module, access->inst) + access->word;
    uint32_t place = spvd_map_get(&g->lookups->places, word);
    const struct spvd_lookup *lookup =
        place ? &g->lookups->by_header[place / MAX_POINTERS]->items[place % MAX_POINTERS].lookup
              : NULL;
    return lookup && lookup->room ? lookup : find_recent(g, access->origin->root);
}

bool spvd_suits_lookup(struct spvd_guard *g, const struct spvd_access *access)
{
    const struct spvd_origin *origin = access->origin;
    if (!spvd_checks_with(g, SPVD_NEEDS_RANGES) || origin->kind != SPVD_ORIGIN_ADDRESS ||
        !spvd_has_address_bits(g->module, spvd_type_of(g->module, origin->root)))
        return false;
    if (spvd_driver_may_end_loops(g->rt) && !g->runs_once)
        return spvd_lookup_for(g, access);
    /* Integer arithmetic makes a new pointer for each access, and a cluster serves many of those.
     */
    return (spvd_base_pointer(g->module, origin->root) == origin->root) ||
           spvd_lookup_for(g, access);
}

const struct spvd_lookup *spvd_look_up(struct spvd_guard *g, const struct spvd_access *access)
{
    const struct spvd_lookup *known = spvd_lookup_for(g, access);
    if (known)
        return known;
    if (!g->lookups)
        g->lookups = SPVD_NEW(g->context, struct spvd_lookups, 1);
    spvd_id base = access->origin->root;
    struct recent *recent = SPVD_NEW(g->context, struct recent, 1);
    *recent =
        (struct recent){ base, spvd_here(g), look_up(g, base, spvd_pointer_bits(g->b, base)) };
    g->lookups->recent[g->lookups->recent_count++ % MAX_RECENT] = recent;
    return &recent->lookup;
}

spvd_id spvd_room_of(struct spvd_builder *b, const struct spvd_lookup *lookup,
                     struct spvd_address base)
{
    spvd_id is_same = spvd_test(b, SpvOpIEqual, base.low, lookup->base.low);
    is_same = spvd_and(b, is_same, spvd_test(b, SpvOpIEqual, base.high, lookup->base.high));
    return spvd_select(b, is_same, lookup->room, spvd_u32(b, 0));
}
