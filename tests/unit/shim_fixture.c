#include "tests/unit/shim_fixture.h"

#include <check.h>
#include <stdio.h>
#include <string.h>

#define FAULT_SLOTS 8
#define SECTION(member)                                                                            \
    {                                                                                              \
        offsetof(struct fixture_table, member), 0, sizeof(f->table.member[0])                      \
    }

void fixture_init(struct fixture *f)
{
    memset(f, 0, sizeof(*f));
    f->table.header = (struct spvd_site_table){
        .magic = SPVD_SITE_TABLE_MAGIC,
        .version = SPVD_SITE_TABLE_VERSION,
        .header_size = sizeof(f->table.header),
        .size = sizeof(f->table),
        .shader_id = FIXTURE_SHADER,
        .sites = SECTION(sites),
        .variables = SECTION(variables),
        .details = SECTION(details),
        .strings = SECTION(strings),
    };
    fixture_string(f, "");
    ck_assert_int_eq(spvd_output_init(f->output, sizeof(f->output), FAULT_SLOTS), SPVD_OK);
}

spvd_string fixture_string(struct fixture *f, const char *text)
{
    spvd_string at = f->table.header.strings.count;
    memcpy(f->table.strings + at, text, strlen(text) + 1);
    f->table.header.strings.count += (uint32_t)strlen(text) + 1;
    return at;
}

uint32_t fixture_variable(struct fixture *f, struct spvd_variable variable)
{
    f->table.variables[f->table.header.variables.count] = variable;
    return f->table.header.variables.count++;
}

uint32_t fixture_site(struct fixture *f, struct spvd_site site, const uint32_t *details)
{
    site.first_detail = f->table.header.details.count;
    for (uint32_t i = 0; i < site.detail_count; i++)
        f->table.details[f->table.header.details.count++] = details[i];
    f->table.sites[f->table.header.sites.count] = site;
    return f->table.header.sites.count++;
}

static struct spvd_record_source source_of(uint32_t item)
{
    return (struct spvd_record_source){
        5, { (uint32_t)FIXTURE_SHADER, FIXTURE_SHADER >> 32 }, item, 5, { 7, 8, 9 }
    };
}

struct spvd_fault_record *fixture_fault(struct fixture *f, uint32_t slot, uint32_t site,
                                        const uint32_t values[SPVD_FAULT_VALUES])
{
    struct spvd_output *output = (struct spvd_output *)f->output;
    struct spvd_fault_record *record = (struct spvd_fault_record *)(output + 1) + slot;
    *record = (struct spvd_fault_record){ .source = source_of(site), .tag = 1, .count = 1 };
    memcpy(record->values, values, sizeof(record->values));
    output->faults++;
    return record;
}

uint32_t *fixture_log(struct fixture *f, uint32_t kind, uint32_t item, const uint32_t *words,
                      uint32_t word_count)
{
    struct spvd_output *output = (struct spvd_output *)f->output;
    uint32_t *at = (uint32_t *)((struct spvd_fault_record *)(output + 1) + FAULT_SLOTS);
    at += output->log_used;
    uint32_t length = (uint32_t)(sizeof(struct spvd_log_record) / 4) + word_count;
    struct spvd_log_record record = { kind << SPVD_LOG_KIND_SHIFT | length, source_of(item) };
    memcpy(at, &record, sizeof(record));
    memcpy(at + sizeof(record) / 4, words, word_count * sizeof(*words));
    output->log_used += length;
    return at;
}

static const struct spvd_site_table *find_table(void *user, uint64_t shader_id, uint32_t command)
{
    (void)command;
    return shader_id == FIXTURE_SHADER ? &((struct fixture *)user)->table.header : NULL;
}

static void keep_report(void *user, const struct spvd_report *report)
{
    struct fixture *f = user;
    size_t at = strlen(f->text);
    size_t length =
        spvd_report_text(report, f->notes, f->note_count, f->text + at, sizeof(f->text) - at);
    ck_assert_uint_eq(spvd_report_text(report, f->notes, f->note_count, NULL, 0), length);

    char cut[10];
    ck_assert_uint_eq(spvd_report_text(report, f->notes, f->note_count, cut, sizeof(cut)), length);
    ck_assert_uint_eq(strlen(cut), length < sizeof(cut) ? length : sizeof(cut) - 1);

    at = strlen(f->json);
    spvd_report_json(report, f->notes, f->note_count, f->json + at, sizeof(f->json) - at);
    snprintf(f->message, sizeof(f->message), "%s", report->text ? report->text : "");
    f->kind = report->kind;
}

int fixture_drain(struct fixture *f)
{
    f->text[0] = f->json[0] = '\0';
    struct spvd_decoder decoder = { sizeof(decoder), 0, f, find_table, keep_report };
    return spvd_output_drain(f->output, sizeof(f->output), &decoder);
}
