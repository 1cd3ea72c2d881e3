#include "tally.h"

#include "client/lib/shim/writer.h"
#include "common/error.h"
#include "report_file.h"
#include "say.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough for every reason with every character escaped. */
#define SUMMARY_SIZE ((size_t)64 << 10)

static const struct unit_name {
    const char *one, *many;
} unit_names[UNCHECKED_UNITS] = {
    [UNCHECKED_SHADERS] = { "shader", "shaders" },
    [UNCHECKED_LEFT_OUT] = { "shader", "shaders" },
    [UNCHECKED_COMMANDS] = { "command", "commands" },
    [UNCHECKED_ACCESSES] = { "access", "accesses" },
    [UNCHECKED_DETAILS] = { "detail", "details" },
};

static const struct unit_name *unit_of(const struct unchecked_reason *entry)
{
    return &unit_names[entry->unit < UNCHECKED_UNITS ? entry->unit : UNCHECKED_DETAILS];
}

void tally_add_unchecked(struct tally *tally, enum unchecked_unit unit, const char *reason,
                         uint64_t count)
{
    struct unchecked_reason wanted = { .unit = unit };
    snprintf(wanted.reason, sizeof(wanted.reason), "%.*s", (int)sizeof(wanted.reason) - 1, reason);
    spvd_make_printable(wanted.reason);
    tally->unchecked += count;
    /* Each unit keeps one row for whatever finds no other. */
    struct unchecked_reason *entry = tally->reasons,
                            *overflow = &tally->reasons[TALLY_REASONS - UNCHECKED_UNITS];
    while (entry < overflow && entry->count > 0 &&
           (entry->unit != unit || strcmp(entry->reason, wanted.reason) != 0))
        entry++;
    if (entry == overflow) {
        entry += unit;
        snprintf(wanted.reason, sizeof(wanted.reason), "other reasons");
    }
    wanted.count = entry->count + count;
    *entry = wanted;
}

void tally_merge(struct tally *total, const struct tally *part)
{
    total->shaders += part->shaders;
    total->faults += part->faults;
    total->lost_faults += part->lost_faults;
    total->unread_submissions += part->unread_submissions;
    total->report_error = total->report_error ? total->report_error : part->report_error;
    for (const struct unchecked_reason *entry = part->reasons;
         entry < part->reasons + TALLY_REASONS; entry++)
        if (entry->count > 0 && entry->unit < UNCHECKED_UNITS)
            tally_add_unchecked(total, entry->unit, entry->reason, entry->count);
}

static void put_count(struct shim_writer *out, uint64_t count, const char *one, const char *many)
{
    shim_put_format(out, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

/* Another process wrote it, and may have died before its zero. */
static void put_reason(struct shim_writer *out, const struct unchecked_reason *entry)
{
    shim_put_escaped_bytes(out, entry->reason, strnlen(entry->reason, sizeof(entry->reason)));
}

static void put_text(struct shim_writer *out, const struct tally *tally)
{
    shim_put(out, "spvd: ");
    put_count(out, tally->faults, "fault", "faults");
    if (tally->failures > tally->faults)
        shim_put_format(out, " (%" PRIu64 " times in all)", tally->failures);
    if (tally->warnings) {
        shim_put(out, ", ");
        put_count(out, tally->warnings, "warning", "warnings");
    }
    if (tally->suppressed)
        shim_put_format(out, ", %" PRIu64 " suppressed", tally->suppressed);
    if (tally->dropped)
        shim_put_format(out, ", %" PRIu64 " records dropped", tally->dropped);
    shim_put_format(out, "; %" PRIu64 " of ", tally->instrumented);
    put_count(out, tally->shaders, "shader instrumented, ", "shaders instrumented, ");
    put_count(out, tally->sites, "site", "sites");
    shim_put_format(out, ", %" PRIu64 " unchecked", tally->unchecked);
    const char *separator = " (";
    for (const struct unchecked_reason *entry = tally->reasons;
         entry < tally->reasons + TALLY_REASONS; entry++) {
        if (entry->count == 0)
            continue;
        shim_put(out, separator);
        put_count(out, entry->count, unit_of(entry)->one, unit_of(entry)->many);
        shim_put(out, ": ");
        put_reason(out, entry);
        separator = "; ";
    }
    shim_put(out, tally->unchecked ? ")\n" : "\n");
    if (tally->robust) {
        shim_put(out, "spvd: ");
        put_count(out, tally->robust, "instruction", "instructions");
        shim_put(out, " went out of bounds under robust access; --robust-faults shows where\n");
    }
}

static void put_json(struct shim_writer *out, const struct tally *tally)
{
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {
        { "shaders", tally->shaders },
        { "instrumented", tally->instrumented },
        { "sites", tally->sites },
        { "unchecked", tally->unchecked },
        { "faults", tally->faults },
        { "failures", tally->failures },
        { "robust_accesses", tally->robust },
        { "suppressed", tally->suppressed },
        { "dropped", tally->dropped },
        { "warnings", tally->warnings },
        { "lost_faults", tally->lost_faults },
        { "unread_submissions", tally->unread_submissions },
        { "pid", tally->pid },
    };
    shim_put(out, "{\"kind\":\"summary\"");
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        shim_put_format(out, ",\"%s\":%" PRIu64, numbers[i].key, numbers[i].value);
    shim_put(out, ",\"reasons\":[");
    const char *separator = "";
    for (const struct unchecked_reason *entry = tally->reasons;
         entry < tally->reasons + TALLY_REASONS; entry++) {
        if (entry->count == 0)
            continue;
        shim_put_format(out, "%s{\"%s\":%" PRIu64 ",\"reason\":\"", separator, unit_of(entry)->many,
                        entry->count);
        put_reason(out, entry);
        shim_put(out, "\"}");
        separator = ",";
    }
    shim_put(out, "]}\n");
}

/* Each in one write, so that the lines of several processes do not mix. */
void tally_write(struct tally *tally)
{
    tally->written = 1;
    char *buffer = malloc(SUMMARY_SIZE);
    if (!buffer)
        return;
    struct shim_writer text = { buffer, SUMMARY_SIZE, 0, SHIM_ESCAPE_TERMINAL };
    put_text(&text, tally);
    say_text(buffer, shim_finish(&text));
    struct shim_writer json = { buffer, SUMMARY_SIZE, 0, SHIM_ESCAPE_JSON };
    put_json(&json, tally);
    report_file_write(buffer, shim_finish(&json));
    free(buffer);
}
