#include "client/lib/backoff.h"

#include <poll.h>

#include "common/clock.h"
#include "common/macros.h"

/* The daemon has a quarter of a call's time-out to answer the hello, within these bounds. */
#define MIN_GRACE_MS 100u
#define MAX_GRACE_MS 1000u
/* After that a call still waits for a tenth of the time since the last one, up to this, in case the
 * daemon has only just woken. */
#define MAX_GLANCE_MS 20u

void spvd_backoff_init(struct spvd_backoff *backoff)
{
    *backoff = (struct spvd_backoff){ .probe = SPVD_CONNECTION_INIT };
    pthread_mutex_init(&backoff->lock, NULL);
}

void spvd_backoff_destroy(struct spvd_backoff *backoff)
{
    spvd_connection_close(&backoff->probe);
    pthread_mutex_destroy(&backoff->lock);
}

/* With the lock held. A daemon that has gone costs a call nothing, and so ends the back-off too. */
static void look(struct spvd_backoff *backoff, const struct sockaddr_un *address)
{
    backoff->looked_ms = spvd_now_ms();
    int status = spvd_connection_is_open(&backoff->probe)
                     ? SPVD_OK
                     : spvd_connection_knock(&backoff->probe, address, NULL, NULL);
    struct pollfd watch = { .fd = backoff->probe.fd, .events = POLLIN };
    if (status == SPVD_OK ? poll(&watch, 1, 0) > 0 : status != SPVD_ERROR_TIMEOUT) {
        spvd_connection_close(&backoff->probe);
        backoff->is_active = false;
    }
}

void spvd_backoff_begin(struct spvd_backoff *backoff, const struct sockaddr_un *address)
{
    pthread_mutex_lock(&backoff->lock);
    if (!backoff->is_active) {
        backoff->is_active = true;
        backoff->began_ms = spvd_now_ms();
        look(backoff, address);
    }
    pthread_mutex_unlock(&backoff->lock);
}

bool spvd_backoff_holds(struct spvd_backoff *backoff, const struct sockaddr_un *address,
                        uint32_t timeout_ms)
{
    if (!backoff->is_active)
        return false;
    pthread_mutex_lock(&backoff->lock);
    const uint64_t now_ms = spvd_now_ms();
    const uint64_t grace_ms = MIN(MAX(timeout_ms / 4, MIN_GRACE_MS), MAX_GRACE_MS);
    const uint64_t glance_ms = MIN((now_ms - backoff->looked_ms) / 10, MAX_GLANCE_MS);
    const uint64_t end_ms =
        MIN(MAX(backoff->began_ms + grace_ms, now_ms + glance_ms), now_ms + timeout_ms);
    while (backoff->is_active) {
        look(backoff, address);
        if (!backoff->is_active || backoff->looked_ms >= end_ms)
            break;
        /* Not in poll(): another thread may close the probe meanwhile. */
        pthread_mutex_unlock(&backoff->lock);
        spvd_sleep_ms(1);
        pthread_mutex_lock(&backoff->lock);
    }
    const bool holds = backoff->is_active;
    pthread_mutex_unlock(&backoff->lock);
    return holds;
}
