#include "shaders.h"

#include "chain.h"
#include "client/run/say.h"
#include "client/run/settings.h"
#include "hash.h"
#include "report/summary.h"
#include "service.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct table shaders = TABLE_INIT; /* by shader id */
static struct table counted = TABLE_INIT; /* those without one that the tally has seen */

static const char skipped[] = "left out by --only or --skip";

const struct shader *shader_find(uint64_t id)
{
    return table_find(&shaders, id);
}

static void count_unchanged(uint64_t identity, const char *reason)
{
    struct tally *tally = summary_lock();
    if (!table_find(&counted, identity)) {
        table_add(&counted, identity, &counted);
        tally->shaders++;
        if (reason)
            tally_add_gap(tally, reason == skipped ? GAP_LEFT_OUT : GAP_SHADERS, reason, 1);
    }
    summary_unlock();
}

static void count_gaps(struct tally *tally, const struct spvd_site_table *table)
{
    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_unchecked_at(table, i)); i++)
        tally_add_gap(tally, GAP_ACCESSES, spvd_site_string(table, site->reason), 1);
}

static void count_unknown_states(struct tally *tally, const struct spvd_site_table *table,
                                 const struct layout *layout)
{
    const struct spvd_site *site;
    for (uint32_t i = 0; layout && (site = spvd_site_at(table, i)); i++) {
        const struct spvd_variable *variable = spvd_variable_at(table, site->variable);
        if (variable && variable->set < layout->set_count && layout->shapes[variable->set] &&
            layout->shapes[variable->set]->opaque)
            tally_add_gap(tally, GAP_ACCESSES,
                          "a descriptor buffer does not show whether a descriptor is live", 1);
    }
}

static void note_needs(struct device *device, const struct spvd_site_table *table)
{
    const struct spvd_site *site;
    for (uint32_t i = 0; !device->reads_ranges && (site = spvd_site_at(table, i)); i++)
        if (site->checks & SPVD_CHECK_ADDRESS)
            device->reads_ranges = true;
    if (table->checks & SPVD_CHECK_TRACK)
        device->tracks = true;
}

static bool keep(struct device *device, const struct spvd_site_table *table, uint64_t hash,
                 const char *name, const struct layout *layout)
{
    note_needs(device, table);
    if (shader_find(table->shader_id))
        return true;
    struct shader *shader = malloc(sizeof(*shader) + table->size);
    if (!shader)
        return false;
    shader->hash = hash;
    snprintf(shader->name, sizeof(shader->name), "%s", name);
    memcpy(shader->table, table, table->size);
    const struct shader *kept = table_add(&shaders, table->shader_id, shader);
    if (kept != shader) {
        free(shader);
        return kept;
    }
    struct tally *tally = summary_lock();
    tally->shaders++;
    tally->instrumented++;
    tally->sites += table->sites.count;
    count_gaps(tally, table);
    count_unknown_states(tally, table, layout);
    summary_unlock();
    return true;
}

static void cover(struct device *device, const struct spvd_site_table *table,
                  struct spvd_bytes code)
{
    if (coverage_add(device, table, code))
        return;
    tally_add_gap(summary_lock(), GAP_SHADERS, "its coverage has no text to be shown in", 1);
    summary_unlock();
}

bool shader_adopt(struct device *device, const struct spvd_site_table *table, uint64_t hash)
{
    cover(device, table, (struct spvd_bytes){ 0 });
    return keep(device, table, hash, "", NULL);
}

void shader_adopt_unchecked(const void *binary, size_t size)
{
    count_unchanged(hash_bytes(binary, size, 0),
                    "the program made it from a binary that has no checks");
}

void shader_refused(const struct spvd_result *result)
{
    const struct spvd_site_table *table = spvd_result_sites(result);
    struct tally *tally = summary_lock();
    if (!table_find(&counted, table->shader_id)) {
        table_add(&counted, table->shader_id, &counted);
        tally->instrumented--;
        tally->sites -= table->sites.count;
        tally_add_gap(tally, GAP_SHADERS, "the driver refused the instrumented code", 1);
    }
    summary_unlock();
}

static const char *stage_name(VkShaderStageFlagBits stage)
{
    /* The SPIR-V execution model of each bit of VkShaderStageFlags. */
    static const uint32_t models[] = { 0,    1,    2,    3,    4,    5,    5364,
                                       5365, 5313, 5315, 5316, 5317, 5314, 5318 };
    for (size_t bit = 0; bit < ARRAY_LEN(models); bit++)
        if (stage == 1U << bit)
            return spvd_stage_name(models[bit]);
    return NULL;
}

static bool names_source(const char *list, const struct shader_source *source, uint64_t hash)
{
    char digits[24];
    snprintf(digits, sizeof(digits), "%016" PRIx64, hash);
    return list_matches(list, digits) || list_matches(list, source->name) ||
           list_matches(list, source->entry_point) || list_matches(list, stage_name(source->stage));
}

