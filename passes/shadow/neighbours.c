#include "passes/shadow/neighbours.h"

#include "passes/analysis/locals.h"

enum { ROW_MAJOR, COLUMN_MAJOR };

static const struct spvd_origin *origin_of(struct spvd_analysis *analysis, spvd_id pointer)
{
    return spvd_origin_of(analysis, pointer, spvd_def(analysis->module, pointer));
}

spvd_id spvd_array_around(struct spvd_analysis *analysis, spvd_id pointer)
{
    const struct spvd_module *module = analysis->module;
    const struct spvd_local_variable *variable = spvd_local_of(analysis, pointer);
    if (!variable || variable->storage != SpvStorageClassWorkgroup ||
        spvd_def_op(module, variable->id) != SpvOpVariable)
        return 0;
    const struct spvd_origin *origin = origin_of(analysis, pointer);
    if (origin->problem || !origin->steps || origin->steps->member ||
        origin->step_count >= SPVD_MAX_STEPS)
        return 0;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        uint32_t op = spvd_def_op(module, step->container);
        if (!step->member && op != SpvOpTypeArray && op != SpvOpTypeVector && op != SpvOpTypeMatrix)
            return 0;
    }
    return origin->steps->container;
}

static spvd_id index_of(struct spvd_builder *b, const struct spvd_step *step)
{
    return step->index ? spvd_index_value(b, step->index) : spvd_u32(b, (uint32_t)step->value);
}

static spvd_id length_of(struct spvd_builder *b, const struct spvd_step *step)
{
    const uint32_t *type = spvd_def(b->module, step->container);
    return spvd_inst_op(type) == SpvOpTypeArray ? spvd_length_value(b, type[3])
                                                : spvd_u32(b, type[3]);
}

spvd_id spvd_own_index(struct spvd_guard *g, spvd_id pointer)
{
    return index_of(g->b, origin_of(g->analysis, pointer)->steps);
}

spvd_id spvd_length_around(struct spvd_guard *g, spvd_id pointer)
{
    return length_of(g->b, origin_of(g->analysis, pointer)->steps);
}

spvd_id spvd_load_neighbour(struct spvd_guard *g, spvd_id pointer, spvd_id index)
{
    struct spvd_builder *b = g->b;
    const struct spvd_origin *origin = origin_of(g->analysis, pointer);
    spvd_id chain[1 + SPVD_MAX_STEPS] = { origin->root };
    uint32_t at = origin->step_count;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer, at--) {
        chain[at] = step == origin->steps ? index : index_of(b, step);
        if (!step->member)
            chain[at] = spvd_min(b, chain[at], spvd_math_k(b, SpvOpISub, length_of(b, step), 1));
    }
    spvd_id type = spvd_type_of(g->module, pointer);
    const uint32_t load[] = {
        spvd_put_value(b, b->out, SpvOpAccessChain, type, chain, 1 + origin->step_count),
        SpvMemoryAccessMakePointerVisibleMask | SpvMemoryAccessNonPrivatePointerMask,
        spvd_u32(b, SpvScopeWorkgroup)
    };
    return spvd_put_value(b, b->out, SpvOpLoad, spvd_pointee(g->module, type), load,
                          spvd_has_vulkan_model(g->module) ? 3 : 1);
}

/* What a load and a store have in common. */
struct tile {
    spvd_id pointer, stride;
    const uint32_t *matrix; /* its type */
    int64_t layout;
    uint32_t component_bits, element_bits;
};

static bool read_tile(struct spvd_analysis *analysis, const uint32_t *inst, struct tile *tile)
{
    const struct spvd_module *module = analysis->module;
    bool loads = spvd_inst_op(inst) == SPVD_OP_MATRIX_LOAD_KHR;
    if (!loads && spvd_inst_op(inst) != SPVD_OP_MATRIX_STORE_KHR)
        return false;
    tile->pointer = spvd_inst_word(inst, loads ? 3 : 1);
    tile->stride = spvd_inst_word(inst, loads ? 5 : 4);
    tile->matrix = spvd_def(module, spvd_type_of(module, spvd_inst_word(inst, 2)));
    spvd_id array = spvd_array_around(analysis, tile->pointer);
    if (!array || !tile->stride || spvd_inst_op(tile->matrix) != SPVD_OP_TYPE_MATRIX_KHR ||
        !spvd_constant_value(module, inst[loads ? 4 : 3], &tile->layout))
        return false;
    uint32_t width;
    const uint32_t *scalar = spvd_scalar_of(module, spvd_def(module, array)[2], &width);
    tile->component_bits = spvd_scalar_bits(module, tile->matrix[2]);
    tile->element_bits = width * spvd_scalar_bits(module, spvd_inst_word(scalar, 1));
    return tile->element_bits && (tile->layout == ROW_MAJOR || tile->layout == COLUMN_MAJOR);
}

spvd_id spvd_tile_pointer(struct spvd_analysis *analysis, const uint32_t *inst)
{
    struct tile tile;
    return read_tile(analysis, inst, &tile) ? tile.pointer : 0;
}

struct spvd_tile_loop spvd_tile_begin(struct spvd_guard *g, const uint32_t *inst, spvd_id carried)
{
    struct spvd_builder *b = g->b;
    struct tile tile = { 0 };
    if (!read_tile(g->analysis, inst, &tile))
        spvd_fail(g->context, SPVD_ERROR_INTERNAL, "a tile is not known");
    spvd_id lines = spvd_index_value(b, tile.matrix[tile.layout == ROW_MAJOR ? 4 : 5]);
    spvd_id length = spvd_index_value(b, tile.matrix[tile.layout == ROW_MAJOR ? 5 : 4]);
    length = spvd_math_k(b, SpvOpUDiv, spvd_math_k(b, SpvOpIMul, length, tile.component_bits),
                         tile.element_bits);
    length = spvd_glsl(b, GLSLstd450UMax, length, spvd_u32(b, 1));
    spvd_id stride = spvd_index_value(b, tile.stride);

    struct spvd_tile_loop out = { .rounds = spvd_math(b, SpvOpIMul, lines, length) };
    out.loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0), carried));
    spvd_id round = out.loop.values[0];
    spvd_id line_start = spvd_math(b, SpvOpIMul, spvd_math(b, SpvOpUDiv, round, length), stride);
    out.distance = spvd_math(b, SpvOpIAdd, line_start, spvd_math(b, SpvOpUMod, round, length));
    out.carried = out.loop.values[1];
    return out;
}

void spvd_tile_end(struct spvd_guard *g, const struct spvd_tile_loop *tile, spvd_id carried)
{
    spvd_id next = spvd_math_k(g->b, SpvOpIAdd, tile->loop.values[0], 1);
    spvd_loop_end(g->b, &tile->loop, spvd_test(g->b, SpvOpULessThan, next, tile->rounds),
                  (const spvd_id[]){ next, carried });
}
