/* Every allocation of every pass fails in turn. The sanitized build also sees any leak. */
#include <string.h>

#include "tests/support/pass_names.h"
#include "tests/unit/passes_fixture.h"

static struct module with_amd_extension(void)
{
    return SHADER(.imports = "OpExtension \"SPV_AMD_shader_trinary_minmax\"\n"
                             "%amd = OpExtInstImport \"SPV_AMD_shader_trinary_minmax\"",
                  .body = "%least = OpExtInst %uint %amd UMin3AMD %choice %one %zero");
}

static struct module with_dead_inputs(void)
{
    return assemble("OpCapability Shader\n"
                    "OpMemoryModel Logical GLSL450\n"
                    "OpEntryPoint Vertex %main \"main\" %inputs\n"
                    "OpDecorate %inputs Location 0\n"
                    "%void = OpTypeVoid\n"
                    "%action = OpTypeFunction %void\n"
                    "%uint = OpTypeInt 32 0\n"
                    "%one = OpConstant %uint 1\n"
                    "%eight = OpConstant %uint 8\n"
                    "%array = OpTypeArray %uint %eight\n"
                    "%to_array = OpTypePointer Input %array\n"
                    "%to_uint = OpTypePointer Input %uint\n"
                    "%inputs = OpVariable %to_array Input\n"
                    "%main = OpFunction %void None %action\n"
                    "%start = OpLabel\n"
                    "%at = OpAccessChain %to_uint %inputs %one\n"
                    "%value = OpLoad %uint %at\n"
                    "OpReturn\n"
                    "OpFunctionEnd\n");
}

/* The project's shaders, after two for the passes that none of those gives work. */
static struct module *all_modules(size_t *count)
{
    size_t path_count;
    char **paths = test_corpus_paths(&path_count);
    struct module *modules = keep(test_alloc(path_count + 2, sizeof(*modules)));
    modules[0] = with_amd_extension();
    modules[1] = with_dead_inputs();
    for (size_t i = 0; i < path_count; i++)
        modules[2 + i].words = keep(test_read_file(paths[i], &modules[2 + i].size));
    test_free_paths(paths);
    *count = path_count + 2;
    return modules;
}

/* Returns false, having failed none, if the passes leave the module alone. */
static bool fail_each_allocation(struct module module, struct spvd_request request)
{
    const struct outcome whole = run(module, request);
    if (whole.status != SPVD_OK || whole.product.unchanged)
        return false;

    struct spvd_arena arena = { .limit = SIZE_MAX };
    struct outcome outcome;
    do {
        spvd_arena_reset(&arena);
        arena.fail_at++;
        outcome = run_in(&arena, module, request);
    } while (arena.allocations == arena.fail_at && outcome.status == SPVD_ERROR_LIMIT &&
             strstr(outcome.error.message, "memory"));

    ck_assert_msg(arena.allocations == arena.fail_at - 1 && outcome.status == SPVD_OK,
                  "%s: allocation %zu failed, and the status is %d: %s", request.passes,
                  arena.fail_at, outcome.status, outcome.error.message);
    ck_assert_uint_gt(arena.fail_at, 10);
    /* The failures left the arena full of their remains. */
    expect_same(outcome.product, whole.product);
    spvd_arena_free(&arena);
    return true;
}

START_TEST(each_pass_alone)
{
    const char *pass = pass_names[_i];
    size_t count, changed = 0;
    const struct module *modules = all_modules(&count);
    /* Some passes work only where the driver leaves loops whole. */
    for (size_t i = 0; i < count; i++)
        changed += fail_each_allocation(
            modules[i], REQUEST(.passes = pass, .flags = i % 2 ? SPVD_REQUEST_WHOLE_LOOPS : 0));
    ck_assert_msg(changed > 0, "no module gives the pass %s any work", pass);
}
END_TEST

/* In parts, since under a sanitizer all modules take longer than one test may. */
#define PARTS 4

START_TEST(all_passes_together)
{
    size_t count, tried = 0, changed = 0;
    const struct module *modules = all_modules(&count);
    struct spvd_request request = REQUEST(.passes = every_pass(), .root_offset = 504);
    for (size_t i = (size_t)_i; i < count; i += PARTS, tried++) {
        request.root_kind = i % 2 ? SPVD_ROOT_PUSH_CONSTANT : SPVD_ROOT_NEXT_SET;
        request.flags = i % 3 ? 0 : SPVD_REQUEST_EARLY_FRAGMENT_TESTS;
        changed += fail_each_allocation(modules[i], request);
    }
    ck_assert_uint_gt(changed, tried / 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-memory");
    TCase *tests = add_case(suite, "allocations");
    tcase_add_loop_test(tests, each_pass_alone, 0, ARRAY_LEN(pass_names));
    tcase_add_loop_test(tests, all_passes_together, 0, PARTS);
    return suite;
}
