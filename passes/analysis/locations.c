#include "passes/analysis/locations.h"

#include <spvd/shader.h>

#include "passes/analysis/scalars.h"

/* The components in each location of a type that is made of scalars or vectors of at most 32 bits.
 * Else 0. */
static uint32_t width_of(const struct spvd_module *module, spvd_id type)
{
    uint32_t count;
    for (int depth = 0; depth < 8 && (spvd_def_op(module, type) == SpvOpTypeArray ||
                                      spvd_def_op(module, type) == SpvOpTypeMatrix);
         depth++)
        type = spvd_def(module, type)[2];
    uint32_t op = spvd_inst_op(spvd_scalar_of(module, type, &count));
    return (op == SpvOpTypeInt || op == SpvOpTypeFloat) && spvd_scalar_bits(module, type) <= 32
               ? count
               : 0;
}

/* location is what comes next, unless a decoration says otherwise. It is moved past the part. */
static uint32_t locate_in_part(struct spvd_analysis *analysis, spvd_id id, uint32_t member,
                               spvd_id type, uint32_t index, uint32_t *location)
{
    const struct spvd_module *module = analysis->module;
    uint32_t built_in, source, component = 0, width = width_of(module, type);
    if (spvd_find_decoration(module, id, member, SpvDecorationBuiltIn, &built_in))
        return built_in == SpvBuiltInPosition    ? SPVD_AT_POSITION
               : built_in == SpvBuiltInFragDepth ? SPVD_AT_DEPTH
                                                 : SPVD_NO_LOCATION;
    /* The second colour of dual-source blending shares its location with the first. */
    if (spvd_find_decoration(module, id, member, SpvDecorationIndex, &source) && source)
        return SPVD_NO_LOCATION;
    spvd_find_decoration(module, id, member, SpvDecorationLocation, location);
    spvd_find_decoration(module, id, member, SpvDecorationComponent, &component);
    if (!width || *location >= 8 * SPVD_INPUT_WORDS)
        return *location = SPVD_NO_LOCATION;
    uint32_t at = 4 * (*location + index / width) + component + index % width;
    *location += spvd_scalars_in(analysis, type) / width;
    return at < 32 * SPVD_INPUT_WORDS ? at : SPVD_NO_LOCATION;
}

uint32_t spvd_interface_place(struct spvd_analysis *analysis, spvd_id variable, uint32_t index)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t *type = spvd_def(module, spvd_variable_type(module, variable));
    uint32_t location = SPVD_NO_LOCATION;
    if (spvd_inst_op(type) != SpvOpTypeStruct)
        return locate_in_part(analysis, variable, SPVD_NO_MEMBER, type[1], index, &location);
    spvd_find_decoration(module, variable, SPVD_NO_MEMBER, SpvDecorationLocation, &location);
    for (uint32_t word = 2; word < spvd_inst_words(type); word++) {
        uint32_t at = locate_in_part(analysis, type[1], word - 2, type[word], index, &location);
        if (index < spvd_scalars_in(analysis, type[word]))
            return at;
        index -= spvd_scalars_in(analysis, type[word]);
    }
    return SPVD_NO_LOCATION;
}
