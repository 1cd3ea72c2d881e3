#include "programs.h"

#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"

static void finish(void *program)
{
    object_release(((struct program *)program)->layout);
}

struct program *program_new(enum object_kind kind, struct layout *layout)
{
    struct program *program = object_new(kind, sizeof(*program), finish);
    if (program && layout) {
        program->layout = object_retain(layout);
        program->interfaces = layout->interfaces;
    }
    return program;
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
    if (sites > 0)
        count_unchecked(UNCHECKED_ACCESSES,
                        "a command had no set bound that fits the pipeline's layout", sites);
}

void program_named(struct program *program, const char *name)
{
    if (program->needs_root && list_matches(settings.skip, name) &&
        !atomic_exchange(&program->skipped, true))
        count_unchecked(UNCHECKED_LEFT_OUT, "switched off by --skip", 1);
}
