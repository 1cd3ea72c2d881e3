#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "client/load/load.h"
#include "common/clock.h"
#include "common/error.h"

/* The header's word for the module's generator. It means nothing, yet makes a request new. */
#define VARIANT_OFFSET (2 * sizeof(uint32_t))
/* For a request that is still out when the run ends. */
#define GRACE_MS 15000
#define REST_AFTER_ERROR_MS 1

struct client {
    const struct run *run;
    unsigned number;
    struct tally *tally;
    struct spvd_client *library;
    struct spvd_buffer variant;
    uint64_t random;
    uint64_t end_ns;
    uint64_t *queued_ns; /* for each module: when it was first pending, or 0 */
    size_t pending_count;
};

/* From 0 up to, but not including, 1. */
static double random_share(struct client *client)
{
    return (double)(load_random(&client->random) >> 11) * 0x1p-53;
}

static uint64_t now_ns(void)
{
    return spvd_clock_ns(CLOCK_MONOTONIC);
}

static void sleep_until(uint64_t ns)
{
    const struct timespec due = { (time_t)(ns / 1000000000), (long)(ns % 1000000000) };
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

static const struct module *choose_module(struct client *client)
{
    const struct corpus *corpus = &client->run->corpus;
    const double wanted = random_share(client) * corpus->modules[corpus->count - 1].weight;
    size_t low = 0, high = corpus->count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (corpus->modules[middle].weight > wanted)
            high = middle;
        else
            low = middle + 1;
    }
    return &corpus->modules[low];
}

static void make_variant(struct client *client, struct spvd_request *request, uint32_t variant)
{
    client->variant.size = 0;
    if (spvd_buffer_append(&client->variant, request->code, request->code_size))
        memcpy(client->variant.data + VARIANT_OFFSET, &variant, sizeof(variant));
    request->code = client->variant.data;
}

static enum kind kind_of(const struct spvd_result *result)
{
    const uint32_t flags = spvd_result_flags(result);
    if (flags & SPVD_RESULT_HOT)
        return KIND_HOT;
    return flags & SPVD_RESULT_CACHED && !(flags & SPVD_RESULT_JOINED) ? KIND_STORED : KIND_MISS;
}

static void count_error(struct client *client, const struct spvd_error *error)
{
    if (client->tally->errors++ == 0)
        client->tally->first_error = *error;
    spvd_sleep_ms(REST_AFTER_ERROR_MS);
}

static uint32_t time_left_ms(const struct client *client)
{
    return GRACE_MS + (uint32_t)((client->end_ns - MIN(now_ns(), client->end_ns)) / 1000000);
}

/* Latency counts from due_ns, or from now if that is 0. NULL after an error. */
static struct spvd_result *ask(struct client *client, struct spvd_request *request, uint64_t due_ns)
{
    struct spvd_result *result = NULL;
    struct spvd_error error;
    const uint64_t start_ns = now_ns();
    request->timeout_ms = time_left_ms(client);
    if (spvd_instrument(client->library, request, &result, &error) == SPVD_OK) {
        histogram_add(&client->tally->latencies[kind_of(result)],
                      now_ns() - (due_ns ? due_ns : start_ns));
        return result;
    }
    count_error(client, &error);
    return NULL;
}

static void run_steadily(struct client *client)
{
    const struct options *options = &client->run->options;
    uint32_t variant = client->run->first_variant + client->number;
    for (uint64_t turn = client->number; now_ns() < client->end_ns; turn += options->clients) {
        const struct module *module = choose_module(client);
        struct spvd_request request = corpus_request(options, module);
        const bool is_repeat = random_share(client) < options->hit_ratio;
        if (!is_repeat)
            make_variant(client, &request, variant += options->clients);

        uint64_t due_ns = 0;
        if (options->rate > 0) {
            due_ns = client->run->start_ns + (uint64_t)((double)turn * 1e9 / options->rate);
            if (due_ns >= client->end_ns) {
                sleep_until(client->end_ns);
                break;
            }
            sleep_until(due_ns);
        }
        struct spvd_result *result = ask(client, &request, due_ns);
        if (result)
            client->tally->mismatches += is_repeat
                                             ? fingerprint_whole(result) != module->whole
                                             : fingerprint_invariant(result) != module->invariant;
        spvd_result_free(result);
    }
}

