#include "daemon/hot.h"

#include "common/clock.h"
#include "daemon/log.h"

/* One result may not push out more than this share of the map. */
#define LARGEST_SHARE 8

void hot_retire(struct hot *hot)
{
    spvd_hotmap_close(&hot->map);
}

void hot_renew(struct hot *hot)
{
    if (hot->map.header)
        spvd_hotmap_renew(&hot->map);
}

struct spvd_bytes hot_find(const struct hot *hot, const struct spvd_hash *key)
{
    return hot->map.header ? spvd_hotmap_find(&hot->map, key) : (struct spvd_bytes){ 0 };
}

void hot_publish(struct hot *hot, struct spvd_hash identity, const struct spvd_hash *key,
                 struct spvd_bytes result)
{
    if (result.size > hot->size / LARGEST_SHARE)
        return;
    hot_renew(hot);
    if (hot->map.header && spvd_hotmap_publish(&hot->map, key, result))
        return;
    hot_retire(hot);
    /* The time tells this map from those that clients kept from earlier daemons. */
    int r = spvd_hotmap_create(hot->size, spvd_clock_ns(CLOCK_REALTIME), identity, &hot->map);
    if (r == 0)
        spvd_hotmap_publish(&hot->map, key, result);
    else if (!hot->has_failed)
        log_line(LOG_WARNING, "serving without a hot map: %s", strerror(-r));
    hot->has_failed = r < 0;
}
