#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "client/load/load.h"

#define BAR_WIDTH 40

static const struct {
    const char *key, *title;
} kinds[KINDS] = { { "hot", "hot hits" },
                   { "stored", "stored hits" },
                   { "miss", "misses" },
                   { "queued", "queueing" } };

static const struct {
    const char *key;
    double share;
} percentiles[] = {
    { "p50_us", 0.5 }, { "p90_us", 0.9 }, { "p99_us", 0.99 }, { "p999_us", 0.999 }
};

struct summary {
    struct tally sum;
    struct histogram all;
    double seconds;
};

static void add_up(const struct run *run, struct summary *summary)
{
    struct tally *sum = &summary->sum;
    sum->end_ns = run->start_ns + 1;
    for (unsigned i = 0; i < run->options.clients; i++) {
        const struct tally *tally = &run->tallies[i];
        for (size_t kind = 0; kind < KINDS; kind++) {
            histogram_merge(&sum->latencies[kind], &tally->latencies[kind]);
            if (kind != KIND_QUEUED)
                histogram_merge(&summary->all, &tally->latencies[kind]);
        }
        if (sum->errors == 0)
            sum->first_error = tally->first_error;
        sum->errors += tally->errors;
        sum->mismatches += tally->mismatches;
        sum->end_ns = MAX(sum->end_ns, tally->end_ns);
    }
    summary->seconds = (double)(sum->end_ns - run->start_ns) / 1e9;
}

static json_t *figures_json(const struct histogram *histogram, double seconds)
{
    json_t *object = json_pack("{s:I, s:f}", "requests", (json_int_t)histogram->count, "per_second",
                               (double)histogram->count / seconds);
    for (size_t i = 0; i < ARRAY_LEN(percentiles); i++)
        json_object_set_new(object, percentiles[i].key,
                            json_real(histogram_percentile_us(histogram, percentiles[i].share)));
    json_object_set_new(object, "max_us", json_real((double)histogram->max_ns / 1000));
    return object;
}

static void print_json(const struct run *run, const struct summary *summary)
{
    const struct tally *sum = &summary->sum;
    json_t *object = figures_json(&summary->all, summary->seconds);
    json_t *more =
        json_pack("{s:I, s:I, s:I, s:f, s:I, s:I, s:I}", "requests",
                  (json_int_t)summary->all.count + (json_int_t)sum->errors, "errors",
                  (json_int_t)sum->errors, "mismatches", (json_int_t)sum->mismatches, "seconds",
                  summary->seconds, "clients", (json_int_t)run->options.clients, "modules",
                  (json_int_t)run->corpus.count, "refused", (json_int_t)run->corpus.refused);
    json_object_update(object, more);
    for (size_t kind = 0; kind < KINDS; kind++)
        json_object_set_new(object, kinds[kind].key,
                            figures_json(&sum->latencies[kind], summary->seconds));
    json_dumpf(object, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(more);
    json_decref(object);
}

static void print_row(const char *title, const struct histogram *histogram, double seconds)
{
    printf("%-12s %10llu %10.0f", title, (unsigned long long)histogram->count,
           (double)histogram->count / seconds);
    for (size_t i = 0; i < ARRAY_LEN(percentiles); i++)
        printf(" %10.1f", histogram_percentile_us(histogram, percentiles[i].share));
    printf(" %10.1f\n", (double)histogram->max_ns / 1000);
}

static void print_bars(const char *title, const struct histogram *histogram)
{
    unsigned first = HISTOGRAM_DOUBLINGS, last = 0;
    uint64_t tallest = 0;
    for (unsigned doubling = 0; doubling < HISTOGRAM_DOUBLINGS; doubling++) {
        const uint64_t count = histogram_count_in(histogram, doubling);
        if (count > 0) {
            first = MIN(first, doubling);
            last = doubling;
            tallest = MAX(tallest, count);
        }
    }
    if (tallest == 0)
        return;
    printf("\n%s\n", title);
    for (unsigned doubling = first; doubling <= last; doubling++) {
        const uint64_t count = histogram_count_in(histogram, doubling);
        printf("  < %10.1f us %10llu ", ldexp(2, (int)doubling) / 1000, (unsigned long long)count);
        for (uint64_t mark = 0; mark < (count * BAR_WIDTH + tallest - 1) / tallest; mark++)
            putchar('#');
        putchar('\n');
    }
}

static void print_table(const struct run *run, const struct summary *summary)
{
    printf("%u clients, %zu modules", run->options.clients, run->corpus.count);
    if (run->corpus.unreached > 0)
        printf(" (%zu more were not prepared in time)", run->corpus.unreached);
    printf(", %.2f s: %llu errors, %llu mismatches\n\n", summary->seconds,
           (unsigned long long)summary->sum.errors, (unsigned long long)summary->sum.mismatches);
    printf("%-12s %10s %10s %10s %10s %10s %10s %10s\n", "", "requests", "a second", "p50 us",
           "p90 us", "p99 us", "p99.9 us", "max us");
    for (size_t kind = 0; kind < KINDS; kind++)
        if (kind != KIND_QUEUED || run->options.prefetch)
            print_row(kinds[kind].title, &summary->sum.latencies[kind], summary->seconds);
    print_row("all", &summary->all, summary->seconds);
    for (size_t kind = 0; kind < KINDS; kind++)
        print_bars(kinds[kind].title, &summary->sum.latencies[kind]);
}

int report_print(const struct run *run)
{
    struct summary summary = { .seconds = 0 };
    add_up(run, &summary);
    (run->options.json ? print_json : print_table)(run, &summary);
    if (summary.sum.errors > 0)
        return spvd_complain("%llu requests failed, such as: %s",
                             (unsigned long long)summary.sum.errors,
                             summary.sum.first_error.message);
    return summary.sum.mismatches > 0 ? spvd_complain("some replies were wrong") : EXIT_SUCCESS;
}
