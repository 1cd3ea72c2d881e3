#include "passes/runtime/marks.h"

#include "passes/runtime/access_notes.h"

_Static_assert(SPVD_NOTE_SET_SHIFT == SPVD_SLOT_BITS, "a note has its slot as it is");

#define BYTES_OF_MARK 0xfu
/* An address has no descriptor to tell its buffers apart, so each such block gets a note. */
#define ADDRESS_BLOCK_BITS 20

struct marking {
    struct spvd_runtime *rt;
    struct spvd_builder *b;
    struct spvd_hazard_words hazard;
    struct spvd_resolved_access access;
    spvd_id use;
    spvd_id mark; /* with no bytes */
};

static spvd_id truth(struct spvd_builder *b, bool value)
{
    return spvd_constant(b, value ? SpvOpConstantTrue : SpvOpConstantFalse, b->bool_type);
}

static spvd_id own_stage(struct spvd_runtime *rt)
{
    static const uint32_t others[][2] = {
        { SpvExecutionModelTaskNV, SPVD_MARK_TASK_STAGE },
        { SpvExecutionModelTaskEXT, SPVD_MARK_TASK_STAGE },
        { SpvExecutionModelMeshNV, SPVD_MARK_MESH_STAGE },
        { SpvExecutionModelMeshEXT, SPVD_MARK_MESH_STAGE },
    };
    struct spvd_builder *b = rt->b;
    spvd_id model = spvd_extract(b, spvd_own_invocation(rt), 0);
    spvd_id stage = spvd_min(b, model, spvd_u32(b, SpvExecutionModelGLCompute));
    for (size_t i = 0; i < ARRAY_LEN(others); i++) {
        spvd_id is_it = spvd_test_k(b, SpvOpIEqual, model, others[i][0]);
        stage = spvd_select(b, is_it, spvd_u32(b, others[i][1]), stage);
    }
    return stage;
}

static spvd_id with_field(struct spvd_builder *b, spvd_id word, spvd_id field, uint32_t shift)
{
    return spvd_math(b, SpvOpBitwiseOr, word, spvd_math_k(b, SpvOpShiftLeftLogical, field, shift));
}

/* The bytes of one word that an access touches, and that word's cell. A cell has a reader's mark
 * and a writer's, each with a seal that tells which place and which whole position it is of. */
struct piece {
    struct spvd_address first;
    spvd_id size, mark;
    spvd_id cell, region;
};

static struct piece piece_at(const struct marking *m, spvd_id done)
{
    struct spvd_builder *b = m->b;
    struct piece piece = { .first = spvd_address_move(b, SpvOpIAddCarry, m->access.first, done) };
    spvd_id skipped = spvd_math_k(b, SpvOpBitwiseAnd, piece.first.low, 3);
    spvd_id room = spvd_math(b, SpvOpISub, spvd_u32(b, 4), skipped);
    piece.size = spvd_min(b, room, spvd_math(b, SpvOpISub, m->access.size, done));
    piece.mark = spvd_value(b, SpvOpBitFieldInsert, b->u32, m->mark, spvd_u32(b, BYTES_OF_MARK),
                            skipped, piece.size);
    /* Neighbours stay neighbours, so that memory which is smaller than the marks has room. */
    spvd_id word = spvd_math_k(b, SpvOpShiftRightLogical, piece.first.low, 2);
    spvd_id start = spvd_mix(b, m->hazard.salt, piece.first.high);
    spvd_id cell = spvd_math(b, SpvOpIAdd, word, spvd_math_k(b, SpvOpBitwiseAnd, start, ~7u));
    cell =
        spvd_value(b, SpvOpBitFieldUExtract, b->u32, cell, spvd_u32(b, 0), m->hazard.marks_order);
    piece.cell = spvd_math_k(b, SpvOpIAdd, cell, SPVD_NOTED_SIZE / 16);
    piece.region =
        spvd_mix(b, start, spvd_math(b, SpvOpShiftRightLogical, word, m->hazard.marks_order));
    return piece;
}

static spvd_id seal_of(struct spvd_builder *b, spvd_id region, spvd_id mark, spvd_id position)
{
    spvd_id command = spvd_math_k(b, SpvOpIMul, position, 0x85ebca6bu);
    command =
        spvd_math(b, SpvOpIAdd, command, spvd_math_k(b, SpvOpBitwiseAnd, mark, ~BYTES_OF_MARK));
    return spvd_math(b, SpvOpBitwiseXor, region, command);
}

