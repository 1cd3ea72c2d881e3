/* A report file, through every format of `spvctl report`. */
#include <stdlib.h>
#include <string.h>

#include "client/ctl/report/baseline_rule.h"
#include "client/ctl/report/formats.h"
#include "client/run/rule.h"
#include "tests/fuzz/fuzz.h"

struct output {
    char *text;
    size_t size;
    FILE *file;
};

static FILE *begin(struct output *output)
{
    output->file = open_memstream(&output->text, &output->size);
    REQUIRE(output->file);
    return output->file;
}

static char *end(struct output *output)
{
    REQUIRE(fclose(output->file) == 0 && strlen(output->text) == output->size);
    return output->text;
}

static void require_text(const struct digest *digest)
{
    struct output output;
    write_text(begin(&output), digest);
    fuzz_require_printable(end(&output));
    free(output.text);
}

static void require_rules(const struct digest *digest)
{
    struct output output;
    write_baseline(begin(&output), digest);
    for (char *rest = end(&output); rest;) {
        struct rule *rule;
        REQUIRE(rule_parse(strsep(&rest, "\n"), &rule, NULL));
        free(rule);
    }
    free(output.text);
}

static void require_own_rule_to_match(const json_t *fault)
{
    struct restored restored;
    report_restore(fault, &restored);
    char *text = baseline_rule(&restored);
    struct rule *rule = NULL;
    struct rule_values values;
    rule_values_read(&values, &restored.report, restored.notes, restored.note_count);
    if (text && rule_parse(text, &rule, NULL))
        REQUIRE(rule && rule_matches(rule, &values));
    free(rule);
    free(text);
    restored_free(&restored);
}

static void require_sarif(const struct digest *digest)
{
    struct output output;
    write_sarif(begin(&output), digest, "a/../b");
    json_t *log = json_loads(end(&output), 0, NULL), *results;
    REQUIRE(json_unpack(log, "{s:[{s:o}]}", "runs", "results", &results) == 0);
    REQUIRE(json_array_size(results) == digest_cause_count(digest));
    json_decref(log);
    free(output.text);
}

static void require_page(const struct digest *digest)
{
    static const char opening[] = "id=\"data\">";
    struct output output;
    struct sources sources;
    sources_start(&sources, NULL);
    write_html(begin(&output), digest, &sources);
    sources_free(&sources);
    const char *data = strstr(end(&output), opening);
    REQUIRE(data);
    data += strlen(opening);
    json_t *page = json_loadb(data, strcspn(data, "<"), 0, NULL);
    REQUIRE(page && json_array_size(json_object_get(page, "causes")) == digest_cause_count(digest));
    json_decref(page);
    free(output.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fdopen(fuzz_open_memory((struct spvd_bytes){ data, size }), "r");
    REQUIRE(file && fseek(file, 0, SEEK_SET) == 0);
    struct digest digest;
    struct spvd_error error = { "" };
    digest_start(&digest);
    if (digest_read(&digest, file, "FILE", &error)) {
        digest_finish(&digest);
        require_text(&digest);
        require_rules(&digest);
        require_sarif(&digest);
        require_page(&digest);
        for (size_t i = 0; i < digest_cause_count(&digest); i++)
            require_own_rule_to_match(digest_cause(&digest, i)->first);
    } else {
        fuzz_require_explained(SPVD_ERROR_ARGUMENT, &error);
        REQUIRE(strstr(error.message, "FILE"));
    }
    digest_free(&digest);
    fclose(file);
    return 0;
}
