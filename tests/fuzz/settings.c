/* The files that people write: a layout, the daemon's configuration, and suppression rules. Each
 * input is read as all three. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/ctl/layout.h"
#include "client/run/suppressions.h"
#include "config/config.h"
#include "tests/fuzz/fuzz.h"

/* What `spvctl reflect` would print for a layout reads as the same layout. */
static void require_round_trip(const struct spvd_buffer *bindings)
{
    json_t *list = json_array();
    for (size_t at = 0; at < bindings->size; at += sizeof(struct spvd_binding))
        json_array_append_new(list, ctl_binding_json((const void *)(bindings->data + at)));
    json_t *root = json_pack("{s:o}", "bindings", list);
    char *text = json_dumps(root, 0);
    struct spvd_buffer again = { 0 };
    REQUIRE(text);
    REQUIRE(ctl_layout_parse("again", (struct spvd_bytes){ text, strlen(text) }, &again, NULL) ==
            0);
    REQUIRE(fuzz_same(spvd_buffer_bytes(bindings), spvd_buffer_bytes(&again)));
    spvd_buffer_free(&again);
    free(text);
    json_decref(root);
}

static void read_layout(struct spvd_bytes file)
{
    struct spvd_buffer bindings = { 0 };
    struct spvd_error error = { "" };
    int status = ctl_layout_parse("FILE", file, &bindings, &error);
    fuzz_require_explained(status, &error);
    if (status == SPVD_OK)
        require_round_trip(&bindings);
    else
        REQUIRE(strstr(error.message, "FILE"));
    spvd_buffer_free(&bindings);
}

static void read_configuration(struct spvd_bytes file)
{
    struct config config = { .cache = "/", .workers = 1 };
    struct spvd_error error = { "" };
    int status = config_parse("FILE", file, &config, &error);
    fuzz_require_explained(status, &error);
    if (status == SPVD_OK)
        REQUIRE(config.cache[0] == '/' && config.workers > 0 && !config.socket[0]);
    else
        REQUIRE(strstr(error.message, "FILE"));
}

static void read_suppressions(struct spvd_bytes file)
{
    const int fd = fuzz_open_memory(file);
    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    suppressions_load(path);
    close(fd);
    const struct spvd_report report = { .kind = SPVD_REPORT_BUFFER_BOUNDS };
    const bool matches = is_suppressed(&report, &(struct spvd_note){ "pipeline", "sky" }, 1);
    REQUIRE(!matches || memchr(file.data, '=', file.size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct spvd_bytes file = { data, size };
    read_layout(file);
    read_configuration(file);
    read_suppressions(file);
    return 0;
}
