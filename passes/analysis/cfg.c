#include "passes/analysis/cfg.h"

#include "passes/analysis/calls.h"

/* A block's edges, by index into the function's blocks. Those to its merge and continue blocks come
 * first, so that a depth-first search finishes with them first. */
struct edges {
    uint32_t first, structural, count, visited;
    bool seen;
};

struct graph {
    const struct spvd_module *module;
    const struct spvd_function *function;
    struct edges *edges;
    SPVD_LIST(uint32_t) targets;
};

static uint32_t block_index(const struct spvd_module *module, uint32_t first_block, spvd_id label)
{
    return spvd_def_op(module, label) == SpvOpLabel ? spvd_info(module, label)->slot - first_block
                                                    : UINT32_MAX;
}

static void add_edge(struct graph *graph, const uint32_t *inst, spvd_id label)
{
    const struct spvd_module *module = graph->module;
    uint32_t target = block_index(module, graph->function->first_block, label);
    if (target == 0 || target >= graph->function->block_count)
        spvd_fail(module->context, SPVD_ERROR_MODULE,
                  "%s at word %u goes to %%%u, which is no later block of its function",
                  spvd_op_name(spvd_inst_op(inst)), spvd_inst_offset(module, inst), label);
    *SPVD_APPEND(module->context, graph->targets) = target;
}

uint32_t spvd_case_words(const struct spvd_module *module, const uint32_t *inst)
{
    return spvd_inst_word(spvd_def(module, spvd_type_of(module, inst[1])), 2) > 32 ? 3 : 2;
}

static void find_edges(struct graph *graph, const struct spvd_block *block, struct edges *edges)
{
    const struct spvd_module *module = graph->module;
    const uint32_t *merge = module->words + block->tail;
    const uint32_t *branch = module->words + block->terminator;
    edges->first = graph->targets.count;
    if (merge != branch)
        add_edge(graph, merge, merge[1]);
    if (spvd_inst_op(merge) == SpvOpLoopMerge)
        add_edge(graph, merge, merge[2]);
    edges->structural = graph->targets.count - edges->first;

    if (spvd_inst_op(branch) == SpvOpBranch) {
        add_edge(graph, branch, branch[1]);
    } else if (spvd_inst_op(branch) == SpvOpBranchConditional) {
        add_edge(graph, branch, branch[3]);
        add_edge(graph, branch, branch[2]);
    } else if (spvd_inst_op(branch) == SpvOpSwitch) {
        uint32_t step = spvd_case_words(module, branch);
        for (uint32_t word = spvd_inst_words(branch) - 1; word >= 2 + step; word -= step)
            add_edge(graph, branch, branch[word]);
        add_edge(graph, branch, branch[2]);
    }
    edges->count = graph->targets.count - edges->first;
}

/* Reverse postorder; then the blocks that nothing reaches, as they stand. */
static void order_blocks(struct graph *graph, struct spvd_cfg *cfg, uint32_t *stack)
{
    uint32_t finished = 0, depth = 1;
    stack[0] = 0;
    graph->edges[0].seen = true;
    while (depth) {
        struct edges *top = &graph->edges[stack[depth - 1]];
        if (top->visited == top->count) {
            cfg->rpos[stack[--depth]] = finished++;
            continue;
        }
        uint32_t next = graph->targets.items[top->first + top->visited++];
        if (!graph->edges[next].seen) {
            graph->edges[next].seen = true;
            stack[depth++] = next;
        }
    }
    uint32_t unreached = finished;
    for (uint32_t i = 0; i < cfg->count; i++) {
        cfg->rpos[i] = graph->edges[i].seen ? finished - 1 - cfg->rpos[i] : unreached++;
        cfg->nodes[cfg->rpos[i]].block =
            &graph->module->blocks.items[cfg->function->first_block + i];
    }
}

static uint32_t common_dominator(const struct spvd_node *nodes, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    }
    return a;
}

/* One pass suffices, as structured control flow is reducible. Meeting each predecessor with the one
 * before it, not with the result so far, keeps a long chain of early exits linear. */
static void follow_edges(const struct graph *graph, struct spvd_cfg *cfg, uint32_t *latest)
{
    for (uint32_t rpo = 0; rpo < cfg->count; rpo++) {
        struct spvd_node *node = &cfg->nodes[rpo];
        const struct spvd_block *block = node->block;
        const struct edges *edges =
            &graph->edges[block - graph->module->blocks.items - cfg->function->first_block];
        uint32_t op = spvd_inst_op(graph->module->words + block->terminator);
        uint32_t *targets = graph->targets.items + edges->first;
        node->successors = targets + edges->structural;
        node->successor_count = edges->count - edges->structural;
        node->leaves = block->terminates || op == SpvOpReturn || op == SpvOpReturnValue;
        node->is_loop = edges->structural == 2;
        node->accesses = block->accesses;
        node->lowest = UINT32_MAX;
        node->span = 1;

        for (uint32_t i = 0; i < edges->count; i++) {
            uint32_t to = targets[i] = cfg->rpos[targets[i]];
            node->lowest = MIN(node->lowest, to);
            node->highest = MAX(node->highest, to);
            if (to <= rpo)
                continue;
            if (i == 0 && edges->structural && edges->seen)
                node->merge = to;
            struct spvd_node *target = &cfg->nodes[to];
            target->dominator =
                target->predecessors++
                    ? MIN(target->dominator, common_dominator(cfg->nodes, latest[to], rpo))
                    : rpo;
            latest[to] = rpo;
        }
    }
}

