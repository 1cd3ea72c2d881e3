#include "coverage.h"

#include "client/layer/core/lock.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "client/run/say.h"
#include "client/run/settings.h"
#include "common/clock.h"
#include "lcov.h"
#include "lines.h"

#include <stdlib.h>
#include <string.h>

/* Reading device memory is slow, so a save is followed by a pause of many times its length. */
enum { FIRST_SLOTS = 4, LEAST_PAUSE_MS = 1000, PAUSE_FACTOR = 50 };

struct covered {
    struct covered *next;
    struct block *counters;
    uint32_t counter_count;
    bool in_file;
    uint64_t *saved, *latest; /* copies of the counters */
    struct spvd_buffer lines; /* struct counted_line */
    struct spvd_arena arena;
};

static uint32_t find_slot(const struct spvd_counter_entry *entries, uint32_t slots, uint64_t id)
{
    uint32_t slot = (uint32_t)id & (slots - 1);
    while (entries[slot].counters && entries[slot].shader_id != id)
        slot = (slot + 1) & (slots - 1);
    return slot;
}

static struct spvd_counter_entry *mapped_entries(const struct block *table)
{
    return (struct spvd_counter_entry *)(void *)(table->bytes + sizeof(struct spvd_counter_table));
}

static bool grow_table(struct coverage *coverage)
{
    struct spvd_counter_table header = { .slots = MAX(2 * coverage->slots, FIRST_SLOTS) };
    size_t size = header.slots * sizeof(struct spvd_counter_entry);
    struct spvd_counter_entry *entries = calloc(header.slots, sizeof(*entries));
    struct block *table = entries ? heap_alloc(coverage->inputs, sizeof(header) + size) : NULL;
    if (!table) {
        free(entries);
        return false;
    }
    for (uint32_t i = 0; i < coverage->slots; i++)
        if (coverage->entries[i].counters)
            entries[find_slot(entries, header.slots, coverage->entries[i].shader_id)] =
                coverage->entries[i];
    memcpy(table->bytes, &header, sizeof(header));
    memcpy(mapped_entries(table), entries, size);
    free(coverage->entries);
    coverage->entries = entries;
    coverage->slots = header.slots;
    coverage->table = table;
    coverage->table_address = table->address;
    return true;
}

bool coverage_start(struct coverage *coverage, struct heap *inputs)
{
    coverage->inputs = inputs;
    return grow_table(coverage);
}

static void free_covered(struct covered *shader)
{
    spvd_buffer_free(&shader->lines);
    spvd_arena_free(&shader->arena);
    free(shader);
}

void coverage_finish(struct coverage *coverage)
{
    for (struct covered *shader = coverage->shaders, *next; shader; shader = next) {
        next = shader->next;
        free_covered(shader);
    }
    free(coverage->entries);
}

static struct covered *new_covered(struct coverage *coverage, const struct spvd_site_table *table,
                                   struct spvd_bytes code)
{
    struct covered *shader = malloc(sizeof(*shader));
    if (!shader)
        return NULL;
    uint32_t count = table->counter_count;
    *shader = (struct covered){ .counter_count = count, .arena = CALL_ARENA };
    shader->saved = spvd_arena_zalloc(&shader->arena, count, sizeof(uint64_t));
    shader->latest = spvd_arena_zalloc(&shader->arena, count, sizeof(uint64_t));
    if (shader->saved && shader->latest &&
        list_counted_lines(table, code, &shader->arena, &shader->lines))
        shader->counters = heap_alloc(coverage->inputs, count * sizeof(uint64_t));
    if (!shader->counters) {
        free_covered(shader);
        return NULL;
    }
    memset(shader->counters->bytes, 0, count * sizeof(uint64_t));
    return shader;
}

static bool add_shader(struct coverage *coverage, const struct spvd_site_table *table,
                       struct spvd_bytes code)
{
    if (2 * coverage->shader_count >= coverage->slots && !grow_table(coverage))
        return false;
    uint32_t slot = find_slot(coverage->entries, coverage->slots, table->shader_id);
    if (coverage->entries[slot].counters)
        return true;
    struct covered *shader = new_covered(coverage, table, code);
    if (!shader)
        return false;
    shader->next = coverage->shaders;
    coverage->shaders = shader;
    coverage->shader_count++;
    /* Running shaders look for other ids, all of which lie before this free slot. */
    mapped_entries(coverage->table)[slot] = coverage->entries[slot] =
        (struct spvd_counter_entry){ table->shader_id, shader->counters->address };
    return true;
}

void coverage_add(void *coverage, const struct spvd_site_table *table, struct spvd_bytes code)
{
    struct coverage *own = coverage;
    if (!settings.coverage_path || table->counter_count == 0 || !own->inputs)
        return;
    pthread_mutex_lock(&own->lock);
    if (!add_shader(own, table, code))
        count_unchecked(UNCHECKED_SHADERS, "its coverage has no text to be shown in", 1);
    pthread_mutex_unlock(&own->lock);
}

/* A line has run as often as the most frequent of its blocks. */
static void gather_added(struct covered *shader, struct spvd_buffer *added)
{
    memcpy(shader->latest, shader->counters->bytes, shader->counter_count * sizeof(uint64_t));
    /* A running shader may be between the two halves of a counter. */
    for (uint32_t i = 0; i < shader->counter_count; i++)
        shader->latest[i] = MAX(shader->latest[i], shader->saved[i]);

    const struct counted_line *row = (const void *)shader->lines.data;
    const struct counted_line *end = row + shader->lines.size / sizeof(*row);
    while (row < end) {
        struct line_count line = { row->path, row->line, 0 };
        uint64_t saved = 0;
        for (; row < end && row->path == line.path && row->line == line.line; row++) {
            line.count = MAX(line.count, shader->latest[row->counter]);
            saved = MAX(saved, shader->saved[row->counter]);
        }
        line.count -= saved;
        if (line.count > 0 || !shader->in_file)
            spvd_buffer_append(added, &line, sizeof(line));
    }
}

static void save(struct coverage *coverage)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    uint64_t start_ms = spvd_now_ms();
    struct spvd_buffer added = { 0 };
    for (struct covered *shader = coverage->shaders; shader; shader = shader->next)
        gather_added(shader, &added);
    int code = added.size > 0 || added.failed ? lcov_add(settings.coverage_path, &added) : 0;
    spvd_buffer_free(&added);
    if (code != 0 && !atomic_flag_test_and_set(&told))
        say("cannot write %s: %s", settings.coverage_path, strerror(code));
    for (struct covered *shader = coverage->shaders; code == 0 && shader; shader = shader->next) {
        memcpy(shader->saved, shader->latest, shader->counter_count * sizeof(uint64_t));
        shader->in_file = true;
    }
    uint64_t end_ms = spvd_now_ms();
    coverage->next_save_ms = end_ms + MAX(LEAST_PAUSE_MS, PAUSE_FACTOR * (end_ms - start_ms));
}

void coverage_save(struct coverage *coverage)
{
    if (!settings.coverage_path || !lock_soon(&coverage->lock))
        return;
    save(coverage);
    pthread_mutex_unlock(&coverage->lock);
}

bool coverage_save_if_due(struct coverage *coverage)
{
    if (!settings.coverage_path)
        return true;
    if (spvd_now_ms() < coverage->next_save_ms || pthread_mutex_trylock(&coverage->lock) != 0)
        return false;
    save(coverage);
    pthread_mutex_unlock(&coverage->lock);
    return true;
}
