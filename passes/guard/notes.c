#include "passes/guard/notes.h"

/* RADV holds an array of up to 256 bytes in registers. */
#define LEAST_SHELF_WORDS 68u

bool spvd_shelf_has_room(const struct spvd_shelf *shelf, const struct spvd_notebook *book,
                         uint32_t wanted)
{
    uint32_t columns = shelf->columns;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++)
        columns += wanted >> i & 1 && !book->columns[i];
    return columns <= shelf->most_columns;
}

static void add_store(struct spvd_note *note, spvd_id array, uint32_t place, spvd_id value)
{
    note->stores[note->store_count++] = (struct spvd_note_store){ array, place, value };
}

static struct spvd_operand keep(struct spvd_guard *g, struct spvd_notebook *book, spvd_id value,
                                struct spvd_note *note)
{
    struct spvd_builder *b = g->b;
    if (!book->ledger.kept)
        book->ledger.kept = spvd_variable(b, SpvStorageClassPrivate,
                                          spvd_type_words(b, book->capacity), 0, "spvd_kept");
    uint32_t place = g->runs_once ? 0 : book->kept_count;
    while (place < book->kept_count && book->kept_once[place] != value)
        place++;
    if (place == book->kept_count)
        book->kept_once[book->kept_count++] = g->runs_once ? value : 0;

    if (g->runs_once)
        spvd_emit(b, SpvOpStore, spvd_ledger_place(b, book->ledger.kept, place), value);
    else
        add_store(note, book->ledger.kept, place, value);
    return spvd_run_time(place);
}

/* The shelf's length is a constant of its own, so that it can grow. */
static uint32_t add_column(struct spvd_builder *b, struct spvd_shelf *shelf)
{
    struct spvd_words *globals = &b->sections[SPVD_SECTION_GLOBALS];
    if (!shelf->variable) {
        spvd_id length = spvd_put_value(b, globals, SpvOpConstant, b->u32, SPVD_WORDS(0));
        shelf->length_at = globals->count - 1;
        spvd_id type = spvd_type_unique(b, SpvOpTypeArray, SPVD_WORDS(b->u32, length));
        shelf->variable = spvd_variable(b, SpvStorageClassPrivate, type, 0, "spvd_shelf");
    }
    shelf->columns++;
    globals->items[shelf->length_at] = MAX(shelf->columns * SPVD_LEDGER_ROWS, LEAST_SHELF_WORDS);
    return shelf->columns;
}

void spvd_note_plan(struct spvd_guard *g, struct spvd_notebook *book, struct spvd_shelf *shelf,
                    struct spvd_row *row, struct spvd_note *out)
{
    out->mask = book->ledger.mask;
    out->bit = row->bit;
    out->store_count = 0;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++) {
        struct spvd_operand *value = &row->values[i];
        if (value->kind != SPVD_OPERAND_RUN_TIME)
            continue;
        if (!shelf) {
            *value = keep(g, book, value->word, out);
            continue;
        }
        if (!book->columns[i])
            book->columns[i] = add_column(g->b, shelf);
        book->ledger.shelf = shelf->variable;
        uint32_t first = (book->columns[i] - 1) * SPVD_LEDGER_ROWS;
        add_store(out, shelf->variable, first + row->bit, value->word);
        *value = (struct spvd_operand){ .kind = SPVD_OPERAND_SHELVED, .word = first };
    }
}

void spvd_note_emit(struct spvd_guard *g, const struct spvd_note *note, spvd_id passes)
{
    struct spvd_builder *b = g->b;
    for (uint32_t i = 0; i < note->store_count; i++) {
        spvd_id pointer = spvd_ledger_place(b, note->stores[i].array, note->stores[i].place);
        spvd_id value = note->stores[i].value;
        if (passes)
            value = spvd_select(b, passes, spvd_value(b, SpvOpLoad, b->u32, pointer), value);
        spvd_emit(b, SpvOpStore, pointer, value);
    }
    spvd_id mask = spvd_value(b, SpvOpLoad, b->u32, note->mask);
    spvd_id failed = spvd_math_k(b, SpvOpBitwiseOr, mask, 1u << note->bit);
    spvd_emit(b, SpvOpStore, note->mask, passes ? spvd_select(b, passes, mask, failed) : failed);
}
