/* What a worker's death or an invalid output taught us about a request. The first depends on time
 * and load, so all this is kept in bounded memory. */
#ifndef SPVD_DAEMON_MEMO_H
#define SPVD_DAEMON_MEMO_H

#include <sys/queue.h>

#include "daemon/index.h"

/* With neither a result nor a refusal, the request has killed one worker and gets another try. */
struct memo_entry {
    struct spvd_hash key;
    TAILQ_ENTRY(memo_entry) link;
    struct spvd_buffer result;
    char *refusal;
    int status; /* of the refusal */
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

/* Each replaces what was known. The first moves the result out; refusal may be NULL. */
void memo_add_result(struct memo *memo, const struct spvd_hash *key, struct spvd_buffer *result);
void memo_add_failure(struct memo *memo, const struct spvd_hash *key, int status,
                      const char *refusal);

#endif
