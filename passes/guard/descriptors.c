#include "passes/guard/descriptors.h"

#include "passes/guard/mapped.h"
#include "passes/runtime/memory.h"

/* A fixed descriptor holds a register from the shader's start. Later ones are read where used. */
#define MAX_FIXED 48u

struct spvd_descriptors {
    struct spvd_descriptor **arrays;  /* by resource; one that is no array counts as one of one */
    struct spvd_descriptor **singles; /* by resource */
    SPVD_LIST(struct spvd_descriptor *) all;
    struct spvd_map numbers; /* in all, from 1: by name, and by resource and index */
    struct spvd_map push_loads;
    uint32_t fixed_count;
};

void spvd_descriptors_create(struct spvd_guard *g)
{
    uint32_t count = g->resources->count;
    g->descriptors = SPVD_NEW(g->context, struct spvd_descriptors, 1);
    g->descriptors->arrays = SPVD_NEW(g->context, struct spvd_descriptor *, count);
    g->descriptors->singles = SPVD_NEW(g->context, struct spvd_descriptor *, count);
}

static struct spvd_descriptor *recall(const struct spvd_guard *g, uint64_t key)
{
    uint32_t number = spvd_map_get(&g->descriptors->numbers, key);
    return number ? g->descriptors->all.items[number - 1] : NULL;
}

static void remember(struct spvd_guard *g, uint64_t key, struct spvd_descriptor *descriptor)
{
    *SPVD_APPEND(g->context, g->descriptors->all) = descriptor;
    *spvd_map_at(g->context, &g->descriptors->numbers, key) = g->descriptors->all.count;
}

static spvd_id load_header(struct spvd_guard *g, const struct spvd_resource *resource,
                           uint32_t word)
{
    uint32_t slot = resource->row.set << SPVD_SLOT_BITS | resource->header_slot;
    return spvd_extract(g->b, spvd_load_slot(g->rt, spvd_literal(slot), 0), word);
}

static void find_count(struct spvd_guard *g, const struct spvd_resource *resource,
                       struct spvd_operand *count)
{
    struct spvd_builder *b = g->b;
    bool is_variable = !resource->path && resource->binding->flags & SPVD_BINDING_VARIABLE_COUNT &&
                       resource->binding->type != SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK;
    *count = spvd_literal(resource->row.count);
    if (!is_variable && !resource->length_is_specialized)
        return;
    spvd_id least = spvd_use(g->rt, *count);
    if (is_variable)
        least = spvd_min(b, least, load_header(g, resource, 0));
    if (resource->length_is_specialized)
        least = spvd_min(b, least, spvd_index_value(b, resource->length));
    *count = spvd_operand_of(g->rt, least, "spvd_count");
}

static struct spvd_descriptor *array_of(struct spvd_guard *g, const struct spvd_resource *resource)
{
    struct spvd_builder *b = g->b;
    struct spvd_descriptor **known = &g->descriptors->arrays[resource->number];
    if (*known)
        return *known;
    struct spvd_operand *fields =
        (*known = SPVD_NEW(g->context, struct spvd_descriptor, 1))->fields;
    struct spvd_words *resume = b->out;
    b->out = &g->rt->prologue;
    find_count(g, resource, &fields[SPVD_FIELD_COUNT]);
    fields[SPVD_FIELD_VARIABLE] = spvd_literal(resource->number);
    (*known)->mapped = resource->path ? resource : NULL;
    fields[SPVD_FIELD_SLOT] = spvd_literal(resource->binding->set << SPVD_SLOT_BITS |
                                           (resource->path ? 0 : resource->first_slot));
    fields[SPVD_FIELD_FALLBACK] = spvd_literal(SPVD_NO_FALLBACK);
    if (spvd_checks_with(g, SPVD_NEEDS_MARKS))
        fields[SPVD_FIELD_MARK] = spvd_literal(resource->row.mark);
    if (resource->row.arrayed && !resource->path && spvd_checks_with(g, SPVD_NEEDS_LIVENESS)) {
        /* The variable may be shorter than its binding. */
        spvd_id fallback = load_header(g, resource, 1);
        spvd_id is_inside =
            spvd_test(b, SpvOpULessThan, fallback, spvd_use(g->rt, fields[SPVD_FIELD_COUNT]));
        fields[SPVD_FIELD_FALLBACK] = spvd_operand_of(
            g->rt, spvd_select(b, is_inside, fallback, spvd_u32(b, SPVD_NO_FALLBACK)),
            "spvd_fallback");
    }
    b->out = resume;
    return *known;
}

