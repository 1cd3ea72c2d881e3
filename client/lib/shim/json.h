/* The members of a JSON object, for reports and summaries. The first opens it. */
#ifndef SPVD_SHIM_JSON_H
#define SPVD_SHIM_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include "client/lib/shim/writer.h"

#define SHIM_MAX_KEYS 64

struct shim_object {
    struct shim_writer out;
    const char *keys[SHIM_MAX_KEYS];
    size_t key_count;
};

/* Returns whether a value is to follow. The first use of a key wins, so that no note can replace a
 * field that scripts rely on. */
bool shim_json_key(struct shim_object *object, const char *key);
void shim_json_number(struct shim_object *object, const char *key, int64_t value);
/* Leaves out a NULL. */
void shim_json_string(struct shim_object *object, const char *key, const char *value);

#endif
