/* The daemon's settings: defaults, then the file, then the environment, then flags. */
#ifndef SPVD_CONFIG_CONFIG_H
#define SPVD_CONFIG_CONFIG_H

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
    uint32_t log_level;      /* a priority of <syslog.h> */
    char log_file[PATH_MAX]; /* empty for standard error */
    char file[PATH_MAX];     /* empty unless the user names one */
    bool only_prints;
    uint32_t given; /* a bit for each setting that the user has made */
};

/* These return a status. The first gives what a daemon without flags would have. */
int config_read(struct config *out, struct spvd_error *error);
/* Ends the program after --help or a wrong flag. */
int config_load(int argc, char **argv, struct config *out, struct spvd_error *error);
/* Applies a file's bytes. name is for messages. */
int config_parse(const char *name, struct spvd_bytes saved, struct config *config,
                 struct spvd_error *error);

struct config_setting {
    const char *name;
    char value[PATH_MAX];
    bool is_path;
    bool is_given;
};

/* Those that the file can hold, from 0. False beyond the last. */
bool config_setting(const struct config *config, size_t number, struct config_setting *out);
/* As a file that gives the same settings. */
void config_print(const struct config *config, FILE *out);

#endif
