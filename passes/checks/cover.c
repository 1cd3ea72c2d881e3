/* cover: counts how often each block runs, in 64 bits. */
#include "passes/guard/sites.h"
#include "passes/runtime/memory.h"

/* A block in a loop is counted in a register, and added when the shader ends, while these last. */
#define MAX_TALLIES 32u

struct block_counts {
    struct {
        spvd_id variable;
        uint32_t counter;
    } tallies[MAX_TALLIES];
    uint32_t tally_count;
    struct spvd_prologue_value counters; /* their address, or zero */
    uint32_t *instructions_before;       /* by block */
    struct spvd_map listed_files;        /* by the string of a name, plus 1 */
};

static spvd_id is_set(struct spvd_builder *b, spvd_id low, spvd_id high)
{
    return spvd_test_k(b, SpvOpINotEqual, spvd_math(b, SpvOpBitwiseOr, low, high), 0);
}

static void build_find_counters(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    uint64_t shader = rt->sites->header.shader_id;
    spvd_id parameters[2];
    spvd_function_add(b, id, "spvd_find_counters", SPVD_WORDS(b->uvec2, b->uvec2, b->bool_type),
                      parameters);
    spvd_id zero = spvd_u32(b, 0), none = spvd_zero(b, b->uvec2);
    struct spvd_if on = spvd_if_begin(b, parameters[1], 0);
    struct spvd_array table = spvd_array_at(rt, SPVD_VIEW_FIXED_QUADS, parameters[0]);
    spvd_id last =
        spvd_math_k(b, SpvOpISub, spvd_extract(b, spvd_array_load(rt, table, zero), 0), 1);

    struct spvd_loop tries = spvd_loop_begin(b, &zero, 1);
    spvd_id slot = spvd_math(b, SpvOpBitwiseAnd,
                             spvd_math_k(b, SpvOpIAdd, tries.values[0], (uint32_t)shader), last);
    spvd_id entry = spvd_array_load(rt, table, spvd_math_k(b, SpvOpIAdd, slot, 1));
    spvd_id low = spvd_extract(b, entry, 2), high = spvd_extract(b, entry, 3);
    spvd_id is_other = is_set(
        b, spvd_math_k(b, SpvOpBitwiseXor, spvd_extract(b, entry, 0), (uint32_t)shader),
        spvd_math_k(b, SpvOpBitwiseXor, spvd_extract(b, entry, 1), (uint32_t)(shader >> 32)));
    spvd_id next = spvd_math_k(b, SpvOpIAdd, tries.values[0], 1);
    spvd_id goes_on = spvd_and(b, is_other, is_set(b, low, high));
    spvd_loop_end(b, &tries, spvd_and(b, goes_on, spvd_test(b, SpvOpULessThanEqual, next, last)),
                  &next);

    spvd_id found = spvd_select_typed(b, 0, b->uvec2, 2, is_other, none,
                                      spvd_value(b, SpvOpCompositeConstruct, b->uvec2, low, high));
    spvd_if_end(b, &on);
    spvd_function_return(b, spvd_if_phi(b, &on, 0, b->uvec2, found, none));
}

static spvd_id find_counters(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    spvd_id table = SPVD_ROOT_PAIR(g->rt, counters);
    spvd_id has_table = is_set(b, spvd_extract(b, table, 0), spvd_extract(b, table, 1));
    spvd_id is_on = spvd_and(b, has_table, spvd_not(b, spvd_is_off(g->rt, SPVD_CHECK_COVER)));
    return spvd_value(b, SpvOpFunctionCall, b->uvec2, spvd_helper(g->rt, build_find_counters, 0),
                      table, is_on);
}

static void build_count(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    struct spvd_guard *g = rt->user;
    (void)unused;
    struct spvd_builder *b = g->b;
    struct block_counts *coverage = spvd_check_state(g, SPVD_CHECK_COVER, sizeof(*coverage));
    spvd_id parameters[2], one = spvd_u32(b, 1);
    spvd_function_add(b, id, "spvd_count", SPVD_WORDS(b->void_type, b->u32, b->u32), parameters);
    spvd_id low_word = parameters[0], amount = parameters[1];
    spvd_id address =
        SPVD_IN_PROLOGUE(rt, &coverage->counters, b->uvec2, "spvd_counters", find_counters(g));
    struct spvd_if on =
        spvd_if_begin(b, is_set(b, spvd_extract(b, address, 0), spvd_extract(b, address, 1)), 0);
    struct spvd_array words = spvd_array_at(rt, SPVD_VIEW_WORDS, address);
    spvd_id before = spvd_array_atomic(rt, words, SpvOpAtomicIAdd, low_word, amount);
    struct spvd_if wrapped = spvd_if_begin(
        b, spvd_test(b, SpvOpULessThan, spvd_math(b, SpvOpIAdd, before, amount), before), 0);
    spvd_array_atomic(rt, words, SpvOpAtomicIAdd, spvd_math(b, SpvOpIAdd, low_word, one), one);
    spvd_if_end(b, &wrapped);
    spvd_if_end(b, &on);
    spvd_function_return(b, 0);
}