static spvd_id apply_switches(struct spvd_guard *g, spvd_id state, spvd_id is_live, bool obeys_root)
{
    struct spvd_builder *b = g->b;
    if (!obeys_root && spvd_checks_with(g, SPVD_NEEDS_SIZES) &&
        spvd_checks_with(g, SPVD_NEEDS_LIVENESS))
        return state;
    spvd_id live_off = spvd_off_mask(g->rt, spvd_checks_with(g, SPVD_NEEDS_SIZES));
    spvd_id dead_off = spvd_off_mask(g->rt, spvd_checks_with(g, SPVD_NEEDS_LIVENESS));
    return spvd_math(b, SpvOpBitwiseOr, state, spvd_select(b, is_live, live_off, dead_off));
}

static void find_mark(struct spvd_guard *g, struct spvd_operand *mark, spvd_id entry,
                      spvd_id is_live)
{
    struct spvd_builder *b = g->b;
    spvd_id wanted =
        spvd_math(b, SpvOpBitwiseAnd, spvd_use(g->rt, *mark),
                  spvd_value(b, SpvOpNot, b->u32,
                             spvd_off_mask(g->rt, spvd_checks_with(g, SPVD_NEEDS_MARKS))));
    spvd_id unset = spvd_value(b, SpvOpNot, b->u32, spvd_extract(b, entry, 1));
    spvd_id missing =
        spvd_select(b, is_live, spvd_math(b, SpvOpBitwiseAnd, wanted, unset), spvd_u32(b, 0));
    *mark = spvd_operand_of(g->rt, missing, "spvd_missing_mark");
}

static bool is_inline_block(const struct spvd_guard *g, struct spvd_operand variable)
{
    return variable.kind == SPVD_OPERAND_CONSTANT &&
           g->resources->items[variable.word].binding->type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK;
}

/* Returns its state with its marks, and gives it the slot of its entry in the catalogue. */
static spvd_id look_up_mapped(struct spvd_guard *g, const struct spvd_resource *resource,
                              struct spvd_descriptor *element)
{
    struct spvd_builder *b = g->b;
    struct spvd_operand *fields = element->fields;
    const struct spvd_mapped_element mapped =
        spvd_find_mapped(g, resource, fields[SPVD_FIELD_INDEX], fields[SPVD_FIELD_COUNT]);
    spvd_id is_outside = spvd_test_k(b, SpvOpIEqual, mapped.found.state, SPVD_STATE_OUT_OF_RANGE);
    element->reported_count = spvd_operand_of(
        g->rt, spvd_select(b, is_outside, mapped.count, mapped.found.entry), "spvd_entry");
    fields[SPVD_FIELD_SLOT] = spvd_operand_of(
        g->rt, spvd_math_k(b, SpvOpIAdd, mapped.found.entry, fields[SPVD_FIELD_SLOT].word),
        "spvd_slot");
    return spvd_value(b, SpvOpCompositeConstruct, b->uvec2, mapped.found.state, mapped.found.marks);
}

/* Reads an element's state at the cursor, which may be in the prologue. */
static struct spvd_descriptor *look_up(struct spvd_guard *g, const struct spvd_descriptor *array,
                                       struct spvd_operand index)
{
    struct spvd_builder *b = g->b;
    struct spvd_descriptor *element = SPVD_NEW(g->context, struct spvd_descriptor, 1);
    struct spvd_operand *fields = memcpy(element->fields, array->fields, sizeof(element->fields));
    element->is_fixed = b->out == &g->rt->prologue;
    element->made = spvd_here(g);
    fields[SPVD_FIELD_INDEX] = index;
    fields[SPVD_FIELD_FALLBACK] = spvd_literal(SPVD_NO_FALLBACK);

