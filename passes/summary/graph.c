#include "passes/summary/graph.h"

/* Further facts are left out of a way's condition, which is safe since it then only says less. */
#define MOST_JOINED_FACTS 16u

spvd_symbol spvd_symbol_add(struct spvd_graph *graph, uint32_t kind, uint32_t a, uint32_t b,
                            uint32_t c)
{
    const struct spvd_expression symbol = { kind, { a, b, c } };
    for (uint32_t i = 0; i < (kind < SPVD_OPERATORS ? spvd_operand_count(kind) : 1); i++)
        if (!symbol.operands[i])
            return 0;
    graph->work_left--;
    *SPVD_APPEND(graph->context, graph->symbols) = symbol;
    return graph->symbols.count - 1;
}

spvd_symbol spvd_choice_symbol(struct spvd_graph *graph, spvd_symbol condition, spvd_symbol if_true,
                               spvd_symbol if_false)
{
    const spvd_symbol one = spvd_symbol_of(graph, SPVD_IS_WHEN, condition, if_true);
    const spvd_symbol other =
        spvd_symbol_of(graph, SPVD_IS_WHEN, spvd_negation(graph, condition), if_false);
    return spvd_symbol_of(graph, SPVD_IS_EITHER, one, other);
}

spvd_symbol spvd_original(const struct spvd_graph *graph, spvd_symbol symbol)
{
    while (graph->symbols.items[symbol].kind == SPVD_IS_COPY)
        symbol = graph->symbols.items[symbol].operands[0];
    return symbol;
}

uint32_t spvd_fact_add(struct spvd_graph *graph, uint32_t earlier, spvd_symbol condition)
{
    struct spvd_expression tested = spvd_symbol_def(graph, condition);
    if (tested.kind == SPVD_IS_NOT)
        tested = spvd_symbol_def(graph, tested.operands[0]);
    if (tested.kind == SPVD_IS_ANY)
        return earlier;
    *SPVD_APPEND(graph->context, graph->facts) = (struct spvd_path_fact){ earlier, condition };
    return graph->facts.count - 1;
}

/* A fact's number is greater than that of any before it. */
uint32_t spvd_fact_common(struct spvd_graph *graph, uint32_t one, uint32_t other)
{
    for (; one != other; graph->work_left--) {
        uint32_t *later = one > other ? &one : &other;
        *later = graph->facts.items[*later].earlier;
    }
    return one;
}

spvd_symbol spvd_facts_since(struct spvd_graph *graph, uint32_t earlier, uint32_t latest)
{
    spvd_symbol all = 0;
    for (uint32_t count = 0; latest != earlier && count < MOST_JOINED_FACTS; count++) {
        const struct spvd_path_fact fact = graph->facts.items[latest];
        all = all ? spvd_symbol_of(graph, SPVD_IS_AND, fact.condition, all) : fact.condition;
        latest = fact.earlier;
    }
    return all ? all : spvd_constant_symbol(graph, 1);
}
