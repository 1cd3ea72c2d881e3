/* The daemon's settings: defaults, then the file, then the environment, then flags. */
#ifndef SPVD_DAEMON_CONFIG_H
#define SPVD_DAEMON_CONFIG_H

#include <limits.h>
#include <spvd/spvd.h>
#include <stdio.h>

#include "common/buffer.h"

struct config {
    char socket[PATH_MAX]; /* empty for the user's default */
    char cache[PATH_MAX];
    uint32_t workers, max_connections;
    uint64_t max_size; /* bytes, as are the next two */
    uint64_t hot_map_size;
    uint64_t worker_memory;
    uint64_t idle_exit_ms; /* 0 is never */
    uint64_t pass_timeout_ms;
    uint64_t validate_timeout_ms;
    char file[PATH_MAX]; /* empty unless the user names one */
    bool only_prints;
};

/* Both return a status. This one ends the program after --help or a wrong flag. */
int config_load(int argc, char **argv, struct config *out, struct spvd_error *error);
/* Applies a file's bytes. name is for messages. */
int config_parse(const char *name, struct spvd_bytes saved, struct config *config,
                 struct spvd_error *error);

/* As a file that gives the same settings. */
void config_print(const struct config *config, FILE *out);

#endif
