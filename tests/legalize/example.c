/* Runs examples/gles_driver.c, and spvctl's options for the pass, against a daemon. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/legalize/indices.h"
#include "tests/support/service.h"

static void expect(const char *const *command, int status, const char *output, size_t indices,
                   size_t switches)
{
    unlink(output);
    int got = test_run(command);
    if (got != status)
        test_fail("%s exits with %d, not %d", command[0], got, status);
    if (status != 0)
        return;
    size_t size;
    uint32_t *code = test_read_file(output, &size);
    if (count_dynamic_indices(code, size) != indices ||
        count_opcode(code, size, SpvOpSwitch) != switches)
        test_fail("%s leaves %zu dynamic indices and %zu switches, not %zu and %zu", command[0],
                  count_dynamic_indices(code, size), count_opcode(code, size, SpvOpSwitch), indices,
                  switches);
    free(code);
}

#define COMMAND(...) ((const char *const[]){ __VA_ARGS__, NULL })

int main(void)
{
    struct service daemon;
    service_create(&daemon);
    service_start(&daemon, "spvd", "--workers", "1", NULL);
    setenv("SPVD_SOCKET", daemon.socket, 1);
    unsetenv("SPVD_CACHE");
    char *open = test_build_path("shaders/legalize-lengths.comp.spv");
    char *nest = test_build_path("shaders/legalize-budget.comp.spv");
    char *out = test_format("%s/out.spv", daemon.folder);
    expect(COMMAND("gles-driver", nest, out), 0, out, 0, 0);
    expect(COMMAND("gles-driver", open, out), 1, out, 0, 0);
    expect(COMMAND("gles-driver", open, out, "0", "2", "3", "0", "3", "3"), 0, out, 0, 5);

    /* The same module each time, so these also show that the options are in the key. */
#define INSTRUMENT "spvctl", "instrument", nest, "-o", out, "--passes", "legalize"
    expect(COMMAND(INSTRUMENT), 0, out, 0, 0);
    expect(COMMAND(INSTRUMENT, "--unroll-budget", "63"), 0, out, 0, 1);
    expect(COMMAND(INSTRUMENT, "--array-limit", "3"), 0, out, 1, 0);
    expect(COMMAND(INSTRUMENT, "--array-limit", "few"), 2, out, 0, 0);

    service_destroy(&daemon);
    free(out);
    free(nest);
    free(open);
    return EXIT_SUCCESS;
}
