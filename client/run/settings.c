#include "settings.h"

#include "common/text.h"
#include "say.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AT(member) .offset = offsetof(struct settings, member)

static int read_proof_mode(const struct spvd_option *option, const char *text, void *field,
                           struct spvd_error *error)
{
    static const char *const names[] = {
        [PROOFS_ON] = "on", [PROOFS_OFF] = "off", [PROOFS_VERIFY] = "verify"
    };
    (void)option;
    return spvd_option_choose(names, ARRAY_LEN(names), "on, off or verify", text, field, error);
}

/* X[,Y[,Z]], where what is left out is 0. */
static int read_invocation(const struct spvd_option *option, const char *text, void *field,
                           struct spvd_error *error)
{
    (void)option;
    uint32_t id[ARRAY_LEN(settings.print_at)] = { 0 };
    const char *rest = spvd_read_count(text, &id[0]);
    for (size_t i = 1; rest && *rest == ',' && i < ARRAY_LEN(id); i++)
        rest = spvd_read_count(rest + 1, &id[i]);
    bool is_valid = rest && !*rest;
    for (size_t i = 0; i < ARRAY_LEN(id); i++)
        is_valid &= ++id[i] != 0;
    if (!is_valid)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                         "'%.100s' is not X, X,Y or X,Y,Z in whole numbers", text);
    memcpy(field, id, sizeof(id));
    return SPVD_OK;
}

static int read_percentage(const struct spvd_option *option, const char *text, void *field,
                           struct spvd_error *error)
{
    char number[64] = "";
    const size_t length = strlen(text);
    const bool has_sign = length > 1 && length < sizeof(number) && text[length - 1] == '%';
    if (has_sign)
        memcpy(number, text, length - 1);
    return spvd_option_real(option, has_sign ? number : text, field, error);
}

const struct spvd_option run_options[] = {
    { "passes", "LIST", spvd_option_list, AT(passes),
      "such as default,nan or all; default is " LAYER_DEFAULT_PASSES },
    { "report", "FILE", spvd_option_text, AT(report_path),
      "also write each report there, one JSON object a line" },
    { "error-exitcode", "N", spvd_option_count, AT(error_exitcode),
      "exit with N if there was a fault, or the run was not checked", NULL, 0, 255 },
    { "allow-unchecked", NULL, spvd_option_switch, AT(allow_unchecked),
      "exit with that on faults alone" },
    { "coverage", "FILE", spvd_option_text, AT(coverage_path),
      "write how often each shader line ran, as lcov data" },
    { "loop-budget", "N", spvd_option_count, AT(loop_budget),
      "the rounds that the pass loop allows (1000000; 50000 on a CPU driver)", NULL, 1,
      UINT32_MAX },
    { "suppress", "FILE", spvd_option_text, AT(suppressions_path), "rules for known faults" },
    { "only", "LIST", spvd_option_list, AT(only),
      "check only shaders with such a hash, name, file or stage" },
    { "skip", "LIST", spvd_option_list, AT(skip), "leave out such shaders" },
    { "robust-faults", NULL, spvd_option_switch, AT(robust_is_fault),
      "count what robust access hides as faults too" },
    { "proofs", "MODE", read_proof_mode, AT(proofs),
      "leave out checks that the host proves needless: on, off or verify", "on" },
    { "budget", "PERCENT", read_percentage, AT(budget),
      "check only as much as fits in that share of device time", NULL, 0.01, 100 },
    { "stacks", NULL, spvd_option_switch, AT(shows_stacks),
      "show where the program recorded the command, and made and destroyed the resource" },
    { "break", NULL, spvd_option_switch, AT(breaks),
      "raise SIGTRAP after the first error, for a debugger" },
    { "printf-at", "X[,Y[,Z]]", read_invocation, AT(print_at),
      "let only that invocation or pixel print" },
    { "stall-ms", "N", spvd_option_count, AT(stall_ms),
      "report work that gets no further for that long; 0 is never", "5000", 0, 3600000 },
    { "breadcrumbs", NULL, spvd_option_switch, AT(leaves_breadcrumbs),
      "pin a stall on one dispatch or render pass, at a cost on a GPU" },
    { "timeout-ms", "N", spvd_option_count, AT(timeout_ms),
      "how long to wait for the daemon for one shader", "10000", 1, 3600000 },
    { "output-kib", "N", spvd_option_count, AT(output_kib),
      "room for one command buffer's printf output and uses", "1024", 16, 1 << 18 },
    { "tally-folder", "FOLDER", spvd_option_text, AT(tally_folder) },
    { 0 },
};

