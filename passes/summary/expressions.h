/* Turns symbols into the rows of a site table's expressions: in order, and each value once. */
#ifndef SPVD_PASSES_SUMMARY_EXPRESSIONS_H
#define SPVD_PASSES_SUMMARY_EXPRESSIONS_H

#include "passes/summary/graph.h"

struct spvd_expression_rows {
    struct spvd_graph *graph;
    SPVD_LIST(struct spvd_expression) rows;
    SPVD_LIST(struct spvd_row_traits) traits; /* one for each */
    uint32_t *by_symbol;                      /* a row, from 1 */
    struct spvd_map by_content;
};

void spvd_expression_rows_create(struct spvd_expression_rows *rows, struct spvd_graph *graph);
uint32_t spvd_expression_row(struct spvd_expression_rows *rows, spvd_symbol symbol);
/* Whether the host can hope to bound it, or it rather comes from memory. That is only a guess at
 * what is worth proving: no proof depends on it. */
bool spvd_host_may_bound(struct spvd_expression_rows *rows, spvd_symbol symbol);

#endif
