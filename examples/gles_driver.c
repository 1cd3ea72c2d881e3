/* What a driver that runs on GLES does with a shader before it translates it to GLSL ES.
 *
 *     gles-driver IN.spv OUT.spv [SET BINDING COUNT]...
 *
 * Each triple is a binding of the pipeline layout. It gives an open array its length. */
#include <spvd/sites.h>
#include <spvd/spvd.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_BINDINGS = 64, MAX_CODE_SIZE = 1 << 24 };

/* Returns NULL if the shader will not compile as GLSL ES. Any thread may call it. */
static struct spvd_result *legalize(struct spvd_client *client, const void *code, size_t code_size,
                                    const struct spvd_binding *layout, size_t binding_count)
{
    struct spvd_result *result;
    struct spvd_error error;
    int status = spvd_instrument(client,
                                 SPVD_REQUEST(.code = code, .code_size = code_size,
                                              .bindings = layout, .binding_count = binding_count,
                                              .passes = "amd-to-khr,dead-inputs,legalize"),
                                 &result, &error);
    if (status != SPVD_OK) {
        fprintf(stderr, "%s: %s\n", spvd_status_string(status), error.message);
        return NULL;
    }

    const struct spvd_site_table *sites = spvd_result_sites(result);
    const struct spvd_site *row;
    for (uint32_t i = 0; (row = spvd_unchecked_at(sites, i)); i++)
        fprintf(stderr, "left as written, at word %u: %s\n", row->word_offset,
                spvd_site_string(sites, row->reason));
    if (sites->unchecked.count == 0)
        return result;
    spvd_result_free(result);
    return NULL;
}

static size_t read_shader(const char *path, void *code)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return 0;
    size_t size = fread(code, 1, MAX_CODE_SIZE, file);
    fclose(file);
    return size;
}

static int write_shader(const char *path, const struct spvd_result *result)
{
    FILE *file = fopen(path, "wb");
    size_t written =
        file ? fwrite(spvd_result_code(result), spvd_result_code_size(result), 1, file) : 0;
    if (file && fclose(file) == 0 && written == 1)
        return EXIT_SUCCESS;
    perror(path);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static uint32_t code[MAX_CODE_SIZE / 4];
    size_t code_size = argc >= 3 ? read_shader(argv[1], code) : 0;
    if (code_size == 0 || argc % 3 != 0 || argc / 3 - 1 > MAX_BINDINGS) {
        fputs("usage: gles-driver IN.spv OUT.spv [SET BINDING COUNT]...\n", stderr);
        return 2;
    }
    struct spvd_binding layout[MAX_BINDINGS];
    size_t binding_count = 0;
    for (char **triple = argv + 3; *triple; triple += 3)
        layout[binding_count++] = (struct spvd_binding){
            .set = (uint32_t)strtoul(triple[0], NULL, 10),
            .binding = (uint32_t)strtoul(triple[1], NULL, 10),
            .type = SPVD_DESCRIPTOR_MUTABLE,
            .count = (uint32_t)strtoul(triple[2], NULL, 10),
        };

    /* A driver keeps one client for the life of its device. */
    struct spvd_client *client;
    struct spvd_error error;
    if (spvd_client_create(SPVD_CLIENT_OPTIONS(.timeout_ms = 10000), &client, &error) != SPVD_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    struct spvd_result *result = legalize(client, code, code_size, layout, binding_count);
    int exit_status = result ? write_shader(argv[2], result) : EXIT_FAILURE;
    spvd_result_free(result);
    spvd_client_destroy(client);
    return exit_status;
}
