/* Outcomes that the store does not hold: what a worker's death or an invalid output taught us about
 * a request, and what became of a job that nobody waited for. They can depend on time and load, so
 * they are kept in bounded memory. */
#ifndef SPVD_DAEMON_MEMO_H
#define SPVD_DAEMON_MEMO_H

#include <sys/queue.h>

#include "common/index.h"

struct memo_entry {
    struct spvd_hash key;
    TAILQ_ENTRY(memo_entry) link;
    struct spvd_buffer result;
    char *refusal;
    int status;        /* of the refusal */
    bool is_told_once; /* and then the request gets another try */
    bool killed_worker;
};

struct memo {
    struct index index;
    TAILQ_HEAD(, memo_entry) entries; /* oldest first */
    size_t bytes;
};

void memo_init(struct memo *memo);
void memo_clear(struct memo *memo);
void memo_forget(struct memo *memo, const struct spvd_hash *key);
const struct memo_entry *memo_find(const struct memo *memo, const struct spvd_hash *key);

/* Replaces what was known, and moves the result out. */
void memo_add_result(struct memo *memo, const struct spvd_hash *key, struct spvd_buffer *result);
/* Each leaves a refusal that is there already. */
void memo_add_refusal(struct memo *memo, const struct spvd_hash *key, int status,
                      const char *refusal);
void memo_add_passing_failure(struct memo *memo, const struct spvd_hash *key, int status,
                              const char *reason);
/* After a refusal was passed on. */
void memo_was_told(struct memo *memo, const struct spvd_hash *key);
/* Returns whether the request has killed a worker before. */
bool memo_add_death(struct memo *memo, const struct spvd_hash *key);
/* So that they are made again, and stored. */
void memo_forget_results(struct memo *memo);

#endif
