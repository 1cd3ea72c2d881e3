#include "shaders.h"

#include "client/layer/core/hash.h"
#include "client/layer/report/summary.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "client/run/settings.h"
#include "common/macros.h"
#include "common/needs.h"
#include "common/stages.h"
#include "printf_formats.h"
#include "service.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct table shaders = TABLE_INIT; /* by shader id */
static struct table counted = TABLE_INIT; /* those without one that the tally has seen */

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
            tally_add_unchecked(tally,
                                reason == left_out_reason ? UNCHECKED_LEFT_OUT : UNCHECKED_SHADERS,
                                reason, 1);
    }
    summary_unlock();
}

static void count_unchecked_sites(struct tally *tally, const struct spvd_site_table *table)
{
    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_unchecked_at(table, i)); i++)
        tally_add_unchecked(tally, UNCHECKED_ACCESSES, spvd_site_string(table, site->reason), 1);
}

static void count_unknown_states(struct tally *tally, const struct spvd_site_table *table,
                                 const struct layout *layout)
{
    const struct spvd_site *site;
    for (uint32_t i = 0; layout && (site = spvd_site_at(table, i)); i++) {
        const struct spvd_variable *variable = spvd_variable_at(table, site->variable);
        if (variable && variable->set < layout->interfaces.count &&
            layout->interfaces.at[variable->set] && layout->interfaces.at[variable->set]->opaque)
            tally_add_unchecked(
                tally, UNCHECKED_ACCESSES,
                "a set in a descriptor buffer has descriptors that cannot be recognised", 1);
    }
}

/* NULL if memory ran out. */
static const struct shader *remember(const struct spvd_site_table *table, uint64_t hash,
                                     const uint8_t *key, const char *name, bool *is_new)
{
    const struct shader *kept = shader_find(table->shader_id);
    struct shader *shader = kept ? NULL : malloc(sizeof(*shader) + table->size);
    if (shader) {
        shader->hash = hash;
        memcpy(shader->key, key, sizeof(shader->key));
        snprintf(shader->name, sizeof(shader->name), "%s", name);
        memcpy(shader->table, table, table->size);
        kept = table_add(&shaders, table->shader_id, shader);
    }
    *is_new = shader && kept == shader;
    if (!*is_new)
        free(shader);
    return kept;
}

static bool keep(struct instrumenter *instrumenter, const struct spvd_site_table *table,
                 uint64_t hash, const char *name, const struct layout *layout, const uint8_t *key)
{
    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_site_at(table, i)); i++)
        if (site->checks & spvd_checks_needing(SPVD_NEEDS_RANGES))
            instrumenter->state->ranges.are_read = true;
    bool is_new;
    const struct shader *kept = remember(table, hash, key, name, &is_new);
    if (!is_new)
        return kept;
    struct tally *tally = summary_lock();
    tally->shaders++;
    tally->instrumented++;
    tally->sites += table->sites.count;
    count_unchecked_sites(tally, table);
    count_unknown_states(tally, table, layout);
    summary_unlock();
    return true;
}

static bool has_current_block_layout(const struct spvd_site_table *table)
{
    return table->shader_layout_version == SPVD_SHADER_LAYOUT_VERSION &&
           table->shader_layout_revision >= SPVD_SHADER_LAYOUT_REVISION;
}

bool shader_adopt(struct instrumenter *instrumenter, const struct spvd_site_table *table,
                  uint64_t hash)
{
    if (!has_current_block_layout(table)) {
        count_unchecked(UNCHECKED_DETAILS, "a shader binary was refused, as an older spvd saved it",
                        1);
        return false;
    }
    instrumenter->on_shader(instrumenter->user, table, (struct spvd_bytes){ 0 });
    return keep(instrumenter, table, hash, "", NULL, (const uint8_t[SPVD_KEY_SIZE]){ 0 });
}

void shader_adopt_unchecked(const void *binary, size_t size, bool has_nothing_to_check)
{
    count_unchanged(hash_bytes(binary, size, 0),
                    has_nothing_to_check ? NULL
                                         : "the program made it from a binary that has no checks");
}

