#include "passes/shadow/shared_table.h"

#include "passes/guard/scalar_places.h"
#include "passes/runtime/invocation.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/bits.h"
#include "passes/shadow/blame.h"
#include "passes/shadow/pending.h"

/* The half of the scratch block that bad writes go to. Vetoes come last, where no entry pushes one
 * out. */
#define FIRST_WORD (SPVD_SCRATCH_SIZE / 8)
#define VETO_WORDS 2048u
#define TABLE_WORDS (SPVD_SCRATCH_SIZE / 8 - VETO_WORDS)
#define VARIABLE_SHIFT 16

struct spvd_shared_table {
    struct spvd_map variables; /* by id: their numbers, from 1 */
};

bool spvd_names_shared_floats(struct spvd_analysis *analysis, spvd_id pointer)
{
    const struct spvd_module *module = analysis->module;
    spvd_id type = spvd_type_of(module, pointer);
    if (spvd_storage_class(module, type) != SpvStorageClassWorkgroup ||
        spvd_info(module, type)->flags & SPVD_ID_STORAGE_ONLY ||
        !spvd_float_type_in(module, spvd_pointee(module, type)))
        return false;
    const struct spvd_local_variable *local = spvd_local_of(analysis, pointer);
    return local && spvd_def_op(module, local->id) == SpvOpVariable &&
           spvd_scalars_in(analysis, local->type);
}

spvd_id spvd_shared_place(struct spvd_tracer *t, spvd_id pointer, uint32_t index)
{
    struct spvd_builder *b = t->b;
    if (!t->shared_table)
        t->shared_table = SPVD_NEW(t->g->context, struct spvd_shared_table, 1);
    struct spvd_map *variables = &t->shared_table->variables;
    uint32_t *number =
        spvd_map_at(t->g->context, variables, spvd_local_of(t->analysis, pointer)->id);
    *number = *number ? *number : variables->count;
    uint32_t first = (*number << VARIABLE_SHIFT) + index;
    spvd_id place =
        spvd_math_k(b, SpvOpIAdd, spvd_use(t->g->rt, spvd_place_of(t->g, pointer)), first);
    return spvd_math_k(b, SpvOpBitwiseAnd, place, SPVD_SHADOW_NUMBER);
}

/* An entry is its shadow XOR a seal, so that another workgroup's is not taken for this one's. */
struct entry {
    struct spvd_array words;
    spvd_id index, seal;
};

static spvd_id key_of_command(struct spvd_runtime *rt)
{
    return spvd_mix(rt->b, spvd_extract(rt->b, SPVD_ROOT_PAIR(rt, command), 0),
                    spvd_u32(rt->b, (uint32_t)rt->sites->header.shader_id));
}

static spvd_id key_of_workgroup(struct spvd_runtime *rt)
{
    spvd_id workgroup = spvd_built_in(rt, SPVD_WORKGROUP_ID), key = key_of_command(rt);
    for (uint32_t i = 0; i < 3; i++)
        key = spvd_mix(rt->b, key, spvd_extract(rt->b, workgroup, i));
    return key;
}

static struct entry entry_of(struct spvd_runtime *rt, spvd_id place)
{
    struct spvd_builder *b = rt->b;
    spvd_id key = key_of_workgroup(rt);
    key = spvd_mix(b, key, spvd_math_k(b, SpvOpShiftRightLogical, place, VARIABLE_SHIFT));
    /* The neighbouring places of one variable do not collide. */
    spvd_id slot = spvd_math_k(b, SpvOpUMod, spvd_math(b, SpvOpIAdd, key, place), TABLE_WORDS);
    struct entry entry = { .index = spvd_math_k(b, SpvOpIAdd, slot, FIRST_WORD) };
    entry.seal = spvd_mix(b, key, place);
    entry.words = spvd_array_at(rt, SPVD_VIEW_WORDS, SPVD_ROOT_PAIR(rt, scratch));
    return entry;
}

