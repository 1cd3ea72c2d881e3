/* What proves that a command of one pipeline needs none of its provable checks. */
#ifndef SPVD_LAYER_SHADERS_PROVERS_H
#define SPVD_LAYER_SHADERS_PROVERS_H

#include "recipes.h"

#include <spvd/proofs.h>

struct stage_prover {
    struct spvd_prover *prover;

    const struct shader *shader; /* the fully checked one */
    uint32_t model;              /* its ExecutionModel */
};

struct provers {
    pthread_mutex_t lock; /* guards the stages' provers, and their proofs */
    uint64_t serial;      /* no others of the process have it */
    uint64_t push_words;  /* that any of them reads, as in spvd_command_facts */
    uint32_t axes;        /* likewise */
    bool cover_all;       /* a proof leaves no site */
    bool cover_most;
    uint32_t count;
    struct stage_prover stages[MOST_STAGES];
};

/* Each source holds its fully checked result, if it has sites. NULL if nothing is provable, or no
 * command could meet a summary. */
struct provers *provers_create(const struct pipeline_parts *parts,
                               const struct shader_source *sources);
/* Takes NULL. */
void provers_destroy(struct provers *provers);

uint32_t count_provable_sites(const struct spvd_site_table *table);

#endif
