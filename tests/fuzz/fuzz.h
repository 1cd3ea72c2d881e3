/* What the fuzz targets share. */
#ifndef SPVD_TESTS_FUZZ_H
#define SPVD_TESTS_FUZZ_H

#include <spvd/spvd.h>

#include "common/buffer.h"

/* libFuzzer's names. Each target defines the first. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* An aligned copy of exactly that size, so that AddressSanitizer sees any overrun. Free it. */
void *fuzz_copy(const void *data, size_t size);
bool fuzz_same(struct spvd_bytes a, struct spvd_bytes b);
bool fuzz_is_inside(struct spvd_bytes part, struct spvd_bytes whole);
/* Requires text that is safe on a terminal, line by line. */
void fuzz_require_printable(const char *text);
/* Requires a failure to come with a printable message. error must have started empty. */
void fuzz_require_explained(int status, const struct spvd_error *error);
/* A file in memory with those contents, which can be sealed. */
int fuzz_open_memory(struct spvd_bytes bytes);

/* Has a table's summary, if any, judge a few commands that are made of those bytes. */
void fuzz_prove(const struct spvd_site_table *table, const uint8_t *data, size_t size);

#endif
