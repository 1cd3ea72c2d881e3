#include "passes/runtime/written.h"

#include "passes/runtime/command_state.h"
#include "passes/runtime/places.h"
#include "passes/runtime/range_search.h"

#define QUAD_OF(field) ((uint32_t)offsetof(struct spvd_written, field) / 16)
#define WORD_OF(field) ((uint32_t)offsetof(struct spvd_written, field) / 4)
#define TAG_WORD ((uint32_t)offsetof(struct spvd_shadow_memory, tag) / 4)

struct spvd_written_words {
    struct spvd_prologue_value table, ranges;
};

static struct spvd_written_words *prologue_words(struct spvd_runtime *rt)
{
    if (!rt->written)
        rt->written = SPVD_NEW(rt->context, struct spvd_written_words, 1);
    return rt->written;
}

static spvd_id unless_null(struct spvd_runtime *rt, struct spvd_address address)
{
    return spvd_address_join(rt->b,
                             spvd_scratch_if(rt, spvd_address_is_null(rt->b, address), address));
}

static struct spvd_array table_as(struct spvd_runtime *rt, enum spvd_view view)
{
    return spvd_array_at(rt, view,
                         SPVD_IN_PROLOGUE(rt, &prologue_words(rt)->table, rt->b->uvec2,
                                          "spvd_written",
                                          unless_null(rt, SPVD_COMMAND_ADDRESS(rt, written))));
}

static spvd_id load_quad(struct spvd_runtime *rt, spvd_id index)
{
    return spvd_array_load(rt, table_as(rt, SPVD_VIEW_COHERENT_QUADS), index);
}

/* ---- Views ---- */

static void build_view_of_slot(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id parameters[2];
    spvd_function_add(b, id, "spvd_view_of_slot", SPVD_WORDS(b->uvec4, b->u32, b->bool_type),
                      parameters);
    spvd_id view = spvd_load_for_slot(rt, SPVD_VIEW_FIXED_QUADS,
                                      SPVD_COMMAND_ADDRESS(rt, shadow_views), parameters[0]);
    spvd_function_return(b, spvd_select_typed(b, 0, b->uvec4, 4, parameters[1], view,
                                              spvd_constant(b, SpvOpConstantNull, b->uvec4)));
}

spvd_id spvd_view_of_slot(struct spvd_runtime *rt, spvd_id slot, spvd_id exists)
{
    return spvd_value(rt->b, SpvOpFunctionCall, rt->b->uvec4,
                      spvd_helper(rt, build_view_of_slot, 0), slot, exists);
}

/* The top table's address, and its count and height. */
static spvd_id load_ranges(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    spvd_id top =
        unless_null(rt, spvd_address_split(b, load_quad(rt, spvd_u32(b, QUAD_OF(ranges)))));
    spvd_id head =
        spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, top), spvd_u32(b, 0));
    return spvd_value(b, SpvOpCompositeConstruct, b->uvec4, top, head);
}

static void build_view_at_address(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id given, zero = spvd_u32(b, 0), none = spvd_u32(b, SPVD_SHADOW_NONE);
    spvd_function_add(b, id, "spvd_view_at_address", SPVD_WORDS(b->uvec4, b->uvec2), &given);
    spvd_id ranges = SPVD_IN_PROLOGUE(rt, &prologue_words(rt)->ranges, b->uvec4, "spvd_shadowed",
                                      load_ranges(rt));
    spvd_id count = spvd_extract(b, ranges, 2);
    spvd_id is_empty = spvd_test_k(b, SpvOpULessThan,
                                   spvd_math(b, SpvOpIAdd, count, spvd_extract(b, ranges, 3)), 2);
    spvd_return_if(b, is_empty,
                   spvd_value(b, SpvOpCompositeConstruct, b->uvec4, none, zero, zero, zero));
    const struct spvd_address address = spvd_address_split(b, given);
    const struct spvd_found_entry entry =
        spvd_search_tables(rt, spvd_address_split(b, ranges), address, NULL);
    const struct spvd_address into = spvd_address_subtract(b, address, entry.start);
    spvd_id is_inside = spvd_test_k(b, SpvOpIEqual, into.high, 0);
    is_inside = spvd_and(b, is_inside, spvd_test(b, SpvOpULessThan, into.low, entry.reach.high));
    spvd_function_return(b, spvd_value(b, SpvOpCompositeConstruct, b->uvec4,
                                       spvd_select(b, is_inside, entry.reach.low, none), into.low,
                                       entry.reach.high, zero));
}

