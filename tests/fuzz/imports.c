/* A file for `spvctl import`. */
#include "client/ctl/archive.h"
#include "common/program.h"
#include "ipc/request.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct spvd_bytes file = { data, size };
    struct spvd_buffer requests = { 0 }, storage = { 0 };
    struct spvd_error error = { "" };
    const int status = ctl_archive_parse(file, &requests, &error);
    fuzz_require_explained(status, &error);

    for (size_t at = 0; at < requests.size; at += sizeof(struct ctl_archived)) {
        const struct ctl_archived *archived = (const void *)(requests.data + at);
        REQUIRE(fuzz_is_inside(archived->parameters, file) &&
                fuzz_is_inside(archived->module, file));
        struct spvd_bytes programs = archived->programs;
        REQUIRE(programs.size == 0 || fuzz_is_inside(programs, file));
        for (struct spvd_program program; spvd_programs_next(&programs, &program);)
            REQUIRE(!strpbrk(program.name, "/\\\n"));
        struct spvd_request request;
        fuzz_require_explained(
            spvd_parameters_decode(archived->parameters, &storage, &request, &error), &error);
    }
    if (status == SPVD_OK) {
        const struct spvd_bytes cut = { data, size - 1 };
        REQUIRE(ctl_archive_parse(cut, &requests, &error) < 0);
    }
    spvd_buffer_free(&requests);
    spvd_buffer_free(&storage);
    return 0;
}
