/* A printf format string. After its zero come the arguments: for each, a byte of kind, of bits and
 * of components; the same bytes, over and over, are their values. */
#include <spvd/sites.h>
#include <stdlib.h>
#include <string.h>

#include "client/lib/shim/printf.h"
#include "common/macros.h"
#include "tests/fuzz/fuzz.h"

#define MAX_ARGUMENTS 16
#define BYTES_PER_TYPE 3

static size_t print(const char *format, struct shim_arguments arguments, size_t room)
{
    char *text = malloc(room);
    REQUIRE(text);
    struct shim_writer out = { .buffer = text, .size = room };
    bool well_formed = shim_printf(&out, format, arguments);
    shim_finish(&out);
    REQUIRE(strlen(text) <= MIN(out.length, room - 1));
    REQUIRE(well_formed || out.length > 0);
    free(text);
    return out.length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *format = strndup((const char *)data, size);
    REQUIRE(format);
    const size_t used = MIN(strlen(format) + 1, size), rest = size - used;
    const uint8_t *after = data + used;

    uint32_t types[MAX_ARGUMENTS] = { 0 };
    const uint32_t count = (uint32_t)MIN(rest / BYTES_PER_TYPE, MAX_ARGUMENTS);
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *type = after + BYTES_PER_TYPE * i;
        types[i] = SPVD_ARGUMENT(type[0], type[1], type[2]);
    }
    const size_t value_size = shim_argument_words(types, count) * sizeof(uint32_t);
    uint8_t *values = malloc(MAX(value_size, 1));
    REQUIRE(values);
    for (size_t i = 0; rest && i < value_size; i++)
        values[i] = after[rest - 1 - i % rest];

    const struct shim_arguments arguments = { types, count, (const void *)values };
    const size_t length = print(format, arguments, 5);
    REQUIRE(print(format, arguments, length + 1) == length);
    free(values);
    free(format);
    return 0;
}
