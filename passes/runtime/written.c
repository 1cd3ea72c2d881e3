#include "passes/runtime/written.h"

#include <spvd/hazard.h>

#include "passes/runtime/command_state.h"
#include "passes/runtime/places.h"
#include "passes/runtime/range_search.h"

#define QUAD_OF(field) ((uint32_t)offsetof(struct spvd_written, field) / 16)
#define WORD_OF(field) ((uint32_t)offsetof(struct spvd_written, field) / 4)
#define TAG_WORD ((uint32_t)offsetof(struct spvd_shadow_memory, tag) / 4)
#define IS_ALIGNED 0x100u /* beside a size */

struct spvd_written_words {
    struct spvd_shared table, ranges;
};

static struct spvd_written_words *shared_words(struct spvd_runtime *rt)
{
    if (!rt->written)
        rt->written = SPVD_NEW(rt->context, struct spvd_written_words, 1);
    return rt->written;
}

/* The start of the scratch block is zero. lavapipe also loads where no invocation has come, so
 * every address has to be good. */
static spvd_id or_scratch(struct spvd_runtime *rt, spvd_id is_null, struct spvd_address address)
{
    struct spvd_builder *b = rt->b;
    const struct spvd_address scratch = spvd_address_split(b, spvd_scratch_address(rt));
    return spvd_address_join(b, spvd_address_choose(b, is_null, scratch, address));
}

static spvd_id unless_null(struct spvd_runtime *rt, struct spvd_address address)
{
    return or_scratch(rt, spvd_address_is_null(rt->b, address), address);
}

