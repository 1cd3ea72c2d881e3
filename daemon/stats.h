/* The JSON in which the daemon describes itself, its settings and its cache. */
#ifndef SPVD_DAEMON_STATS_H
#define SPVD_DAEMON_STATS_H

#include <jansson.h>

#include "daemon/jobs.h"

struct stats_sources {
    const struct jobs *jobs;
    const struct clients *clients;
    uint64_t started_ms;
    char binary[PATH_MAX]; /* as it was named at the start */
};

void stats_init(struct stats_sources *sources, const struct jobs *jobs,
                const struct clients *clients);
json_t *stats_json(const struct stats_sources *sources, const struct spvd_cache_usage *usage);
json_t *stats_settings_json(const struct config *config);
/* These two may be called on any thread. identity is that of the build that runs. */
json_t *stats_entry_json(const struct spvd_cache_row *row, const struct spvd_hash *identity);
json_t *stats_share_json(const struct spvd_cache_share *share);

#endif