static void sum_construct(struct spvd_cfg *cfg, uint32_t rpo)
{
    struct spvd_node *header = &cfg->nodes[rpo];
    for (uint32_t at = rpo + 1; at < header->merge;) {
        const struct spvd_node *inner = &cfg->nodes[at];
        header->accesses += inner->accesses;
        header->lowest = MIN(header->lowest, inner->lowest);
        header->highest = MAX(header->highest, inner->highest);
        header->leaves |= inner->leaves;
        at = inner->merge ? inner->merge : at + 1;
    }
    header->is_closed = !header->leaves && header->highest <= header->merge &&
                        header->lowest >= rpo + !header->is_loop &&
                        cfg->nodes[header->merge].dominator == rpo;
}

static void number_nodes(struct spvd_cfg *cfg, uint32_t *next_child)
{
    next_child[0] = 1;
    uint32_t loop = 0;
    for (uint32_t rpo = 1; rpo < cfg->count; rpo++) {
        struct spvd_node *node = &cfg->nodes[rpo];
        node->first = next_child[node->dominator];
        next_child[node->dominator] += node->span;
        next_child[rpo] = node->first + 1;

        while (loop && cfg->nodes[loop].merge <= rpo)
            loop = cfg->nodes[loop].outer;
        node->outer = loop;
        node->loop = loop = node->is_loop ? rpo : loop;
    }
}

const struct spvd_cfg *spvd_cfg_of(struct spvd_analysis *analysis,
                                   const struct spvd_function *function)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_context *context = module->context;
    if (!analysis->cfgs)
        analysis->cfgs = SPVD_NEW(context, struct spvd_cfg, module->functions.count);
    struct spvd_cfg *cfg = &analysis->cfgs[function - module->functions.items];
    if (cfg->nodes)
        return cfg;
    /* It marks the blocks whose calls may terminate. */
    spvd_calls_of(analysis);
    uint32_t count = function->block_count;
    *cfg = (struct spvd_cfg){ module, function, SPVD_NEW(context, struct spvd_node, count), count,
                              SPVD_NEW(context, uint32_t, count) };
    struct graph graph = { module, function, SPVD_NEW(context, struct edges, count), { 0 } };
    uint32_t *scratch = SPVD_NEW(context, uint32_t, count);
    SPVD_RESERVE(context, graph.targets, (size_t)count * 2);

    for (uint32_t i = 0; i < count; i++)
        find_edges(&graph, &module->blocks.items[function->first_block + i], &graph.edges[i]);
    order_blocks(&graph, cfg, scratch);
    follow_edges(&graph, cfg, scratch);
    for (uint32_t rpo = count; rpo-- > 0;) {
        if (rpo)
            cfg->nodes[cfg->nodes[rpo].dominator].span += cfg->nodes[rpo].span;
        if (cfg->nodes[rpo].merge)
            sum_construct(cfg, rpo);
    }
    number_nodes(cfg, scratch);
    return cfg;
}

uint32_t spvd_rpo_of(const struct spvd_cfg *cfg, spvd_id label)
{
    uint32_t index = block_index(cfg->module, cfg->function->first_block, label);
    return index < cfg->count ? cfg->rpos[index] : UINT32_MAX;
}

uint32_t spvd_continue_of(const struct spvd_cfg *cfg, uint32_t header)
{
    return spvd_rpo_of(cfg, cfg->module->words[cfg->nodes[header].block->tail + 2]);
}

bool spvd_branches_to(const struct spvd_cfg *cfg, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < cfg->nodes[from].successor_count; i++)
        if (cfg->nodes[from].successors[i] == to)
            return true;
    return false;
}

bool spvd_is_defined_before(const struct spvd_cfg *cfg, uint32_t header, spvd_id id)
{
    const struct spvd_block *blocks = cfg->module->blocks.items + cfg->function->first_block;
    uint32_t at = spvd_info(cfg->module, id)->def, low = 0, high = cfg->function->block_count;
    if (at < blocks[0].start || at >= blocks[high - 1].end)
        return at < blocks[0].start;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(blocks[middle].start <= at ? &low : &high) = middle;
    }
    return cfg->rpos[low] < header && spvd_dominates(cfg, cfg->rpos[low], header - 1);
}
