#include "printf_formats.h"

#include "client/lib/shim/decode.h"
#include "client/lib/shim/printf.h"

#include <stdlib.h>

struct rehearsal {
    struct messengers *messengers;
    const struct finding *shader;
    const struct spvd_site_table *table;
};

static const struct spvd_site_table *find_table(void *user, uint64_t shader_id, uint32_t command)
{
    (void)shader_id;
    (void)command;
    return ((const struct rehearsal *)user)->table;
}

static void publish(void *user, const struct spvd_report *report)
{
    const struct rehearsal *rehearsal = user;
    struct finding finding = *rehearsal->shader;
    finding.report = *report;
    if (report->kind != SPVD_REPORT_PRINTF_FORMAT || reporter_suppresses_site(&finding))
        return;
    struct context context;
    context_clear(&context);
    context_add_module(&context, &finding);
    if (!reporter_suppresses_command(&finding, &context))
        reporter_publish(rehearsal->messengers, &finding, &context);
}

/* Each is printed once, with zeros for its arguments. */
void report_bad_formats(struct messengers *messengers, const struct finding *shader,
                        const struct spvd_site_table *table)
{
    struct rehearsal rehearsal = { messengers, shader, table };
    const struct spvd_decoder decoder = { .struct_size = sizeof(decoder),
                                          .user = &rehearsal,
                                          .find_table = find_table,
                                          .report = publish };
    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_site_at(table, i)); i++) {
        if (site->flags & SPVD_SITE_ASSERTION && !*spvd_site_string(table, site->format))
            continue;
        const uint32_t *types =
            site->checks & SPVD_CHECK_PRINTF ? spvd_site_details(table, site) : NULL;
        const uint32_t count = types ? (uint32_t)shim_argument_words(types, site->detail_count) : 0;
        uint32_t *zeros = types ? calloc((size_t)count + 1, sizeof(*zeros)) : NULL;
        const struct spvd_record_source source = {
            .shader = { (uint32_t)table->shader_id, (uint32_t)(table->shader_id >> 32) },
            .item = i,
            .stage = shader->report.stage,
            .invocation = { SPVD_UNKNOWN_ID, SPVD_UNKNOWN_ID, SPVD_UNKNOWN_ID },
        };
        if (zeros)
            shim_decode_printf(&decoder, &source, zeros, count);
        free(zeros);
    }
}
