/* The search of a module for the names of its source files and its entry point. */
#include <stdlib.h>
#include <string.h>

#include "common/module_names.h"
#include "tests/fuzz/fuzz.h"

static bool contains(const char *part, const char *file)
{
    return strstr(file, part);
}

static void require_inside(const char *name, struct spvd_bytes module)
{
    REQUIRE(!name || fuzz_is_inside((struct spvd_bytes){ name, strlen(name) + 1 }, module));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t count = size / sizeof(uint32_t);
    uint32_t *words = count ? malloc(count * sizeof(*words)) : NULL;
    if (!words)
        return 0;
    const struct spvd_bytes module = { words, count * sizeof(*words) };
    memcpy(words, data, module.size);
    const char *first = spvd_module_source_file(words, count, NULL, NULL);
    const char *chosen = spvd_module_source_file(words, count, contains, ".comp");
    REQUIRE(!chosen || (first && contains(".comp", chosen)));
    require_inside(first, module);
    require_inside(chosen, module);
    require_inside(spvd_module_entry_point(words, count), module);
    free(words);
    return 0;
}