static struct spvd_array table_as(struct spvd_runtime *rt, enum spvd_view view)
{
    return spvd_array_at(rt, view,
                         SPVD_SHARE(rt, &shared_words(rt)->table, rt->b->uvec2, "spvd_written",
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
    spvd_id ranges =
        SPVD_SHARE(rt, &shared_words(rt)->ranges, b->uvec4, "spvd_shadowed", load_ranges(rt));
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

struct shadow {
    struct spvd_array words;
    spvd_id tag, word_count;
};

static struct shadow load_shadow(struct spvd_runtime *rt, spvd_id view)
{
    struct spvd_builder *b = rt->b;
    spvd_id quad = load_quad(rt, SPVD_VIEW_FIELD(b, view, shadow));
    struct shadow shadow = { .tag = spvd_extract(b, quad, TAG_WORD) };
    spvd_id is_off = spvd_test_k(b, SpvOpIEqual, shadow.tag, 0);
    shadow.word_count = spvd_select(b, is_off, spvd_u32(b, 0), spvd_extract(b, quad, 3));
    shadow.words = spvd_array_at(rt, SPVD_VIEW_COHERENT_WORDS,
                                 or_scratch(rt, is_off, spvd_address_split(b, quad)));
    return shadow;
}

/* Most resources are known to be written, and a cached load says so. A stale one only misses. */
static struct shadow begin_read(struct spvd_runtime *rt, spvd_id view, spvd_id if_written)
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

static spvd_id is_excused(struct spvd_runtime *rt, const struct shadow *shadow)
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

static struct shadow begin_store(struct spvd_runtime *rt, spvd_id view)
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

static spvd_id load_word(struct spvd_runtime *rt, const struct shadow *shadow, spvd_id index)
{
    struct spvd_builder *b = rt->b;
    spvd_id is_inside = spvd_test(b, SpvOpULessThan, index, shadow->word_count);
    spvd_id word =
        spvd_array_load(rt, shadow->words, spvd_select(b, is_inside, index, spvd_u32(b, 0)));
    return spvd_select(b, is_inside, word,
                       spvd_math_k(b, SpvOpBitwiseOr, shadow->tag, SPVD_ALL_WRITTEN));
}

static spvd_id written_bits(struct spvd_builder *b, const struct shadow *shadow, spvd_id word)
{
    spvd_id bits = spvd_math(b, SpvOpBitwiseXor, word, shadow->tag);
    return spvd_select(b, spvd_test_k(b, SpvOpULessThanEqual, bits, SPVD_ALL_WRITTEN), bits,
                       spvd_u32(b, 0));
}

/* ---- Buffers ---- */

static spvd_id byte_in_buffer(struct spvd_builder *b, spvd_id view, spvd_id offset)
{
    return spvd_math(b, SpvOpIAdd, SPVD_VIEW_FIELD(b, view, first), offset);
}

/* A robust access past the range touches nothing, least of all what lies behind it. */
static spvd_id lies_in_range(struct spvd_builder *b, spvd_id view, spvd_id byte, uint32_t size)
{
    spvd_id end = SPVD_VIEW_FIELD(b, view, extent);
    spvd_id starts_inside = spvd_test(b, SpvOpULessThan, byte, end);
    return spvd_and(b, starts_inside,
                    spvd_test(b, SpvOpULessThanEqual, spvd_math_k(b, SpvOpIAdd, byte, size), end));
}

static void build_unwritten_bytes(struct spvd_runtime *rt, spvd_id id, uint32_t argument)
{
    struct spvd_builder *b = rt->b;
    const uint32_t size = argument & ~IS_ALIGNED;
    const uint32_t words = (size + (argument & IS_ALIGNED ? 3 : 6)) / 4;
    spvd_id parameters[2], zero = spvd_u32(b, 0), written = zero;
    spvd_function_add(b, id, "spvd_unwritten_bytes", SPVD_WORDS(b->u32, b->uvec4, b->u32),
                      parameters);
    const struct shadow shadow = begin_read(rt, parameters[0], zero);
    spvd_id byte = byte_in_buffer(b, parameters[0], parameters[1]);
    spvd_id first = spvd_math_k(b, SpvOpShiftRightLogical, byte, 2);
    for (uint32_t i = 0; i < words; i++) {
        spvd_id bits =
            written_bits(b, &shadow, load_word(rt, &shadow, spvd_math_k(b, SpvOpIAdd, first, i)));
        written = spvd_math(b, SpvOpBitwiseOr, written,
                            spvd_math_k(b, SpvOpShiftLeftLogical, bits, 4 * i));
    }
    spvd_id skipped = argument & IS_ALIGNED ? zero : spvd_math_k(b, SpvOpBitwiseAnd, byte, 3);
    spvd_id unwritten =
        spvd_value(b, SpvOpBitFieldUExtract, b->u32, spvd_value(b, SpvOpNot, b->u32, written),
                   skipped, spvd_u32(b, size));
    unwritten = spvd_select(b, lies_in_range(b, parameters[0], byte, size), unwritten, zero);
    spvd_return_if(b, spvd_test_k(b, SpvOpIEqual, unwritten, 0), zero);
    spvd_function_return(b, spvd_select(b, is_excused(rt, &shadow), zero, unwritten));
}

spvd_id spvd_unwritten_bytes(struct spvd_runtime *rt, spvd_id view, spvd_id offset, uint32_t size,
                             bool is_aligned)
{
    return spvd_value(rt->b, SpvOpFunctionCall, rt->b->u32,
                      spvd_helper(rt, build_unwritten_bytes, size | (is_aligned ? IS_ALIGNED : 0)),
                      view, offset);
}

static void build_mark_words(struct spvd_runtime *rt, spvd_id id, uint32_t count)
{
    struct spvd_builder *b = rt->b;
    spvd_id parameters[3];
    spvd_function_add(b, id, "spvd_mark_words", SPVD_WORDS(b->void_type, b->uvec4, b->u32, b->u32),
                      parameters);
    const struct shadow shadow = begin_store(rt, parameters[0]);
    spvd_id byte = byte_in_buffer(b, parameters[0], parameters[1]);
    spvd_id first = spvd_math_k(b, SpvOpShiftRightLogical, byte, 2);
    spvd_return_if(b, spvd_test(b, SpvOpUGreaterThanEqual, first, shadow.word_count), 0);
    spvd_id last = spvd_math_k(b, SpvOpISub, shadow.word_count, 1);
    spvd_id undefined = spvd_select(b, lies_in_range(b, parameters[0], byte, 4 * count),
                                    parameters[2], spvd_u32(b, 0));
    spvd_id written = spvd_math_k(b, SpvOpBitwiseOr, shadow.tag, SPVD_ALL_WRITTEN);
    for (uint32_t i = 0; i < count; i++) {
        spvd_id is_defined =
            spvd_test_k(b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, undefined, 1u << i), 0);
        spvd_id word = spvd_select(b, is_defined, written, shadow.tag);
        spvd_array_store(rt, shadow.words, spvd_min(b, spvd_math_k(b, SpvOpIAdd, first, i), last),
                         word);
    }
    spvd_function_return(b, 0);
}

void spvd_mark_words(struct spvd_runtime *rt, spvd_id view, spvd_id offset, uint32_t count,
                     spvd_id undefined)
{
    spvd_call(rt->b, spvd_helper(rt, build_mark_words, count), view, offset, undefined);
}

/* Of several invocations that find a word without its tag, one gives it that. */
static void add_bits(struct spvd_runtime *rt, const struct shadow *shadow, spvd_id index,
                     spvd_id bits)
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

static void build_mark_bytes(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id parameters[3];
    spvd_function_add(b, id, "spvd_mark_bytes", SPVD_WORDS(b->void_type, b->uvec4, b->u32, b->u32),
                      parameters);
    const struct shadow shadow = begin_store(rt, parameters[0]);
    spvd_id first = byte_in_buffer(b, parameters[0], parameters[1]);
    spvd_id all = spvd_math_k(b, SpvOpShiftLeftLogical, shadow.word_count, 2);
    spvd_return_if(b, spvd_test(b, SpvOpUGreaterThanEqual, first, all), 0);
    spvd_id end = spvd_math(b, SpvOpIAdd, first,
                            spvd_min(b, parameters[2], spvd_math(b, SpvOpISub, all, first)));
    struct spvd_loop loop = spvd_loop_begin(b, &first, 1);
    spvd_id byte = loop.values[0];
    spvd_id next = spvd_math_k(b, SpvOpIAdd, spvd_math_k(b, SpvOpBitwiseOr, byte, 3), 1);
    spvd_id count = spvd_math(b, SpvOpISub, spvd_min(b, next, end), byte);
    spvd_id skipped = spvd_math_k(b, SpvOpBitwiseAnd, byte, 3), zero = spvd_u32(b, 0);
    spvd_id bits = spvd_value(b, SpvOpBitFieldInsert, b->u32, zero, spvd_u32(b, SPVD_ALL_WRITTEN),
                              skipped, count);
    add_bits(rt, &shadow, spvd_math_k(b, SpvOpShiftRightLogical, byte, 2), bits);
    spvd_loop_end(b, &loop, spvd_test(b, SpvOpULessThan, next, end), &next);
    spvd_function_return(b, 0);
}

void spvd_mark_bytes(struct spvd_runtime *rt, spvd_id view, spvd_id offset, spvd_id size)
{
    spvd_call(rt->b, spvd_helper(rt, build_mark_bytes, 0), view, offset, size);
}

/* ---- Images ---- */

/* Some of a view's levels, or of its layers. */
struct stretch {
    spvd_id first, count;
};

static spvd_id levels_of(struct spvd_builder *b, spvd_id view)
{
    return spvd_math_k(b, SpvOpBitwiseAnd, SPVD_VIEW_FIELD(b, view, extent),
                       (1u << SPVD_VIEW_LAYERS_SHIFT) - 1);
}

/* A 3D image has one layer, which all its slices are in. */
static struct stretch layers_of(struct spvd_builder *b, spvd_id view, spvd_id layer)
{
    spvd_id count = spvd_math_k(b, SpvOpShiftRightLogical, SPVD_VIEW_FIELD(b, view, extent),
                                SPVD_VIEW_LAYERS_SHIFT);
    spvd_id first = spvd_select(b, spvd_test_k(b, SpvOpIEqual, count, 0), count, layer);
    return (struct stretch){ first, spvd_glsl(b, GLSLstd450UMax, count, spvd_u32(b, 1)) };
}

static spvd_id word_of_level(struct spvd_builder *b, spvd_id view, spvd_id level, spvd_id layer)
{
    spvd_id word = spvd_math(b, SpvOpIMul, level, SPVD_VIEW_FIELD(b, view, stride));
    word = spvd_math(b, SpvOpIAdd, word, layer);
    return spvd_math(b, SpvOpIAdd, word, SPVD_VIEW_FIELD(b, view, first));
}

/* That many from the first, or the last that many; or all. */
static struct stretch choose(struct spvd_builder *b, spvd_id is_any, spvd_id first, spvd_id count,
                             spvd_id all)
{
    count = spvd_select(b, is_any, all, spvd_min(b, count, all));
    return (struct stretch){ spvd_min(b, first, spvd_math(b, SpvOpISub, all, count)), count };
}

static struct stretch levels_meant(struct spvd_runtime *rt, spvd_id detail, spvd_id all)
{
    struct spvd_builder *b = rt->b;
    spvd_id level = spvd_math_k(b, SpvOpBitwiseAnd, detail, SPVD_ANY_LEVEL);
    spvd_id quad =
        spvd_array_load(rt, table_as(rt, SPVD_VIEW_FIXED_QUADS), spvd_u32(b, QUAD_OF(sure_levels)));
    spvd_id sure = spvd_extract(b, quad, WORD_OF(sure_levels) % 4);
    sure = spvd_select(b, spvd_has_bits(b, detail, SPVD_DETAIL_IS_ASKED_FOR), sure,
                       spvd_u32(b, SPVD_ANY_LEVEL));
    return choose(b, spvd_test(b, SpvOpUGreaterThanEqual, level, sure), level, spvd_u32(b, 1), all);
}

static void build_is_level_unwritten(struct spvd_runtime *rt, spvd_id id, uint32_t is_clamped)
{
    enum { FACES = 6 };
    struct spvd_builder *b = rt->b;
    spvd_id parameters[3], no = spvd_constant(b, SpvOpConstantFalse, b->bool_type);
    spvd_function_add(b, id, "spvd_is_level_unwritten",
                      SPVD_WORDS(b->bool_type, b->uvec4, b->u32, b->u32), parameters);
    const spvd_id view = parameters[0], detail = parameters[1];
    const struct shadow shadow = begin_read(rt, view, no);
    spvd_id level_count = levels_of(b, view);
    struct stretch layers = layers_of(b, view, parameters[2]);
    spvd_id is_judged =
        spvd_test(b, SpvOpULessThan, is_clamped ? spvd_u32(b, 0) : detail, level_count);
    if (!is_clamped)
        is_judged =
            spvd_and(b, is_judged, spvd_test(b, SpvOpULessThan, layers.first, layers.count));
    spvd_return_if(b, spvd_not(b, is_judged), no);

    const struct stretch levels = levels_meant(rt, detail, level_count);
    spvd_id faces = spvd_select(b, spvd_has_bits(b, detail, SPVD_DETAIL_IS_CUBE),
                                spvd_u32(b, FACES), spvd_u32(b, 1));
    spvd_id is_any = spvd_test_k(b, SpvOpIEqual, layers.first, SPVD_ANY_LAYER);
    layers = choose(b, is_any, spvd_math(b, SpvOpIMul, layers.first, faces), faces, layers.count);
    spvd_id first = word_of_level(b, view, levels.first, layers.first);
    spvd_id count = spvd_math(b, SpvOpIMul, levels.count, layers.count);
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0)));
    spvd_id index = spvd_math(b, SpvOpIMul, spvd_math(b, SpvOpUDiv, loop.values[0], layers.count),
                              SPVD_VIEW_FIELD(b, view, stride));
    index = spvd_math(b, SpvOpIAdd, index, spvd_math(b, SpvOpUMod, loop.values[0], layers.count));
    spvd_id word = load_word(rt, &shadow, spvd_math(b, SpvOpIAdd, first, index));
    spvd_id is_written = spvd_test_k(b, SpvOpINotEqual, written_bits(b, &shadow, word), 0);
    spvd_id next = spvd_math_k(b, SpvOpIAdd, loop.values[0], 1);
    spvd_id goes_on = spvd_test(b, SpvOpULessThan, next, count);
    spvd_loop_end(b, &loop, spvd_and(b, goes_on, spvd_not(b, is_written)), &next);
    spvd_return_if(b, is_written, no);
    spvd_function_return(b, spvd_not(b, is_excused(rt, &shadow)));
}

