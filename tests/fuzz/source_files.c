/* The layer's search of a module for the names of its source files. */
#include <stdlib.h>
#include <string.h>

#include "client/layer/shaders/source_files.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t count = size / sizeof(uint32_t);
    uint32_t *words = count ? malloc(count * sizeof(*words)) : NULL;
    if (!words)
        return 0;
    memcpy(words, data, count * sizeof(*words));
    REQUIRE(!list_matches_source_file("*.comp", words, count) ||
            list_matches_source_file("*", words, count));
    free(words);
    return 0;
}
