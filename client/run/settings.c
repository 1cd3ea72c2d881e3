#include "settings.h"

#include "ipc/request.h"
#include "say.h"

#include <inttypes.h>
#include <spvd/spvd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AT(member) .offset = offsetof(struct settings, member)

const struct setting setting_list[] = {
    { "SPVD_PASSES", "passes", SETTING_LIST, AT(passes) },
    { "SPVD_REPORT", "report", SETTING_PATH, AT(report_path) },
    { "SPVD_COVERAGE", "coverage", SETTING_PATH, AT(coverage_path) },
    { "SPVD_LOOP_BUDGET", "loop-budget", SETTING_NUMBER, AT(loop_budget), 0, 1, UINT32_MAX },
    { "SPVD_SUPPRESS", "suppress", SETTING_PATH, AT(suppressions_path) },
    { "SPVD_ONLY", "only", SETTING_LIST, AT(only) },
    { "SPVD_SKIP", "skip", SETTING_LIST, AT(skip) },
    { "SPVD_ERROR_EXITCODE", "error-exitcode", SETTING_NUMBER, AT(error_exitcode), 0, 0, 255 },
    { "SPVD_ALLOW_UNCHECKED", "allow-unchecked", SETTING_SWITCH, AT(allow_unchecked), 0, 0, 1 },
    { "SPVD_ROBUST_FAULTS", "robust-faults", SETTING_SWITCH, AT(robust_is_fault), 0, 0, 1 },
    { "SPVD_TIMEOUT_MS", "timeout-ms", SETTING_NUMBER, AT(timeout_ms), 10000, 1, 3600000 },
    { "SPVD_OUTPUT_KIB", "output-kib", SETTING_NUMBER, AT(output_kib), 1024, 16, 1 << 18 },
    { TALLY_FOLDER_VARIABLE, NULL, SETTING_PATH, AT(tally_folder) },
};

struct settings settings;

bool setting_number(const struct setting *setting, const char *text, uint32_t *out)
{
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || value < setting->least || value > setting->most)
        return false;
    *out = (uint32_t)value;
    return true;
}

/* The program may change its folder. */
static char *absolute_path(const char *path)
{
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0), *joined;
    if (asprintf(&joined, "%s%s%s", folder ? folder : "", folder ? "/" : "", path) < 0)
        joined = NULL;
    free(folder);
    return joined;
}

static bool read_setting(const struct setting *setting)
{
    const char *text = secure_getenv(setting->variable);
    bool given = text && *text;
    void *place = (char *)&settings + setting->offset;
    if (setting->kind == SETTING_LIST && given && spvd_list_is_empty(text)) {
        say("%s is a list with no name in it", setting->variable);
        return false;
    }
    if (setting->kind == SETTING_LIST || setting->kind == SETTING_PATH) {
        *(char **)place = !given                          ? NULL
                          : setting->kind == SETTING_PATH ? absolute_path(text)
                                                          : strdup(text);
        return true;
    }
    *(uint32_t *)place = setting->usual;
    if (!given || setting_number(setting, text, place))
        return true;
    say("%s takes a number from %" PRIu32 " to %" PRIu32 ", not '%s'", setting->variable,
        setting->least, setting->most, text);
    return false;
}

static void add_cover_pass(void)
{
    char *passes;
    if (asprintf(&passes, "%s,cover", settings.passes ? settings.passes : SPVD_DEFAULT_PASSES) < 0)
        return;
    free((char *)settings.passes);
    settings.passes = passes;
}

bool settings_read(void)
{
    bool good = true;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        good &= read_setting(&setting_list[i]);
    if (settings.coverage_path)
        add_cover_pass();
    return good;
}

bool layer_is_disabled(void)
{
    const char *value = secure_getenv("SPVD_DISABLE");
    return value && *value && strcmp(value, "0") != 0;
}
