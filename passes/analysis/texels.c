#include "passes/analysis/texels.h"

static void read_operands(const uint32_t *inst, uint32_t word, struct spvd_texel *texel)
{
    uint32_t mask = spvd_inst_word(inst, word++);
    for (uint32_t bit = 1; bit <= SpvImageOperandsSampleMask; bit <<= 1) {
        if (!(mask & bit))
            continue;
        spvd_id operand = spvd_inst_word(inst, word++);
        if (bit == SpvImageOperandsLodMask)
            texel->level = operand;
        else if (bit == SpvImageOperandsConstOffsetMask || bit == SpvImageOperandsOffsetMask)
            texel->offset = operand;
        else if (bit == SpvImageOperandsSampleMask)
            texel->sample = operand;
    }
}

bool spvd_texel_of(const struct spvd_module *module, const struct spvd_access *access,
                   struct spvd_texel *texel)
{
    const uint32_t *inst = access->inst;
    const uint32_t *pointer = access->origin->texel_pointer;
    const uint32_t *image = spvd_image_type(
        module, pointer ? access->origin->object.type : spvd_type_of(module, inst[access->word]));
    uint32_t op = spvd_inst_op(inst);
    if (!image || (!spvd_op_names_texel(op) && !pointer) || image[SPVD_IMAGE_DIM] > SpvDimRect)
        return false;

    uint32_t dim = image[SPVD_IMAGE_DIM];
    bool is_multisampled = image[SPVD_IMAGE_MULTISAMPLED];
    *texel = (struct spvd_texel){
        .dimensions = dim == SpvDim1D   ? 1
                      : dim == SpvDim3D ? 3
                                        : 2,
        .is_arrayed = image[SPVD_IMAGE_ARRAYED],
        .is_cube = dim == SpvDimCube,
        .has_levels = image[SPVD_IMAGE_SAMPLED] == 1 && !is_multisampled && dim != SpvDimRect,
        .coordinate = pointer ? pointer[4] : spvd_inst_word(inst, access->word + 1),
        .sample = pointer && is_multisampled ? spvd_inst_word(pointer, 5) : 0,
    };
    if (!pointer)
        read_operands(inst, op == SpvOpImageWrite ? 4 : 5, texel);

    uint32_t count;
    if (spvd_inst_op(spvd_scalar_of(module, spvd_type_of(module, texel->coordinate), &count)) !=
        SpvOpTypeInt)
        texel->problem = "the coordinates are not integers";
    else if (texel->level && !texel->has_levels)
        texel->problem = "the size of a storage image's other levels cannot be asked for";
    return true;
}
