#include "held_results.h"

#include "client/layer/core/table.h"
#include "client/lib/result.h"

#include <stdlib.h>
#include <string.h>

struct held_result {
    struct spvd_result *result;
    size_t holders;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table held_results = TABLE_INIT;

static uint64_t key_of(const struct spvd_result *result)
{
    uint64_t start;
    memcpy(&start, spvd_result_key(result), sizeof(start));
    return start;
}

struct held_result *result_hold(struct spvd_result *result)
{
    pthread_mutex_lock(&lock);
    struct held_result *held = table_find(&held_results, key_of(result));
    if (held &&
        memcmp(spvd_result_key(held->result), spvd_result_key(result), SPVD_KEY_SIZE) == 0) {
        held->holders++;
    } else if ((held = malloc(sizeof(*held)))) {
        *held = (struct held_result){ spvd_result_share(result), 1 };
        table_add(&held_results, key_of(result), held);
    }
    pthread_mutex_unlock(&lock);
    return held;
}

struct spvd_result *held_result_share(const struct held_result *held)
{
    return held ? spvd_result_share(held->result) : NULL;
}

void held_result_drop(struct held_result *held)
{
    if (!held)
        return;
    pthread_mutex_lock(&lock);
    if (--held->holders == 0) {
        if (table_find(&held_results, key_of(held->result)) == held)
            table_take(&held_results, key_of(held->result));
        spvd_result_free(held->result);
        free(held);
    }
    pthread_mutex_unlock(&lock);
}
