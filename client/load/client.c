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
};

/* SplitMix64. */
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

/* Latency counts from due_ns, or from now if that is 0. NULL after an error. */
static struct spvd_result *ask(struct client *client, struct spvd_request *request, uint64_t due_ns)
{
    struct spvd_result *result = NULL;
    struct spvd_error error;
    const uint64_t start_ns = now_ns();
    request->timeout_ms =
        GRACE_MS + (uint32_t)((client->end_ns - MIN(start_ns, client->end_ns)) / 1000000);
    if (spvd_instrument(client->library, request, &result, &error) == SPVD_OK) {
        histogram_add(&client->tally->latencies[kind_of(result)],
                      now_ns() - (due_ns ? due_ns : start_ns));
        return result;
    }
    if (client->tally->errors++ == 0)
        client->tally->first_error = error;
    spvd_sleep_ms(REST_AFTER_ERROR_MS);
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

/* A game starts: it asks once for each shader that all games share, and for its own. */
static void run_storm(struct client *client)
{
    const struct run *run = client->run;
    const size_t count = run->corpus.count;
    const size_t shared = (size_t)(run->options.overlap * (double)count);
    const size_t first = (size_t)(load_random(&client->random) % count);
    for (size_t i = 0; i < count && now_ns() < client->end_ns; i++) {
        const size_t index = (first + i) % count;
        if (index >= shared && index % run->options.clients != client->number)
            continue;
        struct spvd_request request = corpus_request(&run->options, &run->corpus.modules[index]);
        make_variant(client, &request, run->first_variant);
        struct spvd_result *result = ask(client, &request, 0);
        client->tally->mismatches += result && !agrees(run, index, result);
        spvd_result_free(result);
    }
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
    else if (run->options.storm)
        run_storm(&client);
    else
        run_steadily(&client);
    client.tally->end_ns = now_ns();
    spvd_client_destroy(client.library);
    spvd_buffer_free(&client.variant);
}