    struct spvd_operand count = fields[SPVD_FIELD_COUNT];
    struct spvd_operand *slot = &fields[SPVD_FIELD_SLOT];
    bool is_surely_inside = !array->mapped && index.kind == SPVD_OPERAND_CONSTANT &&
                            count.kind == SPVD_OPERAND_CONSTANT && index.word < count.word;
    spvd_id entry, state;
    if (array->mapped) {
        entry = look_up_mapped(g, array->mapped, element);
        state = spvd_extract(b, entry, 0);
    } else if (is_surely_inside) {
        slot->word += index.word;
        entry = spvd_load_slot(g->rt, *slot, 0);
        state = spvd_extract(b, entry, 0);
    } else {
        spvd_id zero = spvd_u32(b, 0);
        spvd_id is_inside =
            spvd_test(b, SpvOpULessThan, spvd_use(g->rt, index), spvd_use(g->rt, count));
        spvd_id further = spvd_select(b, is_inside, spvd_use(g->rt, index), zero);
        entry = spvd_load_slot(g->rt, *slot, further);
        state = spvd_select(b, is_inside, spvd_extract(b, entry, 0), zero);
        if (spvd_checks_with(g, SPVD_NEEDS_MARKS) || spvd_checks_with(g, SPVD_NEEDS_SLOTS))
            *slot = spvd_operand_of(g->rt, spvd_math(b, SpvOpIAdd, spvd_use(g->rt, *slot), further),
                                    "spvd_slot");
    }
    spvd_id is_live = spvd_test_k(b, SpvOpUGreaterThan, state, SPVD_STATE_DESTROYED);
    if (spvd_checks_with(g, SPVD_NEEDS_MARKS))
        find_mark(g, &fields[SPVD_FIELD_MARK], entry, is_live);

    /* An inline block's state has its size even in an opaque set. */
    const bool can_be_unlimited =
        array->mapped ? spvd_leads_to_descriptor(array->mapped->path)
                      : is_surely_inside && !is_inline_block(g, fields[SPVD_FIELD_VARIABLE]);
    bool obeys_root = !can_be_unlimited || !(g->request->flags & SPVD_REQUEST_OFF_BY_STATES);
    state = apply_switches(g, state, is_live, obeys_root);
    if (fields[SPVD_FIELD_STATE].kind != SPVD_OPERAND_CONSTANT)
        state = spvd_math(b, SpvOpBitwiseOr, state, spvd_use(g->rt, fields[SPVD_FIELD_STATE]));
    fields[SPVD_FIELD_STATE] = spvd_operand_of(g->rt, state, "spvd_state");
    if (element->is_fixed && is_surely_inside) {
        fields[SPVD_FIELD_STATE].kind = SPVD_OPERAND_STATE;
        fields[SPVD_FIELD_STATE].word = slot->word;
    }
    return element;
}

/* Every load of one push constant gives the id of the first. */
static spvd_id first_with_value(struct spvd_guard *g, spvd_id index)
{
    const struct spvd_module *module = g->module;
    const uint32_t *load = spvd_def(module, index);
    if (spvd_inst_op(load) != SpvOpLoad || spvd_kind_of(module, load[3]) != SPVD_KIND_PUSH)
        return index;
    const uint32_t *chain = spvd_def(module, load[3]);
    if (spvd_inst_op(chain) != SpvOpAccessChain && spvd_inst_op(chain) != SpvOpInBoundsAccessChain)
        return index;
    uint64_t hash = 0;
    for (uint32_t word = 3; word < spvd_inst_words(chain); word++) {
        if (word > 3 && !spvd_is_constant(module, chain[word]))
            return index;
        hash = (hash + chain[word]) * 0x9e3779b97f4a7c15u;
    }
    uint32_t *first = spvd_map_at(g->context, &g->descriptors->push_loads, hash | 1);
    if (!*first)
        *first = index;
    const uint32_t *known = spvd_def(module, spvd_def(module, *first)[3]);
    bool is_same = known[0] == chain[0] && known[1] == chain[1] &&
                   memcmp(known + 3, chain + 3, (size_t)(spvd_inst_words(chain) - 3) * 4) == 0;
    return is_same ? *first : index;
}

static bool is_usable_here(const struct spvd_guard *g, const struct spvd_descriptor *descriptor)
{
    return descriptor && (descriptor->is_fixed || spvd_has_passed(g, descriptor->made));
}

/* Of a resource, by an index that is absent or constant. */
static struct spvd_descriptor *fixed_element(struct spvd_guard *g, const struct spvd_origin *origin)
{
    struct spvd_builder *b = g->b;
    struct spvd_descriptor **single = &g->descriptors->singles[origin->resource->number];
    uint64_t key = (uint64_t)(origin->resource->number + 1) << 32 | origin->index;
    struct spvd_descriptor *element = origin->index ? recall(g, key) : *single;
    if (is_usable_here(g, element))
        return element;

