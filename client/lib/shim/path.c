#include "client/lib/shim/path.h"

#include <inttypes.h>
#include <string.h>

/* Offsets saturate a little below 4 GiB, at a multiple of a stride. */
#define SATURATED_OFFSET 0xfff00000

static const char *variable_name(const struct spvd_report *report)
{
    return report->variable ? spvd_site_string(report->table, report->variable->name) : "";
}

static const char *member_path(const struct spvd_report *report)
{
    /* A bad descriptor is named by its variable alone, if that has a name. */
    bool descriptor = report->variable && report->kind != SPVD_REPORT_BUFFER_BOUNDS &&
                      report->kind != SPVD_REPORT_MEMBER_BOUNDS;
    if (!report->site || (descriptor && *variable_name(report)))
        return "";
    return spvd_site_string(report->table, report->site->path);
}

bool shim_has_path(const struct spvd_report *report)
{
    return *variable_name(report) || *member_path(report);
}

/* A 64-bit index that does not fit is recorded as one of these. */
static bool may_be_narrowed(const struct spvd_site *site, int64_t index)
{
    return site->flags & SPVD_SITE_WIDE_INDEX && (index == -1 || index == INT32_MIN);
}

bool shim_offset_is_exact(const struct spvd_report *report)
{
    const struct spvd_site *site = report->site;
    const uint32_t *strides = spvd_site_details(report->table, site);
    uint32_t widest = 0;
    for (uint32_t i = 0; strides && i < site->detail_count; i++)
        widest = MAX(widest, strides[i]);
    if (widest && site->flags & SPVD_SITE_WHERE_IS_INDEX)
        return !may_be_narrowed(site, (report->offset - site->offset) / widest);
    return report->offset < (int64_t)SATURATED_OFFSET - widest - report->size;
}

/* The first of count indices follows from the offset, if the record has all the others. */
static bool find_first_index(const struct spvd_report *report, uint32_t count, int64_t *index)
{
    const struct spvd_site *site = report->site;
    const uint32_t *strides = spvd_site_details(report->table, site);
    if (report->kind != SPVD_REPORT_BUFFER_BOUNDS || !(site->flags & SPVD_SITE_HAS_WHERE) ||
        !strides || site->detail_count != count || report->path_index_count != count - 1 ||
        strides[0] == 0 || !shim_offset_is_exact(report))
        return false;
    int64_t rest = report->offset - site->offset;
    for (uint32_t i = 1; i < count; i++)
        if (__builtin_sub_overflow(rest, (int64_t)report->path_indices[count - 1 - i] * strides[i],
                                   &rest))
            return false;
    *index = rest / strides[0];
    return rest % strides[0] == 0;
}

/* The index in the path's [] of that number, from 0. */
static bool find_index(const struct spvd_report *report, uint32_t number, uint32_t count,
                       int64_t *index)
{
    const struct spvd_site *site = report->site;
    if (report->kind == SPVD_REPORT_LOCAL_BOUNDS || report->kind == SPVD_REPORT_MEMBER_BOUNDS) {
        /* A local site checks one index of its path, and knows no other. */
        *index = report->offset;
        return site->flags & SPVD_SITE_HAS_WHERE && number == site->index &&
               !may_be_narrowed(site, *index);
    }
    if (report->path_index_count > SPVD_PATH_INDICES)
        return false;
    if (count - number > report->path_index_count)
        return number == 0 && find_first_index(report, count, index);
    *index = report->path_indices[count - 1 - number];
    return true;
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

    uint32_t count = 0;
    for (const char *at = path; (at = strstr(at, "[]")); at += 2)
        count++;
    for (uint32_t number = 0; number < count; number++) {
        const char *close = strstr(path, "[]") + 1;
        int64_t index;
        shim_put_escaped_bytes(out, path, (size_t)(close - path));
        if (find_index(report, number, count, &index))
            shim_put_format(out, "%" PRId64, index);
        path = close;
    }
    shim_put_escaped(out, path);
}
