/* The CPU time of a hit, the client's and the daemon's together, as entries and clients multiply.
 * It includes writing down that the entry was used. Each figure is a median of rounds. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/samples.h"
#include "common/clock.h"
#include "common/files.h"
#include "ipc/request.h"
#include "tests/support/service.h"

#define ROUNDS 3
#define IN_FLIGHT 24
#define STORED_HITS 20000
#define HOT_HITS 1000000
#define FEW_ENTRIES 10000
#define MANY_ENTRIES 100000
#define FEW_CLIENTS 8
#define MANY_CLIENTS 256
/* The entries that all clients share, when their number is what changes. */
#define SHARED_ENTRIES 1000

enum source { STORED, HOT, SOURCES };

/* Shared with the client processes. */
struct round {
    atomic_uint from_elsewhere;
    pthread_barrier_t barrier;
    double client_us[MANY_CLIENTS];
};

static struct service service;
static struct shader shader;
static long peak_kib;

/* No passes: the smaller the result, the more the cost of finding it shows. */
static struct spvd_request request_for(uint32_t number)
{
    struct spvd_request request = shader_variant(&shader, number);
    request.flags |= SPVD_REQUEST_NO_PASSES;
    request.validation = SPVD_VALIDATE_OFF;
    return request;
}

/* Returns whether the hot map had it. */
static bool ask(struct spvd_client *client, uint32_t number)
{
    const struct spvd_request request = request_for(number);
    struct spvd_result *result = service_instrument(client, &request);
    const bool was_hot = spvd_result_flags(result) & SPVD_RESULT_HOT;
    spvd_result_free(result);
    return was_hot;
}

static void ask_each(struct spvd_client *client, uint32_t entries)
{
    for (uint32_t number = 0; number < entries; number++)
        ask(client, number);
}

static _Noreturn void be_client(struct round *round, unsigned number, enum source source,
                                uint32_t entries, unsigned hits)
{
    struct spvd_client *client = service_client(&service);
    /* A process meets each page of the map once, and a game lives far longer than this one. */
    ask_each(client, source == HOT ? entries : 1);
    pthread_barrier_wait(&round->barrier);
    for (unsigned i = 0, seed = number; i < ROUNDS; i++) {
        pthread_barrier_wait(&round->barrier);
        const double start_us = cpu_us(0);
        for (unsigned hit = 0; hit < hits; hit++)
            if (ask(client, (uint32_t)rand_r(&seed) % entries) != (source == HOT))
                round->from_elsewhere++;
        round->client_us[number] = cpu_us(0) - start_us;
        pthread_barrier_wait(&round->barrier);
    }
    _exit(EXIT_SUCCESS);
}

static long status_kib(const char *field)
{
    struct spvd_buffer status = { 0 };
    char *path = test_format("/proc/%d/status", service.pid);
    if (spvd_file_read(path, SIZE_MAX / 4, &status) < 0 || !spvd_buffer_append(&status, "", 1))
        test_fail("cannot read %s", path);
    const char *line = strstr((char *)status.data, field);
    const long kib = line ? strtol(line + strlen(field), NULL, 10) : 0;
    spvd_buffer_free(&status);
    free(path);
    return kib;
}

static double time_round(struct round *round, unsigned clients)
{
    service_stat(&service, "hits");
    const double start_us = cpu_us(service.pid);
    pthread_barrier_wait(&round->barrier);
    pthread_barrier_wait(&round->barrier);
    peak_kib = MAX(peak_kib, status_kib("RssAnon:") + status_kib("RssFile:"));
    service_stat(&service, "hits");
    double total_us = cpu_us(service.pid) - start_us;
    for (unsigned i = 0; i < clients; i++)
        total_us += round->client_us[i];
    return total_us;
}

