#include "reporter.h"

#include "client/layer/core/hash.h"
#include "client/layer/core/lock.h"
#include "client/layer/core/table.h"
#include "client/run/report_file.h"
#include "client/run/say.h"
#include "client/run/settings.h"
#include "client/run/suppressions.h"
#include "common/macros.h"
#include "debugger.h"
#include "summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_SIZE = 1 << 16,
    MOST_USES_REMEMBERED = 1 << 20,
    /* Of one instruction's faults on different resources. The report file gets those that are not
     * printed, and any beyond the second number count as repeats of the last. */
    MOST_RESOURCES_PRINTED = 20,
    MOST_RESOURCES = 4096,
};

/* One kind of report from one instruction of one instrumented shader. */
struct site {
    bool always_suppressed;
    bool counted_as_suppressed;
    uint32_t resource_count;
    struct fault *last;
};

/* The first report of a fault. Its site table lives as long as the process. */
struct fault {
    struct spvd_report report; /* count holds the repeats not yet written */
    uint64_t counted_early;    /* in a provisional report */
    size_t note_count;
    struct spvd_note notes[MOST_NOTES];
    struct appendix appendix;
};

static struct reporter {
    pthread_mutex_t lock;
    struct table sites, faults, uses;
    struct reporter *parent; /* only so that a leak checker in a child of fork() finds it */
    bool finished;
    bool told_of_dropped[SPVD_SEVERITY_ERROR + 1];
} reporter;

static char text[TEXT_SIZE];

/* Of the instruction in the program's own module, whichever pipeline it is part of. */
static uint64_t identity(const struct finding *finding, uint64_t detail)
{
    const struct spvd_report *report = &finding->report;
    const struct spvd_site *rival = report->kind == SPVD_REPORT_DATA_RACE && report->other_site
                                        ? spvd_site_at(report->table, report->other_site - 1)
                                        : NULL;
    const uint64_t parts[] = {
        report->site ? report->site->word_offset : 0,
        rival ? rival->word_offset : 0,
        report->kind,
        report->severity,
        report->stage,
        report->robust,
        report->set,
        report->binding,
        detail,
    };
    return hash_bytes(parts, sizeof(parts), finding->module_hash);
}

static uint64_t use_identity(const struct finding *finding)
{
    return identity(finding, finding->report.shader_id + finding->report.index);
}

bool finding_is_error(const struct finding *finding)
{
    const struct spvd_report *report = &finding->report;
    return report->severity == SPVD_SEVERITY_ERROR || (report->robust && settings.robust_is_fault);
}

/* NULL if memory ran out. */
static struct site *site_of(const struct finding *finding)
{
    uint64_t key = identity(finding, finding->report.shader_id);
    struct site *site = table_find(&reporter.sites, key);
    if (site || !(site = calloc(1, sizeof(*site))))
        return site;
    struct context context;
    context_clear(&context);
    context_add_module(&context, finding);
    site->always_suppressed =
        is_always_suppressed(&finding->report, context.notes, context.note_count);
    if (table_add(&reporter.sites, key, site))
        return site;
    free(site);
    return NULL;
}

static void count_suppressed(struct site *site, const struct finding *finding)
{
    if (!site || site->counted_as_suppressed || finding->report.kind == SPVD_REPORT_PRINTF)
        return;
    site->counted_as_suppressed = true;
    summary_lock()->suppressed++;
    summary_unlock();
}

bool reporter_suppresses_site(const struct finding *finding)
{
    if (!settings.suppressions_path)
        return false;
    pthread_mutex_lock(&reporter.lock);
    struct site *site = site_of(finding);
    bool suppressed = site && site->always_suppressed;
    if (suppressed)
        count_suppressed(site, finding);
    pthread_mutex_unlock(&reporter.lock);
    return suppressed;
}

bool reporter_suppresses_command(const struct finding *finding, const struct context *context)
{
    if (!is_suppressed(&finding->report, context->notes, context->note_count))
        return false;
    pthread_mutex_lock(&reporter.lock);
    count_suppressed(site_of(finding), finding);
    pthread_mutex_unlock(&reporter.lock);
    return true;
}

