#include "reporter.h"

#include "client/run/settings.h"
#include "client/run/suppressions.h"
#include "common/macros.h"
#include "hash.h"
#include "process.h"
#include "report/sink.h"
#include "report/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_SIZE = 1 << 16, MOST_USES_REMEMBERED = 1 << 20 };

/* The first of its kind. Its site table lives as long as the process. */
struct heard {
    struct spvd_report report; /* count holds the repeats not yet written */
    size_t note_count;
    struct spvd_note notes[MOST_NOTES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table faults = TABLE_INIT, suppressed = TABLE_INIT, uses = TABLE_INIT;
static bool finished;
static char text[TEXT_SIZE];

static uint64_t identity(const struct spvd_report *report)
{
    bool by_descriptor = report->kind == SPVD_REPORT_DESCRIPTOR_USED;
    const uint64_t parts[] = {
        (uintptr_t)report->site,
        (uintptr_t)(by_descriptor ? NULL : report->variable),
        report->kind,
        report->stage,
        report->set,
        report->binding,
        by_descriptor ? report->index : 0,
    };
    return hash_bytes(parts, sizeof(parts), report->shader_id);
}

static void write_json(const struct spvd_report *report, const struct spvd_note *notes,
                       size_t note_count)
{
    if (!sink_has_json())
        return;
    size_t size = spvd_report_json(report, notes, note_count, text, sizeof(text));
    char *whole = size < sizeof(text) ? text : malloc(size + 1);
    if (whole && whole != text)
        spvd_report_json(report, notes, note_count, whole, size + 1);
    if (whole)
        sink_json(whole, size);
    if (whole != text)
        free(whole);
}

static void tell_people(struct instance *instance, const struct spvd_report *report,
                        const struct context *context)
{
    size_t size = spvd_report_text(report, context->notes, context->note_count, text, sizeof(text));
    size = MIN(size, sizeof(text) - 1);
    if (size == 0)
        return;
    text[size - 1] = '\n';
    sink_text(text, size);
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
    VkDebugUtilsMessageSeverityFlagBitsEXT severity =
        report->kind == SPVD_REPORT_PRINTF   ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT
        : spvd_report_is_fault(report->kind) ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT
                                             : VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
    messengers_tell(instance, severity, &message);
}

static bool is_left_to_the_device(const struct spvd_report *report)
{
    return report->robust && !settings.robust_is_fault;
}

static bool counts_as_fault(const struct spvd_report *report)
{
    return spvd_report_is_fault(report->kind) && !is_left_to_the_device(report);
}

static bool absorb(const struct spvd_report *report)
{
    if (report->kind == SPVD_REPORT_DESCRIPTOR_USED)
        return !sink_has_json() || table_find(&uses, identity(report));
    struct heard *heard = table_find(&faults, identity(report));
    if (heard) {
        heard->report.count += report->count;
        summary_lock()->failures += counts_as_fault(report) ? report->count : 0;
        summary_unlock();
    }
    return heard;
}

bool reporter_absorb(const struct spvd_report *report)
{
    pthread_mutex_lock(&lock);
    bool absorbed = absorb(report);
    pthread_mutex_unlock(&lock);
    return absorbed;
}

static const char *copy_into(char **room, const char *string)
{
    char *copy = *room;
    *room = stpcpy(copy, string) + 1;
    return copy;
}

static void remember(const struct spvd_report *report, const struct context *context)
{
    size_t size = sizeof(struct heard) + (report->text ? strlen(report->text) + 1 : 0);
    for (size_t i = 0; i < context->note_count; i++)
        size += strlen(context->notes[i].value) + 1;
    struct heard *heard = malloc(size);
    if (!heard)
        return;
    *heard = (struct heard){ *report, .note_count = context->note_count };
    char *room = (char *)(heard + 1);
    heard->report.count = 0;
    heard->report.text = report->text ? copy_into(&room, report->text) : NULL;
    for (size_t i = 0; i < context->note_count; i++)
        heard->notes[i] =
            (struct spvd_note){ context->notes[i].name, copy_into(&room, context->notes[i].value) };
    if (!table_add(&faults, identity(report), heard))
        free(heard);
}

static void publish_fault(struct instance *instance, const struct spvd_report *report,
                          const struct context *context)
{
    /* A rule may name a pipeline or a label, so it hides only this occurrence. */
    if (is_suppressed(report, context->notes, context->note_count)) {
        if (!table_find(&suppressed, identity(report)) &&
            table_add(&suppressed, identity(report), &suppressed)) {
            summary_lock()->suppressed++;
            summary_unlock();
        }
        return;
    }
    remember(report, context);
    write_json(report, context->notes, context->note_count);
    if (is_left_to_the_device(report)) {
        summary_lock()->robust++;
        summary_unlock();
        return;
    }
    if (counts_as_fault(report)) {
        struct tally *tally = summary_lock();
        tally->faults++;
        tally->failures += report->count;
        summary_unlock();
    }
    tell_people(instance, report, context);
}

static void publish_dropped(struct instance *instance, const struct spvd_report *report,
                            const struct context *context)
{
    struct tally *tally = summary_lock();
    bool is_first = tally->dropped == 0;
    tally->dropped += report->count;
    summary_unlock();
    write_json(report, context->notes, context->note_count);
    if (is_first)
        tell_people(instance, report, context);
}

static void publish(struct instance *instance, const struct spvd_report *report,
                    const struct context *context)
{
    switch (report->kind) {
    case SPVD_REPORT_PRINTF:
        if (is_suppressed(report, context->notes, context->note_count))
            break;
        write_json(report, context->notes, context->note_count);
        tell_people(instance, report, context);
        break;
    case SPVD_REPORT_DESCRIPTOR_USED:
        if (uses.count < MOST_USES_REMEMBERED)
            table_add(&uses, identity(report), &uses);
        write_json(report, context->notes, context->note_count);
        break;
    case SPVD_REPORT_DROPPED:
        publish_dropped(instance, report, context);
        break;
    default:
        publish_fault(instance, report, context);
    }
}

void reporter_publish(struct instance *instance, const struct spvd_report *report,
                      const struct context *context)
{
    pthread_mutex_lock(&lock);
    if (!finished && !absorb(report))
        publish(instance, report, context);
    pthread_mutex_unlock(&lock);
}

static void flush_repeats_of(void *value)
{
    struct heard *heard = value;
    if (heard->report.count > 0 && spvd_report_is_fault(heard->report.kind))
        write_json(&heard->report, heard->notes, heard->note_count);
    heard->report.count = 0;
}

void reporter_flush_repeats(void)
{
    pthread_mutex_lock(&lock);
    if (!finished)
        table_each(&faults, flush_repeats_of);
    pthread_mutex_unlock(&lock);
}

void reporter_finish(void)
{
    /* The lock is held if a messenger has called exit(). */
    bool locked = lock_soon(&lock);
    table_each(&faults, flush_repeats_of);
    finished = true;
    if (locked)
        pthread_mutex_unlock(&lock);
}
