#include <stdlib.h>
#include <string.h>

#include "client/lib/shim/decode.h"
#include "common/macros.h"

/* Keeps every offset that a shader computes, and the number of reports, within 31 bits. */
#define MAX_OUTPUT_SIZE ((size_t)1 << 30)
#define LOG_RECORD_WORDS ((uint32_t)(sizeof(struct spvd_log_record) / sizeof(uint32_t)))
#define DEFAULT_MAX_FAULT_SLOTS 4096
/* The struct of version 0.1. Whoever reads a later field must see that struct_size covers it. */
#define LEAST_DECODER_SIZE (offsetof(struct spvd_decoder, report) + sizeof(void (*)(void)))

struct output_drain {
    const struct spvd_decoder *decoder;
    int reports;
    uint64_t dropped;
    bool lost_faults;
};

static uint64_t size_needed(uint64_t fault_slots, uint64_t log_words)
{
    return sizeof(struct spvd_output) + fault_slots * sizeof(struct spvd_fault_record) +
           log_words * sizeof(uint32_t);
}

static bool can_be_output(const void *memory, size_t size)
{
    return memory && (uintptr_t)memory % sizeof(uint32_t) == 0 && size >= size_needed(1, 0);
}

int spvd_output_init(void *memory, size_t size, uint32_t fault_slots)
{
    if (!can_be_output(memory, size))
        return SPVD_ERROR_ARGUMENT;
    size = MIN(size, MAX_OUTPUT_SIZE);

    uint64_t slots = 1;
    while (slots < fault_slots)
        slots *= 2;
    while (fault_slots == 0 && slots < DEFAULT_MAX_FAULT_SLOTS &&
           2 * slots * sizeof(struct spvd_fault_record) <= size / 4)
        slots *= 2;
    if (size_needed(slots, 0) > size)
        return SPVD_ERROR_ARGUMENT;

    uint64_t spare_slots = fault_slots == 0 ? slots / 2 : 0;
    uint64_t log_words = (size - size_needed(slots + spare_slots, 0)) / sizeof(uint32_t);
    memset(memory, 0, size);
    *(struct spvd_output *)memory = (struct spvd_output){
        .fault_slots = (uint32_t)slots,
        .log_words = (uint32_t)log_words,
        .spare_slots = (uint32_t)spare_slots,
        .spare_start =
            spare_slots ? (uint32_t)(size_needed(slots, log_words) / sizeof(uint32_t)) : 0,
    };
    return SPVD_OK;
}

static bool tally(struct output_drain *drain, int reports)
{
    drain->reports += reports;
    drain->dropped += reports == 0;
    return reports > 0;
}

static int compare_faults(const void *a, const void *b)
{
    const struct spvd_fault_record *left = a, *right = b;
    const uint32_t keys[][2] = {
        { left->source.command, right->source.command },
        { left->source.stage, right->source.stage },
        { left->source.shader[0], right->source.shader[0] },
        { left->source.item, right->source.item },
        { left->values[SPVD_VALUE_STATE], right->values[SPVD_VALUE_STATE] },
        { left->values[SPVD_VALUE_INDEX], right->values[SPVD_VALUE_INDEX] },
    };
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Returns how many it found, which is at most wanted. */
static uint32_t drain_faults(struct output_drain *drain, struct spvd_fault_record *slots,
                             uint32_t slot_count, uint32_t wanted, bool are_spare)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < slot_count && found < wanted; i++) {
        if (slots[i].tag == 0)
            continue;
        struct spvd_fault_record record = slots[i];
        slots[i] = (struct spvd_fault_record){ 0 };
        slots[found++] = record;
    }
    /* A first fault often causes the later ones, so give them in the program's order. */
    qsort(slots, found, sizeof(*slots), compare_faults);
    for (uint32_t i = 0; i < found; i++)
        drain->lost_faults |=
            !tally(drain, shim_decode_fault(drain->decoder, &slots[i], are_spare));
    memset(slots, 0, found * sizeof(*slots));
    return found;
}

