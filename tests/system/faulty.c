/* Linked into bin/spvd-faulty between the worker and the passes. The name of a request's entry
 * point chooses the misbehaviour. It also lies before the validator. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/validator.h"
#include "passes/passes.h"

#define WAIT_FOR "wait-for:"
#define SLOW_GENERATOR 0x51000000u
#define MIB ((size_t)1 << 20)

int real_run(const struct spvd_request *request, uint64_t shader_id, struct spvd_arena *arena,
             struct spvd_product *out, struct spvd_error *error) __asm__("__real_spvd_passes_run");
int faulty_run(const struct spvd_request *request, uint64_t shader_id, struct spvd_arena *arena,
               struct spvd_product *out,
               struct spvd_error *error) __asm__("__wrap_spvd_passes_run");
const char *faulty_identity(void) __asm__("__wrap_spvd_passes_identity");
bool real_accepts(struct validator *validator, const uint32_t *code, size_t size,
                  struct spvd_error *objection) __asm__("__real_validator_accepts");
bool faulty_accepts(struct validator *validator, const uint32_t *code, size_t size,
                    struct spvd_error *objection) __asm__("__wrap_validator_accepts");

static void wait_for_file(const char *path)
{
    while (access(path, F_OK) < 0)
        usleep(2000);
}

/* A module with a high generator word is validated only once $SPVD_TEST_VERDICTS exists. */
bool faulty_accepts(struct validator *validator, const uint32_t *code, size_t size,
                    struct spvd_error *objection)
{
    const char *gate = getenv("SPVD_TEST_VERDICTS");
    if (gate && code[2] >= SLOW_GENERATOR)
        wait_for_file(gate);
    return real_accepts(validator, code, size, objection);
}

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
        wait_for_file(wish + strlen(WAIT_FOR));

    struct spvd_request plain = *request;
    plain.entry_point = NULL;
    int status = real_run(&plain, shader_id, arena, out, error);
    /* Without its last OpFunctionEnd. */
    if (status == SPVD_OK && strcmp(wish, "invalid") == 0)
        out->code_size -= sizeof(uint32_t);
    return status;
}