/* All workgroups of a command have one seal, so that none undoes the veto of another. */
static struct entry veto_of(struct spvd_runtime *rt, spvd_id key)
{
    spvd_id slot = spvd_math_k(rt->b, SpvOpUMod, key, VETO_WORDS);
    struct entry veto = { .index = spvd_math_k(rt->b, SpvOpIAdd, slot, FIRST_WORD + TABLE_WORDS) };
    veto.seal = key_of_command(rt);
    veto.words = spvd_array_at(rt, SPVD_VIEW_WORDS, SPVD_ROOT_PAIR(rt, scratch));
    return veto;
}

static void set_veto(struct spvd_runtime *rt, spvd_id key)
{
    const struct entry veto = veto_of(rt, key);
    spvd_array_atomic(rt, veto.words, SpvOpAtomicExchange, veto.index, veto.seal);
}

static spvd_id has_veto(struct spvd_runtime *rt, spvd_id key)
{
    const struct entry veto = veto_of(rt, key);
    return spvd_test(rt->b, SpvOpIEqual,
                     spvd_array_atomic(rt, veto.words, SpvOpAtomicLoad, veto.index, 0), veto.seal);
}

void spvd_table_veto(struct spvd_runtime *rt)
{
    set_veto(rt, key_of_workgroup(rt));
}

spvd_id spvd_table_has_veto(struct spvd_runtime *rt)
{
    return has_veto(rt, key_of_workgroup(rt));
}

static spvd_id load_entry(struct spvd_runtime *rt, spvd_id place)
{
    struct entry entry = entry_of(rt, place);
    return spvd_math(rt->b, SpvOpBitwiseXor,
                     spvd_array_atomic(rt, entry.words, SpvOpAtomicLoad, entry.index, 0),
                     entry.seal);
}

static void store_entry(struct spvd_runtime *rt, spvd_id place, spvd_id word)
{
    struct entry entry = entry_of(rt, place);
    spvd_array_atomic(rt, entry.words, SpvOpAtomicExchange, entry.index,
                      spvd_math(rt->b, SpvOpBitwiseXor, word, entry.seal));
}

/* A NaN or an infinity keeps its class, and has no maker if its entry is lost. */
static spvd_id resolve_non_finite(struct spvd_tracer *t, spvd_id shadow, spvd_id found)
{
    struct spvd_builder *b = t->b;
    spvd_id own_class = spvd_math_k(b, SpvOpBitwiseAnd, shadow, ~SPVD_SHADOW_MAKER);
    spvd_id fits = spvd_test(b, SpvOpULessThanEqual, spvd_math(b, SpvOpISub, found, own_class),
                             spvd_last_number(t));
    return spvd_select(b, fits, found, own_class);
}

/* An undefined value stays so, and keeps its place if its entry is lost. */
static spvd_id resolve_undefined(struct spvd_tracer *t, spvd_id shadow, spvd_id found)
{
    struct spvd_builder *b = t->b;
    spvd_id rest =
        spvd_math_k(b, SpvOpBitwiseAnd, found, ~(SPVD_SHADOW_IS_COPY | SPVD_SHADOW_WHAT(15)));
    spvd_id number = spvd_math_k(b, SpvOpISub, rest, SPVD_SHADOW_IS_UNWRITTEN);
    return spvd_select(b, spvd_test(b, SpvOpULessThanEqual, number, spvd_last_number(t)), found,
                       shadow);
}

spvd_id spvd_shared_resolve(struct spvd_tracer *t, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    if (!t->shared_table)
        return shadow;
    spvd_id found =
        load_entry(t->g->rt, spvd_math_k(b, SpvOpBitwiseAnd, shadow, SPVD_SHADOW_NUMBER));
    found = (t->unwritten ? resolve_undefined : resolve_non_finite)(t, shadow, found);
    return spvd_select(b, spvd_has_bits(b, shadow, SPVD_SHADOW_IS_PLACE), found, shadow);
}