static void drain_log_record(struct output_drain *drain, const uint32_t *words, uint32_t length)
{
    uint32_t kind = words[0] >> SPVD_LOG_KIND_SHIFT;
    if (kind != SPVD_LOG_PRINTF && kind != SPVD_LOG_USE)
        return;
    if (length < LOG_RECORD_WORDS) {
        drain->dropped++;
        return;
    }
    struct spvd_log_record record;
    memcpy(&record, words, sizeof(record));
    tally(drain,
          (kind == SPVD_LOG_USE ? shim_decode_use : shim_decode_printf)(
              drain->decoder, &record.source, words + LOG_RECORD_WORDS, length - LOG_RECORD_WORDS));
}

static void drain_log(struct output_drain *drain, const struct spvd_output *header, uint32_t *log)
{
    uint32_t used = MIN(header->log_used, header->log_words);
    for (uint32_t at = 0; at < used && log[at] != 0;) {
        uint32_t length = log[at] & ((1u << SPVD_LOG_KIND_SHIFT) - 1);
        if (length == 0 || length > used - at) {
            drain->dropped++;
            break;
        }
        drain_log_record(drain, log + at, length);
        at += length;
    }
    memset(log, 0, used * sizeof(*log));
}

static bool is_intact(const struct spvd_output *header, size_t size)
{
    uint64_t end = size_needed(header->fault_slots, header->log_words);
    if (header->spare_slots) {
        uint64_t spare_start = (uint64_t)header->spare_start * sizeof(uint32_t);
        if (spare_start < end)
            return false;
        end = spare_start + (uint64_t)header->spare_slots * sizeof(struct spvd_fault_record);
    }
    return header->fault_slots != 0 && (header->fault_slots & (header->fault_slots - 1)) == 0 &&
           (header->spare_slots & (header->spare_slots - 1)) == 0 &&
           end <= MIN(size, MAX_OUTPUT_SIZE);
}

int spvd_output_drain(void *memory, size_t size, const struct spvd_decoder *decoder)
{
    if (!can_be_output(memory, size) || !decoder || decoder->struct_size < LEAST_DECODER_SIZE ||
        !decoder->find_table || !decoder->report)
        return SPVD_ERROR_ARGUMENT;

    struct spvd_output *output = memory;
    const struct spvd_output header = *output;
    struct output_drain drain = {
        .decoder = decoder,
        .dropped = header.dropped,
        .lost_faults = header.dropped > header.log_dropped,
    };
    struct spvd_report dropped = { .struct_size = sizeof(dropped), .kind = SPVD_REPORT_DROPPED };

    if (!is_intact(&header, size)) {
        spvd_output_init(memory, size, 0);
        drain.dropped = 1;
        drain.lost_faults = true;
        dropped.text = "a stray write damaged the buffer that holds them";
    } else if (header.faults || header.log_used || header.dropped) {
        struct spvd_fault_record *slots = (struct spvd_fault_record *)(output + 1);
        uint32_t found = drain_faults(&drain, slots, header.fault_slots, header.faults, false);
        if (header.spare_slots)
            drain_faults(&drain, (void *)((uint32_t *)memory + header.spare_start),
                         header.spare_slots, header.faults - found, true);
        drain_log(&drain, &header, (uint32_t *)(slots + header.fault_slots));
        output->faults = output->log_used = output->dropped = output->log_dropped = 0;
    }

    if (drain.dropped > 0) {
        if (!dropped.text && !header.dropped)
            dropped.text = "their shader or their check is not known";
        dropped.count = drain.dropped;
        dropped.severity = drain.lost_faults ? SPVD_SEVERITY_ERROR : SPVD_SEVERITY_WARNING;
        decoder->report(decoder->user, &dropped);
        drain.reports++;
    }
    return drain.reports;
}
