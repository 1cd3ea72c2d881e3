#include "outputs.h"

#include "client/layer/core/hash.h"
#include "client/run/settings.h"
#include "client/run/suppressions.h"
#include "common/macros.h"

#include <spvd/shim.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_SLOTS = 64,
    AMPLE_SLOTS = 4096,
    MOST_SLOTS = 1 << 20,
    MOST_SPARE_SLOTS = 1 << 16,
    MOST_EXTRA_ORDER = 6,
    LEAST_LOG_SIZE = 8192,
    /* Until outputs take this much, each is ample and stays with its command buffer. */
    PLENTY = 32 << 20,
    /* Each time that those in use take the room of this many full logs, a new log gets a quarter.
     */
    LOGS_A_STEP = 64,
};

/* Outputs of one layout. A block never goes to another class, so no cache holds a stale header. */
struct output_class {
    struct output_class *next;
    struct spvd_output header;
    TAILQ_HEAD(, output) free;
};

static uint32_t slots_for(uint64_t wanted, uint32_t most)
{
    uint32_t slots = LEAST_SLOTS;
    while (slots < wanted && slots < most)
        slots *= 2;
    return slots;
}

static size_t size_of(const struct spvd_output *header)
{
    return (size_t)header->spare_start * sizeof(uint32_t) +
           header->spare_slots * sizeof(struct spvd_fault_record);
}

/* Every site has room among the spare slots, so no number of other faults can crowd it out. */
static struct spvd_output lay_out(const struct outputs *outputs, struct output_need need)
{
    uint64_t slots = MAX(2 * (uint64_t)need.faults, outputs->size < PLENTY ? AMPLE_SLOTS : 0);
    size_t log_size = need.log ? outputs->log_size : 0;
    for (size_t step = outputs->size_in_use / LOGS_A_STEP / MAX(outputs->log_size, LEAST_LOG_SIZE);
         step > 0 && log_size / 4 >= LEAST_LOG_SIZE; step--)
        log_size /= 4;
    struct spvd_output header = {
        .fault_slots = slots_for(MAX(slots, LEAST_SLOTS) << outputs->extra_order, MOST_SLOTS),
        .log_words = (uint32_t)(align_up(log_size, SPVD_BLOCK_ALIGNMENT) / sizeof(uint32_t)),
        .spare_slots = slots_for(2 * (uint64_t)need.sites, MOST_SPARE_SLOTS),
    };
    memcpy(header.print_at, settings.print_at, sizeof(header.print_at));
    size_t log_start = sizeof(header) + header.fault_slots * sizeof(struct spvd_fault_record);
    header.spare_start = (uint32_t)(log_start / sizeof(uint32_t)) + header.log_words;
    return header;
}

static bool is_enough(const struct spvd_output *header, const struct spvd_output *wanted)
{
    return header->fault_slots >= wanted->fault_slots && header->log_words >= wanted->log_words &&
           header->spare_slots >= wanted->spare_slots;
}

static struct output_class *find_class(struct outputs *outputs, const struct spvd_output *header)
{
    struct output_class *class = outputs->classes;
    while (class && memcmp(&class->header, header, sizeof(*header)) != 0)
        class = class->next;
    if (!class && (class = malloc(sizeof(*class)))) {
        *class = (struct output_class){ .next = outputs->classes, .header = *header };
        TAILQ_INIT(&class->free);
        outputs->classes = class;
    }
    return class;
}

static struct output *add_output(struct outputs *outputs, const struct spvd_output *header)
{
    size_t size = size_of(header);
    struct output_class *class = find_class(outputs, header);
    struct output *output = class ? malloc(sizeof(*output)) : NULL;
    struct block *block = output ? heap_alloc(outputs->heap, size) : NULL;
    if (!block) {
        free(output);
        return NULL;
    }
    memset(block->bytes, 0, size);
    *output = (struct output){ .next_made = outputs->made, .class = class, block, size };
    outputs->made = output;
    outputs->size += size;
    outputs->size_in_use += size;
    outputs_give_back(outputs, output);
    return output;
}