static struct fault *known_fault(const struct finding *finding)
{
    struct fault *fault = table_find(&reporter.faults, identity(finding, finding->resource));
    const struct site *site = fault ? NULL : site_of(finding);
    return site && site->resource_count >= MOST_RESOURCES ? site->last : fault;
}

static bool count_repeat(const struct finding *finding)
{
    if (finding->report.kind == SPVD_REPORT_DESCRIPTOR_USED)
        return !settings.report_path || table_find(&reporter.uses, use_identity(finding));
    if (finding->report.kind == SPVD_REPORT_PRINTF || finding->report.kind == SPVD_REPORT_DROPPED)
        return false;
    struct fault *fault = known_fault(finding);
    if (!fault || finding->provisional)
        return fault;
    uint64_t early = MIN(fault->counted_early, finding->report.count);
    fault->counted_early -= early;
    fault->report.count += finding->report.count - early;
    if (finding_is_error(finding)) {
        summary_lock()->failures += finding->report.count - early;
        summary_unlock();
    }
    return true;
}

bool reporter_counts_repeat(const struct finding *finding)
{
    pthread_mutex_lock(&reporter.lock);
    bool is_repeat = count_repeat(finding);
    pthread_mutex_unlock(&reporter.lock);
    return is_repeat;
}

static void write_json(const struct spvd_report *report, const struct spvd_note *notes,
                       size_t note_count, const struct appendix *appendix)
{
    if (!settings.report_path)
        return;
    size_t size = spvd_report_json(report, notes, note_count, text, sizeof(text));
    size = appendix_add_json(appendix, text, sizeof(text), size);
    char *whole = size < sizeof(text) ? text : malloc(size + 1);
    if (whole && whole != text)
        appendix_add_json(appendix, whole, size + 1,
                          spvd_report_json(report, notes, note_count, whole, size + 1));
    if (whole)
        report_file_write(whole, strlen(whole));
    if (whole != text)
        free(whole);
}

static void tell_people(struct messengers *messengers, const struct spvd_report *report,
                        const struct context *context)
{
    static const VkDebugUtilsMessageSeverityFlagBitsEXT severities[] = {
        [SPVD_SEVERITY_NONE] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
        [SPVD_SEVERITY_WARNING] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        [SPVD_SEVERITY_ERROR] = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    };
    size_t size = spvd_report_text(report, context->notes, context->note_count, text, sizeof(text));
    size = appendix_add_text(&context->appendix, text, sizeof(text), size);
    size = MIN(size, sizeof(text) - 1);
    if (size == 0)
        return;
    text[size - 1] = '\n';
    say_text(text, size);
    text[size - 1] = '\0';

    char name[64];
    snprintf(name, sizeof(name), "spvd-%s", spvd_report_kind_name(report->kind));
    VkDebugUtilsMessengerCallbackDataEXT message = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
        .pMessageIdName = name,
        .messageIdNumber = (int32_t)report->kind,
        .pMessage = text,
        .cmdBufLabelCount = context->label_count,
        .pCmdBufLabels = context->labels,
        .objectCount = context->object_count,
        .pObjects = context->objects,
    };
    messengers_post(messengers, severities[report->severity], &message);
}

static const char *copy_into(char **room, const char *string)
{
    char *copy = *room;
    *room = stpcpy(copy, string) + 1;
    return copy;
}

/* NULL if memory ran out. */
static struct fault *remember(const struct finding *finding, const struct context *context)
{
    const struct spvd_report *report = &finding->report;
    size_t size = sizeof(struct fault) + (report->text ? strlen(report->text) + 1 : 0);
    for (size_t i = 0; i < context->note_count; i++)
        size += strlen(context->notes[i].value) + 1;
    struct fault *fault = malloc(size);
    if (!fault)
        return NULL;
    *fault =
        (struct fault){ *report, .note_count = context->note_count, .appendix = context->appendix };
    char *room = (char *)(fault + 1);
    fault->counted_early = finding->provisional ? report->count : 0;
    fault->report.count = 0;
    fault->report.text = report->text ? copy_into(&room, report->text) : NULL;
    for (size_t i = 0; i < context->note_count; i++)
        fault->notes[i] =
            (struct spvd_note){ context->notes[i].name, copy_into(&room, context->notes[i].value) };
    if (table_add(&reporter.faults, identity(finding, finding->resource), fault))
        return fault;
    free(fault);
    return NULL;
}

