/* client IN OUT: a program that knows only the installed headers and library. It asks for the
 * module until the answer comes from the hot map, and writes all of that answer to OUT. */
#include <spvd/shim.h>
#include <stdio.h>
#include <stdlib.h>

/* The map comes with the first reply, and a lease can run out on a busy machine. */
#define MAX_CALLS 20

static int fail(const char *cause)
{
    fprintf(stderr, "client: %s\n", cause);
    return EXIT_FAILURE;
}

static int save(const struct spvd_result *result, const char *path)
{
    const struct spvd_site_table *table = spvd_result_sites(result);
    const struct spvd_site *site = spvd_site_at(table, 0);
    if (!site)
        return fail("nothing is checked");
    FILE *out = fopen(path, "wb");
    if (!out)
        return fail("cannot write the output");
    fwrite(spvd_result_key(result), 1, SPVD_KEY_SIZE, out);
    fwrite(spvd_result_code(result), 1, spvd_result_code_size(result), out);
    fwrite(table, 1, table->size, out);
    fprintf(out, "%s %s", spvd_site_string(table, site->opcode),
            spvd_site_string(table, site->path));
    return fclose(out) == 0 ? EXIT_SUCCESS : fail("cannot write the output");
}

int main(int argc, char **argv)
{
    static char code[1 << 20];
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!in)
        return fail("usage: client IN OUT");
    const size_t size = fread(code, 1, sizeof(code), in);
    fclose(in);

    struct spvd_client *client = NULL;
    struct spvd_result *result = NULL;
    struct spvd_error error = { "no answer came from the hot map" };
    const struct spvd_request *request =
        SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT, .code = code, .code_size = size);
    int status = spvd_client_create(NULL, &client, &error);
    for (int i = 0; status == SPVD_OK && !result && i < MAX_CALLS; i++) {
        status = spvd_instrument(client, request, &result, &error);
        if (status != SPVD_OK)
            break;
        if (i == 0)
            printf("%zu bits: %s\n", 8 * sizeof(void *),
                   spvd_result_flags(result) & SPVD_RESULT_CACHED ? "hit" : "miss");
        if (!(spvd_result_flags(result) & SPVD_RESULT_HOT)) {
            spvd_result_free(result);
            result = NULL;
        }
    }
    status = result ? save(result, argv[2]) : fail(error.message);
    spvd_result_free(result);
    spvd_client_destroy(client);
    return status;
}
