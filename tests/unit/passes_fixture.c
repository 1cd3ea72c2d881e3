#include "tests/unit/passes_fixture.h"

#include <limits.h>
#include <regex.h>
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/buffer.h"
#include "daemon/validator.h"
#include "tests/support/pass_names.h"

#define ARENA_LIMIT ((size_t)256 << 20)
#define HEADER_WORDS 5
#define OR_EMPTY(text) ((text) ? (text) : "")

static struct spvd_buffer kept;

void *keep(void *memory)
{
    if (!memory || !spvd_buffer_append(&kept, &memory, sizeof(memory)))
        test_fail("out of memory");
    return memory;
}

static void *keep_copy(const void *bytes, size_t size)
{
    return memcpy(keep(test_alloc(size + 1, 1)), bytes, size);
}

static void free_kept(void)
{
    for (size_t i = 0; i < kept.size / sizeof(void *); i++)
        free(((void **)(void *)kept.data)[i]);
    spvd_buffer_free(&kept);
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, NULL, free_kept);
    suite_add_tcase(suite, tests);
    return tests;
}

const char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return keep(length < 0 ? NULL : text);
}

const char *count_out(const char *pattern, unsigned first, unsigned last)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    ck_assert(out);
    const unsigned step = first <= last ? 1 : UINT_MAX;
    for (unsigned n = first; n != last + step; n += step)
        for (const char *at = OR_EMPTY(pattern); *at; at++)
            if (*at == '#' || *at == '<')
                fprintf(out, "%u", n - (*at == '<'));
            else
                putc_unlocked(*at, out);
    fclose(out);
    return keep(text);
}

struct module assemble(const char *text)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_3);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    if (spvTextToBinary(context, text, strlen(text), &binary, &diagnostic) != SPV_SUCCESS)
        test_fail("line %zu: %s", diagnostic->position.line + 1, diagnostic->error);
    const size_t size = binary->wordCount * sizeof(uint32_t);
    const struct module module = { keep_copy(binary->code, size), size };
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return module;
}

struct module shader_of(struct parts parts)
{
    const char *const pieces[] = {
        "OpCapability Shader",
        parts.imports,
        "OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\"",
        parts.entry_points,
        "OpExecutionMode %main LocalSize 1 1 1",
        parts.modes,
        parts.strings,
        "OpName %main \"main\"\n"
        "OpName %values \"values\"\n"
        "OpName %args \"args\"\n"
        "OpMemberName %Values 0 \"items\"\n"
        "OpMemberName %Args 0 \"choice\"",
        parts.names,
        "OpDecorate %values DescriptorSet 0\n"
        "OpDecorate %values Binding 0\n"
        "OpDecorate %items ArrayStride 4\n"
        "OpDecorate %Values Block\n"
        "OpMemberDecorate %Values 0 Offset 0\n"
        "OpDecorate %Args Block\n"
        "OpMemberDecorate %Args 0 Offset 16",
        parts.decorations,
        "%void = OpTypeVoid\n"
        "%action = OpTypeFunction %void\n"
        "%bool = OpTypeBool\n"
        "%true = OpConstantTrue %bool\n"
        "%uint = OpTypeInt 32 0\n"
        "%zero = OpConstant %uint 0\n"
        "%one = OpConstant %uint 1\n"
        "%items = OpTypeRuntimeArray %uint\n"
        "%Values = OpTypeStruct %items\n"
        "%to_Values = OpTypePointer StorageBuffer %Values\n"
        "%to_item = OpTypePointer StorageBuffer %uint\n"
        "%values = OpVariable %to_Values StorageBuffer\n"
        "%Args = OpTypeStruct %uint\n"
        "%to_Args = OpTypePointer PushConstant %Args\n"
        "%to_choice = OpTypePointer PushConstant %uint\n"
        "%args = OpVariable %to_Args PushConstant",
        parts.globals,
        "%main = OpFunction %void None %action\n"
        "%start = OpLabel\n"
        "%choice_at = OpAccessChain %to_choice %args %zero\n"
        "%choice = OpLoad %uint %choice_at",
        parts.body,
        "%item_at = OpAccessChain %to_item %values %zero %choice\n"
        "OpStore %item_at %one\n"
        "OpReturn\n"
        "OpFunctionEnd",
        parts.functions,
    };
    struct spvd_buffer text = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(pieces); i++) {
        spvd_buffer_append(&text, OR_EMPTY(pieces[i]), strlen(OR_EMPTY(pieces[i])));
        spvd_buffer_append(&text, "\n", 1);
    }
    ck_assert(spvd_buffer_append(&text, "", 1));
    return assemble(keep(text.data));
}

