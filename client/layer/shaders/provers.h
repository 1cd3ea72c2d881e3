/* What proves that a command of one pipeline needs none of its provable checks. */
#ifndef SPVD_LAYER_SHADERS_PROVERS_H
#define SPVD_LAYER_SHADERS_PROVERS_H

#include "fact_ranges.h"
#include "recipes.h"

#include <spvd/proofs.h>

struct stage_prover {
    struct spvd_prover *prover;

    const struct shader *shader; /* the fully checked one */
    uint32_t model;              /* its ExecutionModel */
};

struct provers {
    pthread_mutex_t lock; /* guards the stages' provers, their proofs, and what has been learnt */
    uint64_t serial;      /* no others of the process have it */
    uint64_t push_words;  /* that any of them reads, as in spvd_command_facts */
    uint32_t axes;        /* likewise */
    struct {
        struct fact_range range; /* of the commands since a proof for a range last failed */
        uint32_t caution;        /* see fact_range_round() */
        uint32_t pause;          /* how many more commands get a proof of their own */
    } learnt;
    bool cover_all;  /* a proof leaves no site */
    bool cover_most; /* it leaves at most half of them */
    uint32_t count;
    struct stage_prover stages[MOST_STAGES];
};

/* Each source holds its fully checked result, if it has sites. NULL if nothing is provable, or no
 * command could meet a summary. */
struct provers *provers_create(const struct pipeline_parts *parts,
                               const struct shader_source *sources);
/* Takes NULL. */
void provers_destroy(struct provers *provers);

/* These need their lock. */
/* Widens the range of one command to the one that is best proved for it. Returns whether that goes
 * beyond all the commands so far. */
bool provers_widen(struct provers *provers, struct fact_range *range);
/* A range that it gave had no proof, or none that the command's sets could meet. */
void provers_learn_of_failure(struct provers *provers, bool went_beyond);

uint32_t count_provable_sites(const struct spvd_site_table *table);

#endif
