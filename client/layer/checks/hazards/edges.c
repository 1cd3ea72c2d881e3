#include "edges.h"

#include "client/layer/report/unchecked.h"

#include <stdlib.h>
#include <string.h>

/* Each makes a search longer, so beyond this the old ones go. */
enum { MOST_OLD_EDGES = 512 };

static int compare(const void *left, const void *right)
{
    const uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

/* Returns how many differ. */
static uint32_t sort(uint64_t *places, uint32_t count)
{
    uint32_t kept = 0;
    qsort(places, count, sizeof(*places), compare);
    for (uint32_t i = 0; i < count; i++)
        if (kept == 0 || places[kept - 1] != places[i])
            places[kept++] = places[i];
    return kept;
}

static void add(struct edges *edges, uint64_t place)
{
    if (edges->fresh_count == MOST_EDGES &&
        (edges->fresh_count = sort(edges->fresh, MOST_EDGES)) > MOST_EDGES / 2) {
        count_unchecked(UNCHECKED_DETAILS,
                        "a transfer was among too many to be compared with each byte of a shader's",
                        edges->fresh_count / 2);
        edges->fresh_count = 0;
    }
    edges->fresh[edges->fresh_count++] = place;
    edges->has_news |= !bsearch(&place, edges->known, edges->known_count, sizeof(place), compare);
}

static void add_interval(struct edges *edges, uint64_t base, struct interval interval)
{
    if (interval.first > 0)
        add(edges, base + interval.first);
    if (interval.end < SPVD_ROW_EDGES)
        add(edges, base + interval.end);
}

static void add_bytes(struct edges *edges, const struct region *region)
{
    if (region->end >> SPVD_BYTE_PLACE_BITS)
        return;
    add(edges, region->first);
    add(edges, region->end);
}

void edges_add_step(struct edges *edges, const struct step *step)
{
    for (const struct access *each = step->accesses; each; each = each->next) {
        if (!(each->flags & ACCESS_MEETS_SHADERS))
            continue;
        add_bytes(edges, &each->region);
        add_interval(edges, each->owner, each->region.along[AXIS_COLUMN]);
        add_interval(edges, each->owner + SPVD_ROW_EDGES, each->region.along[AXIS_ROW]);
    }
    for (const struct dependency *each = step->dependencies; each; each = each->next)
        add_bytes(edges, &each->region);
}

void edges_merge(struct edges *edges)
{
    if (edges->has_news) {
        const uint32_t fresh = sort(edges->fresh, edges->fresh_count);
        const bool keeps =
            edges->known_count <= MOST_OLD_EDGES && edges->known_count + fresh <= MOST_EDGES;
        const uint32_t old = keeps ? edges->known_count : 0;
        memcpy(edges->known + old, edges->fresh, fresh * sizeof(*edges->fresh));
        edges->known_count = sort(edges->known, old + fresh);
    }
    edges->fresh_count = 0;
    edges->has_news = false;
}
