#include "executables.h"

#include "client/layer/report/summary.h"
#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "common/needs.h"

#include <stdlib.h>

static void finish(void *object)
{
    struct executable *executable = object;
    variants_destroy(&executable->variants, executable->object.kind);
    const struct gpu *gpu = executable->variants.gpu;
    if (executable->program_handle)
        gpu->next.DestroyPipeline(gpu->handle, (VkPipeline)executable->object.handle, NULL);
    recipe_free(executable->recipe);
    provers_destroy(executable->provers);
    object_release(executable->layout);
    free(executable->vertex_layout);
}

struct executable *executable_new(enum object_kind kind, struct layout *layout)
{
    struct executable *executable = object_new(kind, sizeof(*executable), finish);
    if (executable && layout) {
        executable->layout = object_retain(layout);
        executable->interfaces = layout->interfaces;
    }
    return executable;
}

void executable_add_sites(struct executable *executable, const struct spvd_site_table *table)
{
    const struct spvd_site *site;
    const struct spvd_variable *variable;
    executable->needs_root = true;
    executable->stages.reads_command_state |=
        (table->checks & spvd_checks_needing(SPVD_NEEDS_COMMAND_STATE)) != 0;
    executable->shader_bits |= shader_bit(table->shader_id);
    for (uint32_t i = 0; (variable = spvd_variable_at(table, i)); i++)
        if (variable->set < SPVD_MAX_SETS && executable->interfaces.at[variable->set])
            executable->interfaces.used |= 1U << variable->set;
    for (uint32_t i = 0; (site = spvd_site_at(table, i)); i++) {
        executable->checks |= site->checks;
        executable->site_count++;
        variable = spvd_variable_at(table, site->variable);
        if (variable && variable->set < SPVD_MAX_SETS)
            executable->sites_by_set[variable->set]++;
    }
}

void executable_add_stage(struct executable *executable, const struct shader_source *source)
{
    stage_interface_merge(&executable->stages,
                          &(struct stage_interface){ source->stage,
                                                     .has_unchecked = !source->outcome.is_checked,
                                                     .inputs = source->outcome.inputs });
    executable->variants.traits.fixed |=
        (source->outcome.result_flags & SPVD_RESULT_DISCARDS ? DISCARDS : 0) |
        (source->outcome.result_flags & SPVD_RESULT_REPEATABLE ? 0 : IS_OPAQUE);
}

void executable_count_unknown_set(struct executable *executable, uint32_t set)
{
    uint32_t sites =
        executable->sites_by_set[set] ? atomic_exchange(&executable->sites_by_set[set], 0) : 0;
    if (sites > 0)
        count_unchecked(UNCHECKED_ACCESSES,
                        "a command had no set bound that fits the pipeline's layout", sites);
}

uint64_t plain_handle(struct state *state, enum object_kind kind, uint64_t handle)
{
    const struct executable *executable = FIND(state, kind, handle);
    return executable ? variant_handle(&executable->variants, VARIANT_PLAIN, handle) : handle;
}

void executable_count_first_use(struct executable *executable, bool is_skipped)
{
    if (atomic_exchange(&executable->was_used, true))
        return;
    struct tally *tally = summary_lock();
    ++*(is_skipped ? &tally->ran_skipped : &tally->ran_checked);
    summary_unlock();
}

void executable_named(struct executable *executable, const char *name)
{
    if ((executable->needs_root || executable->recipe) && list_matches(settings.skip, name) &&
        !atomic_exchange(&executable->skipped, true))
        count_unchecked(UNCHECKED_DETAILS, "a pipeline was switched off by --skip", 1);
}
