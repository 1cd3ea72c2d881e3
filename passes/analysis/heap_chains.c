#include "passes/analysis/heap_chains.h"

#include <spvd/heaps.h>

enum {
    BUILT_IN_SAMPLER_HEAP = 5122,
    BUILT_IN_RESOURCE_HEAP = 5123,
    DECORATION_ARRAY_STRIDE_ID = 5124,
    DECORATION_OFFSET_ID = 5125,
    TYPE_WORD = 3,
    BASE_WORD = 4,
    MOST_LINKS = 8, /* of chains that start from one another */
};

/* The stride of an array for SPVD_NO_MEMBER, and else a member's offset. */
static bool find_bytes(const struct spvd_module *module, spvd_id type, uint32_t member,
                       struct spvd_heap_bytes *out)
{
    const bool is_stride = member == SPVD_NO_MEMBER;
    return spvd_find_decoration(module, type, member,
                                is_stride ? SpvDecorationArrayStride : SpvDecorationOffset,
                                &out->literal) ||
           spvd_find_decoration(module, type, member,
                                is_stride ? DECORATION_ARRAY_STRIDE_ID : DECORATION_OFFSET_ID,
                                &out->id);
}

static bool is_untyped_chain(const uint32_t *inst)
{
    return spvd_op_info(spvd_inst_op(inst))->op_class == SPVD_CLASS_CHAIN &&
           spvd_chain_base_word(inst) == BASE_WORD && spvd_chain_index_word(inst) == BASE_WORD + 1;
}

/* Adds a term for each index of one instruction, and returns the type that it leads to. */
static spvd_id add_terms(const struct spvd_module *module, const uint32_t *inst,
                         struct spvd_heap_chain *chain)
{
    spvd_id type = inst[TYPE_WORD];
    for (uint32_t word = BASE_WORD + 1; word < spvd_inst_words(inst) && !chain->problem; word++) {
        const uint32_t *def = spvd_def(module, type);
        const bool is_array = spvd_is_array(def);
        int64_t member = SPVD_NO_MEMBER;
        struct spvd_heap_term term = { .index = is_array ? inst[word] : 0, .array = type };
        if (!is_array && (spvd_inst_op(def) != SpvOpTypeStruct ||
                          !spvd_constant_value(module, inst[word], &member) ||
                          (uint64_t)member >= spvd_inst_words(def) - 2))
            chain->problem = "a member index is no constant within its struct";
        else if (!find_bytes(module, type, (uint32_t)member, &term.bytes))
            chain->problem = "the type has no offset or stride";
        else
            type = def[is_array ? 2 : 2 + member];
        *SPVD_APPEND(module->context, chain->offset->terms) = term;
    }
    return type;
}

/* Of the chain's own terms, the one that is indexed at run time gives the element, or else the last
 * that is indexed. */
static void choose_index(const struct spvd_module *module, struct spvd_heap_chain *chain)
{
    struct spvd_heap_offset *offset = chain->offset;
    struct spvd_heap_term *terms = offset->terms.items, *chosen = NULL;
    for (uint32_t i = 0; i < offset->terms.count; i++) {
        struct spvd_heap_term *term = &terms[i];
        if (term->index && (!chosen || spvd_is_constant(module, chosen->index)))
            chosen = term;
        else if (term->index && !spvd_is_constant(module, term->index))
            chain->problem = "two run-time indices choose the descriptor in its heap";
    }
    if (!chosen)
        return;
    chain->index_word = BASE_WORD + 1 + (uint32_t)(chosen - terms);
    chain->length = spvd_inst_word(spvd_def(module, chosen->array), 3);
    offset->stride = chosen->bytes;
    *chosen = terms[--offset->terms.count];
}

bool spvd_read_heap_chain(const struct spvd_module *module, const uint32_t *inst,
                          struct spvd_heap_chain *out)
{
    const uint32_t *links[MOST_LINKS];
    uint32_t count = 0;
    for (const uint32_t *link = inst; count < MOST_LINKS && is_untyped_chain(link);
         link = spvd_def(module, link[BASE_WORD]))
        links[count++] = link;
    const spvd_id base = count ? links[count - 1][BASE_WORD] : 0;
    const bool is_sampler = base && spvd_has_built_in(module, base, BUILT_IN_SAMPLER_HEAP);
    if (!is_sampler && !(base && spvd_has_built_in(module, base, BUILT_IN_RESOURCE_HEAP)))
        return false;

    struct spvd_heap_offset *offset = SPVD_NEW(module->context, struct spvd_heap_offset, 1);
    *out =
        (struct spvd_heap_chain){ inst, base, is_sampler ? SPVD_SAMPLER_HEAP : SPVD_RESOURCE_HEAP,
                                  .offset = offset };
    out->type = add_terms(module, inst, out);
    choose_index(module, out);
    for (uint32_t i = 1; i < count; i++)
        add_terms(module, links[i], out);
    for (uint32_t i = 0; i < offset->terms.count; i++) {
        const spvd_id index = offset->terms.items[i].index;
        offset->varies |= index && !spvd_is_constant(module, index);
    }
    return true;
}

bool spvd_heap_chains_match(const struct spvd_heap_chain *chain, const uint32_t *other)
{
    bool matches = chain->inst[0] == other[0];
    for (uint32_t word = TYPE_WORD; matches && word < spvd_inst_words(other); word++)
        matches = word == chain->index_word || chain->inst[word] == other[word];
    return matches;
}

uint64_t spvd_heap_chain_hash(const struct spvd_heap_chain *chain)
{
    uint64_t hash = chain->index_word;
    for (uint32_t word = TYPE_WORD; word < spvd_inst_words(chain->inst); word++)
        hash = (hash + (word == chain->index_word ? 0 : chain->inst[word])) * 0x9e3779b97f4a7c15u;
    return hash | 1;
}
