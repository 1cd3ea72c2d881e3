/* spvd-load: client processes that use libspvd as games do, and check every reply. */
#ifndef SPVD_CLIENT_LOAD_LOAD_H
#define SPVD_CLIENT_LOAD_LOAD_H

#include <spvd/spvd.h>
#include <stdatomic.h>

#include "client/load/histogram.h"
#include "common/buffer.h"
#include "common/command.h"

struct options {
    const char *corpus;
    const char *passes;
    uint32_t validation;
    uint32_t clients;
    double seconds;
    double hit_ratio;
    double skew;
    double rate; /* requests a second of all clients together; 0 is a closed loop */
    double overlap;
    uint32_t seed;
    bool storm, prefetch;
    bool json;
};

struct module {
    struct spvd_buffer code;
    uint64_t whole;     /* the fingerprint of its result */
    uint64_t invariant; /* of what that shares with the result for a variant of the module */
    double weight;      /* of this module and all before it, for a skewed choice */
};

struct corpus {
    struct module *modules;
    size_t count;
    size_t refused;   /* by the daemon, and so left out */
    size_t unreached; /* for lack of time */
};

/* The last is the call that leaves a miss pending, and no request of its own. */
enum kind { KIND_HOT, KIND_STORED, KIND_MISS, KIND_QUEUED, KINDS };

/* One client's, in memory that the parent shares. */
struct tally {
    struct histogram latencies[KINDS];
    uint64_t errors, mismatches;
    uint64_t end_ns;
    struct spvd_error first_error;
};

struct run {
    struct options options;
    struct corpus corpus;
    uint32_t first_variant;          /* differs from run to run, so that a miss is one */
    struct tally *tallies;           /* one a client */
    _Atomic uint64_t *storm_results; /* one a module: what the first game to ask was given */
    uint64_t start_ns;
};

/* ---- corpus.c ---- */

/* SplitMix64. */
uint64_t load_random(uint64_t *state);
/* Reads the modules and has each instrumented once, for no longer than the run will last. Returns
 * an exit status; free it either way. */
int corpus_prepare(const struct options *options, struct corpus *out);
void corpus_free(struct corpus *corpus);
struct spvd_request corpus_request(const struct options *options, const struct module *module);
uint64_t fingerprint_whole(const struct spvd_result *result);
uint64_t fingerprint_invariant(const struct spvd_result *result);

/* ---- client.c ---- */

/* The life of one client process. */
void client_run(const struct run *run, unsigned number);

/* ---- report.c ---- */

/* Returns the exit status. */
int report_print(const struct run *run);

#endif
