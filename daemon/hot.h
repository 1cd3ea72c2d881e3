/* The daemon's side of the hot map. Without one, everything here does nothing. */
#ifndef SPVD_DAEMON_HOT_H
#define SPVD_DAEMON_HOT_H

#include "ipc/hotmap.h"

struct hot {
    struct spvd_hotmap map; /* made for the first result */
    size_t size;            /* 0 for no map */
    bool has_failed;
};

/* Clients stop reading it at once. */
void hot_retire(struct hot *hot);
/* On any word from a client. There is no timer: an idle daemon lets the lease run out. */
void hot_renew(struct hot *hot);

struct spvd_bytes hot_find(const struct hot *hot, const struct spvd_hash *key);
/* Starts a new map if this one is full, so the result may not lie in it. */
void hot_publish(struct hot *hot, struct spvd_hash identity, const struct spvd_hash *key,
                 struct spvd_bytes result);

#endif
