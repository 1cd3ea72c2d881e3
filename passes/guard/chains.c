#include "passes/guard/chains.h"

bool spvd_chains_list(struct spvd_chains *chains, const struct spvd_module *module,
                      const struct spvd_origin *origin, spvd_id pointer)
{
    chains->count = 0;
    if (origin->problem || origin->offset < 0 || origin->offset > INT32_MAX)
        return false;
    for (uint32_t i = 0; i < SPVD_MAX_STEPS; i++) {
        const uint32_t *def = spvd_def(module, pointer);
        uint32_t op = spvd_inst_op(def);
        if (pointer == origin->root)
            return true;
        if (op == SpvOpCopyObject) {
            pointer = def[3];
            continue;
        }
        if (spvd_op_info(op)->op_class != SPVD_CLASS_CHAIN || op == SPVD_OP_RAW_CHAIN)
            break;
        chains->items[chains->count++] = def;
        pointer = def[spvd_chain_base_word(def)];
    }
    return false;
}

static spvd_id repeat_index(struct spvd_builder *b, spvd_id index, spvd_id is_kept)
{
    spvd_id type = spvd_type_of(b->module, index);
    int64_t value;
    if (spvd_constant_value(b->module, index, &value))
        return index;
    return is_kept ? spvd_value(b, SpvOpSelect, type, is_kept, index, spvd_zero(b, type))
                   : spvd_u32(b, 0);
}

spvd_id spvd_chains_repeat(struct spvd_builder *b, const struct spvd_chains *chains, spvd_id base,
                           spvd_id keeps_indices)
{
    for (uint32_t i = chains->count; i-- > 0;) {
        const uint32_t *chain = chains->items[i];
        uint32_t words = spvd_inst_words(chain), base_word = spvd_chain_base_word(chain);
        uint32_t *copy = memcpy(SPVD_NEW(b->context, uint32_t, words), chain, (size_t)words * 4);
        copy[base_word] = base;
        for (uint32_t word = base_word + 1; word < words; word++)
            copy[word] = repeat_index(b, chain[word], keeps_indices);
        base = copy[2] = spvd_new_id(b);
        spvd_emit_copy(b, copy);
    }
    return base;
}
