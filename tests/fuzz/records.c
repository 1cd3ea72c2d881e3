/* A site table, then on the next multiple of 8 the memory that shaders write records into. */
#include <jansson.h>
#include <spvd/shim.h>
#include <stdlib.h>
#include <string.h>

#include "common/macros.h"
#include "tests/fuzz/fuzz.h"

typedef size_t writer(const struct spvd_report *report, const struct spvd_note *notes,
                      size_t note_count, char *buffer, size_t size);

struct drain {
    const struct spvd_site_table *table;
    int reports;
};

static const struct spvd_site_table *find_table(void *user, uint64_t shader_id, uint32_t command)
{
    (void)command;
    const struct drain *drain = user;
    return shader_id == drain->table->shader_id ? drain->table : NULL;
}

static char *write_report(writer *write, const struct spvd_report *report)
{
    const struct spvd_note note = { "pipeline", spvd_site_string(report->table, 1) };
    char cut[7];
    const size_t length = write(report, &note, 1, cut, sizeof(cut));
    char *text = malloc(length + 1);
    REQUIRE(text && write(report, &note, 1, text, length + 1) == length);
    REQUIRE(length > 0 && strlen(text) == length && text[length - 1] == '\n');
    fuzz_require_printable(text);
    return text;
}

static void check_report(void *user, const struct spvd_report *report)
{
    ((struct drain *)user)->reports++;
    free(write_report(spvd_report_text, report));

    char *line = write_report(spvd_report_json, report);
    REQUIRE(strchr(line, '\n')[1] == '\0');
    json_t *object = json_loads(line, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(json_is_string(json_object_get(object, "kind")));
    json_decref(object);
    free(line);
}

static void drain_output(const struct spvd_site_table *table, const uint8_t *data, size_t size)
{
    void *memory = fuzz_copy(data, size);
    struct drain drain = { .table = table };
    const struct spvd_decoder decoder = { sizeof(decoder), 0, &drain, find_table, check_report };
    int reports = spvd_output_drain(memory, size, &decoder);
    if (reports >= 0) {
        REQUIRE(reports == drain.reports);
        REQUIRE(spvd_output_drain(memory, size, &decoder) == 0);
    }
    free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct spvd_site_table header = { 0 };
    if (size >= sizeof(header))
        memcpy(&header, data, sizeof(header));
    const size_t table_size = MIN(header.size, size);
    const size_t output_at = MIN((table_size + 7) & ~(size_t)7, size);
    void *table = fuzz_copy(data, table_size);
    if (spvd_site_table_check(table, table_size) == SPVD_OK) {
        drain_output(table, data + output_at, size - output_at);
        fuzz_prove(table, data + output_at, size - output_at);
    }
    free(table);
    return 0;
}
