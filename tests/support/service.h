/* A private daemon that a test or a benchmark can stop, kill and start again. These end the process
 * when they fail. */
#ifndef SPVD_TESTS_SERVICE_H
#define SPVD_TESTS_SERVICE_H

#include "client/lib/connection.h"
#include "tests/support/support.h"

struct service {
    char *folder, *socket, *cache;
    pid_t pid; /* 0 while no daemon runs */
};

void service_create(struct service *service);
/* Stops the daemon, if one runs, and removes the folder. */
void service_destroy(struct service *service);

/* Runs a program of this build, or one given by its path, with the options, which end with NULL.
 * Returns once it answers. */
void service_start(struct service *service, const char *program, ...) __attribute__((sentinel));
/* It must end cleanly. */
void service_stop(struct service *service);
void service_kill(struct service *service);
/* Returns once it stands still. SIGCONT lets it go on. */
void service_suspend(const struct service *service);

struct spvd_client *service_client(const struct service *service);
/* Sends a message without arguments, on a connection of its own. Free the reply. */
struct spvd_received service_call(const struct service *service, uint32_t type);
/* A number of `spvctl stats`. Asking commits every write that was due. */
long long service_stat(const struct service *service, const char *name);

struct spvd_result *service_instrument(struct spvd_client *client,
                                       const struct spvd_request *request);
/* Of the code and the site table. Never 0. */
uint64_t result_fingerprint(const struct spvd_result *result);

struct shader {
    uint32_t *code;
    size_t size;
};

/* service.comp. Free the code. */
struct shader shader_load(void);
/* A request for it that differs for each number, in the header's generator. The shader keeps that.
 */
struct spvd_request shader_variant(const struct shader *shader, uint32_t number);

size_t count_descriptors(void);

#endif