/* One half of a cell. */
struct found {
    spvd_id mark, seal;
};

static struct found half_of(struct spvd_builder *b, spvd_id cell, spvd_id is_second)
{
    spvd_id words[4];
    for (uint32_t i = 0; i < 4; i++)
        words[i] = spvd_extract(b, cell, i);
    spvd_id mark = spvd_select(b, is_second, words[2], words[0]);
    return (struct found){ mark, spvd_select(b, is_second, words[3], words[1]) };
}

/* What a half says to the command that finds it. */
struct rival {
    spvd_id mark;
    spvd_id is_recent, is_here; /* by its position; by its seal too */
    spvd_id conflicts;          /* if one of the two writes */
};

static spvd_id is_in_order(struct spvd_builder *b, spvd_id mark)
{
    const uint32_t uses = 1u << SPVD_READS_IN_ORDER | 1u << SPVD_WRITES_IN_ORDER;
    spvd_id use = spvd_bit_field(b, mark, SPVD_MARK_USE_SHIFT, 3);
    return spvd_math_k(b, SpvOpBitwiseAnd,
                       spvd_math(b, SpvOpShiftRightLogical, spvd_u32(b, uses), use), 1);
}

static struct rival rival_of(const struct marking *m, const struct piece *piece, struct found found)
{
    /* Further ahead than this a mark is taken for what fresh memory held. */
    enum { MOST_AHEAD = 1 << 16 };
    struct spvd_builder *b = m->b;
    struct rival rival = { .mark = found.mark };
    const uint32_t position_bits = ~0u << SPVD_MARK_POSITION_SHIFT;
    spvd_id ahead = spvd_math(b, SpvOpISub, found.mark,
                              spvd_math_k(b, SpvOpBitwiseAnd, m->mark, position_bits));
    ahead = spvd_math_k(b, SpvOpShiftRightArithmetic, ahead, SPVD_MARK_POSITION_SHIFT);
    spvd_id position = spvd_math(b, SpvOpIAdd, m->hazard.position, ahead);
    rival.is_recent = spvd_test_k(b, SpvOpSGreaterThanEqual,
                                  spvd_math(b, SpvOpISub, position, m->hazard.horizon), 0);
    rival.is_recent =
        spvd_and(b, rival.is_recent, spvd_test_k(b, SpvOpSLessThan, ahead, MOST_AHEAD));
    spvd_id is_sealed =
        spvd_test(b, SpvOpIEqual, found.seal, seal_of(b, piece->region, found.mark, position));
    rival.is_here = spvd_and(b, rival.is_recent, is_sealed);
    spvd_id common = spvd_math(b, SpvOpBitwiseAnd, found.mark, piece->mark);
    spvd_id overlaps = spvd_has_bits(b, common, BYTES_OF_MARK);
    spvd_id own_order = is_in_order(b, piece->mark);
    spvd_id both_in_order = spvd_math(b, SpvOpBitwiseAnd, own_order, is_in_order(b, found.mark));
    rival.conflicts = spvd_and(b, rival.is_here, spvd_test_k(b, SpvOpINotEqual, ahead, 0));
    rival.conflicts = spvd_and(b, rival.conflicts, overlaps);
    rival.conflicts = spvd_and(b, rival.conflicts, spvd_test_k(b, SpvOpIEqual, both_in_order, 0));
    return rival;
}

static spvd_id bit_if(struct spvd_builder *b, spvd_id bits, spvd_id condition,
                      enum spvd_note_kind kind)
{
    return spvd_select(b, condition, spvd_math_k(b, SpvOpBitwiseOr, bits, 1u << kind), bits);
}

/* The notes that a piece calls for. */
struct news {
    spvd_id kinds;          /* a bit for each */
    spvd_id writer, reader; /* their marks */
};

static spvd_id load_cell(const struct marking *m, const struct piece *piece)
{
    return spvd_array_load(m->rt, spvd_array_at(m->rt, SPVD_VIEW_COHERENT_QUADS, m->hazard.marks),
                           piece->cell);
}

/* Returns the cell, with the writer that was replaced. It is read after the mark is left, so that
 * of two commands which get here at once, one sees the other. A torn half fails its seal. */
