/* The symbols of a module's ids, as far as the walk has come. */
#ifndef SPVD_PASSES_SUMMARY_VALUES_H
#define SPVD_PASSES_SUMMARY_VALUES_H

#include "passes/analysis/bytes.h"
#include "passes/analysis/scalars.h"
#include "passes/summary/graph.h"

struct spvd_values {
    struct spvd_graph *graph;
    struct spvd_analysis *analysis;
    const struct spvd_module *module;
    uint32_t *starts; /* by id: where its scalars lie in the list, or 0 */
    SPVD_LIST(spvd_symbol) scalars;
    uint8_t *contents; /* by type: enum contents */
};

/* Also gives the module's constants theirs. */
void spvd_values_create(struct spvd_values *values, struct spvd_graph *graph,
                        struct spvd_analysis *analysis);

/* Its scalars, if there are few and one is a boolean or a 32-bit integer; or a tensor layout's
 * words; else 0. */
uint32_t spvd_followed_scalars(const struct spvd_values *values, spvd_id type);
/* Whether it is a boolean or a 32-bit integer, or a vector of those. */
bool spvd_is_words(const struct spvd_module *module, spvd_id type);

spvd_symbol spvd_scalar_symbol(const struct spvd_values *values, spvd_id id, uint32_t index);
/* Of an integer that is used as an index. */
spvd_symbol spvd_index_symbol(const struct spvd_values *values, spvd_id id);
/* Of so many bytes; none if that is no known size. */
spvd_symbol spvd_extent_symbol(const struct spvd_values *values, struct spvd_extent extent);

/* Gives an id its followed scalars. Each that is none, as all are without symbols, becomes a word
 * of which only its identity is known. */
void spvd_value_define(struct spvd_values *values, spvd_id id, const spvd_symbol *symbols);
/* For an instruction that touches no memory. Any that it does not know gives unknown words. */
void spvd_value_compute(struct spvd_values *values, const uint32_t *inst);

#endif
