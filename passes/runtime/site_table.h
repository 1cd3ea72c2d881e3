/* The site table while it is being written. */
#ifndef SPVD_PASSES_RUNTIME_SITE_TABLE_H
#define SPVD_PASSES_RUNTIME_SITE_TABLE_H

#include <spvd/proofs.h>

#include "passes/analysis/resources.h"
#include "passes/analysis/source.h"

struct spvd_sites {
    struct spvd_context *context;
    struct spvd_site_table header;
    SPVD_LIST(struct spvd_site) checked;
    SPVD_LIST(struct spvd_site) unchecked;
    SPVD_LIST(struct spvd_variable) variables;
    SPVD_LIST(struct spvd_binding) bindings;
    SPVD_LIST(uint32_t) details;
    SPVD_LIST(struct spvd_expression) expressions;
    SPVD_LIST(struct spvd_clause) clauses;
    SPVD_LIST(char) strings;
    struct spvd_map known_strings;
    struct spvd_map quoted;   /* by address */
    struct spvd_map declined; /* by word and checks */
};

spvd_string spvd_sites_text(struct spvd_sites *sites, struct spvd_text text);
spvd_string spvd_sites_string(struct spvd_sites *sites, const char *string);
/* The same for a string that stays where it is, such as a module's: it is read only once. */
spvd_string spvd_sites_quote(struct spvd_sites *sites, const char *string);

/* For a copy from before a run of the checks, which has left its own strings in the shared maps. */
static inline void spvd_sites_forget_strings(struct spvd_sites *sites)
{
    sites->known_strings = sites->quoted = (struct spvd_map){ 0 };
}

/* A row that names an instruction, for the caller to complete. */
struct spvd_site spvd_sites_row(struct spvd_sites *sites, const struct spvd_module *module,
                                const uint32_t *inst);
/* Adds a row to the unchecked list. */
void spvd_sites_decline(struct spvd_sites *sites, struct spvd_site row, const char *reason);
/* The same, unless this has listed the instruction for those checks: a loop's copy meets it again.
 */
void spvd_sites_decline_once(struct spvd_sites *sites, struct spvd_site row, const char *reason);

/* Fills in a row's file, line and source text. marker is an OpLine or a DebugLine. */
void spvd_sites_locate(struct spvd_sites *sites, struct spvd_analysis *analysis,
                       const uint32_t *marker, struct spvd_site *row);

/* A row for each resource, by its number; with_layout adds the bindings. Call it once. */
void spvd_sites_list_resources(struct spvd_sites *sites, const struct spvd_resources *resources,
                               bool with_layout);

/* Takes over what the use of each resource has settled: its count, texels and mark. */
void spvd_sites_update_resources(struct spvd_sites *sites, const struct spvd_resources *resources);

const struct spvd_site_table *spvd_sites_finish(struct spvd_sites *sites);

#endif
