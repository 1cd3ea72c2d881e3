/* Makes the rows of the site table. */
#include "passes/guard/guard.h"

#define MAX_PATH 512u

struct path {
    char text[MAX_PATH];
    size_t length;
    bool has_name;
};

struct spvd_site spvd_site_of(struct spvd_guard *g, const uint32_t *inst, uint32_t check)
{
    const uint32_t *line = g->b->line;
    if (line != g->row_line) {
        g->row = (struct spvd_site){ .function = g->row.function };
        if (line)
            spvd_sites_locate(g->sites, &g->sources, line, &g->row);
        g->row_line = line;
    }
    struct spvd_site site = g->row;
    site.checks = check;
    site.word_offset = spvd_inst_offset(g->module, inst);
    site.result_id = spvd_inst_result(inst);
    site.opcode = spvd_sites_opcode(g->sites, spvd_inst_op(inst));
    site.variable = SPVD_NO_VARIABLE;
    return site;
}

void spvd_site_locate_ahead(struct spvd_guard *g, struct spvd_site *site)
{
    const uint32_t *marker = NULL;
    for (uint32_t place = g->place; !marker && place < MIN(g->cfg.count, g->place + 3); place++) {
        const struct spvd_block *block = g->cfg.nodes[place].block;
        SPVD_EACH_INST (g->module, inst, block->start,
                        place == g->place ? site->word_offset : block->end)
            if (spvd_is_line_marker(g->module, inst) && (!marker || place == g->place))
                marker = inst;
    }
    if (marker)
        spvd_sites_locate(g->sites, &g->sources, marker, site);
}

static void put(struct path *path, const char *text)
{
    while (*text && path->length < MAX_PATH)
        path->text[path->length++] = *text++;
}

static void put_number(struct path *path, int64_t number)
{
    char digits[24] = { 0 };
    char *first = digits + sizeof(digits) - 1;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    put(path, first);
}

static void put_step(struct path *path, const struct spvd_step *step)
{
    if (!step->member) {
        put(path, "[");
        if (!step->index)
            put_number(path, step->value);
        put(path, "]");
    } else if (step->member->name && *step->member->name) {
        put(path, ".");
        put(path, step->member->name);
        path->has_name = true;
    } else if (!step->is_only_member) {
        /* A nameless only member is a compiler's wrapper, as around a StructuredBuffer. */
        put(path, ".");
        put_number(path, step->value);
    }
}

static const char *pointer_name(const struct spvd_module *module, spvd_id pointer)
{
    const uint32_t *def = spvd_def(module, pointer);
    const char *name = spvd_name_of(module, pointer);
    if (spvd_kind_of(module, pointer) != SPVD_KIND_ADDRESS)
        return name;
    if (!*name && spvd_inst_op(def) == SpvOpLoad)
        name = spvd_name_of(module, def[3]);
    return *name ? name : spvd_name_of(module, spvd_pointee(module, spvd_type_of(module, pointer)));
}

void spvd_site_describe(struct spvd_guard *g, const struct spvd_origin *origin,
                        struct spvd_site *site)
{
    bool is_resource = origin->kind == SPVD_ORIGIN_RESOURCE;
    if (origin->resource)
        site->variable = origin->resource->number;
    if (origin->kind == SPVD_ORIGIN_UNKNOWN || origin->kind == SPVD_ORIGIN_CARRIED)
        return;

    const struct spvd_step *steps[SPVD_MAX_STEPS];
    uint32_t count = 0;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer)
        steps[count++] = step;
    struct path path;
    path.length = 0;
    if (!is_resource)
        put(&path, pointer_name(g->module, origin->root));
    path.has_name =
        is_resource ? g->sites->variables.items[site->variable].name != 0 : path.length != 0;

    site->first_detail = g->sites->details.count;
    while (count--) {
        put_step(&path, steps[count]);
        if (is_resource && steps[count]->index)
            *SPVD_APPEND(g->context, g->sites->details) = steps[count]->stride;
    }
    site->detail_count = g->sites->details.count - site->first_detail;
    if (path.has_name)
        site->path = spvd_sites_text(g->sites, (struct spvd_text){ path.text, path.length });
}

uint32_t spvd_site_add(struct spvd_guard *g, const struct spvd_site *site)
{
    *SPVD_APPEND(g->context, g->sites->checked) = *site;
    return g->sites->checked.count - 1;
}

void spvd_site_decline(struct spvd_guard *g, const struct spvd_site *site, const char *reason)
{
    struct spvd_site row = *site;
    row.reason = spvd_sites_string(g->sites, reason);
    *SPVD_APPEND(g->context, g->sites->unchecked) = row;
}