static bool names_result(const char *list, const struct spvd_site_table *table)
{
    char digits[24];
    snprintf(digits, sizeof(digits), "%016" PRIx64, table->shader_id);
    const struct spvd_site *site;
    for (uint32_t i = 0; list && (site = spvd_site_at(table, i)); i++)
        if (list_matches(list, spvd_site_string(table, site->file)))
            return true;
    return list_matches(list, digits);
}

static struct spvd_binding *gather_bindings(struct spvd_arena *arena, const struct layout *layout,
                                            size_t *count)
{
    size_t total = 1;
    for (uint32_t set = 0; set < layout->set_count; set++)
        total += layout->shapes[set] ? layout->shapes[set]->binding_count : 0;
    struct spvd_binding *bindings = spvd_arena_alloc(arena, total, sizeof(*bindings));
    *count = 0;
    for (uint32_t set = 0; bindings && set < layout->set_count; set++) {
        const struct shape *shape = layout->shapes[set];
        for (uint32_t i = 0; shape && i < shape->binding_count; i++) {
            bindings[*count] = shape->bindings[i];
            bindings[(*count)++].set = set;
        }
    }
    return bindings;
}

static struct spvd_result *ask(struct device *device, const struct layout *layout,
                               const struct shader_source *source, struct spvd_error *error)
{
    bool pushed = layout->place == ROOT_IN_PUSH_CONSTANTS;
    struct spvd_arena arena = CALL_ARENA;
    struct spvd_request request = {
        .struct_size = sizeof(request),
        .flags = source->early_tests ? SPVD_REQUEST_EARLY_FRAGMENT_TESTS : 0,
        .code = source->code,
        .code_size = source->code_size,
        .passes = settings.passes,
        .entry_point = source->entry_point,
        .entry_stages = source->stage,
        .robustness = source->robustness,
        .root_kind = pushed ? SPVD_ROOT_PUSH_CONSTANT : SPVD_ROOT_DESCRIPTOR,
        .root_set = pushed ? 0 : root_set_index(device),
        .root_offset = pushed ? root_push_offset(device) : 0,
    };
    request.bindings = gather_bindings(&arena, layout, &request.binding_count);
    snprintf(error->message, sizeof(error->message), "the layer ran out of memory");
    struct spvd_result *result = request.bindings ? service_instrument(&request, error) : NULL;
    spvd_arena_free(&arena);
    return result;
}

static const char *why_unusable(struct device *device, const struct layout *layout,
                                const struct spvd_result *result)
{
    if (spvd_result_features(result) & ~device->features)
        return "the device lacks a feature that checks in this stage need";
    for (uint32_t set = 0; set < layout->set_count; set++)
        if (layout->shapes[set] && !shape_prepare(device, layout->shapes[set]))
            return "a descriptor set is too large to follow";
    return NULL;
}

struct spvd_result *shader_instrument(struct device *device, const struct layout *layout,
                                      const struct shader_source *source)
{
    uint64_t hash = source->code ? hash_bytes(source->code, source->code_size, 0) : 0;
    uint64_t identity =
        hash_bytes(source->entry_point, strlen(source->entry_point), hash + source->stage);
    const char *reason = device->unchecked_reason;
    if (!reason && layout->place == ROOT_NOWHERE)
        reason = layout->reason ? layout->reason : "the pipeline has no layout";
    if (!reason && !source->code)
        reason = "the program gives no SPIR-V";
    if (!reason && names_source(settings.skip, source, hash))
        reason = skipped;
    struct spvd_error error;
    struct spvd_result *result = reason ? NULL : ask(device, layout, source, &error);
    if (!result) {
        reason = reason ? reason : error.message;
        count_unchanged(hash_bytes(reason, strlen(reason), identity), reason);
        return NULL;
    }

    const struct spvd_site_table *table = spvd_result_sites(result);
    bool chosen = !settings.only || names_source(settings.only, source, hash) ||
                  names_result(settings.only, table);
    if (!chosen || names_result(settings.skip, table)) {
        reason = skipped;
    } else if (spvd_result_flags(result) & SPVD_RESULT_UNCHANGED) {
        struct tally *tally = summary_lock();
        if (!table_find(&counted, identity))
            count_gaps(tally, table);
        summary_unlock();
    } else if (!(reason = why_unusable(device, layout, result))) {
        if (keep(device, table, hash, source->name, layout)) {
            cover(device, table, (struct spvd_bytes){ source->code, source->code_size });
            return result;
        }
        reason = "the layer ran out of memory";
    }
    count_unchanged(identity, reason);
    spvd_result_free(result);
    return NULL;
}
