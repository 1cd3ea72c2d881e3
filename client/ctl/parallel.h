/* Many requests at once, with progress on a terminal. */
#ifndef SPVD_CLIENT_CTL_PARALLEL_H
#define SPVD_CLIENT_CTL_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

struct ctl_work {
    size_t count;
    void *user;
    /* On any thread. False gives up the items that have not begun. */
    bool (*run)(void *user, size_t item);
    /* One at a time and in order, so it may print and count. */
    void (*report)(void *user, size_t item);
};

/* Returns how many items were run and reported. */
size_t ctl_run_parallel(const struct ctl_work *work);

#endif