/* Returns whether it is to be printed too. */
static bool count_fault(const struct finding *finding, const struct context *context)
{
    const struct spvd_report *report = &finding->report;
    bool is_error = report->severity == SPVD_SEVERITY_ERROR;
    struct tally *tally = summary_lock();
    ++*(is_error ? &tally->faults : report->robust ? &tally->robust : &tally->warnings);
    tally->failures += is_error ? report->count : 0;
    summary_unlock();

    struct site *site = site_of(finding);
    struct fault *fault = remember(finding, context);
    if (site && fault) {
        site->last = fault;
        site->resource_count++;
    }
    if (report->robust && !is_error)
        return false;
    if (site && fault && site->resource_count == MOST_RESOURCES_PRINTED + 1)
        say("one instruction has failed on more than %d resources; --report lists the others",
            MOST_RESOURCES_PRINTED);
    return !site || site->resource_count <= MOST_RESOURCES_PRINTED;
}

static bool count_dropped(const struct spvd_report *report)
{
    struct tally *tally = summary_lock();
    tally->dropped += report->count;
    tally->lost_faults += report->severity == SPVD_SEVERITY_ERROR ? report->count : 0;
    summary_unlock();
    bool is_first = !reporter.told_of_dropped[report->severity];
    reporter.told_of_dropped[report->severity] = true;
    return is_first;
}

/* Returns whether it has printed an error. */
static bool publish(struct messengers *messengers, struct finding finding,
                    const struct context *context)
{
    struct spvd_report *report = &finding.report;
    report->pid = summary_lock()->pid;
    summary_unlock();
    if (finding_is_error(&finding))
        report->severity = SPVD_SEVERITY_ERROR;

    bool is_for_people = report->kind == SPVD_REPORT_PRINTF;
    if (report->kind == SPVD_REPORT_DROPPED)
        is_for_people = count_dropped(report);
    else if (report->severity != SPVD_SEVERITY_NONE)
        is_for_people = count_fault(&finding, context);
    else if (!is_for_people && reporter.uses.count < MOST_USES_REMEMBERED)
        table_add(&reporter.uses, use_identity(&finding), &reporter);
    write_json(report, context->notes, context->note_count, &context->appendix);
    if (is_for_people)
        tell_people(messengers, report, context);
    return is_for_people && report->severity == SPVD_SEVERITY_ERROR;
}

void reporter_publish(struct messengers *messengers, const struct finding *finding,
                      const struct context *context)
{
    pthread_mutex_lock(&reporter.lock);
    const bool printed_error =
        !reporter.finished && !count_repeat(finding) && publish(messengers, *finding, context);
    pthread_mutex_unlock(&reporter.lock);
    if (printed_error)
        debugger_break_once();
}

static void flush_repeats_of(void *any)
{
    struct fault *fault = any;
    if (fault->report.count > 0 && spvd_report_is_fault(fault->report.kind))
        write_json(&fault->report, fault->notes, fault->note_count, &fault->appendix);
    fault->report.count = 0;
}

void reporter_flush_repeats(void)
{
    pthread_mutex_lock(&reporter.lock);
    if (!reporter.finished)
        table_each(&reporter.faults, flush_repeats_of);
    pthread_mutex_unlock(&reporter.lock);
}

void reporter_finish(void)
{
    if (!lock_soon(&reporter.lock))
        return;
    table_each(&reporter.faults, flush_repeats_of);
    reporter.finished = true;
    pthread_mutex_unlock(&reporter.lock);
}

static void forget_everything(struct reporter *parent)
{
    reporter = (struct reporter){ PTHREAD_MUTEX_INITIALIZER, TABLE_INIT, TABLE_INIT, TABLE_INIT,
                                  .parent = parent };
}

/* A child of fork() has its own summary, so what its parent has seen is news to it. The parent's
 * tables may be in the middle of a change, and are left as they are. */
static void start_afresh_in_child(void)
{
    struct reporter *parent = malloc(sizeof(*parent));
    forget_everything(parent ? memcpy(parent, &reporter, sizeof(reporter)) : NULL);
}

void reporter_start(void)
{
    forget_everything(NULL);
    pthread_atfork(NULL, NULL, start_afresh_in_child);
}