static spvd_id swap_half(const struct marking *m, const struct piece *piece, spvd_id writes,
                         struct found own)
{
    struct spvd_runtime *rt = m->rt;
    struct spvd_builder *b = m->b;
    struct spvd_if is_writer = spvd_if_begin(b, writes, 0);
    struct spvd_array words = spvd_array_at(rt, SPVD_VIEW_WORDS, m->hazard.marks);
    spvd_id first = spvd_math_k(b, SpvOpIMul, piece->cell, 4);
    spvd_id mark = spvd_array_atomic(rt, words, SpvOpAtomicExchange,
                                     spvd_math_k(b, SpvOpIAdd, first, 2), own.mark);
    spvd_id seal = spvd_array_atomic(rt, words, SpvOpAtomicExchange,
                                     spvd_math_k(b, SpvOpIAdd, first, 3), own.seal);
    const struct found reader = half_of(b, load_cell(m, piece), truth(b, false));
    spvd_id written =
        spvd_value(b, SpvOpCompositeConstruct, b->uvec4, reader.mark, reader.seal, mark, seal);
    spvd_else(b, &is_writer);
    spvd_id sealed = spvd_value(b, SpvOpCompositeConstruct, b->uvec2, own.mark, own.seal);
    spvd_id half = spvd_math_k(b, SpvOpIMul, piece->cell, 2);
    spvd_array_store(rt, spvd_array_at(rt, SPVD_VIEW_PAIRS, m->hazard.marks), half, sealed);
    spvd_id read = load_cell(m, piece);
    spvd_if_end(b, &is_writer);
    return spvd_if_phi(b, &is_writer, 0, b->uvec4, written, read);
}

/* Commands that run side by side leave the later one's mark alone, or they would take turns at
 * every access. */
static struct news leave_mark(const struct marking *m, const struct piece *piece, spvd_id writes,
                              spvd_id seal)
{
    struct spvd_builder *b = m->b;
    spvd_id before = load_cell(m, piece);
    const struct rival old = rival_of(m, piece, half_of(b, before, writes));
    spvd_id ahead =
        spvd_math(b, SpvOpISub, spvd_math_k(b, SpvOpBitwiseAnd, old.mark, ~BYTES_OF_MARK), m->mark);

    spvd_id is_later = spvd_and(b, old.is_here, spvd_test_k(b, SpvOpSGreaterThan, ahead, 0));
    struct spvd_if stores = spvd_if_begin(b, spvd_not(b, is_later), 0);
    spvd_id is_own = spvd_and(b, old.is_here, spvd_test_k(b, SpvOpIEqual, ahead, 0));
    spvd_id mark =
        spvd_select(b, is_own, spvd_math(b, SpvOpBitwiseOr, old.mark, piece->mark), piece->mark);
    spvd_id swapped = swap_half(m, piece, writes, (struct found){ mark, seal });
    spvd_if_end(b, &stores);
    spvd_id cell = spvd_if_phi(b, &stores, 0, b->uvec4, swapped, before);
    const struct rival reader = rival_of(m, piece, half_of(b, cell, truth(b, false)));
    const struct rival writer = rival_of(m, piece, half_of(b, cell, truth(b, true)));

    spvd_id was_set = spvd_has_bits(b, old.mark, BYTES_OF_MARK);
    spvd_id forgets = spvd_and(b, was_set, spvd_and(b, old.is_recent, spvd_not(b, old.is_here)));
    spvd_id kinds = bit_if(b, spvd_u32(b, 1u << SPVD_NOTE_TOUCH), forgets, SPVD_NOTE_FORGOT);
    kinds = bit_if(b, kinds, writer.conflicts, SPVD_NOTE_MET_WRITER);
    kinds = bit_if(b, kinds, spvd_and(b, writes, reader.conflicts), SPVD_NOTE_MET_READER);
    return (struct news){ kinds, writer.mark, reader.mark };
}

