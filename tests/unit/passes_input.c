/* What the passes read, and what they refuse: each refusal names its cause and its place. */
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "tests/unit/passes_fixture.h"

#define BUFFER_AT(...)                                                                             \
    {                                                                                              \
        __VA_ARGS__, .type = SPVD_DESCRIPTOR_STORAGE_BUFFER, .count = 1                            \
    }

static const struct {
    const char *bytes;
    const char *complaint;
} foreign[] = {
    { "", "empty" },
    { "\x03\x02", "not SPIR-V.* byte 0" },
    { "\x89PNG\r\n\x1a\n", "not SPIR-V.* byte 0\\)$" },
    { "#version 450\nvoid main() {}\n", "byte 0.*GLSL source" },
    { "\xef\xbb\xbf#version 450\r\nvoid main() {}\r\n", "byte 0.*GLSL source" },
    { "; SPIR-V\n; Version: 1.0\n", "byte 0.*assembly text" },
    { "  OpCapability Shader\n", "byte 0.*assembly text" },
    { "float4 main() : SV_Target { return 0; }\n", "byte 0.*text" },
};

START_TEST(what_is_not_spirv_is_named)
{
    const struct module file = { (void *)foreign[_i].bytes, strlen(foreign[_i].bytes) };
    expect_refusal(run(file, USUAL_REQUEST), SPVD_ERROR_MODULE, foreign[_i].complaint);
}
END_TEST

START_TEST(a_module_cut_anywhere_is_refused)
{
    const struct module whole = SHADER(.body = "%result = OpFunctionCall %void %last",
                                       .functions = "%last = OpFunction %void None %action\n"
                                                    "%only = OpLabel\n OpReturn\n OpFunctionEnd");
    for (size_t size = sizeof(uint32_t); size < whole.size; size++) {
        const struct module cut = { memcpy(keep(test_alloc(size, 1)), whole.words, size), size };
        const struct outcome outcome = run(cut, USUAL_REQUEST);
        expect_refusal(outcome, SPVD_ERROR_MODULE, "cut short");
        expect_refusal(outcome, SPVD_ERROR_MODULE, "at (word|byte) [0-9]+");
    }
}
END_TEST

/* Each sets one word of the first instruction of an opcode. */
static const struct {
    uint32_t op, word, value;
    const char *complaint; /* after "at word N " */
} damage[] = {
    { SpvOpCapability, 1, SpvCapabilityKernel, "declares an OpenCL kernel" },
    { SpvOpEntryPoint, 1, SpvExecutionModelKernel, "declares an OpenCL kernel" },
    { SpvOpMemoryModel, 1, SpvAddressingModelPhysical64, "asks for OpenCL's" },
    { SpvOpEntryPoint, 2, 0, "names a function that is not there" },
    { SpvOpStore, 0, SpvOpStore, "has too few operands" },
    { SpvOpStore, 0, 2u << 16 | SpvOpStore, "has too few operands" },
    { SpvOpStore, 0, 0xffffu << 16 | SpvOpStore, "runs past the end" },
    { SpvOpLoad, 2, 0, "defines an id outside" },
    { SpvOpLoad, 2, UINT32_MAX, "defines an id outside" },
    { SpvOpLoad, 2, 1, "defines an id for the second time" },
    { SpvOpTypeBool, 0, 2u << 16 | SpvOpLabel, "stands outside any function" },
};

START_TEST(damage_is_named_with_its_word)
{
    const struct module module = SHADER(0);
    const size_t at = find_op(module, damage[_i].op);
    module.words[at + damage[_i].word] = damage[_i].value;
    expect_refusal(run(module, USUAL_REQUEST), SPVD_ERROR_MODULE,
                   text_of("^Op[A-Za-z]+ at word %zu %s", at, damage[_i].complaint));
}
END_TEST

START_TEST(a_type_inside_a_function_is_refused)
{
    expect_refusal(run(SHADER(.body = "%late = OpTypeStruct %uint"), USUAL_REQUEST),
                   SPVD_ERROR_MODULE, "^OpTypeStruct at word [0-9]+ stands inside a function");
}
END_TEST

