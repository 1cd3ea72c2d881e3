#include "passes/runtime/access_notes.h"

#include "passes/runtime/command_state.h"

#define NOTE_QUADS ((uint32_t)sizeof(struct spvd_access_note) / 16)
#define BUCKET_BITS 19
_Static_assert(8u << BUCKET_BITS == SPVD_NOTED_SIZE, "a bucket has two tags");

struct spvd_hazard_words spvd_load_hazard(struct spvd_runtime *rt)
{
    struct spvd_builder *b = rt->b;
    struct spvd_array block = spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS,
                                            spvd_address_join(b, SPVD_COMMAND_ADDRESS(rt, hazard)));
    spvd_id pairs[sizeof(struct spvd_hazard) / 8];
    for (uint32_t i = 0; i < ARRAY_LEN(pairs); i++)
        pairs[i] = spvd_array_load(rt, block, spvd_u32(b, i));
#define PAIR(field) pairs[offsetof(struct spvd_hazard, field) / 8]
#define WORD(field) spvd_extract(b, PAIR(field), offsetof(struct spvd_hazard, field) / 4 % 2)
    struct spvd_hazard_words hazard = { .marks = PAIR(marks),
                                        .edges = PAIR(edges),
                                        .notes = PAIR(notes) };
    hazard.marks_order = WORD(marks_order);
    hazard.horizon = WORD(horizon);
    hazard.edge_count = WORD(edge_count);
    hazard.salt = WORD(salt);
    hazard.note_capacity = WORD(note_capacity);
    hazard.position = SPVD_COMMAND_WORD(rt, position, 0);
    return hazard;
}

spvd_id spvd_stretch_of(struct spvd_runtime *rt, const struct spvd_hazard_words *hazard,
                        struct spvd_address place)
{
    struct spvd_builder *b = rt->b;
    struct spvd_array edges = spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, hazard->edges);
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0), hazard->edge_count));
    spvd_id low = loop.values[0], high = loop.values[1];
    spvd_loop_break_if(b, &loop, spvd_test(b, SpvOpUGreaterThanEqual, low, high));
    spvd_id middle = spvd_math_k(b, SpvOpShiftRightLogical, spvd_math(b, SpvOpIAdd, low, high), 1);
    spvd_id is_past = spvd_address_is_at_most(
        b, spvd_address_split(b, spvd_array_load(rt, edges, middle)), place);
    spvd_id next[2];
    next[0] = spvd_select(b, is_past, spvd_math_k(b, SpvOpIAdd, middle, 1), low);
    next[1] = spvd_select(b, is_past, high, middle);
    spvd_loop_end(b, &loop, spvd_constant(b, SpvOpConstantTrue, b->bool_type), next);
    return low;
}

static void append(struct spvd_runtime *rt, const struct spvd_hazard_words *hazard,
                   const struct spvd_note_words *note)
{
    struct spvd_builder *b = rt->b;
    struct spvd_array counter = spvd_array_at(rt, SPVD_VIEW_WORDS, hazard->notes);
    spvd_id at = spvd_array_atomic(rt, counter, SpvOpAtomicIAdd, spvd_u32(b, 0), spvd_u32(b, 1));
    struct spvd_if fits =
        spvd_if_begin(b, spvd_test(b, SpvOpULessThan, at, hazard->note_capacity), 0);
    const uint64_t id = rt->sites->header.shader_id;
    spvd_id shader[2], quads[NOTE_QUADS], zero = spvd_u32(b, 0);
    shader[0] = spvd_u32(b, (uint32_t)id);
    shader[1] = spvd_u32(b, (uint32_t)(id >> 32));
    quads[0] = spvd_value(b, SpvOpCompositeConstruct, b->uvec4, hazard->position, shader[0],
                          shader[1], note->item);
    quads[1] = spvd_own_invocation(rt);
    quads[2] = spvd_value(b, SpvOpCompositeConstruct, b->uvec4, note->place.low, note->place.high,
                          note->slot, note->detail);
    quads[3] = spvd_value(b, SpvOpCompositeConstruct, b->uvec4, note->mark, note->other_mark,
                          note->kind, zero);
    spvd_id bytes = spvd_math_k(b, SpvOpIMul, spvd_math_k(b, SpvOpIAdd, at, 1), 16 * NOTE_QUADS);
    struct spvd_array own =
        spvd_array_at(rt, SPVD_VIEW_QUADS, spvd_address_after(b, hazard->notes, bytes));
    for (uint32_t i = 0; i < NOTE_QUADS; i++)
        spvd_array_store(rt, own, spvd_u32(b, i), quads[i]);
    spvd_if_end(b, &fits);
}

static spvd_id bucket_lacks(struct spvd_builder *b, spvd_id first, spvd_id second, spvd_id tag)
{
    spvd_id differs = spvd_test(b, SpvOpINotEqual, first, tag);
    return spvd_and(b, differs, spvd_test(b, SpvOpINotEqual, second, tag));
}

/* A bucket keeps two tags, so that two notes which meet there do not push each other out for ever.
 * Nearly every look is answered by a cache. The last store drops that cache's stale line. */
void spvd_leave_note(struct spvd_runtime *rt, const struct spvd_hazard_words *hazard,
                     const struct spvd_note_words *note)
{
    struct spvd_builder *b = rt->b;
    spvd_id command = spvd_mix(b, hazard->salt, hazard->position);
    spvd_id hash = spvd_mix(b, note->likeness, command);
    spvd_id tag = spvd_math(b, SpvOpBitwiseXor, hash, command);
    spvd_id bucket = spvd_math_k(b, SpvOpShiftRightLogical, hash, 32 - BUCKET_BITS);
    const struct spvd_address cached = spvd_address_split(
        b, spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_PAIRS, hazard->marks), bucket));
    struct spvd_if may_be_new = spvd_if_begin(b, bucket_lacks(b, cached.low, cached.high, tag),
                                              SpvSelectionControlDontFlattenMask);
    struct spvd_array tags = spvd_array_at(rt, SPVD_VIEW_WORDS, hazard->marks);
    spvd_id first = spvd_math_k(b, SpvOpIMul, bucket, 2),
            second = spvd_math_k(b, SpvOpIAdd, first, 1);
    spvd_id newer = spvd_array_atomic(rt, tags, SpvOpAtomicLoad, first, 0);
    spvd_id older = spvd_array_atomic(rt, tags, SpvOpAtomicLoad, second, 0);
    struct spvd_if is_absent = spvd_if_begin(b, bucket_lacks(b, newer, older, tag), 0);
    spvd_id pushed = spvd_array_atomic(rt, tags, SpvOpAtomicExchange, first, tag);
    struct spvd_if is_first = spvd_if_begin(b, spvd_test(b, SpvOpINotEqual, pushed, tag), 0);
    spvd_array_store(rt, tags, second, pushed);
    append(rt, hazard, note);
    spvd_if_end(b, &is_first);
    spvd_else(b, &is_absent);
    spvd_array_store(rt, tags, spvd_select(b, spvd_test(b, SpvOpIEqual, newer, tag), first, second),
                     tag);
    spvd_if_end(b, &is_absent);
    spvd_if_end(b, &may_be_new);
}