/* A cache may show an old cell, but never this command's mark before it was left. */
static struct news mark_piece(const struct marking *m, const struct piece *piece)
{
    struct spvd_runtime *rt = m->rt;
    struct spvd_builder *b = m->b;
    spvd_id zero = spvd_u32(b, 0);
    spvd_id kinds =
        bit_if(b, zero, spvd_has_form(b, &m->access, SPVD_FORM_BIT(LEVEL)), SPVD_NOTE_TOUCH);
    kinds = spvd_select(b, m->access.is_unknown, spvd_u32(b, 1u << SPVD_NOTE_UNKNOWN_PLACE), kinds);
    if (m->access.forms == SPVD_FORM_BIT(LEVEL))
        return (struct news){ kinds, zero, zero };
    spvd_id writes = spvd_test_k(b, SpvOpUGreaterThanEqual, m->use, SPVD_WRITES_STORAGE);
    spvd_id seal = seal_of(b, piece->region, m->mark, m->hazard.position);
    spvd_id cell =
        spvd_array_load(rt, spvd_array_at(rt, SPVD_VIEW_FIXED_QUADS, m->hazard.marks), piece->cell);
    const struct found cached = half_of(b, cell, writes);
    spvd_id wanted = spvd_math_k(b, SpvOpBitwiseOr, piece->mark, ~BYTES_OF_MARK);
    spvd_id is_new = spvd_test(b, SpvOpINotEqual,
                               spvd_math(b, SpvOpBitwiseAnd, cached.mark, wanted), piece->mark);
    is_new = spvd_or(b, is_new, spvd_test(b, SpvOpINotEqual, cached.seal, seal));
    struct spvd_if marks =
        spvd_if_begin(b, spvd_and(b, is_new, spvd_test_k(b, SpvOpIEqual, kinds, 0)),
                      SpvSelectionControlDontFlattenMask);
    struct news news = leave_mark(m, piece, writes, seal);
    spvd_if_end(b, &marks);
    news.kinds = spvd_if_phi(b, &marks, 0, b->u32, news.kinds, kinds);
    news.writer = spvd_if_phi(b, &marks, 0, b->u32, news.writer, zero);
    news.reader = spvd_if_phi(b, &marks, 0, b->u32, news.reader, zero);
    return news;
}

/* A texel lies in a stretch of columns, and in one of rows. */
static spvd_id hash_stretches(const struct marking *m, const struct piece *piece)
{
    struct spvd_builder *b = m->b;
    if (m->access.forms == SPVD_FORM_BIT(LEVEL))
        return spvd_u32(b, 0);
    if (!(m->access.forms & SPVD_FORM_BIT(TEXEL)))
        return spvd_stretch_of(m->rt, &m->hazard, piece->first);
    spvd_id is_texel = spvd_has_form(b, &m->access, SPVD_FORM_BIT(TEXEL));
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0), spvd_u32(b, 0)));
    spvd_id axis = loop.values[0];
    spvd_id shifted = spvd_math(b, SpvOpShiftRightLogical, m->access.queued.detail,
                                spvd_math_k(b, SpvOpIMul, axis, SPVD_DETAIL_ROW_SHIFT));
    spvd_id along = spvd_bit_field(b, shifted, 0, SPVD_DETAIL_ROW_SHIFT);
    along = spvd_math(b, SpvOpIAdd, along, spvd_math_k(b, SpvOpIMul, axis, SPVD_ROW_EDGES));
    const struct spvd_address at = { spvd_select(b, is_texel, along, piece->first.low),
                                     piece->first.high };
    spvd_id hash = spvd_mix(b, loop.values[1], spvd_stretch_of(m->rt, &m->hazard, at));
    spvd_id again = spvd_and(b, is_texel, spvd_test_k(b, SpvOpIEqual, axis, 0));
    spvd_loop_end(b, &loop, again, (const spvd_id[]){ spvd_u32(b, 1), hash });
    return hash;
}

/* What a command's notes of one kind differ in. Of a descriptor's sites, the first speaks for all.
 */