/* Whether the reply is sound, and the same as every other game's. */
static bool agrees(const struct run *run, size_t index, const struct spvd_result *result)
{
    const uint64_t whole = fingerprint_whole(result);
    uint64_t first = 0;
    return fingerprint_invariant(result) == run->corpus.modules[index].invariant &&
           (atomic_compare_exchange_strong(&run->storm_results[index], &first, whole) ||
            first == whole);
}

static struct spvd_request storm_request(struct client *client, size_t index)
{
    const struct run *run = client->run;
    struct spvd_request request = corpus_request(&run->options, &run->corpus.modules[index]);
    make_variant(client, &request, run->first_variant);
    return request;
}

static void ask_and_wait(struct client *client, size_t index)
{
    struct spvd_request request = storm_request(client, index);
    struct spvd_result *result = ask(client, &request, 0);
    client->tally->mismatches += result && !agrees(client->run, index, result);
    spvd_result_free(result);
}

/* A miss lasts from its first call to its result. */
static void ask_without_waiting(struct client *client, size_t index)
{
    struct spvd_request request = storm_request(client, index);
    request.flags |= SPVD_REQUEST_NO_WAIT;
    request.tag = index + 1;
    request.timeout_ms = time_left_ms(client);
    struct spvd_result *result = NULL;
    struct spvd_error error;
    const uint64_t start_ns = now_ns(), queued_ns = client->queued_ns[index];
    const int status = spvd_instrument(client->library, &request, &result, &error);
    struct histogram *latencies = client->tally->latencies;
    if (status == SPVD_ERROR_PENDING) {
        histogram_add(&latencies[KIND_QUEUED], now_ns() - start_ns);
        client->queued_ns[index] = queued_ns ? queued_ns : start_ns;
        client->pending_count++;
    } else if (status == SPVD_OK) {
        histogram_add(&latencies[queued_ns ? KIND_MISS : kind_of(result)],
                      now_ns() - (queued_ns ? queued_ns : start_ns));
        client->tally->mismatches += !agrees(client->run, index, result);
    } else {
        count_error(client, &error);
    }
    spvd_result_free(result);
}

static void fetch_as_they_finish(struct client *client)
{
    struct spvd_error error = { "a queued job did not end in time" };
    struct pollfd finished = { spvd_client_fd(client->library, &error), POLLIN, 0 };
    while (client->pending_count > 0 && finished.fd >= 0 &&
           poll(&finished, 1, (int)MIN(time_left_ms(client), INT32_MAX)) > 0) {
        for (uint64_t tag; (tag = spvd_client_next_finished(client->library));) {
            client->pending_count--;
            ask_without_waiting(client, (size_t)tag - 1);
        }
    }
    if (client->pending_count > 0) {
        count_error(client, &error);
        client->tally->errors += client->pending_count - 1;
    }
}

/* A game starts: it asks once for each shader that all games share, and for its own. */
static void run_storm(struct client *client, void (*ask_for)(struct client *client, size_t index))
{
    const struct run *run = client->run;
    const size_t count = run->corpus.count;
    const size_t shared = (size_t)(run->options.overlap * (double)count);
    const size_t first = (size_t)(load_random(&client->random) % count);
    for (size_t i = 0; i < count && now_ns() < client->end_ns; i++) {
        const size_t index = (first + i) % count;
        if (index < shared || index % run->options.clients == client->number)
            ask_for(client, index);
    }
}

static void run_prefetch(struct client *client)
{
    client->queued_ns = calloc(client->run->corpus.count, sizeof(*client->queued_ns));
    if (!client->queued_ns) {
        count_error(client, &(struct spvd_error){ "out of memory" });
        return;
    }
    run_storm(client, ask_without_waiting);
    fetch_as_they_finish(client);
    free(client->queued_ns);
}

void client_run(const struct run *run, unsigned number)
{
    struct client client = { .run = run,
                             .number = number,
                             .tally = &run->tallies[number],
                             .random = run->options.seed + ((uint64_t)(number + 1) << 32),
                             .end_ns = run->start_ns + (uint64_t)(run->options.seconds * 1e9) };
    sleep_until(run->start_ns);
    if (spvd_client_create(NULL, &client.library, &client.tally->first_error) < 0)
        client.tally->errors++;
    else if (run->options.prefetch)
        run_prefetch(&client);
    else if (run->options.storm)
        run_storm(&client, ask_and_wait);
    else
        run_steadily(&client);
    client.tally->end_ns = now_ns();
    spvd_client_destroy(client.library);
    spvd_buffer_free(&client.variant);
}
