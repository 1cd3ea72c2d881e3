/* Joins the original words and what was built into one module. */
#include <stdlib.h>

#include "passes/ir/builder.h"

struct emitter {
    const struct spvd_builder *b;
    uint32_t *next;
    uint32_t copied;
    uint32_t edit;
};

static void append(struct emitter *out, const uint32_t *words, uint32_t start, uint32_t end)
{
    if (end <= start)
        return;
    memcpy(out->next, words + start, (size_t)(end - start) * 4);
    out->next += end - start;
}

/* The original words up to end, with the edits among them. */
static void copy_to(struct emitter *out, uint32_t end)
{
    const struct spvd_builder *b = out->b;
    for (; out->edit < b->edits.count && b->edits.items[out->edit].at < end; out->edit++) {
        const struct spvd_edit *edit = &b->edits.items[out->edit];
        if (edit->at < out->copied)
            continue;
        append(out, b->module->words, out->copied, edit->at);
        append(out, b->replacements.items, edit->with.start, edit->with.end);
        out->copied = edit->at + spvd_inst_words(b->module->words + edit->at);
    }
    append(out, b->module->words, out->copied, end);
    out->copied = MAX(out->copied, end);
}

static void append_body(struct emitter *out, const struct spvd_body *body)
{
    const struct spvd_builder *b = out->b;
    append(out, b->code.items, body->code.start, body->locals_at);
    append(out, b->locals.items, body->locals.start, body->locals.end);
    append(out, b->code.items, body->locals_at, body->hoisted_at);
    append(out, b->hoisted.items, body->hoisted.start, body->hoisted.end);
    append(out, b->code.items, body->hoisted_at, body->code.end);
}

static int compare_edits(const void *left, const void *right)
{
    const struct spvd_edit *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return (a->with.end > b->with.end) - (a->with.end < b->with.end);
}

static bool is_forgotten(const struct spvd_builder *b, spvd_id id)
{
    return id < b->module->bound && b->forgotten[id];
}

static void forget_in_group(struct spvd_builder *b, const uint32_t *inst)
{
    uint32_t kept = 2;
    for (uint32_t word = 2; word < spvd_inst_words(inst); word++)
        kept += !is_forgotten(b, inst[word]);
    if (kept == spvd_inst_words(inst))
        return;
    uint32_t *words = spvd_replace_global(b, inst, kept);
    *words++ = kept << SpvWordCountShift | SpvOpGroupDecorate;
    *words++ = inst[1];
    for (uint32_t word = 2; word < spvd_inst_words(inst); word++)
        if (!is_forgotten(b, inst[word]))
            *words++ = inst[word];
}

static void remove_forgotten(struct spvd_builder *b)
{
    const struct spvd_module *module = b->module;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_MODES],
                    module->section_ends[SPVD_SECTION_ANNOTATIONS]) {
        uint32_t op = spvd_inst_op(inst);
        if (op == SpvOpGroupDecorate)
            forget_in_group(b, inst);
        else if ((op == SpvOpName || spvd_op_decorates(op)) && is_forgotten(b, inst[1]))
            spvd_replace_global(b, inst, 0);
    }
}

const uint32_t *spvd_builder_finish(struct spvd_builder *b, size_t *size)
{
    const struct spvd_module *module = b->module;
    if (b->next_id > SPVD_MAX_ID_BOUND)
        spvd_fail(b->context, SPVD_ERROR_LIMIT,
                  "the output would need %u ids, and SPIR-V allows %u", b->next_id,
                  SPVD_MAX_ID_BOUND);
    if (b->forgotten)
        remove_forgotten(b);
    size_t most = (size_t)module->word_count + b->code.count + b->locals.count + b->hoisted.count +
                  b->replacements.count;
    for (int i = 0; i < SPVD_SECTION_COUNT; i++)
        most += b->sections[i].count;
    struct spvd_words words = { 0 };
    SPVD_RESERVE(b->context, words, most);
    if (b->edits.count)
        qsort(b->edits.items, b->edits.count, sizeof(*b->edits.items), compare_edits);

    struct emitter out = { .b = b, .next = words.items };
    for (int i = 0; i < SPVD_SECTION_COUNT; i++) {
        copy_to(&out, module->section_ends[i]);
        append(&out, b->sections[i].items, 0, b->sections[i].count);
    }
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (b->bodies[i].code.end == 0)
            continue;
        copy_to(&out, module->functions.items[i].start);
        append_body(&out, &b->bodies[i]);
        out.copied = module->functions.items[i].end;
    }
    copy_to(&out, module->word_count);
    for (uint32_t i = 0; i < b->added.count; i++)
        append_body(&out, &b->added.items[i]);

    words.items[1] = b->version;
    words.items[3] = b->next_id;
    *size = (size_t)(out.next - words.items) * 4;
    return words.items;
}
