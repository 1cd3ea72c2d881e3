#include "passes/checks/race/values.h"

#include "passes/analysis/uses.h"
#include "passes/runtime/memory.h"

#define MAX_DEPTH 8

static spvd_id mix(struct spvd_builder *b, spvd_id hash, spvd_id word)
{
    hash = spvd_math_k(b, SpvOpIMul, spvd_math(b, SpvOpBitwiseXor, hash, word), 0x9e3779b1u);
    return spvd_math(b, SpvOpBitwiseXor, hash, spvd_math_k(b, SpvOpShiftRightLogical, hash, 15));
}

static spvd_id mix_pair(struct spvd_builder *b, spvd_id hash, spvd_id pair)
{
    struct spvd_address words = spvd_address_split(b, pair);
    return mix(b, mix(b, hash, words.low), words.high);
}

static spvd_id mix_scalar(struct spvd_builder *b, spvd_id hash, spvd_id value, spvd_id type)
{
    const uint32_t *def = spvd_def(b->module, type);
    uint32_t op = spvd_inst_op(def);
    if (op == SpvOpTypeBool)
        return mix(b, hash, spvd_select(b, value, spvd_u32(b, 1), spvd_u32(b, 0)));
    if (op == SpvOpTypePointer)
        return mix_pair(b, hash, spvd_address_bits(b, value, type));
    if (op != SpvOpTypeInt && (op != SpvOpTypeFloat || spvd_inst_words(def) > 3))
        return 0;
    if (def[2] == 64)
        return mix_pair(b, hash, spvd_value(b, SpvOpBitcast, b->uvec2, value));
    spvd_id wide = def[2] < 32 ? spvd_wide_type(b, type) : type;
    value = def[2] < 32 ? spvd_convert(b, 0, wide, value, type) : value;
    return mix(b, hash, wide == b->u32 ? value : spvd_value(b, SpvOpBitcast, b->u32, value));
}

/* Of the first parts of a composite, up to most. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static spvd_id mix_value(struct spvd_builder *b, spvd_id hash, spvd_id value, spvd_id type,
                         uint32_t most, int depth)
{
    const uint32_t *def = spvd_def(b->module, type);
    bool is_struct = spvd_inst_op(def) == SpvOpTypeStruct;
    int64_t parts = is_struct ? spvd_inst_words(def) - 2 : spvd_fixed_length(b->module, type);
    if (parts == 0)
        return mix_scalar(b, hash, value, type);
    for (uint32_t i = 0; hash && i < MIN(parts, most); i++) {
        spvd_id part = def[is_struct ? 2 + i : 2];
        hash = depth == MAX_DEPTH
                   ? 0
                   : mix_value(b, hash, spvd_value(b, SpvOpCompositeExtract, part, value, i), part,
                               UINT32_MAX, depth + 1);
    }
    return hash;
}

static bool is_storage_only(const struct spvd_module *module, spvd_id value)
{
    return spvd_info(module, spvd_type_of(module, value))->flags & SPVD_ID_STORAGE_ONLY;
}

spvd_id spvd_hash_of_written(struct spvd_guard *g, const uint32_t *inst)
{
    const struct spvd_module *module = g->module;
    bool is_texel = spvd_inst_op(inst) == SpvOpImageWrite;
    spvd_id value = is_texel ? inst[3] : spvd_inst_op(inst) == SpvOpStore ? inst[2] : 0;
    /* A narrow type may allow nothing but the store, and a rounded conversion allows no more. */
    const uint32_t *def = spvd_def(module, value);
    uint32_t op = spvd_inst_op(def);
    if (op >= SpvOpUConvert && op <= SpvOpFConvert &&
        (is_storage_only(module, value) ||
         spvd_find_decoration(module, value, SPVD_NO_MEMBER, SpvDecorationFPRoundingMode, NULL)))
        value = def[3];
    if (!spvd_scalars_of(g->analysis, value) || is_storage_only(module, value))
        return 0;
    return mix_value(g->b, spvd_u32(g->b, 1), value, spvd_type_of(module, value),
                     is_texel ? spvd_written_components(module, inst) : UINT32_MAX, 0);
}