START_TEST(an_unknown_version_is_refused)
{
    const struct module module = SHADER(0);
    module.words[1] = 0x20000;
    expect_refusal(run(module, USUAL_REQUEST), SPVD_ERROR_MODULE, "version at word 1 is 0x20000");
}
END_TEST

START_TEST(recursion_is_named_harmlessly)
{
    const struct module module =
        SHADER(.names = "OpName %ping \"ping\x1b[2J\"",
               .body = "%result = OpFunctionCall %void %ping",
               .functions = "%ping = OpFunction %void None %action\n %1 = OpLabel\n"
                            "%2 = OpFunctionCall %void %pong\n OpReturn\n OpFunctionEnd\n"
                            "%pong = OpFunction %void None %action\n %3 = OpLabel\n"
                            "%4 = OpFunctionCall %void %ping\n OpReturn\n OpFunctionEnd");
    const size_t last_call = module.size / 4 - 6;
    expect_refusal(run(module, USUAL_REQUEST), SPVD_ERROR_MODULE,
                   text_of("recursion.* at word %zu .*'ping[?].2J'", last_call));
}
END_TEST

static const struct {
    struct spvd_binding bindings[2];
    const char *complaint;
} layouts[] = {
    { { BUFFER_AT(.binding = 1), BUFFER_AT(.set = 1) },
      "lacks set 0, binding 0, which %[0-9]+ 'values' needs at word [0-9]+" },
    { { { .type = SPVD_DESCRIPTOR_STORAGE_BUFFER }, BUFFER_AT(.set = 1) },
      "lacks set 0, binding 0" },
    { { { .type = SPVD_DESCRIPTOR_UNIFORM_BUFFER, .count = 1 }, BUFFER_AT(.set = 1) },
      "set 0, binding 0 the type 'uniform.buffer', but .*'values' needs 'storage.buffer'" },
    { { BUFFER_AT(.set = 0), BUFFER_AT(.set = 0) }, "set 0, binding 0 twice" },
    { { BUFFER_AT(.set = 0), BUFFER_AT(.set = SPVD_MAX_SETS) }, "set 32.* 31" },
};

START_TEST(a_layout_that_does_not_fit_is_refused)
{
    expect_refusal(run(SHADER(0), REQUEST(.bindings = layouts[_i].bindings, .binding_count = 2)),
                   SPVD_ERROR_LAYOUT, layouts[_i].complaint);
}
END_TEST

START_TEST(a_wrong_name_is_refused_with_the_right_ones)
{
    const struct module module = SHADER(0);
    expect_refusal(run(module, REQUEST(.passes = "index,bound")), SPVD_ERROR_ARGUMENT,
                   "unknown pass 'bound'.* bounds");
    expect_refusal(run(module, REQUEST(.entry_point = "Main")), SPVD_ERROR_MODULE,
                   "no entry point 'Main'.*'main'");
}
END_TEST

START_TEST(the_root_may_not_overlap_push_constants)
{
    const struct module module = SHADER(0);
    for (uint32_t offset = 0; offset <= 24; offset++) {
        const struct spvd_request request =
            REQUEST(.root_kind = SPVD_ROOT_PUSH_CONSTANT, .root_offset = offset);
        if (offset % 4)
            expect_refusal(run(module, request), SPVD_ERROR_ARGUMENT, "multiple of 4");
        else if (offset == 12 || offset == 16)
            expect_refusal(run(module, request), SPVD_ERROR_LAYOUT,
                           text_of("offset %u overlaps member 0 'choice'", offset));
        else
            ck_assert_uint_eq(instrument(module, request).sites->root_offset, offset);
    }
    expect_refusal(
        run(module, REQUEST(.root_kind = SPVD_ROOT_PUSH_CONSTANT, .root_offset = UINT32_MAX - 3)),
        SPVD_ERROR_ARGUMENT, "room");
}
END_TEST

