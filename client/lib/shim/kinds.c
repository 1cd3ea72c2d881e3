#include "client/lib/shim/kinds.h"

static const struct shim_kind kinds[] = {
    { .name = "unknown", .message = "{subject}" },
#define SPVD_EACH_KIND(enumerator, number, text, level, ...)                                       \
    [number] = { .name = (text), .severity = (level), __VA_ARGS__ },
#include <spvd/checks.def>
};

const struct shim_kind *shim_kind_of(uint32_t kind)
{
    return &kinds[kind < ARRAY_LEN(kinds) && kinds[kind].name ? kind : 0];
}

uint32_t shim_kind_of_fault(const struct spvd_site *site, uint32_t verdict)
{
    for (uint32_t number = ARRAY_LEN(kinds) - 1; number > 0; number--) {
        const struct shim_kind *kind = &kinds[number];
        if (site->checks & kind->checks && (site->flags & kind->site_flags) == kind->site_flags &&
            (!kind->verdicts || kind->verdicts & SHIM_VERDICT(verdict)))
            return number;
    }
    return 0;
}

struct shim_what shim_what_of(const struct spvd_report *report)
{
    const struct shim_what *whats = shim_kind_of(report->kind)->whats;
    bool is_listed = report->what < ARRAY_LEN(kinds->whats) && whats[report->what].name;
    return whats[is_listed ? report->what : 0];
}

const char *spvd_report_kind_name(uint32_t kind)
{
    return shim_kind_of(kind)->name;
}

int spvd_report_is_fault(uint32_t kind)
{
    return shim_kind_of(kind)->severity == SPVD_SEVERITY_ERROR;
}
