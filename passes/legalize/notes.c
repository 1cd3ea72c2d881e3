#include "passes/legalize/notes.h"

static bool is_removed(const struct spvd_module *module, const bool *removed, spvd_id id)
{
    return id < module->bound && removed[id];
}

static void forget_in_group(struct spvd_builder *b, const uint32_t *inst, const bool *removed)
{
    uint32_t kept = 2;
    for (uint32_t word = 2; word < spvd_inst_words(inst); word++)
        kept += !is_removed(b->module, removed, inst[word]);
    if (kept == spvd_inst_words(inst))
        return;
    uint32_t *words = spvd_replace_global(b, inst, kept);
    *words++ = kept << SpvWordCountShift | SpvOpGroupDecorate;
    *words++ = inst[1];
    for (uint32_t word = 2; word < spvd_inst_words(inst); word++)
        if (!is_removed(b->module, removed, inst[word]))
            *words++ = inst[word];
}

void spvd_forget_all(struct spvd_builder *b, const bool *removed)
{
    const struct spvd_module *module = b->module;
    SPVD_EACH_INST (module, inst, module->section_ends[SPVD_SECTION_MODES],
                    module->section_ends[SPVD_SECTION_ANNOTATIONS]) {
        uint32_t op = spvd_inst_op(inst);
        if (op == SpvOpGroupDecorate)
            forget_in_group(b, inst, removed);
        else if ((op == SpvOpName || spvd_op_decorates(op)) && is_removed(module, removed, inst[1]))
            spvd_replace_global(b, inst, 0);
    }
}