START_TEST(the_root_may_not_take_a_binding_in_use)
{
    const struct module module = SHADER(0);
    const struct spvd_binding layout[] = { BUFFER_AT(.set = 0), BUFFER_AT(.set = 2, .binding = 5) };
    struct spvd_request request = REQUEST(.bindings = layout, .binding_count = 2);
    ck_assert_uint_eq(instrument(module, request).sites->root_set, 3);

    request.root_kind = SPVD_ROOT_DESCRIPTOR;
    expect_refusal(run(module, request), SPVD_ERROR_LAYOUT, "set 0, binding 0, which is in use");
    request.root_set = 2;
    request.root_binding = 5;
    expect_refusal(run(module, request), SPVD_ERROR_LAYOUT, "set 2, binding 5, which is in use");
    request.root_binding = 4;
    const struct spvd_product product = instrument(module, request);
    ck_assert(strstr(disassemble(product.code, product.code_size), "%spvd_root_buffer Binding 4"));
}
END_TEST

/* Of a newer client, say. To ignore one would give code that its caller does not expect. */
START_TEST(an_option_that_is_not_known_is_refused)
{
    const struct module module = SHADER(0);
    const struct spvd_binding flagged = BUFFER_AT(.flags = 1u << 30),
                              extended = BUFFER_AT(.reserved[2] = 1);
    const struct spvd_request requests[] = {
        REQUEST(.flags = 1u << 30),
        REQUEST(.robustness = 1u << 30),
        REQUEST(.root_kind = 99),
        REQUEST(.bindings = &flagged, .binding_count = 1),
        REQUEST(.bindings = &extended, .binding_count = 1),
    };
    for (size_t i = 0; i < ARRAY_LEN(requests); i++)
        expect_refusal(run(module, requests[i]), SPVD_ERROR_UNSUPPORTED, "know");
}
END_TEST

START_TEST(byte_order_and_alignment_change_nothing)
{
    size_t count;
    char **paths = test_corpus_paths(&count);
    const char *const lists[] = { every_pass(), "" };
    for (size_t i = 0; i < count; i++) {
        struct module module;
        module.words = keep(test_read_file(paths[i], &module.size));
        uint32_t *swapped = keep(test_alloc(module.size, 1));
        for (size_t word = 0; word < module.size / 4; word++)
            swapped[word] = __builtin_bswap32(module.words[word]);
        char *odd = (char *)keep(test_alloc(module.size + 3, 1)) + 1 + i % 3;

        const struct spvd_request request = REQUEST(.passes = lists[i % 8 == 0]);
        const struct outcome wanted = run(module, request);
        ck_assert_msg(wanted.status == SPVD_OK, "%s: %s", paths[i], wanted.error.message);
        for (int form = 0; form < 3; form++) {
            void *code =
                form == 0 ? swapped : memcpy(odd, form == 1 ? swapped : module.words, module.size);
            const struct outcome got = run((struct module){ code, module.size }, request);
            ck_assert_int_eq(got.status, SPVD_OK);
            expect_same(got.product, wanted.product);
        }
    }
    test_free_paths(paths);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-input");
    TCase *tests = add_case(suite, "input");
    tcase_add_loop_test(tests, what_is_not_spirv_is_named, 0, ARRAY_LEN(foreign));
    tcase_add_test(tests, a_module_cut_anywhere_is_refused);
    tcase_add_loop_test(tests, damage_is_named_with_its_word, 0, ARRAY_LEN(damage));
    tcase_add_test(tests, a_type_inside_a_function_is_refused);
    tcase_add_test(tests, an_unknown_version_is_refused);
    tcase_add_test(tests, recursion_is_named_harmlessly);
    tcase_add_loop_test(tests, a_layout_that_does_not_fit_is_refused, 0, ARRAY_LEN(layouts));
    tcase_add_test(tests, a_wrong_name_is_refused_with_the_right_ones);
    tcase_add_test(tests, the_root_may_not_overlap_push_constants);
    tcase_add_test(tests, the_root_may_not_take_a_binding_in_use);
    tcase_add_test(tests, an_option_that_is_not_known_is_refused);
    tcase_add_test(tests, byte_order_and_alignment_change_nothing);
    return suite;
}