static spvd_id likeness_of(const struct marking *m, const struct piece *piece)
{
    struct spvd_builder *b = m->b;
    const struct spvd_queued_access *access = &m->access.queued;
    spvd_id site = spvd_bit_field(b, access->item, 0, SPVD_ITEM_FORM_SHIFT);
    spvd_id block = spvd_math_k(b, SpvOpShiftRightLogical, piece->first.low, ADDRESS_BLOCK_BITS);
    spvd_id source =
        spvd_select(b, spvd_has_form(b, &m->access, SPVD_FORM_BIT(ADDRESS)),
                    spvd_mix(b, spvd_mix(b, site, block), piece->first.high), access->slot);
    spvd_id corners =
        spvd_math_k(b, SpvOpBitwiseAnd, access->detail, SPVD_DETAIL_IS_FIRST | SPVD_DETAIL_IS_LAST);
    spvd_id detail =
        spvd_select(b, spvd_has_form(b, &m->access, SPVD_FORM_BIT(LEVEL)), access->detail, corners);
    spvd_id hash = spvd_mix(b, hash_stretches(m, piece), m->mark);
    hash = spvd_mix(b, hash, spvd_math(b, SpvOpISub, access->item, site));
    return spvd_mix(b, spvd_mix(b, hash, source), detail);
}

static void leave_notes(const struct marking *m, const struct piece *piece, struct news news)
{
    struct spvd_builder *b = m->b;
    spvd_id is_image = spvd_has_form(b, &m->access, SPVD_FORM_BIT(TEXEL) | SPVD_FORM_BIT(LEVEL)),
            zero = spvd_u32(b, 0);
    struct spvd_note_words note = { .item = m->access.queued.item,
                                    .slot = m->access.queued.slot,
                                    .mark = m->mark };
    note.place = spvd_address_choose(b, is_image, m->access.view, piece->first);
    note.detail = spvd_select(b, is_image, m->access.queued.detail, piece->size);
    spvd_id likeness = likeness_of(m, piece);

    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(news.kinds));
    spvd_id kinds = loop.values[0];
    note.kind = spvd_value(b, SpvOpExtInst, b->u32, spvd_glsl_import(b), GLSLstd450FindILsb, kinds);
    spvd_id other = spvd_select(b, spvd_test_k(b, SpvOpIEqual, note.kind, SPVD_NOTE_MET_READER),
                                news.reader, zero);
    other = spvd_select(b, spvd_test_k(b, SpvOpIEqual, note.kind, SPVD_NOTE_MET_WRITER),
                        news.writer, other);
    note.other_mark = spvd_math_k(b, SpvOpBitwiseAnd, other, ~BYTES_OF_MARK);
    spvd_id is_once = spvd_test_k(b, SpvOpUGreaterThanEqual, note.kind, SPVD_NOTE_FORGOT);
    spvd_id own = spvd_select(b, is_once, zero, likeness);
    note.likeness = spvd_mix(b, own, spvd_math(b, SpvOpBitwiseOr, note.other_mark, note.kind));
    spvd_leave_note(m->rt, &m->hazard, &note);
    spvd_id rest = spvd_math(b, SpvOpBitwiseAnd, kinds, spvd_math_k(b, SpvOpISub, kinds, 1));
    spvd_loop_end(b, &loop, spvd_test_k(b, SpvOpINotEqual, rest, 0), &rest);
}

void spvd_mark_access(struct spvd_runtime *rt, struct spvd_queued_access access, uint32_t forms)
{
    struct spvd_builder *b = rt->b;
    struct marking m = { .rt = rt, .b = b, .hazard = spvd_load_hazard(rt) };
    m.access = spvd_resolve_access(rt, access, forms);
    m.use = spvd_bit_field(b, access.item, SPVD_ITEM_USE_SHIFT, 3);
    m.mark = spvd_math_k(b, SpvOpShiftLeftLogical, m.hazard.position, SPVD_MARK_POSITION_SHIFT);
    m.mark = with_field(b, m.mark, own_stage(rt), SPVD_MARK_STAGE_SHIFT);
    m.mark = with_field(b, m.mark, m.use, SPVD_MARK_USE_SHIFT);

    struct spvd_if touches = spvd_if_begin(b, m.access.is_inside, 0);
    struct spvd_loop words = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0)));
    const struct piece piece = piece_at(&m, words.values[0]);
    const struct news news = mark_piece(&m, &piece);
    struct spvd_if has_news = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, news.kinds, 0),
                                            SpvSelectionControlDontFlattenMask);
    leave_notes(&m, &piece, news);
    spvd_if_end(b, &has_news);
    spvd_id done = spvd_math(b, SpvOpIAdd, words.values[0], piece.size);
    spvd_loop_end(b, &words, spvd_test(b, SpvOpULessThan, done, m.access.size), &done);
    spvd_if_end(b, &touches);
}
