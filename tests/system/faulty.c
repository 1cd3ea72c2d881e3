/* Linked into bin/spvd-faulty between the worker and the passes. The name of a request's entry
 * point chooses the misbehaviour. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "passes/passes.h"

#define WAIT_FOR "wait-for:"
#define MIB ((size_t)1 << 20)

int real_run(const struct spvd_request *request, uint64_t shader_id, struct spvd_arena *arena,
             struct spvd_product *out, struct spvd_error *error) __asm__("__real_spvd_passes_run");
int faulty_run(const struct spvd_request *request, uint64_t shader_id, struct spvd_arena *arena,
               struct spvd_product *out,
               struct spvd_error *error) __asm__("__wrap_spvd_passes_run");
const char *faulty_identity(void) __asm__("__wrap_spvd_passes_identity");

/* The contents of $SPVD_TEST_IDENTITY, so that a test can upgrade the workers under the daemon. */
const char *faulty_identity(void)
{
    static char identity[64] = "another build";
    const char *path = getenv("SPVD_TEST_IDENTITY");
    FILE *file = path ? fopen(path, "re") : NULL;
    if (file) {
        identity[fread(identity, 1, sizeof(identity) - 1, file)] = '\0';
        fclose(file);
    }
    return identity;
}

static void stop_self(void)
{
    raise(SIGSTOP);
}

/* With $SPVD_TEST_STALL_FORKS, a new worker stops while it has all the daemon's descriptors. */
__attribute__((constructor)) static void stall_forks(void)
{
    if (getenv("SPVD_TEST_STALL_FORKS"))
        pthread_atfork(NULL, NULL, stop_self);
}

/* Ends as C++ does when memory runs out. Returns if a gibibyte was there to be had. */
static void hog_memory(void)
{
    static void *volatile taken[16];
    for (size_t i = 0; i < sizeof(taken) / sizeof(taken[0]); i++)
        if (!(taken[i] = malloc(64 * MIB)))
            abort();
}

int faulty_run(const struct spvd_request *request, uint64_t shader_id, struct spvd_arena *arena,
               struct spvd_product *out, struct spvd_error *error)
{
    const char *wish = request->entry_point ? request->entry_point : "";
    if (strcmp(wish, "crash") == 0) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    while (strcmp(wish, "hang") == 0)
        pause();
    if (strcmp(wish, "hog") == 0)
        hog_memory();
    if (strncmp(wish, WAIT_FOR, strlen(WAIT_FOR)) == 0)
        while (access(wish + strlen(WAIT_FOR), F_OK) < 0)
            usleep(2000);

    struct spvd_request plain = *request;
    plain.entry_point = NULL;
    int status = real_run(&plain, shader_id, arena, out, error);
    /* Without its last OpFunctionEnd. */
    if (status == SPVD_OK && strcmp(wish, "invalid") == 0)
        out->code_size -= sizeof(uint32_t);
    return status;
}
