/* The program of a run, and every process under it that loads the layer. Each of those keeps its
 * tally in a folder of ours. */
#ifndef SPVD_CLIENT_CTL_RUN_PROCESSES_H
#define SPVD_CLIENT_CTL_RUN_PROCESSES_H

#include <signal.h>

#include "client/ctl/run_progress.h"
#include "client/ctl/run_symbols.h"
#include "client/run/gate.h"

struct run_processes {
    pid_t program;
    pid_t daemon; /* may be a child of ours, and is not waited for */
    char *folder;
    sigset_t signals; /* blocked, and taken while waiting */
    bool told_to_end;
    struct run_symbols symbols;
    struct run_progress progress;
};

/* Returns an exit status. After a failure there is nothing to finish. */
int run_processes_start(struct run_processes *run, char **arguments, pid_t daemon);
/* Waits for all of them, and writes what they could not. Returns the program's exit status. */
int run_processes_finish(struct run_processes *run, struct run_outcome *out);

#endif