static double cost_of_hit(enum source source, uint32_t entries, unsigned clients)
{
    service_start(&service, "spvd", "--hot-map-size", source == HOT ? "192M" : "0", NULL);
    struct round *round =
        mmap(NULL, sizeof(*round), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (round == MAP_FAILED)
        test_fail("out of memory");
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&round->barrier, &shared, clients + 1);

    const unsigned hits = (source == HOT ? HOT_HITS : STORED_HITS) / clients;
    pid_t pids[MANY_CLIENTS];
    for (unsigned i = 0; i < clients; i++) {
        pids[i] = fork();
        if (pids[i] < 0)
            test_fail("cannot start client %u", i);
        if (pids[i] == 0)
            be_client(round, i, source, entries, hits);
    }
    pthread_barrier_wait(&round->barrier);
    struct samples costs = { 0 };
    for (unsigned i = 0; i < ROUNDS; i++)
        samples_add(&costs, time_round(round, clients) / (hits * clients));
    for (unsigned i = 0; i < clients; i++)
        waitpid(pids[i], NULL, 0);
    if (service_stat(&service, "misses") != 0)
        test_fail("some of the hits were misses");
    /* A client asks the daemon now and then, to renew the map's lease. */
    if (round->from_elsewhere > ROUNDS * hits * clients / 10000)
        test_fail("%u of %u hits came from elsewhere", round->from_elsewhere,
                  ROUNDS * hits * clients);
    munmap(round, sizeof(*round));
    service_stop(&service);
    return samples_median(&costs);
}

/* Several requests in flight, which only the protocol itself offers to one thread. */
static void fill(uint32_t first, uint32_t end)
{
    service_start(&service, "spvd", "--hot-map-size", "0", NULL);
    struct sockaddr_un address;
    struct spvd_connection connection;
    struct spvd_buffer parameters = { 0 };
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    /* The library sends that flag as an empty list. */
    struct spvd_request request = request_for(0);
    request.flags &= ~(uint32_t)SPVD_REQUEST_NO_PASSES;
    request.passes = "";
    int r = spvd_parameters_encode(&request, &parameters, NULL) |
            spvd_socket_address(service.socket, &address, NULL) |
            spvd_connection_open(&connection, &address, SPVD_NO_DEADLINE, NULL);
    const struct spvd_message message = { .type = SPVD_MESSAGE_INSTRUMENT,
                                          .parameters = spvd_buffer_bytes(&parameters),
                                          .body = { shader.code, shader.size } };
    for (uint32_t number = first; r == 0 && number < end + IN_FLIGHT; number++) {
        shader_variant(&shader, number);
        if (number < end)
            r = spvd_socket_send(connection.fd, &message, SPVD_NO_DEADLINE);
        if (r == 0 && number >= first + IN_FLIGHT)
            r = spvd_socket_receive(connection.fd, &reply, SPVD_NO_DEADLINE);
    }
    if (service_stat(&service, "entries") != end)
        test_fail("the store did not take %u entries", end);
    peak_kib = MAX(peak_kib, status_kib("VmHWM:"));
    spvd_received_free(&reply);
    spvd_buffer_free(&parameters);
    spvd_connection_close(&connection);
    service_stop(&service);
}

static double idle_cpu_us(void)
{
    service_start(&service, "spvd", NULL);
    struct spvd_client *client = service_client(&service);
    ask(client, 0);
    service_stat(&service, "hits");
    spvd_sleep_ms(200);
    const double start_us = cpu_us(service.pid);
    spvd_sleep_ms(2000);
    const double used_us = cpu_us(service.pid) - start_us;
    spvd_client_destroy(client);
    return used_us;
}

static void print_row(enum source source, const char *change, double few_us, double many_us)
{
    printf("  %-16s %-26s %7.2f us %7.2f us %6.2fx\n",
           source == HOT ? "hot hit" : "hit from SQLite", change, few_us, many_us,
           many_us / few_us);
    fflush(stdout);
}

int main(void)
{
    shader = shader_load();
    service_create(&service);
    printf("CPU time of a hit, client and daemon, for a module of %zu bytes\n", shader.size);
    fill(0, FEW_ENTRIES);
    double few_entries_us[SOURCES];
    for (enum source source = STORED; source < SOURCES; source++) {
        const double few_clients_us = cost_of_hit(source, SHARED_ENTRIES, FEW_CLIENTS);
        print_row(source, "8 to 256 clients", few_clients_us,
                  cost_of_hit(source, SHARED_ENTRIES, MANY_CLIENTS));
        few_entries_us[source] = cost_of_hit(source, FEW_ENTRIES, 1);
    }
    fill(FEW_ENTRIES, MANY_ENTRIES);
    for (enum source source = STORED; source < SOURCES; source++)
        print_row(source, "10,000 to 100,000 entries", few_entries_us[source],
                  cost_of_hit(source, MANY_ENTRIES, 1));
    printf("  the daemon's most resident memory beside its hot map: %.1f MiB\n",
           (double)peak_kib / 1024);
    printf("  its CPU time in 2 idle seconds with a client connected: %.0f us\n", idle_cpu_us());
    service_destroy(&service);
    free(shader.code);
    return EXIT_SUCCESS;
}