spvd_id spvd_view_at_address(struct spvd_runtime *rt, spvd_id address)
{
    return spvd_value(rt->b, SpvOpFunctionCall, rt->b->uvec4,
                      spvd_helper(rt, build_view_at_address, 0), address);
}

/* ---- Shadows ---- */

static struct spvd_written_shadow load_shadow(struct spvd_runtime *rt, spvd_id view)
{
    struct spvd_builder *b = rt->b;
    spvd_id quad = load_quad(rt, SPVD_VIEW_FIELD(b, view, shadow));
    struct spvd_written_shadow shadow = { .tag = spvd_extract(b, quad, TAG_WORD) };
    spvd_id is_off = spvd_test_k(b, SpvOpIEqual, shadow.tag, 0);
    shadow.word_count = spvd_select(b, is_off, spvd_u32(b, 0), spvd_extract(b, quad, 3));
    const struct spvd_address words = spvd_scratch_if(rt, is_off, spvd_address_split(b, quad));
    shadow.words = spvd_array_at(rt, SPVD_VIEW_COHERENT_WORDS, spvd_address_join(b, words));
    return shadow;
}

/* Most resources are known to be written, and a cached load says so. A stale one only misses. */
struct spvd_written_shadow spvd_written_begin_read(struct spvd_runtime *rt, spvd_id view,
                                                   spvd_id if_written)
{
    struct spvd_builder *b = rt->b;
    spvd_id number = SPVD_VIEW_FIELD(b, view, shadow);
    spvd_id quad = spvd_array_load(rt, table_as(rt, SPVD_VIEW_FIXED_QUADS), number);
    spvd_return_if(b, spvd_test_k(b, SpvOpIEqual, spvd_extract(b, quad, TAG_WORD), 0), if_written);
    return load_shadow(rt, view);
}

static spvd_id excuse(struct spvd_builder *b, spvd_id excuses, uint32_t word)
{
    return spvd_extract(b, excuses, word - WORD_OF(excused));
}

spvd_id spvd_written_is_excused(struct spvd_runtime *rt, const struct spvd_written_shadow *shadow)
{
    struct spvd_builder *b = rt->b;
    spvd_id excuses = load_quad(rt, spvd_u32(b, QUAD_OF(excused)));
    spvd_id by_host = excuse(b, excuses, WORD_OF(excused_by_host));
    spvd_id most =
        spvd_glsl(b, GLSLstd450UMax, by_host, excuse(b, excuses, WORD_OF(excused_by_shaders)));
    spvd_id takes_stores = spvd_has_bits(b, shadow->tag, SPVD_TAG_IS_FOR_STORES);
    most = spvd_select(b, takes_stores, most, spvd_u32(b, 0));
    most = spvd_glsl(b, GLSLstd450UMax, most, excuse(b, excuses, WORD_OF(excused)));
    return spvd_test(b, SpvOpULessThanEqual, shadow->tag, most);
}

static void excuse_all_stores(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    spvd_id excuses = load_quad(rt, spvd_u32(b, QUAD_OF(excused)));
    spvd_id newest = excuse(b, excuses, WORD_OF(newest_tag));
    struct spvd_if is_behind = spvd_if_begin(
        b, spvd_test(b, SpvOpULessThan, excuse(b, excuses, WORD_OF(excused_by_shaders)), newest),
        0);
    spvd_array_atomic(rt, table_as(rt, SPVD_VIEW_WORDS), SpvOpAtomicUMax,
                      spvd_u32(b, WORD_OF(excused_by_shaders)), newest);
    spvd_if_end(b, &is_behind);
}