spvd_id spvd_is_level_unwritten(struct spvd_runtime *rt, spvd_id view, spvd_id level, spvd_id layer,
                                bool is_clamped)
{
    return spvd_value(rt->b, SpvOpFunctionCall, rt->b->bool_type,
                      spvd_helper(rt, build_is_level_unwritten, is_clamped), view, level, layer);
}

static void build_mark_level(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id parameters[3];
    spvd_function_add(b, id, "spvd_mark_level", SPVD_WORDS(b->void_type, b->uvec4, b->u32, b->u32),
                      parameters);
    const struct shadow shadow = begin_store(rt, parameters[0]);
    const struct stretch layers = layers_of(b, parameters[0], parameters[2]);
    spvd_return_if(b, spvd_test(b, SpvOpUGreaterThanEqual, layers.first, layers.count), 0);
    add_bits(rt, &shadow, word_of_level(b, parameters[0], parameters[1], layers.first),
             spvd_u32(b, SPVD_ALL_WRITTEN));
    spvd_function_return(b, 0);
}

void spvd_mark_level(struct spvd_runtime *rt, spvd_id view, spvd_id level, spvd_id layer)
{
    spvd_call(rt->b, spvd_helper(rt, build_mark_level, 0), view, level, layer);
}

static void build_mark_whole(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id view;
    spvd_function_add(b, id, "spvd_mark_whole", SPVD_WORDS(b->void_type, b->uvec4), &view);
    const struct shadow shadow = begin_store(rt, view);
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
