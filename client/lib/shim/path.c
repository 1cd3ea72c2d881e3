#include <inttypes.h>
#include <string.h>

#include "client/lib/shim/wording.h"

#define MAX_INDICES 16
/* An offset this large may have saturated, and then says nothing about the indices. */
#define SATURATED_OFFSET 0xfff00000

static const char *variable_name(const struct spvd_report *report)
{
    return report->variable ? spvd_site_string(report->table, report->variable->name) : "";
}

static const char *member_path(const struct spvd_report *report)
{
    /* A bad descriptor is named by its variable alone, if that has a name. */
    bool descriptor = report->variable && report->kind != SPVD_REPORT_BUFFER_BOUNDS;
    if (!report->site || (descriptor && *variable_name(report)))
        return "";
    return spvd_site_string(report->table, report->site->path);
}

bool shim_has_path(const struct spvd_report *report)
{
    return *variable_name(report) || *member_path(report);
}

/* Works the run-time indices back out of the offset. Returns how many it found. */
static uint32_t find_indices(const struct spvd_report *report, int64_t indices[MAX_INDICES])
{
    const struct spvd_site *site = report->site;
    const uint32_t *strides = spvd_site_details(report->table, site);
    if (report->kind != SPVD_REPORT_BUFFER_BOUNDS || !strides || site->detail_count > MAX_INDICES ||
        !(site->flags & SPVD_SITE_HAS_WHERE))
        return 0;
    if (!(site->flags & SPVD_SITE_WHERE_IS_INDEX) &&
        (report->offset < site->offset || report->offset >= SATURATED_OFFSET))
        return 0;

    /* By falling stride, which is outermost first except inside a row-major matrix. */
    int64_t rest = report->offset - site->offset;
    bool found[MAX_INDICES] = { false };
    for (uint32_t round = 0; round < site->detail_count; round++) {
        uint32_t widest = MAX_INDICES;
        for (uint32_t i = 0; i < site->detail_count; i++)
            if (!found[i] && (widest == MAX_INDICES || strides[i] > strides[widest]))
                widest = i;
        if (widest == MAX_INDICES || strides[widest] == 0)
            return 0;
        found[widest] = true;
        indices[widest] = rest / strides[widest];
        rest %= strides[widest];
    }
    return site->detail_count;
}

/* A local site checks one index of its path, and knows no other. */
static void put_local_path(struct shim_writer *out, const struct spvd_report *report,
                           const char *path)
{
    const char *gap = report->site->flags & SPVD_SITE_HAS_WHERE ? strstr(path, "[]") : NULL;
    for (uint32_t i = 0; gap && i < report->site->index; i++)
        gap = strstr(gap + 2, "[]");
    if (gap) {
        shim_put_escaped_bytes(out, path, (size_t)(gap - path));
        shim_put_format(out, "[%" PRId64 "]", report->offset);
    }
    shim_put_escaped(out, gap ? gap + 2 : path);
}

void shim_put_path(struct shim_writer *out, const struct spvd_report *report)
{
    const char *name = variable_name(report);
    const char *path = member_path(report);
    shim_put_escaped(out, name);
    if (*name && report->variable->arrayed)
        shim_put_format(out, "[%" PRIu32 "]", report->index);
    if (!*name && *path == '.')
        path++;
    if (report->kind == SPVD_REPORT_LOCAL_BOUNDS && report->site) {
        put_local_path(out, report, path);
        return;
    }

    int64_t indices[MAX_INDICES] = { 0 };
    uint32_t index_count = find_indices(report, indices);
    for (uint32_t i = 0; i < index_count; i++) {
        const char *gap = strstr(path, "[]");
        if (!gap)
            break;
        shim_put_escaped_bytes(out, path, (size_t)(gap - path));
        shim_put_format(out, "[%" PRId64 "]", indices[i]);
        path = gap + 2;
    }
    shim_put_escaped(out, path);
}