struct spvd_written_shadow spvd_written_begin_store(struct spvd_runtime *rt, spvd_id view)
{
    struct spvd_builder *b = rt->b;
    spvd_id number = SPVD_VIEW_FIELD(b, view, shadow);
    struct spvd_if is_unknown =
        spvd_if_begin(b, spvd_test_k(b, SpvOpIEqual, number, SPVD_SHADOW_UNKNOWN), 0);
    excuse_all_stores(rt);
    spvd_if_end(b, &is_unknown);
    spvd_return_if(b, spvd_test_k(b, SpvOpULessThanEqual, number, SPVD_SHADOW_NONE), 0);
    return load_shadow(rt, view);
}

static spvd_id load_word(struct spvd_runtime *rt, const struct spvd_written_shadow *shadow,
                         spvd_id index)
{
    struct spvd_builder *b = rt->b;
    spvd_id is_inside = spvd_test(b, SpvOpULessThan, index, shadow->word_count);
    spvd_id word =
        spvd_array_load(rt, shadow->words, spvd_select(b, is_inside, index, spvd_u32(b, 0)));
    return spvd_select(b, is_inside, word,
                       spvd_math_k(b, SpvOpBitwiseOr, shadow->tag, SPVD_ALL_WRITTEN));
}

static spvd_id written_bits(struct spvd_builder *b, const struct spvd_written_shadow *shadow,
                            spvd_id word)
{
    spvd_id bits = spvd_math(b, SpvOpBitwiseXor, word, shadow->tag);
    return spvd_select(b, spvd_test_k(b, SpvOpULessThanEqual, bits, SPVD_ALL_WRITTEN), bits,
                       spvd_u32(b, 0));
}

spvd_id spvd_written_bits(struct spvd_runtime *rt, const struct spvd_written_shadow *shadow,
                          spvd_id index)
{
    return written_bits(rt->b, shadow, load_word(rt, shadow, index));
}

/* Of several invocations that find a word without its tag, one gives it that. */
void spvd_written_add_bits(struct spvd_runtime *rt, const struct spvd_written_shadow *shadow,
                           spvd_id index, spvd_id bits)
{
    struct spvd_builder *b = rt->b;
    spvd_id word = load_word(rt, shadow, index), known = written_bits(b, shadow, word);
    struct spvd_if is_new = spvd_if_begin(
        b, spvd_test(b, SpvOpINotEqual, spvd_math(b, SpvOpBitwiseAnd, known, bits), bits), 0);
    spvd_array_exchange_if(rt, shadow->words, index, word,
                           spvd_math(b, SpvOpBitwiseOr, shadow->tag, known));
    spvd_array_atomic(rt, shadow->words, SpvOpAtomicOr, index, bits);
    spvd_if_end(b, &is_new);
}

spvd_id spvd_sure_levels(struct spvd_runtime *rt)
{
    spvd_id quad = spvd_array_load(rt, table_as(rt, SPVD_VIEW_FIXED_QUADS),
                                   spvd_u32(rt->b, QUAD_OF(sure_levels)));
    return spvd_extract(rt->b, quad, WORD_OF(sure_levels) % 4);
}

static void build_mark_whole(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id view;
    spvd_function_add(b, id, "spvd_mark_whole", SPVD_WORDS(b->void_type, b->uvec4), &view);
    const struct spvd_written_shadow shadow = spvd_written_begin_store(rt, view);
    spvd_return_if(b, spvd_test_k(b, SpvOpIEqual, shadow.tag, 0), 0);
    spvd_id first = spvd_math_k(b, SpvOpIMul, SPVD_VIEW_FIELD(b, view, shadow), 4);
    spvd_id tag = spvd_math_k(b, SpvOpIAdd, first, TAG_WORD);
    spvd_array_store(rt, table_as(rt, SPVD_VIEW_COHERENT_WORDS), tag, spvd_u32(b, 0));
    spvd_function_return(b, 0);
}

void spvd_mark_whole(struct spvd_runtime *rt, spvd_id view)
{
    spvd_call(rt->b, spvd_helper(rt, build_mark_whole, 0), view);
}