static void add_to_counter(struct spvd_guard *g, uint32_t counter, spvd_id amount)
{
    spvd_call(g->b, spvd_helper(g->rt, build_count, 0), spvd_u32(g->b, counter * 2), amount);
}

static void count(struct spvd_guard *g, struct block_counts *coverage, uint32_t counter)
{
    struct spvd_builder *b = g->b;
    if (!g->cfg->nodes[g->rpo].loop || coverage->tally_count == MAX_TALLIES) {
        add_to_counter(g, counter, spvd_u32(b, 1));
        return;
    }
    spvd_id tally = spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_tally");
    spvd_emit(b, SpvOpStore, tally,
              spvd_math_k(b, SpvOpIAdd, spvd_value(b, SpvOpLoad, b->u32, tally), 1));
    coverage->tallies[coverage->tally_count].variable = tally;
    coverage->tallies[coverage->tally_count++].counter = counter;
}

static void add_tallies(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const struct block_counts *coverage = spvd_check_state(g, SPVD_CHECK_COVER, sizeof(*coverage));
    for (uint32_t i = 0; i < coverage->tally_count; i++) {
        spvd_id tally = coverage->tallies[i].variable;
        add_to_counter(g, coverage->tallies[i].counter, spvd_value(b, SpvOpLoad, b->u32, tally));
        spvd_emit(b, SpvOpStore, tally, spvd_u32(b, 0));
    }
}

static uint32_t *number_instructions(const struct spvd_module *module)
{
    uint32_t *before = SPVD_NEW(module->context, uint32_t, module->blocks.count);
    uint32_t passed = 0;
    SPVD_EACH_INST (module, inst, SPVD_HEADER_WORDS, module->word_count) {
        if (spvd_inst_op(inst) == SpvOpLabel)
            before[spvd_info(module, inst[1])->slot] = passed;
        passed++;
    }
    return before;
}

/* The first row of each file brings its text. */
static void add_line(struct spvd_guard *g, struct block_counts *coverage, struct spvd_site site,
                     const uint32_t *marker)
{
    if (!(*spvd_map_at(g->context, &coverage->listed_files, site.file + 1))++) {
        const char *file = spvd_location_of(g->analysis, marker).file;
        site.format = spvd_sites_text(g->sites, spvd_source_of(g->analysis, file));
    }
    spvd_site_add(g, &site);
}

static void count_block(struct spvd_guard *g)
{
    const struct spvd_module *module = g->module;
    const struct spvd_block *block = g->b->block;
    struct block_counts *coverage = spvd_check_state(g, SPVD_CHECK_COVER, sizeof(*coverage));
    if (!coverage->instructions_before)
        coverage->instructions_before = number_instructions(module);
    /* Compilers leave such blocks after a return, and no test could cover them. */
    if (spvd_inst_op(module->words + block->terminator) == SpvOpUnreachable &&
        block->body == block->terminator)
        return;

    struct spvd_site site = spvd_site_of(g, module->words + block->start, SPVD_CHECK_COVER);
    site.index = g->sites->header.counter_count++;
    site.offset = coverage->instructions_before[block - module->blocks.items];
    SPVD_EACH_INST (module, inst, block->start, block->end)
        site.size++;
    uint32_t first_row = g->sites->checked.count;
    SPVD_EACH_INST (module, inst, block->start, block->terminator) {
        if (!spvd_line_after(module, inst, NULL))
            continue;
        struct spvd_site previous = site;
        spvd_sites_locate(g->sites, g->analysis, inst, &site);
        if (site.line && (g->sites->checked.count == first_row || site.line != previous.line ||
                          site.file != previous.file))
            add_line(g, coverage, site, inst);
    }
    if (g->sites->checked.count == first_row)
        spvd_site_add(g, &site);
    count(g, coverage, site.index);
}

const struct spvd_hooks spvd_cover_hooks = {
    .block_start = count_block,
    .before_exit = add_tallies,
};