void shader_withdraw(const struct spvd_result *result, const char *reason)
{
    const struct spvd_site_table *table = spvd_result_sites(result);
    struct tally *tally = summary_lock();
    if (!table_find(&counted, table->shader_id)) {
        table_add(&counted, table->shader_id, &counted);
        tally->instrumented--;
        tally->sites -= table->sites.count;
        tally_add_unchecked(tally, UNCHECKED_SHADERS, reason, 1);
    }
    summary_unlock();
}

void shader_discard(struct shader_source *source, struct spvd_result *result, const char *reason)
{
    shader_withdraw(result, reason);
    spvd_result_free(result);
    source->outcome.is_checked = false;
    source->outcome.result_flags = 0;
}

static const char *why_unusable(struct instrumenter *instrumenter, const struct layout *layout,
                                const struct spvd_result *result)
{
    if (!has_current_block_layout(spvd_result_sites(result)))
        return "the daemon is older than the layer; `spvctl stop` ends it";
    if (spvd_result_features(result) & ~instrumenter->state->gpu->features)
        return "the device lacks a feature that checks in this stage need";
    if (!layout_interface_prepare(instrumenter->state, &layout->interfaces))
        return "a descriptor set is too large to follow";
    return NULL;
}

static const struct layout no_layout = {
    .root_offsets = { NO_ROOT_OFFSET, NO_ROOT_OFFSET, NO_ROOT_OFFSET },
    .reason = "the pipeline has no layout",
};

static uint64_t hash_of(const struct shader_source *source)
{
    return source->code ? hash_bytes(source->code, source->code_size, 0) : 0;
}

bool shader_send(struct instrumenter *instrumenter, const struct layout *layout,
                 struct shader_source *source)
{
    layout = layout ? layout : &no_layout;
    struct spvd_arena arena = CALL_ARENA;
    const struct spvd_request request = shader_make_request(instrumenter, &arena, layout, source);
    struct spvd_error error;
    const int status = shader_why_not_sent(instrumenter, layout, source, hash_of(source), &request)
                           ? SPVD_OK
                           : service_queue(request, &source->result, &error);
    spvd_arena_free(&arena);
    /* Any other failure may not befall a call that waits. */
    if (status == SPVD_ERROR_MODULE || status == SPVD_ERROR_LAYOUT || status == SPVD_ERROR_INTERNAL)
        source->refusal = strdup(error.message);
    return status != SPVD_ERROR_PENDING && status != SPVD_ERROR_TIMEOUT &&
           status != SPVD_ERROR_LIMIT;
}

void shader_source_release(struct shader_source *source)
{
    spvd_result_free(source->result);
    free(source->refusal);
    source->result = NULL;
    source->refusal = NULL;
}

struct spvd_result *shader_instrument(struct instrumenter *instrumenter,
                                      const struct layout *layout, struct shader_source *source)
{
    uint64_t hash = hash_of(source);
    uint64_t identity =
        hash_bytes(source->entry_point, strlen(source->entry_point), hash + source->stage);
    layout = layout ? layout : &no_layout;
    struct spvd_arena arena = CALL_ARENA;
    struct spvd_error error;
    struct spvd_result *result = source->result;
    const char *reason = source->refusal;
    source->result = NULL;
    if (!result && !reason) {
        const struct spvd_request request =
            shader_make_request(instrumenter, &arena, layout, source);
        reason = shader_why_not_sent(instrumenter, layout, source, hash, &request);
        result = reason ? NULL : service_instrument(&request, &error);
    }
    spvd_arena_free(&arena);
    if (!result) {
        reason = reason ? reason : error.message;
        count_unchanged(hash_bytes(reason, strlen(reason), identity), reason);
        return NULL;
    }

    const struct spvd_site_table *table = spvd_result_sites(result);
    if (table->header_size >= offsetof(struct spvd_site_table, inputs) + sizeof(table->inputs))
        source->outcome.inputs = table->inputs;
    if (spvd_result_flags(result) & SPVD_RESULT_READS_ROOT_BYTES) {
        reason = "it may read the last 8 bytes of push data";
    } else if (spvd_result_flags(result) & SPVD_RESULT_UNCHANGED) {
        source->outcome.result_flags = spvd_result_flags(result);
        source->outcome.is_checked = true;
        struct tally *tally = summary_lock();
        if (!table_find(&counted, identity))
            count_unchecked_sites(tally, table);
        summary_unlock();
    } else if (!(reason = why_unusable(instrumenter, layout, result))) {
        const bool is_new = !shader_find(table->shader_id);
        if (keep(instrumenter, table, hash, source->name, layout, spvd_result_key(result))) {
            const struct shader *kept = shader_find(table->shader_id);
            const struct finding finding = { .report.stage = spvd_stage_model(
                                                 (unsigned)__builtin_ctz(source->stage)),
                                             .module_hash = hash,
                                             .module_name = kept->name };
            if (is_new)
                report_bad_formats(instrumenter->messengers, &finding, shader_table(kept));
            instrumenter->on_shader(instrumenter->user, table,
                                    (struct spvd_bytes){ source->code, source->code_size });
            source->outcome.result_flags = spvd_result_flags(result);
            source->outcome.is_checked = true;
            return result;
        }
        reason = "the layer ran out of memory";
    }
    count_unchanged(identity, reason);
    spvd_result_free(result);
    return NULL;
}

