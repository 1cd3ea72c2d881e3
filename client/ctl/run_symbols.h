/* Under --stacks, a thread that names the frames which the program's processes ask about. */
#ifndef SPVD_CLIENT_CTL_RUN_SYMBOLS_H
#define SPVD_CLIENT_CTL_RUN_SYMBOLS_H

#include <pthread.h>
#include <stdbool.h>

struct run_symbols {
    int listener; /* -1 if there is none */
    bool has_thread;
    pthread_t thread;
};

/* Before the program starts, so that no question comes too soon. */
void run_symbols_listen(struct run_symbols *symbols, const char *folder);
/* After it has started, since this changes the environment. */
void run_symbols_serve(struct run_symbols *symbols);
void run_symbols_finish(struct run_symbols *symbols, const char *folder);

#endif
