#include "settings.h"

#include "say.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <spvd/spvd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AT(member) .offset = offsetof(struct settings, member)

const struct setting setting_list[] = {
    { "SPVD_PASSES", "passes", SETTING_TEXT, AT(passes) },
    { "SPVD_REPORT", "report", SETTING_PATH, AT(report_path) },
    { "SPVD_COVERAGE", "coverage", SETTING_PATH, AT(coverage_path) },
    { "SPVD_LOOP_BUDGET", "loop-budget", SETTING_NUMBER, AT(loop_budget), 0, 1, UINT32_MAX },
    { "SPVD_SUPPRESS", "suppress", SETTING_PATH, AT(suppressions_path) },
    { "SPVD_ONLY", "only", SETTING_TEXT, AT(only) },
    { "SPVD_SKIP", "skip", SETTING_TEXT, AT(skip) },
    { "SPVD_ERROR_EXITCODE", "error-exitcode", SETTING_NUMBER, AT(error_exitcode), 0, 0, 255 },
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

static bool read_setting(const struct setting *setting)
{
    const char *text = secure_getenv(setting->variable);
    bool given = text && *text;
    void *place = (char *)&settings + setting->offset;
    if (setting->kind == SETTING_TEXT || setting->kind == SETTING_PATH) {
        *(const char **)place = given ? strdup(text) : NULL;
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

bool list_matches(const char *list, const char *text)
{
    while (list && *list && text && *text) {
        size_t length = strcspn(list, ",");
        char pattern[512];
        snprintf(pattern, sizeof(pattern), "%.*s", (int)length, list);
        if (fnmatch(pattern, text, 0) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}
