#include "passes/summary/summary.h"

#include "passes/analysis/calls.h"
#include "passes/summary/demands.h"
#include "passes/summary/expressions.h"
#include "passes/summary/walk.h"

/* Each other check builds on what these find at an access, or has to see every one. */
#define CHECKS_WITH_SUMMARY (SPVD_PROVABLE_CHECKS | SPVD_CHECK_ADDRESS | SPVD_CHECK_PRINTF)
/* Among an instruction's checks: some part of it goes unchecked. */
#define NOT_PROVABLE 0x80000000u

enum verdict { NOT_REACHED, PROVABLE, UNPROVABLE };

static struct spvd_map gather_checks(const struct spvd_sites *sites)
{
    struct spvd_map checks = { 0 };
    for (uint32_t i = 0; i < sites->checked.count; i++)
        *spvd_map_at(sites->context, &checks, sites->checked.items[i].word_offset) |=
            sites->checked.items[i].checks;
    for (uint32_t i = 0; i < sites->unchecked.count; i++)
        if (sites->unchecked.items[i].word_offset)
            *spvd_map_at(sites->context, &checks, sites->unchecked.items[i].word_offset) |=
                NOT_PROVABLE;
    return checks;
}

static struct spvd_map judge_instructions(struct spvd_graph *graph)
{
    struct spvd_expression_rows rows;
    struct spvd_map verdicts = { 0 };
    spvd_expression_rows_create(&rows, graph);
    for (uint32_t i = 0; i < graph->demands.count; i++) {
        const struct spvd_site_demand *demand = &graph->demands.items[i];
        const bool may_hold = demand->clause.kind &&
                              spvd_host_may_bound(&rows, demand->clause.first) &&
                              spvd_host_may_bound(&rows, demand->clause.second);
        uint32_t *verdict = spvd_map_at(graph->context, &verdicts, demand->word_offset);
        *verdict = MAX(*verdict, may_hold ? PROVABLE : UNPROVABLE);
    }
    return verdicts;
}

struct writer {
    struct spvd_sites *sites;
    struct spvd_expression_rows rows;
    uint32_t fact;
    uint32_t *givens; /* by fact: the number of its clause, while that is open */
    uint32_t *path;
};

/* Ends the clauses of the facts that no longer hold, and begins those that now do. */
static void move_to(struct writer *w, uint32_t fact)
{
    struct spvd_graph *graph = w->rows.graph;
    struct spvd_sites *sites = w->sites;
    const uint32_t common = spvd_fact_common(graph, w->fact, fact);
    for (; w->fact != common; w->fact = graph->facts.items[w->fact].earlier)
        sites->clauses.items[w->givens[w->fact]].second = sites->clauses.count;
    uint32_t count = 0;
    for (uint32_t at = fact; at != common; at = graph->facts.items[at].earlier)
        w->path[count++] = at;
    while (count > 0) {
        w->fact = w->path[--count];
        w->givens[w->fact] = sites->clauses.count;
        const uint32_t condition =
            spvd_expression_row(&w->rows, graph->facts.items[w->fact].condition);
        *SPVD_APPEND(graph->context, sites->clauses) =
            (struct spvd_clause){ SPVD_CLAUSE_GIVEN, .first = condition };
    }
}

/* provable has the number, from 1, of a site of each such instruction. */
static void write_clauses(struct spvd_graph *graph, struct spvd_sites *sites,
                          const struct spvd_map *provable)
{
    struct writer w = { sites, .givens = SPVD_NEW(graph->context, uint32_t, graph->facts.count),
                        .path = SPVD_NEW(graph->context, uint32_t, graph->facts.count) };
    spvd_expression_rows_create(&w.rows, graph);
    for (uint32_t i = 0; i < graph->demands.count && graph->work_left > 0; i++) {
        const struct spvd_site_demand *demand = &graph->demands.items[i];
        struct spvd_clause clause = demand->clause;
        const uint32_t number = spvd_map_get(provable, demand->word_offset);
        if (!number)
            continue;
        move_to(&w, demand->fact);
        clause.site = number - 1;
        clause.first = spvd_expression_row(&w.rows, clause.first);
        clause.second = spvd_expression_row(&w.rows, clause.second);
        *SPVD_APPEND(graph->context, sites->clauses) = clause;
    }
    move_to(&w, 0);
    sites->expressions.items = w.rows.rows.items;
    sites->expressions.count = sites->expressions.capacity = w.rows.rows.count;
}

/* Under heaps there is no layout to say when a descriptor may change. */
bool spvd_may_have_summary(const struct spvd_request *request, const struct spvd_sites *sites)
{
    return !(sites->header.checks & ~CHECKS_WITH_SUMMARY) &&
           request->root_kind != SPVD_ROOT_PUSH_DATA;
}

struct spvd_map spvd_summarize(struct spvd_analysis *analysis, struct spvd_sites *sites)
{
    const struct spvd_entry_point *entry = spvd_lone_entry(analysis);
    struct spvd_map provable = { 0 };
    struct spvd_graph graph;
    if (!entry || !spvd_summary_walk(&graph, analysis, entry, gather_checks(sites)))
        return provable;
    const struct spvd_map verdicts = judge_instructions(&graph);
    for (uint32_t i = 0; i < sites->checked.count; i++)
        if (spvd_map_get(&verdicts, sites->checked.items[i].word_offset) == PROVABLE)
            *spvd_map_at(sites->context, &provable, sites->checked.items[i].word_offset) = i + 1;
    write_clauses(&graph, sites, &provable);
    if (graph.work_left <= 0) {
        sites->expressions.count = sites->clauses.count = 0;
        return (struct spvd_map){ 0 };
    }
    for (uint32_t i = 0; i < sites->checked.count; i++)
        if (spvd_map_get(&provable, sites->checked.items[i].word_offset))
            sites->checked.items[i].flags |= SPVD_SITE_PROVABLE;
    return provable;
}
