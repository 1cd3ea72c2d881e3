/* The files that a run writes. Nothing in them is lost until the program has started. */
#ifndef SPVD_CLIENT_CTL_RUN_FILES_H
#define SPVD_CLIENT_CTL_RUN_FILES_H

#include "client/run/shared_file.h"

struct run_file {
    struct shared_file file;
    bool is_alone; /* no other run has it open, and our processes wait until it is emptied */
};

struct run_files {
    struct run_file report, coverage;
};

/* Returns an exit status. The files stay open, and in use, until spvctl ends. */
int run_files_open(struct run_files *files);
/* Removes what earlier runs wrote, and lets this run's processes write. */
void run_files_empty(const struct run_files *files);

#endif
