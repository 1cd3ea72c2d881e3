#include "tally.h"

#include "client/lib/shim/json.h"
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
    total->ran_checked += part->ran_checked;
    total->ran_skipped += part->ran_skipped;
    total->faults += part->faults;
    total->lost_faults += part->lost_faults;
    total->unread_submissions += part->unread_submissions;
    total->lacks_named_pass |= part->lacks_named_pass;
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
static struct unchecked_reason read_reason(const struct tally *tally, size_t at)
{
    struct unchecked_reason entry = tally->reasons[at];
    entry.reason[sizeof(entry.reason) - 1] = '\0';
    return entry;
}

static void put_coverage(struct shim_writer *out, struct command_counts counts)
{
    if (counts.sampled_out == 0 || counts.sampled_out > counts.commands)
        return;
    const uint64_t covered = counts.commands - counts.sampled_out;
    shim_put_format(out, "spvd: the budget covered %" PRIu64 " of ", covered);
    put_count(out, counts.commands, "command", "commands");
    const uint64_t thousandths = (uint64_t)(1000.0 * (double)covered / (double)counts.commands);
    shim_put_format(out, " (%" PRIu64 ".%" PRIu64 "%%), %" PRIu64 " of them by proof\n",
                    thousandths / 10, thousandths % 10, counts.proved);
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
    for (size_t i = 0; i < TALLY_REASONS; i++) {
        const struct unchecked_reason entry = read_reason(tally, i);
        if (entry.count == 0)
            continue;
        shim_put(out, separator);
        put_count(out, entry.count, unit_of(&entry)->one, unit_of(&entry)->many);
        shim_put(out, ": ");
        shim_put_escaped(out, entry.reason);
        separator = "; ";
    }
    shim_put(out, tally->unchecked ? ")\n" : "\n");
    put_coverage(out, tally->counts);
    if (tally->robust) {
        shim_put(out, "spvd: ");
        put_count(out, tally->robust, "instruction", "instructions");
        shim_put(out, " went out of bounds under robust access; --robust-faults shows where\n");
    }
}

static void put_json(struct shim_object *object, const struct tally *tally)
{
    shim_json_string(object, "kind", "summary");
    shim_json_number(object, "shaders", (int64_t)tally->shaders);
    shim_json_number(object, "instrumented", (int64_t)tally->instrumented);
    shim_json_number(object, "sites", (int64_t)tally->sites);
    shim_json_number(object, "unchecked", (int64_t)tally->unchecked);
    shim_json_number(object, "faults", (int64_t)tally->faults);
    shim_json_number(object, "failures", (int64_t)tally->failures);
    shim_json_number(object, "robust_accesses", (int64_t)tally->robust);
    shim_json_number(object, "suppressed", (int64_t)tally->suppressed);
    shim_json_number(object, "dropped", (int64_t)tally->dropped);
    shim_json_number(object, "warnings", (int64_t)tally->warnings);
    shim_json_number(object, "lost_faults", (int64_t)tally->lost_faults);
    shim_json_number(object, "unread_submissions", (int64_t)tally->unread_submissions);
    shim_json_number(object, "commands", (int64_t)tally->counts.commands);
    shim_json_number(object, "proved", (int64_t)tally->counts.proved);
    shim_json_number(object, "sampled_out", (int64_t)tally->counts.sampled_out);
    shim_json_number(object, "pid", tally->pid);
    shim_json_key(object, "reasons");
    shim_put(&object->out, "[");
    for (size_t i = 0, written = 0; i < TALLY_REASONS; i++) {
        const struct unchecked_reason entry = read_reason(tally, i);
        if (entry.count == 0)
            continue;
        shim_put(&object->out, written++ ? "," : "");
        struct shim_object inner = { .out = object->out };
        shim_json_number(&inner, unit_of(&entry)->many, (int64_t)entry.count);
        shim_json_string(&inner, "reason", entry.reason);
        object->out = inner.out;
        shim_put(&object->out, "}");
    }
    shim_put(&object->out, "]}\n");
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
    struct shim_object json = { .out = { buffer, SUMMARY_SIZE, 0, SHIM_ESCAPE_JSON } };
    put_json(&json, tally);
    report_file_write(buffer, shim_finish(&json.out));
    free(buffer);
}