struct settings settings;

/* The program may change its environment and its folder. */
static void keep_text(const char **text, bool is_path)
{
    char *folder = is_path && **text != '/' ? getcwd(NULL, 0) : NULL, *copy;
    *text =
        asprintf(&copy, "%s%s%s", folder ? folder : "", folder ? "/" : "", *text) < 0 ? NULL : copy;
    free(folder);
}

/* Spells out `default`, which the daemon does not know, and adds the checks that take a layer. */
static void write_passes(FILE *out, const char *name)
{
    const bool is_all = spvd_names_match(name, "all");
    (void)fprintf(out, "%s,%s%s%s", spvd_names_match(name, "default") ? LAYER_DEFAULT_PASSES : name,
                  is_all ? "race,hazard,draw," : "",
                  is_all || spvd_names_match(name, "uninit") ? "unwritten," : "",
                  is_all || spvd_names_match(name, "track") ? "mismatch," : "");
}

char *passes_for_daemon(const char *given, bool adds_cover)
{
    char *names = strdup(given), *list = NULL, *rest;
    size_t size;
    FILE *out = names ? open_memstream(&list, &size) : NULL;
    if (out) {
        for (char *name = strtok_r(names, SPVD_LIST_SEPARATORS, &rest); name;
             name = strtok_r(NULL, SPVD_LIST_SEPARATORS, &rest))
            write_passes(out, name);
        (void)fputs(adds_cover ? "cover" : "", out);
        (void)fclose(out);
    }
    free(names);
    return list;
}

static bool has_pass(const char *list, const char *name)
{
    for (const char *at = list; *at; at += strspn(at, SPVD_LIST_SEPARATORS)) {
        const char *rest = spvd_skip_prefix(at, name);
        at += strcspn(at, SPVD_LIST_SEPARATORS);
        if (rest == at)
            return true;
    }
    return false;
}

static void choose_passes(const char *given)
{
    const bool adds_cover = settings.coverage_path != NULL;
    const char *list =
        given || adds_cover ? passes_for_daemon(given ? given : "default", adds_cover) : NULL;
    settings.passes = list ? list : LAYER_DEFAULT_PASSES;
    settings.finds_races = has_pass(settings.passes, "race");
    settings.finds_hazards = has_pass(settings.passes, "hazard");
    settings.finds_unwritten = has_pass(settings.passes, "unwritten");
    settings.finds_mismatches = has_pass(settings.passes, "mismatch");
    settings.checks_draws = has_pass(settings.passes, "draw");
    settings.counts_lines = has_pass(settings.passes, "cover");
    settings.names_race_or_hazard = given && (has_pass(given, "race") || has_pass(given, "hazard"));
}

/* What these find or count in one command depends on all the others. */
static bool check_budget(void)
{
    const char *name = settings.finds_hazards     ? "hazard"
                       : settings.finds_unwritten ? "uninit"
                       : settings.counts_lines    ? "cover"
                                                  : NULL;
    if (settings.budget == 0 || !name)
        return true;
    say("a budget cannot be used with %s%s, which must see every command", name,
        settings.finds_hazards && settings.finds_unwritten ? " or uninit" : "");
    settings.budget = 0;
    return false;
}

bool settings_read(void)
{
    bool good = true;
    spvd_options_set_defaults(run_options, &settings);
    for (const struct spvd_option *option = run_options; option->name; option++) {
        struct spvd_error error;
        if (spvd_option_apply_variable(option, &settings, &error) < 0) {
            say("%s", error.message);
            good = false;
        }
        const char **text = (void *)((char *)&settings + option->offset);
        if ((option->read == spvd_option_text || option->read == spvd_option_list) && *text)
            keep_text(text, option->read == spvd_option_text);
    }
    char *given = (char *)settings.passes;
    choose_passes(given);
    free(given);
    return check_budget() && good;
}

bool layer_is_disabled(void)
{
    const char *value = secure_getenv("SPVD_DISABLE");
    return value && *value && strcmp(value, "0") != 0;
}
