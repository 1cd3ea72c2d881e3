/* What one invocation computes and tests, with its calls laid out in line, and what each of its
 * sites demands of that. See spvd/proofs.h for the operators. */
#ifndef SPVD_PASSES_SUMMARY_GRAPH_H
#define SPVD_PASSES_SUMMARY_GRAPH_H

#include <spvd/proofs.h>
#include <string.h>

#include "passes/ir/context.h"

/* Beside those of enum spvd_operator. */
enum {
    SPVD_IS_COPY = SPVD_OPERATORS,
    /* A value at the start of a round, until its loop has been walked. If that never goes back,
     * it stays a copy of the first value. */
    SPVD_IS_CARRIED,
};

/* A value's number in the graph. 0 is none: nothing is known, not even that it equals itself. */
typedef uint32_t spvd_symbol;

/* A boolean that is true on the way to some place. Number 0 is the start, where nothing is. */
struct spvd_path_fact {
    uint32_t earlier;
    spvd_symbol condition;
};

struct spvd_site_demand {
    uint32_t word_offset;
    uint32_t fact;
    struct spvd_clause clause; /* of symbols; without a kind if the host cannot meet it */
};

struct spvd_graph {
    struct spvd_context *context;
    /* An SPVD_IS_ANY may name the symbol that its loop compares it with. */
    SPVD_LIST(struct spvd_expression) symbols;
    SPVD_LIST(struct spvd_path_fact) facts;
    SPVD_LIST(struct spvd_site_demand) demands;
    SPVD_LIST(struct spvd_fixed_loop) fixed_loops; /* private to counters.c */
    int64_t work_left;                             /* at 0 there is to be no summary */
};

/* If any operand that is a symbol is none, so is the result. */
spvd_symbol spvd_symbol_add(struct spvd_graph *graph, uint32_t kind, uint32_t a, uint32_t b,
                            uint32_t c);

static inline spvd_symbol spvd_any_symbol(struct spvd_graph *graph)
{
    return spvd_symbol_add(graph, SPVD_IS_ANY, 0, 0, 0);
}

static inline spvd_symbol spvd_constant_symbol(struct spvd_graph *graph, uint32_t value)
{
    return spvd_symbol_add(graph, SPVD_IS_CONSTANT, value, 0, 0);
}

static inline spvd_symbol spvd_symbol_of(struct spvd_graph *graph, uint32_t kind, spvd_symbol a,
                                         spvd_symbol b)
{
    return spvd_symbol_add(graph, kind, a, b, 0);
}

static inline spvd_symbol spvd_less_one(struct spvd_graph *graph, spvd_symbol symbol)
{
    return spvd_symbol_of(graph, SPVD_IS_DIFFERENCE, symbol, spvd_constant_symbol(graph, 1));
}

static inline spvd_symbol spvd_negation(struct spvd_graph *graph, spvd_symbol condition)
{
    return spvd_symbol_add(graph, SPVD_IS_NOT, condition, 0, 0);
}

spvd_symbol spvd_choice_symbol(struct spvd_graph *graph, spvd_symbol condition, spvd_symbol if_true,
                               spvd_symbol if_false);

/* The one that it is a copy of, or itself. */
spvd_symbol spvd_original(const struct spvd_graph *graph, spvd_symbol symbol);

static inline struct spvd_expression spvd_symbol_def(const struct spvd_graph *graph,
                                                     spvd_symbol symbol)
{
    return graph->symbols.items[spvd_original(graph, symbol)];
}

/* Returns what is known after a test. That is no more than before if the test has no symbol. */
uint32_t spvd_fact_add(struct spvd_graph *graph, uint32_t earlier, spvd_symbol condition);
/* What is known on both ways. */
uint32_t spvd_fact_common(struct spvd_graph *graph, uint32_t one, uint32_t other);
/* A boolean that holds if all facts from after earlier up to latest do. */
spvd_symbol spvd_facts_since(struct spvd_graph *graph, uint32_t earlier, uint32_t latest);

static inline void spvd_give_up(struct spvd_graph *graph)
{
    graph->work_left = 0;
}

#endif