spvd_id spvd_names_place_in(struct spvd_tracer *t, spvd_id shadow, spvd_id variable)
{
    struct spvd_builder *b = t->b;
    uint32_t number = t->shared_table ? spvd_map_get(&t->shared_table->variables, variable) : 0;
    spvd_id high = spvd_math_k(b, SpvOpBitwiseAnd, shadow,
                               SPVD_SHADOW_MAKER >> VARIABLE_SHIFT << VARIABLE_SHIFT);
    return spvd_test_k(b, SpvOpIEqual, high,
                       (number << VARIABLE_SHIFT & SPVD_SHADOW_NUMBER) | SPVD_SHADOW_IS_PLACE);
}

void spvd_shared_put_at(struct spvd_tracer *t, spvd_id place, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    struct spvd_if is_bad = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, shadow, 0),
                                          SpvSelectionControlDontFlattenMask);
    store_entry(t->g->rt, place, spvd_shared_resolve(t, shadow));
    spvd_if_end(b, &is_bad);
}

void spvd_shared_put(struct spvd_tracer *t, spvd_id pointer, const spvd_id *shadows, uint32_t count)
{
    struct spvd_builder *b = t->b;
    spvd_id first = spvd_shared_place(t, pointer, 0), shadow = shadows[0];
    if (count == 1) {
        spvd_shared_put_at(t, first, shadow);
        return;
    }
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0)));
    for (uint32_t i = 1; i < count; i++)
        shadow = spvd_select(b, spvd_test_k(b, SpvOpIEqual, loop.values[0], i), shadows[i], shadow);
    spvd_shared_put_at(t, spvd_math(b, SpvOpIAdd, first, loop.values[0]), shadow);
    spvd_id next = spvd_math_k(b, SpvOpIAdd, loop.values[0], 1);
    spvd_loop_end(b, &loop, spvd_test_k(b, SpvOpULessThan, next, count), &next);
}

/* Variables are numbered from 1, so the first places are free. */
void spvd_table_store(struct spvd_runtime *rt, enum spvd_table_place place, spvd_id word)
{
    store_entry(rt, spvd_u32(rt->b, place), word);
}

spvd_id spvd_table_load(struct spvd_runtime *rt, enum spvd_table_place place)
{
    return load_entry(rt, spvd_u32(rt->b, place));
}

/* Two for each maker, one for each class, follow those of enum spvd_table_place. */
static spvd_id place_of_inputs(struct spvd_builder *b, uint32_t number, spvd_id shadow)
{
    spvd_id own_class = spvd_math_k(b, SpvOpShiftRightLogical, shadow, SPVD_SHADOW_WHAT_SHIFT);
    return spvd_math_k(b, SpvOpIAdd, own_class, 2 * number);
}

void spvd_table_put_input(struct spvd_tracer *t, uint32_t number, spvd_id shadow)
{
    struct spvd_runtime *rt = t->g->rt;
    struct spvd_builder *b = t->b;
    spvd_id place = place_of_inputs(b, number, shadow);
    store_entry(rt, place, spvd_shared_resolve(t, shadow));
    set_veto(rt, spvd_math(b, SpvOpIAdd, key_of_command(rt), place));
    spvd_emit(
        b, SpvOpMemoryBarrier, rt->memory->scope,
        spvd_u32(b, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask));
}

spvd_id spvd_table_get_input(struct spvd_tracer *t, uint32_t number)
{
    struct spvd_runtime *rt = t->g->rt;
    struct spvd_builder *b = t->b;
    spvd_id greatest = 0;
    for (uint32_t what = SPVD_NON_FINITE_INFINITY; what <= SPVD_NON_FINITE_NAN; what++) {
        spvd_id own_class = spvd_u32(b, SPVD_SHADOW_WHAT(what));
        spvd_id place = place_of_inputs(b, number, own_class);
        spvd_id is_there = has_veto(rt, spvd_math(b, SpvOpIAdd, key_of_command(rt), place));
        spvd_id found = resolve_non_finite(t, own_class, load_entry(rt, place));
        greatest = spvd_join(b, greatest, spvd_shadow_if(b, is_there, found));
    }
    return greatest;
}