bool shader_has_table(const struct shader *shader, const struct spvd_site_table *table)
{
    return shader && shader_table(shader)->size == table->size &&
           memcmp(shader->table, table, table->size) == 0;
}

static bool has_kept_table(const struct spvd_site_table *table)
{
    return shader_has_table(shader_find(table->shader_id), table);
}

static struct spvd_result *ask_again(struct instrumenter *instrumenter, const struct layout *layout,
                                     const struct shader_source *source)
{
    struct spvd_arena arena = CALL_ARENA;
    struct spvd_error error;
    const struct spvd_request request = shader_make_request(instrumenter, &arena, layout, source);
    struct spvd_result *result = request.bindings ? service_instrument(&request, &error) : NULL;
    spvd_arena_free(&arena);
    return result;
}

static int compare_words(const void *a, const void *b)
{
    const uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;
    return (one > other) - (one < other);
}

/* The summary covers what this leaves out only if one build has made both. */
static bool leaves_out_only_provable(const struct spvd_site_table *full,
                                     const struct spvd_site_table *lean)
{
    uint32_t *kept = calloc((size_t)lean->sites.count + 1, sizeof(*kept));
    for (uint32_t i = 0; kept && i < lean->sites.count; i++)
        kept[i] = spvd_site_at(lean, i)->word_offset;
    bool has_all = kept;
    if (kept)
        qsort(kept, lean->sites.count, sizeof(*kept), compare_words);
    const struct spvd_site *site;
    for (uint32_t i = 0; has_all && (site = spvd_site_at(full, i)); i++)
        has_all =
            site->flags & SPVD_SITE_PROVABLE ||
            bsearch(&site->word_offset, kept, lean->sites.count, sizeof(*kept), compare_words);
    free(kept);
    return has_all;
}

struct spvd_result *shader_instrument_lean(struct instrumenter *instrumenter,
                                           const struct layout *layout,
                                           struct shader_source *source,
                                           const struct spvd_result *full)
{
    struct spvd_result *result = ask_again(instrumenter, layout, source);
    const struct spvd_site_table *table = result ? spvd_result_sites(result) : NULL;
    bool is_new;
    if (table && !why_unusable(instrumenter, layout, result) &&
        leaves_out_only_provable(spvd_result_sites(full), table) &&
        shader_has_table(
            remember(table, hash_of(source), spvd_result_key(result), source->name, &is_new),
            table))
        return result;
    spvd_result_free(result);
    return NULL;
}

struct spvd_result *shader_instrument_variant(struct instrumenter *instrumenter,
                                              const struct layout *layout,
                                              struct shader_source *source)
{
    struct spvd_result *result = source->result;
    source->result = NULL;
    if (!result && !source->refusal)
        result = ask_again(instrumenter, layout, source);
    if (result && !why_unusable(instrumenter, layout, result) &&
        (source->flags & SPVD_REQUEST_NO_REPORTS || has_kept_table(spvd_result_sites(result))))
        return result;
    spvd_result_free(result);
    return NULL;
}
