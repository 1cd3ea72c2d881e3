#include "tally.h"

#include "report_file.h"
#include "say.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REASON_FORMAT "%.243s"

static const struct unit_name {
    const char *one, *many;
} unit_names[GAP_UNITS] = {
    [GAP_SHADERS] = { "shader", "shaders" },    [GAP_LEFT_OUT] = { "shader", "shaders" },
    [GAP_COMMANDS] = { "command", "commands" }, [GAP_ACCESSES] = { "access", "accesses" },
    [GAP_DETAILS] = { "detail", "details" },
};

static const struct unit_name *unit_of(const struct gap *gap)
{
    return &unit_names[gap->unit < GAP_UNITS ? gap->unit : GAP_DETAILS];
}

/* A reason can quote a shader. What is left of it is safe on a terminal and in JSON. */
static void copy_plainly(char *to, size_t size, const char *from)
{
    snprintf(to, size, "%s", from);
    for (; *to; to++)
        if (*to < ' ' || *to > '~' || *to == '"' || *to == '\\')
            *to = *to == '"' ? '\'' : '?';
}

void tally_add_gap(struct tally *tally, enum gap_unit unit, const char *reason, uint64_t count)
{
    struct gap wanted = { .unit = unit };
    copy_plainly(wanted.reason, sizeof(wanted.reason), reason);
    tally->unchecked += count;
    /* Each unit keeps one place for whatever finds no other. */
    struct gap *gap = tally->gaps, *overflow = &tally->gaps[TALLY_GAPS - GAP_UNITS];
    while (gap < overflow && gap->count > 0 &&
           (gap->unit != unit || strcmp(gap->reason, wanted.reason) != 0))
        gap++;
    if (gap == overflow) {
        gap += unit;
        copy_plainly(wanted.reason, sizeof(wanted.reason), "other reasons");
    }
    wanted.count = gap->count + count;
    *gap = wanted;
}

void tally_merge(struct tally *total, const struct tally *part)
{
    total->shaders += part->shaders;
    total->faults += part->faults;
    total->lost_faults += part->lost_faults;
    total->unread_submissions += part->unread_submissions;
    total->report_error = total->report_error ? total->report_error : part->report_error;
    for (const struct gap *gap = part->gaps; gap < part->gaps + TALLY_GAPS; gap++) {
        char reason[sizeof(gap->reason)];
        snprintf(reason, sizeof(reason), REASON_FORMAT, gap->reason);
        if (gap->count > 0 && gap->unit < GAP_UNITS)
            tally_add_gap(total, gap->unit, reason, gap->count);
    }
}

static void put_count(FILE *out, uint64_t count, const char *one, const char *many)
{
    fprintf(out, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

static void put_text(FILE *out, const struct tally *tally)
{
    fputs("spvd: ", out);
    put_count(out, tally->faults, "fault", "faults");
    if (tally->failures > tally->faults)
        fprintf(out, " (%" PRIu64 " times in all)", tally->failures);
    if (tally->warnings) {
        fputs(", ", out);
        put_count(out, tally->warnings, "warning", "warnings");
    }
    if (tally->suppressed)
        fprintf(out, ", %" PRIu64 " suppressed", tally->suppressed);
    if (tally->dropped)
        fprintf(out, ", %" PRIu64 " records dropped", tally->dropped);
    fprintf(out, "; %" PRIu64 " of ", tally->instrumented);
    put_count(out, tally->shaders, "shader instrumented, ", "shaders instrumented, ");
    put_count(out, tally->sites, "site", "sites");
    fprintf(out, ", %" PRIu64 " unchecked", tally->unchecked);
    const char *separator = " (";
    for (const struct gap *gap = tally->gaps; gap < tally->gaps + TALLY_GAPS; gap++) {
        if (gap->count == 0)
            continue;
        fputs(separator, out);
        put_count(out, gap->count, unit_of(gap)->one, unit_of(gap)->many);
        fprintf(out, ": " REASON_FORMAT, gap->reason);
        separator = "; ";
    }
    fputs(tally->unchecked ? ")\n" : "\n", out);
    if (tally->robust) {
        fputs("spvd: ", out);
        put_count(out, tally->robust, "instruction", "instructions");
        fputs(" went out of bounds under robust access; --robust-faults shows where\n", out);
    }
}

static void put_json(FILE *out, const struct tally *tally)
{
    fprintf(out,
            "{\"kind\":\"summary\",\"shaders\":%" PRIu64 ",\"instrumented\":%" PRIu64
            ",\"sites\":%" PRIu64 ",\"unchecked\":%" PRIu64 ",\"faults\":%" PRIu64
            ",\"failures\":%" PRIu64 ",\"robust_accesses\":%" PRIu64 ",\"suppressed\":%" PRIu64
            ",\"dropped\":%" PRIu64 ",\"warnings\":%" PRIu64 ",\"lost_faults\":%" PRIu64
            ",\"unread_submissions\":%" PRIu64 ",\"pid\":%" PRIu32 ",\"reasons\":[",
            tally->shaders, tally->instrumented, tally->sites, tally->unchecked, tally->faults,
            tally->failures, tally->robust, tally->suppressed, tally->dropped, tally->warnings,
            tally->lost_faults, tally->unread_submissions, tally->pid);
    const char *separator = "";
    for (const struct gap *gap = tally->gaps; gap < tally->gaps + TALLY_GAPS; gap++) {
        if (gap->count == 0)
            continue;
        fprintf(out, "%s{\"%s\":%" PRIu64 ",\"reason\":\"" REASON_FORMAT "\"}", separator,
                unit_of(gap)->many, gap->count, gap->reason);
        separator = ",";
    }
    fputs("]}\n", out);
}

/* In one write, so that the lines of several processes do not mix. */
static void write_with(void (*put)(FILE *, const struct tally *), const struct tally *tally,
                       void (*send)(const char *, size_t))
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    put(out, tally);
    if (fclose(out) == 0)
        send(text, size);
    free(text);
}

void tally_write(struct tally *tally)
{
    tally->written = 1;
    write_with(put_text, tally, say_text);
    write_with(put_json, tally, report_file_write);
}