    const struct spvd_descriptor *array = array_of(g, origin->resource);
    struct spvd_words *resume = b->out;
    if (!spvd_is_found_late(origin->resource) && g->descriptors->fixed_count++ < MAX_FIXED)
        b->out = &g->rt->prologue;
    element = look_up(g, array, spvd_index_operand(g->rt, origin->index));
    b->out = resume;
    element->index = origin->index;
    if (origin->index)
        remember(g, key, element);
    else
        *single = element;
    return element;
}

/* Some drivers read a descriptor before the guard around its use. */
static void replace_bad_index(struct spvd_guard *g, const struct spvd_descriptor *array,
                              struct spvd_descriptor *element)
{
    struct spvd_builder *b = g->b;
    struct spvd_operand fallback = element->fields[SPVD_FIELD_FALLBACK] =
        array->fields[SPVD_FIELD_FALLBACK];
    spvd_id safe = spvd_glsl(b, GLSLstd450SMax, spvd_use(g->rt, fallback), spvd_u32(b, 0));
    spvd_id index = spvd_select(b, spvd_descriptor_is_live(g, element),
                                spvd_use(g->rt, element->fields[SPVD_FIELD_INDEX]), safe);
    if (spvd_info(g->module, element->index)->flags & SPVD_ID_NON_UNIFORM)
        spvd_decorate(b, index, SpvDecorationNonUniform);
    element->index = index;
}

void spvd_descriptor_index(struct spvd_guard *g, const uint32_t *chain,
                           const struct spvd_origin *origin)
{
    bool is_constant = spvd_is_constant(g->module, origin->index);
    bool is_resource = origin->kind == SPVD_ORIGIN_RESOURCE;
    if (is_resource && is_constant)
        return;
    const struct spvd_descriptor *array =
        is_resource ? array_of(g, origin->resource)
                    : recall(g, SPVD_DESCRIPTOR_NAME(origin->root, SPVD_PART_MAIN));
    if (!array)
        return;

    uint64_t key = (uint64_t)origin->root << 40 | first_with_value(g, origin->index);
    struct spvd_descriptor *element = recall(g, key | 1ull << 63);
    if (!is_usable_here(g, element)) {
        spvd_cursor_before(g->b, chain);
        element = look_up(g, array, spvd_index_operand(g->rt, origin->index));
        element->index = origin->index;
        if (spvd_checks_with(g, SPVD_NEEDS_LIVENESS) && !is_constant)
            replace_bad_index(g, array, element);
        remember(g, key | 1ull << 63, element);
    }
    remember(g, origin->descriptor, element);
    if (spvd_checks_with(g, SPVD_NEEDS_LIVENESS) && !is_constant) {
        spvd_drop(g->b, chain);
        spvd_emit_copy(g->b, chain)[spvd_chain_index_word(chain)] = element->index;
    }
}

struct spvd_descriptor *spvd_descriptor_of(struct spvd_guard *g, const struct spvd_origin *origin)
{
    if (origin->kind == SPVD_ORIGIN_RESOURCE && origin->is_array)
        return origin->resource->path ? NULL : array_of(g, origin->resource);
    if (origin->kind == SPVD_ORIGIN_RESOURCE &&
        (!origin->index || spvd_is_constant(g->module, origin->index)))
        return fixed_element(g, origin);
    if (origin->kind == SPVD_ORIGIN_RESOURCE || origin->kind == SPVD_ORIGIN_DYNAMIC)
        return recall(g, origin->descriptor);
    return NULL;
}

