/* A copy of a site table's summary, in which no number can lead astray. */
#ifndef SPVD_CLIENT_LIB_PROOFS_SUMMARY_H
#define SPVD_CLIENT_LIB_PROOFS_SUMMARY_H

#include <spvd/proofs.h>

struct summary {
    struct spvd_expression *expressions;
    struct spvd_clause *clauses; /* whose variables number the premises */
    /* One for each variable that a clause names, with only what says which that is. */
    struct spvd_premise *premises;
    uint32_t expression_count, clause_count, premise_count;
    /* From 1: the expression that says which share of a loop's work a group has, as in a product
     * that is split along its sum. */
    uint32_t share;
    uint32_t used_axes; /* as in spvd_command_facts */
    uint64_t used_push;
};

/* Returns a status. Free it whatever that is. */
int spvd_summary_read(struct summary *summary, const struct spvd_site_table *table);
void spvd_summary_free(struct summary *summary);

/* Makes each specialized expression a constant. */
void spvd_summary_specialize(struct summary *summary, const struct spvd_specialization *constants,
                             size_t constant_count, const void *data, size_t data_size);

#endif
