/* Stands in for libFuzzer in an ordinary build: gives a target each file of some folders. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/support.h"

static size_t replay_folder(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        test_fail("cannot list %s", folder);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        char *path = test_format("%s/%s", folder, entry->d_name);
        size_t size;
        void *file = test_read_file(path, &size), *exact = fuzz_copy(file, size);
        puts(path);
        LLVMFuzzerTestOneInput(exact, size);
        free(exact);
        free(file);
        free(path);
        count++;
    }
    closedir(listing);
    return count;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    size_t count = 0;
    for (int i = 1; i < argc; i++)
        count += replay_folder(argv[i]);
    if (count == 0)
        test_fail("usage: %s FOLDER..., with an input in one at least", argv[0]);
    return EXIT_SUCCESS;
}