spvd_id spvd_least_state(struct spvd_guard *g, const struct spvd_resource *resource, spvd_id first,
                         spvd_id last)
{
    struct spvd_builder *b = g->b;
    const struct spvd_operand *fields = array_of(g, resource)->fields;
    spvd_id zero = spvd_u32(b, 0), count = spvd_use(g->rt, fields[SPVD_FIELD_COUNT]);
    if (resource->path)
        return last || spvd_is_found_late(resource)
                   ? zero
                   : spvd_find_mapped(g, resource, spvd_run_time(first), fields[SPVD_FIELD_COUNT])
                         .found.state;
    spvd_id is_inside = spvd_test(b, SpvOpULessThan, last ? last : first, count);
    if (last)
        is_inside = spvd_and(b, is_inside, spvd_test(b, SpvOpULessThanEqual, first, last));
    spvd_id index = spvd_select(b, is_inside, first, zero);
    struct spvd_loop loop = { 0 };
    if (last) {
        last = spvd_select(b, is_inside, last, zero);
        loop = spvd_loop_begin(b, SPVD_WORDS(index, spvd_u32(b, SPVD_STATE_UNLIMITED)));
        /* lavapipe goes on with no invocation active. */
        index = spvd_min(b, loop.values[0], last);
    }
    spvd_id least = spvd_extract(b, spvd_load_slot(g->rt, fields[SPVD_FIELD_SLOT], index), 0);
    if (last) {
        least = spvd_min(b, spvd_empty_if_null(g, least), loop.values[1]);
        const spvd_id next[] = { spvd_math_k(b, SpvOpIAdd, index, 1), least };
        spvd_loop_end(b, &loop, spvd_test(b, SpvOpULessThan, index, last), next);
    }
    return spvd_select(b, is_inside, least, zero);
}

spvd_id spvd_use_unchecked(struct spvd_guard *g, struct spvd_descriptor *descriptor)
{
    for (uint32_t i = 0; descriptor->is_fixed && i < g->checker_count; i++)
        if (g->checkers[i].hooks->fast_access)
            g->checkers[i].hooks->fast_access(g, descriptor);
    if (descriptor->is_fixed || !spvd_checks_with(g, SPVD_NEEDS_MARKS))
        return 0;
    return spvd_test_k(g->b, SpvOpIEqual, spvd_use(g->rt, descriptor->fields[SPVD_FIELD_MARK]), 0);
}

void spvd_descriptor_pack(struct spvd_guard *g, const struct spvd_descriptor *descriptor,
                          spvd_id words[SPVD_FIELDS])
{
    const struct spvd_resources *resources = g->resources;
    /* Its slot is read, though the value has no effect, so it must lie in a set that is there. */
    const struct spvd_descriptor unknown = { .fields = {
                                                 [SPVD_FIELD_STATE].word = SPVD_STATE_UNLIMITED,
                                                 [SPVD_FIELD_SLOT].word =
                                                     resources->binding_count
                                                         ? resources->bindings[0].set
                                                               << SPVD_SLOT_BITS
                                                         : 0,
                                                 [SPVD_FIELD_FALLBACK].word = SPVD_NO_FALLBACK,
                                             } };
    for (uint32_t i = 0; i < SPVD_FIELDS; i++)
        words[i] = spvd_use(g->rt, (descriptor ? descriptor : &unknown)->fields[i]);
}

struct spvd_descriptor *spvd_descriptor_unpack(struct spvd_guard *g, uint32_t name,
                                               const spvd_id words[SPVD_FIELDS])
{
    /* Without a binding there is no state block to read, and nothing that could have been passed
     * on. */
    if (g->resources->binding_count == 0)
        return NULL;
    struct spvd_descriptor *descriptor = SPVD_NEW(g->context, struct spvd_descriptor, 1);
    for (uint32_t i = 0; i < SPVD_FIELDS; i++)
        descriptor->fields[i] = spvd_run_time(words[i]);
    descriptor->is_passed = g->request->mapping_count > 0;
    remember(g, name, descriptor);
    return descriptor;
}

struct spvd_operand spvd_reported_count(struct spvd_guard *g,
                                        const struct spvd_descriptor *descriptor)
{
    struct spvd_builder *b = g->b;
    const struct spvd_operand *fields = descriptor->fields;
    if (!descriptor->is_passed)
        return descriptor->reported_count.kind == SPVD_OPERAND_CONSTANT
                   ? fields[SPVD_FIELD_COUNT]
                   : descriptor->reported_count;
    spvd_id is_outside =
        spvd_test_k(b, SpvOpIEqual, fields[SPVD_FIELD_STATE].word, SPVD_STATE_OUT_OF_RANGE);
    spvd_id entry =
        spvd_math_k(b, SpvOpBitwiseAnd, fields[SPVD_FIELD_SLOT].word, (1u << SPVD_SLOT_BITS) - 1);
    return spvd_run_time(spvd_select(b, is_outside, fields[SPVD_FIELD_COUNT].word, entry));
}
