/* What the two halves of the reader share: read.c for declarations, read_code.c for functions. */
#ifndef SPVD_PASSES_IR_READER_H
#define SPVD_PASSES_IR_READER_H

#include "passes/ir/module.h"

static inline _Noreturn void spvd_read_refuse(const struct spvd_module *module, uint32_t at,
                                              const char *problem)
{
    spvd_fail(module->context, SPVD_ERROR_MODULE, "%s at word %u %s",
              spvd_op_name(spvd_inst_op(module->words + at)), at, problem);
}

/* Checks the instruction's length, and records the id that it defines. */
static inline const struct spvd_op_info *spvd_read_inst(struct spvd_module *module, uint32_t at)
{
    const uint32_t *inst = module->words + at;
    const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
    uint32_t words = spvd_inst_words(inst);
    if (words > module->word_count - at)
        spvd_read_refuse(module, at, "runs past the end: the module is cut short");
    if (words < info->min_words || words == 0)
        spvd_read_refuse(module, at, "has too few operands");
    if (info->result_at) {
        spvd_id id = inst[info->result_at];
        if (id == 0 || id >= module->bound)
            spvd_read_refuse(module, at, "defines an id outside the header's bound");
        struct spvd_id_info *result = &module->ids[id];
        if (result->def)
            spvd_read_refuse(module, at, "defines an id for the second time");
        result->def = at;
        result->kind = info->result_at == 2 ? spvd_info(module, inst[1])->kind : SPVD_KIND_PLAIN;
    }
    return info;
}

/* Counts an extended instruction as a use of its import. */
static inline void spvd_read_count_use(struct spvd_module *module, const uint32_t *inst)
{
    spvd_info(module, inst[3])->slot += spvd_def_op(module, inst[3]) == SpvOpExtInstImport;
}

/* Reads the function that starts at that word, and returns the word after it. */
uint32_t spvd_read_function(struct spvd_module *module, uint32_t at);

#endif