static struct output *find_free(const struct outputs *outputs, const struct spvd_output *wanted)
{
    struct output *best = NULL;
    for (const struct output_class *class = outputs->classes; class; class = class->next) {
        struct output *output = TAILQ_FIRST(&class->free);
        if (output && is_enough(&class->header, wanted) && (!best || output->size < best->size))
            best = output;
    }
    return best;
}

struct output *outputs_take(struct outputs *outputs, struct output_need need, const void *owner,
                            struct output *last)
{
    const struct spvd_output wanted = lay_out(outputs, need);
    struct output *output = NULL;
    if (last && last->users == 0 && is_enough(&last->class->header, &wanted))
        output = last;
    else if (last || outputs->size >= PLENTY)
        output = find_free(outputs, &wanted);
    if (!output && !(output = add_output(outputs, &wanted)))
        output = find_free(outputs, &wanted);
    if (output) {
        TAILQ_REMOVE(&output->class->free, output, link);
        output->owner = owner;
        outputs->size_in_use += output->size;
    }
    return output;
}

void outputs_give_back(struct outputs *outputs, struct output *output)
{
    outputs->size_in_use -= output->size;
    /* A stray write may have changed the header. */
    memcpy(output->block->bytes, &output->class->header, sizeof(struct spvd_output));
    output->successor = NULL;
    output->last_hash = output->reported_hash = output->log_reported = 0;
    TAILQ_INSERT_TAIL(&output->class->free, output, link);
}

void outputs_grow(struct outputs *outputs)
{
    outputs->extra_order = MIN(outputs->extra_order + 1, MOST_EXTRA_ORDER);
}

bool output_has_records(const struct output *output)
{
    const volatile struct spvd_output *header = (void *)output->block->bytes;
    return header->faults || header->log_used || header->dropped;
}

static uint64_t hash_faults(const void *table, uint32_t slots, uint64_t hash, uint32_t *taken)
{
    const struct spvd_fault_record *record = table;
    for (const struct spvd_fault_record *end = record + slots; record < end; record++) {
        if (record->tag == 0)
            continue;
        hash = hash_bytes(record, offsetof(struct spvd_fault_record, count), hash);
        ++*taken;
    }
    return hash;
}

void *output_copy_if_settled(const struct outputs *outputs, struct output *output)
{
    bool is_due = output->last_look != outputs->look && output_has_records(output);
    struct spvd_output *copy = is_due ? malloc(output->size) : NULL;
    if (!copy)
        return NULL;
    output->last_look = outputs->look;
    memcpy(copy, output->block->bytes, output->size);
    const struct spvd_output *layout = &output->class->header;
    const uint32_t *spare = (uint32_t *)copy + layout->spare_start;
    uint32_t taken = 0;
    uint64_t hash = hash_bytes(spare - layout->log_words,
                               MIN(copy->log_used, layout->log_words) * sizeof(uint32_t), 0);
    hash = hash_faults(copy + 1, layout->fault_slots, hash, &taken);
    hash = hash_faults(spare, layout->spare_slots, hash, &taken);
    bool is_settled = hash == output->last_hash && taken == copy->faults;
    output->last_hash = hash;
    if (!is_settled || hash == output->reported_hash) {
        free(copy);
        return NULL;
    }
    output->reported_hash = hash;
    return copy;
}

bool outputs_init(struct outputs *outputs, struct heap *heap, size_t log_size)
{
    *outputs = (struct outputs){ .heap = heap,
                                 .log_size = log_size,
                                 .rules_name_commands = suppressions_name_commands() };
    outputs->nowhere = heap_alloc(heap, LARGEST_ALIGNMENT);
    return outputs->nowhere && spvd_output_init(outputs->nowhere->bytes, LARGEST_ALIGNMENT, 1) == 0;
}

void outputs_finish(struct outputs *outputs)
{
    for (struct output *output = outputs->made, *next; output; output = next) {
        next = output->next_made;
        free(output);
    }
    for (struct output_class *class = outputs->classes, *next; class; class = next) {
        next = class->next;
        free(class);
    }
}
