#include "provers.h"

#include "common/stages.h"

#include <stdlib.h>

_Static_assert(sizeof(struct spvd_specialization) == sizeof(VkSpecializationMapEntry),
               "the library takes Vulkan's entries");

/* Where no range will do, only this seldom is a proof wasted on finding that out again. */
enum { PAUSE_AFTER_FAILURE = 16 };

uint32_t count_provable_sites(const struct spvd_site_table *table)
{
    const struct spvd_site *site;
    uint32_t count = 0;
    for (uint32_t i = 0; (site = spvd_site_at(table, i)); i++)
        count += !!(site->flags & SPVD_SITE_PROVABLE);
    return count;
}

static bool add_stage(struct provers *provers, const VkPipelineShaderStageCreateInfo *info,
                      const struct spvd_site_table *table)
{
    const VkSpecializationInfo given =
        info->pSpecializationInfo ? *info->pSpecializationInfo : (VkSpecializationInfo){ 0 };
    struct stage_prover *stage = &provers->stages[provers->count++];
    *stage = (struct stage_prover){
        .shader = shader_find(table->shader_id),
        .model = spvd_stage_model((unsigned)__builtin_ctz(info->stage)),
    };
    /* A report about a premise takes its site from the table that was kept. */
    if (!shader_has_table(stage->shader, table) ||
        spvd_prover_create(table, (const void *)given.pMapEntries, given.mapEntryCount, given.pData,
                           given.dataSize, &stage->prover) != SPVD_OK)
        return false;
    const uint64_t push_words = spvd_prover_push_words(stage->prover);
    const uint32_t axes = spvd_prover_axes(stage->prover);
    provers->push_words |= push_words;
    provers->axes |= axes;
    return push_words || axes || spvd_prove(stage->prover, SPVD_COMMAND_FACTS(.push = NULL));
}

struct provers *provers_create(const struct pipeline_parts *parts,
                               const struct shader_source *sources)
{
    static _Atomic uint64_t serial;
    struct provers *provers = parts->stage_count <= MOST_STAGES ? malloc(sizeof(*provers)) : NULL;
    if (!provers)
        return NULL;
    *provers = (struct provers){ PTHREAD_MUTEX_INITIALIZER, .serial = ++serial, .learnt.pause = 1 };
    uint64_t sites = 0, provable = 0;
    bool is_usable = true;
    for (uint32_t i = 0; is_usable && i < parts->stage_count; i++) {
        const struct spvd_site_table *table =
            sources[i].result ? spvd_result_sites(sources[i].result) : NULL;
        const uint32_t own = count_provable_sites(table);
        sites += table ? table->sites.count : 0;
        provable += own;
        is_usable = sources[i].outcome.is_checked &&
                    (!table || own == 0 || add_stage(provers, &parts->stages[i], table));
    }
    provers->cover_all = provable == sites;
    provers->cover_most = 2 * provable >= sites;
    if (is_usable && provable > 0)
        return provers;
    provers_destroy(provers);
    return NULL;
}

bool provers_widen(struct provers *provers, struct fact_range *range)
{
    if (provers->learnt.pause == 0 && fact_range_join(&provers->learnt.range, range)) {
        *range = provers->learnt.range;
        return fact_range_round(range, provers->learnt.caution);
    }
    provers->learnt.pause -= provers->learnt.pause > 0;
    if (provers->learnt.pause == 0) {
        provers->learnt.range = *range;
        provers->learnt.caution = 0;
    }
    return false;
}

void provers_learn_of_failure(struct provers *provers, bool went_beyond)
{
    if (went_beyond)
        provers->learnt.caution += 2;
    else
        provers->learnt.pause = PAUSE_AFTER_FAILURE;
}

void provers_destroy(struct provers *provers)
{
    for (uint32_t i = 0; provers && i < provers->count; i++)
        spvd_prover_destroy(provers->stages[i].prover);
    free(provers);
}
