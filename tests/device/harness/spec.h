/* Reading a case's JSON, which docs/testing.md describes. A mistake in it fails the test. */
#ifndef SPVD_TESTS_SPEC_H
#define SPVD_TESTS_SPEC_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A table of these ends with a NULL name. */
struct spec_name {
    const char *name;
    uint32_t value;
};

/* A word that may hold anything has care cleared. */
struct spec_word {
    uint32_t value;
    bool care;
};

struct spec_words {
    struct spec_word *items;
    size_t count;
};

/* Whether this is the current stack, which can run everything. */
bool spec_stack_is_current(void);

/* known holds each allowed key between spaces. */
void spec_check_keys(json_t *object, const char *known);

uint32_t spec_number(const json_t *object, const char *key, uint32_t otherwise);
const char *spec_string(const json_t *object, const char *key, const char *otherwise);
bool spec_flag(const json_t *object, const char *key);
bool spec_list_has(const json_t *list, const char *name);
uint32_t spec_lookup(const struct spec_name *names, const char *name);
/* The values of a list of names, or-ed together. */
uint32_t spec_mask(const struct spec_name *names, const json_t *list);

/* "A+16" counts from base, the address of buffer A; "0x10" stands alone. */
uint64_t spec_address(const json_t *text, uint64_t base);
/* The caller frees the items. */
struct spec_words spec_words(const json_t *list, uint64_t base);
/* Fills size bytes with the words, then zeros. */
void spec_write_words(const json_t *list, uint64_t base, void *bytes, size_t size);

/* The case's settings with the run's laid over them, resource by resource. */
json_t *spec_merge(json_t *whole_case, json_t *run);

#endif
