#include "passes/checks/assertion.h"

#include "passes/runtime/memory.h"
#include "passes/runtime/records.h"

#define MARK "spvd: assertion failed"

enum { SET_WORD = 3, INSTRUCTION_WORD = 4, FORMAT_WORD = 5 };

bool spvd_is_assertion_mark(const struct spvd_module *module, const uint32_t *print)
{
    return strcmp(spvd_string_of(module, spvd_inst_word(print, FORMAT_WORD)), MARK) == 0;
}

bool spvd_is_assertion(const struct spvd_module *module, const uint32_t *print)
{
    SPVD_EACH_INST (module, next, spvd_inst_offset(module, print) + spvd_inst_words(print),
                    module->word_count) {
        const uint32_t op = spvd_inst_op(next);
        if (op != SpvOpLine && op != SpvOpNoLine && !spvd_is_debug_info(module, next))
            return op == SpvOpExtInst && next[SET_WORD] == print[SET_WORD] &&
                   next[INSTRUCTION_WORD] == print[INSTRUCTION_WORD] &&
                   spvd_is_assertion_mark(module, next);
    }
    return false;
}

static void build_report(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id u32 = b->u32, parameters[1 + SPVD_FAULT_VALUES];
    spvd_function_add(b, id, "spvd_assertion",
                      SPVD_WORDS(b->void_type, u32, u32, u32, u32, u32, u32, u32), parameters);
    struct spvd_if wanted = spvd_if_begin(b, spvd_not(b, spvd_is_off(rt, SPVD_CHECK_PRINTF)),
                                          SpvSelectionControlDontFlattenMask);
    spvd_write_fault_of_any_values(rt, parameters[0], parameters + 1);
    spvd_if_end(b, &wanted);
    spvd_function_return(b, 0);
}

void spvd_report_assertion(struct spvd_guard *g, spvd_id site, const struct spvd_words *words)
{
    spvd_id values[SPVD_FAULT_VALUES];
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++)
        values[i] = i < words->count && words->count <= SPVD_FAULT_VALUES ? words->items[i]
                                                                          : spvd_u32(g->b, 0);
    spvd_call(g->b, spvd_helper(g->rt, build_report, 0), site, values[0], values[1], values[2],
              values[3], values[4], values[5]);
}