struct outcome run_in(struct spvd_arena *arena, struct module module, struct spvd_request request)
{
    request.code = module.words;
    request.code_size = module.size;
    request.flags |= request.bindings || request.mappings ? 0 : SPVD_REQUEST_REFLECT_LAYOUT;
    struct outcome outcome = { 0 };
    outcome.status = spvd_passes_run(&request, 1, arena, &outcome.product, &outcome.error);
    return outcome;
}

struct outcome run(struct module module, struct spvd_request request)
{
    struct spvd_arena arena = { .limit = ARENA_LIMIT };
    struct outcome outcome = run_in(&arena, module, request);
    struct spvd_product *product = &outcome.product;
    if (outcome.status == SPVD_OK) {
        product->code = keep_copy(product->code, product->code_size);
        product->sites = keep_copy(product->sites, product->sites->size);
    }
    spvd_arena_free(&arena);
    return outcome;
}

static void expect_valid(const char *what, const uint32_t *code, size_t size)
{
    struct validator *validator = validator_create();
    struct spvd_error objection;
    ck_assert_msg(validator_accepts(validator, code, size, &objection), "the %s is invalid: %s",
                  what, objection.message);
    validator_destroy(validator);
}

struct spvd_product instrument(struct module module, struct spvd_request request)
{
    expect_valid("input", module.words, module.size);
    const struct outcome outcome = run(module, request);
    ck_assert_msg(outcome.status == SPVD_OK, "%s", outcome.error.message);
    expect_valid("output", outcome.product.code, outcome.product.code_size);
    return outcome.product;
}

void expect_refusal(struct outcome outcome, int status, const char *pattern)
{
    regex_t compiled;
    ck_assert_int_eq(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const bool matches = regexec(&compiled, outcome.error.message, 0, NULL, 0) == 0;
    regfree(&compiled);
    ck_assert_msg(outcome.status == status && matches, "got %d '%s', and not %d '%s'",
                  outcome.status, outcome.error.message, status, pattern);
}

void expect_same(struct spvd_product a, struct spvd_product b)
{
    ck_assert(a.code_size == b.code_size && memcmp(a.code, b.code, a.code_size) == 0);
    ck_assert(a.sites->size == b.sites->size && memcmp(a.sites, b.sites, a.sites->size) == 0);
    ck_assert(a.features == b.features && a.unchanged == b.unchanged);
}

const char *disassemble(const uint32_t *code, size_t size)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    ck_assert_int_eq(spvBinaryToText(context, code, size / sizeof(*code),
                                     SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, NULL),
                     SPV_SUCCESS);
    const char *copy = keep_copy(text->str, text->length);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

size_t find_op(struct module module, uint32_t op)
{
    for (size_t at = HEADER_WORDS; at < module.size / 4;
         at += module.words[at] >> SpvWordCountShift)
        if ((module.words[at] & SpvOpCodeMask) == op)
            return at;
    test_fail("the module has no opcode %u", op);
}

const char *every_pass(void)
{
    const char *list = "";
    for (size_t i = 0; i < ARRAY_LEN(pass_names); i++)
        list = text_of("%s%s,", list, pass_names[i]);
    return list;
}
