/* spvctl report: reads the files of --report, and prints them in one of the formats. */
#include <errno.h>
#include <string.h>

#include "client/ctl/report/embedded.h"
#include "client/ctl/report/formats.h"
#include "client/ctl/report/memory.h"

static void print_text(struct ctl *ctl, const struct digest *digest)
{
    (void)ctl;
    write_text(stdout, digest);
}

static void print_html(struct ctl *ctl, const struct digest *digest)
{
    struct sources sources;
    sources_start(&sources, ctl->source_folder);
    fetch_embedded_sources(ctl, digest, &sources);
    write_html(stdout, digest, &sources);
    sources_free(&sources);
}

static void print_sarif(struct ctl *ctl, const struct digest *digest)
{
    write_sarif(stdout, digest, ctl->source_folder);
}

static void print_baseline(struct ctl *ctl, const struct digest *digest)
{
    (void)ctl;
    if (write_baseline(stdout, digest) > 0)
        spvd_complain("no rule can hide some of the errors; comments name them");
    if (number_of(digest->totals, "suppressed") > 0)
        spvd_complain("the run suppressed some faults, which get no rule here; keep its rules too");
}

static const struct format {
    const char *name;
    void (*print)(struct ctl *ctl, const struct digest *digest);
} formats[] = {
    { "text", print_text },
    { "html", print_html },
    { "sarif", print_sarif },
    { "suppressions", print_baseline },
};

static int read_file(struct digest *digest, const char *path)
{
    const bool is_input = strcmp(path, "-") == 0;
    FILE *file = is_input ? stdin : fopen(path, "re");
    if (!file)
        return spvd_complain("cannot read %s: %s", path, strerror(errno));
    struct spvd_error error;
    const bool is_good = digest_read(digest, file, is_input ? "stdin" : path, &error);
    if (!is_input)
        fclose(file);
    return is_good ? EXIT_SUCCESS : spvd_complain("%s", error.message);
}

int ctl_report(struct ctl *ctl)
{
    const struct format *format = formats;
    while (ctl->format && !spvd_names_match(ctl->format, format->name))
        if (++format == formats + ARRAY_LEN(formats))
            return SPVD_WRONG_CALL("--format: '%s' is not text, html, sarif or suppressions",
                                   ctl->format);
    json_set_alloc_funcs(must_allocate, free);
    struct digest digest;
    digest_start(&digest);
    int status = EXIT_SUCCESS;
    for (char **path = ctl->operands; *path && status == EXIT_SUCCESS; path++)
        status = read_file(&digest, *path);
    if (status == EXIT_SUCCESS) {
        digest_finish(&digest);
        for (size_t i = 0; i < digest.gap_count; i++)
            spvd_complain("%s", json_string_value(json_array_get(digest.unchecked, i)));
        format->print(ctl, &digest);
    }
    digest_free(&digest);
    return status;
}
