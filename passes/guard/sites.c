#include "passes/guard/sites.h"

struct spvd_site spvd_site_of(struct spvd_guard *g, const uint32_t *inst, uint32_t check)
{
    const uint32_t *line = g->b->line;
    if (line != g->row_line) {
        g->row = (struct spvd_site){ .function = g->row.function };
        if (line)
            spvd_sites_locate(g->sites, g->analysis, line, &g->row);
        g->row_line = line;
    }
    struct spvd_site site = spvd_sites_row(g->sites, g->module, inst);
    site.checks = check;
    site.function = g->row.function;
    site.file = g->row.file;
    site.line = g->row.line;
    site.column = g->row.column;
    site.source = g->row.source;
    return site;
}

void spvd_site_locate_ahead(struct spvd_guard *g, struct spvd_site *site)
{
    const uint32_t *marker = NULL;
    uint32_t end = MIN(g->cfg->count, g->rpo + 3);
    /* What follows a loop is on none of its lines. */
    if (g->cfg->nodes[g->rpo].merge > g->rpo)
        end = MIN(end, g->cfg->nodes[g->rpo].merge);
    for (uint32_t rpo = g->rpo; !marker && rpo < end; rpo++) {
        const struct spvd_block *block = g->cfg->nodes[rpo].block;
        SPVD_EACH_INST (g->module, inst, block->start,
                        rpo == g->rpo ? site->word_offset : block->end)
            if (spvd_line_after(g->module, inst, NULL) && (!marker || rpo == g->rpo))
                marker = inst;
    }
    if (marker)
        spvd_sites_locate(g->sites, g->analysis, marker, site);
}

uint32_t spvd_site_add(struct spvd_guard *g, const struct spvd_site *site)
{
    *SPVD_APPEND(g->context, g->sites->checked) = *site;
    return g->sites->checked.count - 1;
}
