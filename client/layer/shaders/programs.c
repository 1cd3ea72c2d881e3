#include "programs.h"

#include "client/layer/queue/submissions.h"
#include "client/layer/report/summary.h"
#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"

#include <stdlib.h>

struct program *program_new(struct layout *layout)
{
    struct program *program = calloc(1, sizeof(*program));
    if (program && layout) {
        program->layout = layout_acquire(layout);
        program->interfaces = layout->interfaces;
    }
    return program;
}

void program_free(void *program)
{
    if (program)
        layout_release(((struct program *)program)->layout);
    free(program);
}

void program_add_sites(struct program *program, const struct spvd_site_table *table)
{
    const struct spvd_site *site;
    const struct spvd_variable *variable;
    program->needs_root = true;
    for (uint32_t i = 0; (variable = spvd_variable_at(table, i)); i++)
        if (variable->set < SPVD_MAX_SETS && program->interfaces.at[variable->set])
            program->interfaces.used |= 1U << variable->set;
    program->writes_log |= (table->checks & SPVD_CHECK_TRACK) != 0;
    for (uint32_t i = 0; (site = spvd_site_at(table, i)); i++) {
        program->writes_log |= (site->checks & SPVD_CHECK_PRINTF) != 0;
        program->site_count++;
        variable = spvd_variable_at(table, site->variable);
        if (variable && variable->set < SPVD_MAX_SETS)
            program->sites_by_set[variable->set]++;
    }
}

void program_count_unknown_set(struct program *program, uint32_t set)
{
    uint32_t sites =
        program->sites_by_set[set] ? atomic_exchange(&program->sites_by_set[set], 0) : 0;
    if (sites == 0)
        return;
    tally_add_unchecked(summary_lock(), UNCHECKED_ACCESSES,
                        "a command had no set bound that fits the pipeline's layout", sites);
    summary_unlock();
}

void program_named(struct device *device, VkObjectType type, uint64_t handle, const char *name)
{
    struct program *program = NULL;
    if (type == VK_OBJECT_TYPE_PIPELINE)
        program = FIND(device, OBJECT_PIPELINE, handle);
    else if (type == VK_OBJECT_TYPE_SHADER_EXT)
        program = FIND(device, OBJECT_SHADER, handle);
    if (program && program->needs_root && list_matches(settings.skip, name) &&
        !atomic_exchange(&program->skipped, true))
        count_unchecked(UNCHECKED_LEFT_OUT, "switched off by --skip");
}

void program_forget(struct device *device, enum object_kind kind, uint64_t handle)
{
    submissions_poll(device);
    program_free(TAKE(device, kind, handle));
    name_forget(device, kind == OBJECT_SHADER ? VK_OBJECT_TYPE_SHADER_EXT : VK_OBJECT_TYPE_PIPELINE,
                handle);
}
