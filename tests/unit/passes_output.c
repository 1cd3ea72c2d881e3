/* What the passes leave alone, what they remove, and how what they add reads. */
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "tests/unit/passes_fixture.h"

#define HEADER_WORDS 5
#define CHECKS "all,track"
/* Without those of SPIRV-Tools, whose additions are its own affair. */
#define OWN_PASSES "all,cover,legalize,track"
#define EACH_INST(inst, code, size)                                                                \
    for (const uint32_t *(inst) = (code) + HEADER_WORDS; (inst) < (code) + (size) / 4;             \
         (inst) += length_of(inst))

static uint32_t length_of(const uint32_t *inst)
{
    return *inst >> SpvWordCountShift;
}

static uint32_t op_of(const uint32_t *inst)
{
    return *inst & SpvOpCodeMask;
}

static const char *listing(struct spvd_product product)
{
    return disassemble(product.code, product.code_size);
}

static unsigned occurrences(const char *text, const char *part)
{
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Whether the output has the function of that name, word for word. */
static bool keeps_function(struct module module, struct spvd_product product, const char *name)
{
    uint32_t id = 0;
    const uint32_t *start = NULL;
    EACH_INST (inst, module.words, module.size) {
        if (op_of(inst) == SpvOpName && strcmp((const char *)(inst + 2), name) == 0)
            id = inst[1];
        else if (op_of(inst) == SpvOpFunction && inst[2] == id)
            start = inst;
        else if (op_of(inst) == SpvOpFunctionEnd && start)
            return memmem(product.code, product.code_size, start, (size_t)(inst + 1 - start) * 4);
    }
    test_fail("there is no function '%s'", name);
}

/* `main` and `second` share `helper`. `apart` has a buffer of its own, and nothing calls `dead`. */
static struct module several_entry_points(void)
{
    return SHADER(
            .entry_points = "OpEntryPoint GLCompute %second \"second\"\n"
                            "OpEntryPoint GLCompute %apart \"apart\"\n"
                            "OpEntryPoint Vertex %vertex \"apart\"",
            .modes = "OpExecutionMode %second LocalSize 2 1 1\n"
                     "OpExecutionMode %apart LocalSize 3 1 1",
            .names = "OpName %helper \"helper\"\n OpName %apart \"apart\"\n OpName %dead \"dead\"\n"
                     "OpName %vertex \"vertex\"\n OpName %second \"second\"",
            .decorations = "OpDecorate %own DescriptorSet 1\n OpDecorate %own Binding 0",
            .globals = "%own = OpVariable %to_Values StorageBuffer",
            .body = "%1 = OpFunctionCall %void %helper",
            .functions = "%second = OpFunction %void None %action\n %2 = OpLabel\n"
                         "%3 = OpFunctionCall %void %helper\n OpReturn\n OpFunctionEnd\n"
                         "%apart = OpFunction %void None %action\n %4 = OpLabel\n"
                         "%5 = OpAccessChain %to_item %own %zero %one\n"
                         "OpStore %5 %one\n OpReturn\n OpFunctionEnd\n"
                         "%vertex = OpFunction %void None %action\n %6 = OpLabel\n"
                         "OpReturn\n OpFunctionEnd\n"
                         "%helper = OpFunction %void None %action\n %7 = OpLabel\n"
                         "%8 = OpAccessChain %to_item %values %zero %one\n"
                         "OpStore %8 %one\n OpReturn\n OpFunctionEnd\n"
                         "%dead = OpFunction %void None %action\n %9 = OpLabel\n"
                         "%10 = OpAccessChain %to_item %values %zero %one\n"
                         "OpStore %10 %one\n OpReturn\n OpFunctionEnd");
}

START_TEST(every_entry_point_is_instrumented_and_no_unreached_function)
{
    const struct module module = several_entry_points();
    const struct spvd_product product = instrument(module, REQUEST(.passes = CHECKS));
    uint32_t stores = 0;
    for (uint32_t i = 0; i < product.sites->sites.count; i++)
        stores += (spvd_site_at(product.sites, i)->checks & SPVD_CHECK_BOUNDS) != 0;
    ck_assert_uint_eq(stores, 3);
    ck_assert_uint_eq(occurrences(listing(product), "OpEntryPoint"), 4);
    ck_assert(!keeps_function(module, product, "helper"));
    ck_assert(!keeps_function(module, product, "apart"));
    ck_assert(keeps_function(module, product, "dead"));
    ck_assert(keeps_function(module, instrument(module, REQUEST(.passes = every_pass())), "dead"));
}
END_TEST

START_TEST(a_chosen_entry_point_needs_only_its_own_bindings)
{
    const struct module module = several_entry_points();
    const struct spvd_binding binding = { .type = SPVD_DESCRIPTOR_STORAGE_BUFFER, .count = 1 };
    struct spvd_request request = REQUEST(.bindings = &binding, .binding_count = 1);
    expect_refusal(run(module, request), SPVD_ERROR_LAYOUT, "lacks set 1");

    request.entry_point = "second";
    const struct spvd_product product = instrument(module, request);
    ck_assert_uint_eq(product.sites->sites.count, 1);
    ck_assert_str_eq(spvd_site_string(product.sites, spvd_site_at(product.sites, 0)->function),
                     "helper");
    ck_assert(keeps_function(module, product, "main") && keeps_function(module, product, "apart"));

    /* `main` would run the changed helper without a root, so it is an entry point no more. */
    const char *text = listing(product);
    ck_assert(strstr(text, "OpEntryPoint GLCompute %second \"second\""));
    ck_assert(strstr(text, "OpExecutionMode %second LocalSize 2 1 1"));
    ck_assert(strstr(text, "OpEntryPoint GLCompute %apart \"apart\""));
    ck_assert_uint_eq(occurrences(text, "OpEntryPoint"), 3);
}
END_TEST

/* A call makes a driver inline the whole shader, and then go over it again. */
START_TEST(a_shader_with_one_return_and_no_calls_gets_none)
{
    const char *store = "%1 = OpAccessChain %to_item %values %zero %one\n OpStore %1 %one\n";
    const struct spvd_request request = REQUEST(.passes = "index,bounds,track");
    ck_assert(!strstr(listing(instrument(SHADER(.body = store), request)), "OpFunctionCall"));

    const struct module two_returns = SHADER(.body = text_of("%s OpReturn\n %%2 = OpLabel", store));
    ck_assert(
        strstr(listing(instrument(two_returns, request)), "OpEntryPoint GLCompute %spvd_main"));
}
END_TEST

START_TEST(a_stage_tells_entry_points_of_one_name_apart)
{
    enum { VERTEX = 0x1, FRAGMENT = 0x10, COMPUTE = 0x20 };
    const struct module module = several_entry_points();
    struct spvd_request request = REQUEST(.entry_point = "apart", .entry_stages = VERTEX);
    const struct spvd_product untouched = instrument(module, request);
    ck_assert(untouched.unchanged && untouched.features == 0 && untouched.sites->root_kind == 0);
    ck_assert_mem_eq(untouched.code, module.words, module.size);

    request.entry_stages = COMPUTE;
    const struct spvd_product product = instrument(module, request);
    ck_assert_uint_eq(product.sites->sites.count, 1);
    ck_assert_uint_eq(product.features, SPVD_FEATURE_BUFFER_DEVICE_ADDRESS);
    request.entry_stages = FRAGMENT;
    expect_refusal(run(module, request), SPVD_ERROR_MODULE, "'apart' of that stage");
}
END_TEST

static const struct {
    const char *shader;
    uint32_t op; /* that only this flavour has */
} flavours[] = {
    { "mixed-debug-opline.comp", SpvOpLine },
    { "mixed-debug-nonsemantic.comp", SpvOpExtInst },
    { NULL, SpvOpModuleProcessed },
};

static struct module with_older_debug_info(void)
{
    return SHADER(.imports = "%debug = OpExtInstImport \"OpenCL.DebugInfo.100\"",
                  .strings = "%file = OpString \"a.hlsl\"\n %name = OpString \"main\"\n"
                             "OpSourceExtension \"an extension\"\n"
                             "OpSource HLSL 600 %file \"first \"\n OpSourceContinued \"line\"",
                  .names = "OpModuleProcessed \"by a compiler\"",
                  .globals =
                      "%source = OpExtInst %void %debug DebugSource %file\n"
                      "%unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %source HLSL\n"
                      "%type = OpExtInst %void %debug DebugTypeFunction None %void\n"
                      "%scope = OpExtInst %void %debug DebugFunction %name %type %source 1 1 "
                      "%unit %name None 1 %main",
                  .body = "%1 = OpExtInst %void %debug DebugScope %scope\n OpLine %file 1 1");
}

static bool is_debug_info(uint32_t op)
{
    return (op >= SpvOpSourceContinued && op <= SpvOpLine) || op == SpvOpModuleProcessed ||
           op == SpvOpExtInst || op == SpvOpExtInstImport;
}

START_TEST(debug_info_survives_in_its_order)
{
    struct module module = with_older_debug_info();
    if (flavours[_i].shader)
        module.words = keep(test_read_shader(flavours[_i].shader, &module.size));
    find_op(module, flavours[_i].op);
    const struct spvd_product product = instrument(module, REQUEST(.passes = CHECKS));
    ck_assert_uint_gt(spvd_site_at(product.sites, 0)->line, 0);

    const char *rest = (const char *)product.code, *end = rest + product.code_size;
    EACH_INST (inst, module.words, module.size) {
        if (!is_debug_info(op_of(inst)))
            continue;
        const size_t size = length_of(inst) * sizeof(*inst);
        rest = memmem(rest, (size_t)(end - rest), inst, size);
        ck_assert_msg(rest, "the instruction at word %td is lost", inst - module.words);
        rest += size;
    }
}
END_TEST

static void expect_additions_named(const char *path, struct module module,
                                   struct spvd_product product)
{
    const uint32_t first_new = module.words[3];
    bool *named = keep(test_alloc(product.code[3], sizeof(*named)));
    EACH_INST (inst, product.code, product.code_size) {
        if (op_of(inst) == SpvOpName)
            named[inst[1]] = *(const char *)(inst + 2) != '\0';
        if ((op_of(inst) == SpvOpFunction || op_of(inst) == SpvOpVariable) && inst[2] >= first_new)
            ck_assert_msg(named[inst[2]], "%s: %%%u has no name", path, inst[2]);
    }
}

START_TEST(added_functions_and_variables_have_names)
{
    size_t count, changed = 0;
    char **paths = test_corpus_paths(&count);
    for (size_t i = 0; i < count; i++) {
        struct module module;
        module.words = keep(test_read_file(paths[i], &module.size));
        const struct outcome outcome =
            run(module, REQUEST(.passes = OWN_PASSES,
                                .root_kind = _i ? SPVD_ROOT_PUSH_CONSTANT : SPVD_ROOT_NEXT_SET,
                                .root_offset = 504));
        ck_assert_msg(outcome.status == SPVD_OK, "%s: %s", paths[i], outcome.error.message);
        expect_additions_named(paths[i], module, outcome.product);
        changed += !outcome.product.unchanged;
    }
    ck_assert_uint_gt(changed, count / 2);
    test_free_paths(paths);
}
END_TEST

#define PRINTF(id) "%" id " = OpExtInst %void %printf 1 %format %one\n"

static const struct {
    const char *passes, *imports, *globals, *functions;
    bool import_stays, extension_stays;
} printers[] = {
    { "printf", .import_stays = false, .extension_stays = false },
    { "bounds", .import_stays = true, .extension_stays = true },
    { "printf", .imports = "%other = OpExtInstImport \"NonSemantic.Other\"",
      .extension_stays = true },
    { "printf",
      .functions = "%dead = OpFunction %void None %action\n %2 = OpLabel\n" PRINTF(
          "3") "OpReturn\n OpFunctionEnd",
      .import_stays = true, .extension_stays = true },
    { "printf", .globals = "%2 = OpExtInst %void %printf 7", .import_stays = true,
      .extension_stays = true },
};

START_TEST(the_printf_import_and_extension_go_when_nothing_needs_them)
{
    const struct module module =
        SHADER(.imports = text_of("OpExtension \"SPV_KHR_non_semantic_info\"\n"
                                  "%%printf = OpExtInstImport \"NonSemantic.DebugPrintf\"\n%s",
                                  printers[_i].imports ? printers[_i].imports : ""),
               .strings = "%format = OpString \"%u\"", .names = "OpName %printf \"printf\"",
               .globals = printers[_i].globals, .body = PRINTF("1"),
               .functions = printers[_i].functions);
    const char *text = listing(instrument(module, REQUEST(.passes = printers[_i].passes)));
    ck_assert_uint_eq(occurrences(text, "NonSemantic.DebugPrintf"), printers[_i].import_stays);
    ck_assert_uint_eq(occurrences(text, "SPV_KHR_non_semantic_info"), printers[_i].extension_stays);
}
END_TEST

static const char *fragment_shader(unsigned locations, const char *decoration)
{
    const struct module module = assemble(text_of(
        "OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Fragment %%main \"main\" %%inputs\n OpExecutionMode %%main OriginUpperLeft\n"
        "OpDecorate %%inputs Flat\n OpDecorate %%inputs %s\n"
        "OpDecorate %%data DescriptorSet 0\n OpDecorate %%data Binding 0\n"
        "OpDecorate %%Data Block\n OpMemberDecorate %%Data 0 Offset 0\n"
        "%%void = OpTypeVoid\n %%action = OpTypeFunction %%void\n %%int = OpTypeInt 32 1\n"
        "%%count = OpConstant %%int %u\n %%Inputs = OpTypeArray %%int %%count\n"
        "%%to_Inputs = OpTypePointer Input %%Inputs\n %%inputs = OpVariable %%to_Inputs Input\n"
        "%%Data = OpTypeStruct %%int\n %%to_Data = OpTypePointer Uniform %%Data\n"
        "%%data = OpVariable %%to_Data Uniform\n"
        "%%main = OpFunction %%void None %%action\n %%1 = OpLabel\n %%2 = OpLoad %%Data %%data\n"
        "OpReturn\n OpFunctionEnd",
        decoration, locations));
    const struct spvd_product product =
        instrument(module, REQUEST(.flags = SPVD_REQUEST_EARLY_FRAGMENT_TESTS));
    return disassemble(product.code, product.code_size);
}

START_TEST(no_input_is_added_where_a_device_may_have_no_room_for_it)
{
    for (unsigned locations = 14; locations <= 32; locations++)
        ck_assert_int_eq(strstr(fragment_shader(locations, "Location 0"), "FragCoord") != NULL,
                         locations != 16 && locations < 28);
}
END_TEST

START_TEST(a_shader_that_reads_its_sample_mask_keeps_late_tests)
{
    ck_assert(strstr(fragment_shader(1, "Location 0"), "EarlyFragmentTests"));
    ck_assert(!strstr(fragment_shader(1, "BuiltIn SampleMask"), "EarlyFragmentTests"));
}
END_TEST

/* Each leaves an index in %cells[0]. Only %lane, and so %odd, differs between invocations. */
#define CALL "%called = OpFunctionCall %void %callee\n"
#define IF(condition, then)                                                                        \
    "OpSelectionMerge %after None\n OpBranchConditional " condition " %then %after\n"              \
    "%then = OpLabel\n" then "\n %after = OpLabel\n"
#define STORE_AT(index) "%cell = OpAccessChain %to_cell %cells " index "\n OpStore %cell %one\n"
#define SET_CELL STORE_AT("%zero")

static const struct {
    const char *body, *callee;
    bool is_uniform;
} indices[] = {
    { STORE_AT("%choice"), "", true },
    { STORE_AT("%lane"), "", false },
    { IF("%true", CALL "OpBranch %after"), SET_CELL, true },
    { IF("%odd", CALL "OpBranch %after"), SET_CELL, false },
    { IF("%odd", "OpReturn") SET_CELL, "", true },
    { CALL, IF("%true", "OpReturn") SET_CELL, true },
    { CALL,
      "%own = OpLoad %uint %lanes\n %leaves = OpIEqual %bool %own %one\n" IF("%leaves", "OpReturn")
          SET_CELL,
      false },
    { "%real = OpConvertUToF %float %lane\n %cell = OpAccessChain %to_cell %cells %zero\n"
      "%fraction = OpExtInst %float %glsl Frexp %real %cell\n",
      "", false },
};

/* lavapipe aborts on a query that lacks NonUniform, unless it can see that the index is uniform. */
START_TEST(an_added_query_is_non_uniform_if_its_index_may_be)
{
    const struct module module = SHADER(
            .imports = "OpExtension \"SPV_EXT_descriptor_indexing\"\n"
                       "%glsl = OpExtInstImport \"GLSL.std.450\"",
            .entry_points = "%lanes",
            .decorations = "OpDecorate %lanes BuiltIn LocalInvocationIndex\n"
                           "OpDecorate %images DescriptorSet 1\n OpDecorate %images Binding 0",
            .globals =
                "%float = OpTypeFloat 32\n %two = OpConstant %uint 2\n"
                "%pair = OpTypeVector %uint 2\n %corner = OpConstantNull %pair\n"
                "%to_lane = OpTypePointer Input %uint\n %lanes = OpVariable %to_lane Input\n"
                "%Cells = OpTypeArray %uint %two\n %to_Cells = OpTypePointer Private %Cells\n"
                "%to_cell = OpTypePointer Private %uint\n %cells = OpVariable %to_Cells Private\n"
                "%Image = OpTypeImage %uint 2D 0 0 0 2 R32ui\n %Images = OpTypeArray %Image %two\n"
                "%to_Image = OpTypePointer UniformConstant %Image\n"
                "%to_Images = OpTypePointer UniformConstant %Images\n"
                "%images = OpVariable %to_Images UniformConstant",
            .body =
                text_of("%%lane = OpLoad %%uint %%lanes\n %%odd = OpIEqual %%bool %%lane %%one\n %s"
                        "%%first = OpAccessChain %%to_cell %%cells %%zero\n"
                        "%%index = OpLoad %%uint %%first\n"
                        "%%element = OpAccessChain %%to_Image %%images %%index\n"
                        "%%image = OpLoad %%Image %%element\n OpImageWrite %%image %%corner %%one",
                        indices[_i].body),
            .functions = text_of("%%callee = OpFunction %%void None %%action\n %%begin = OpLabel\n"
                                 "%s OpReturn\n OpFunctionEnd",
                                 indices[_i].callee));
    const char *text = listing(instrument(module, REQUEST(.passes = "image")));
    ck_assert(strstr(text, "OpImageQuerySize"));
    ck_assert_int_eq(!strstr(text, "NonUniform"), indices[_i].is_uniform);
}
END_TEST

/* Of an array at location 3, whose length is specialized. */
static const struct {
    const char *index;
    uint32_t location;
} specialized_inputs[] = { { "%one", 4 }, { "%any", 3 } };

START_TEST(a_vertex_input_of_specialized_length_is_checked_where_it_is_sure_to_be)
{
    const struct module module = assemble(text_of(
        "OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Vertex %%main \"main\" %%inputs\n OpDecorate %%inputs Location 3\n"
        "%%void = OpTypeVoid\n %%action = OpTypeFunction %%void\n %%uint = OpTypeInt 32 0\n"
        "%%one = OpConstant %%uint 1\n %%length = OpSpecConstant %%uint 2\n"
        "%%pair = OpTypeVector %%uint 2\n %%Inputs = OpTypeArray %%pair %%length\n"
        "%%to_Inputs = OpTypePointer Input %%Inputs\n %%to_pair = OpTypePointer Input %%pair\n"
        "%%inputs = OpVariable %%to_Inputs Input\n"
        "%%main = OpFunction %%void None %%action\n %%1 = OpLabel\n %%any = OpUndef %%uint\n"
        "%%at = OpAccessChain %%to_pair %%inputs %s\n %%2 = OpLoad %%pair %%at\n"
        "OpReturn\n OpFunctionEnd",
        specialized_inputs[_i].index));
    const struct spvd_site_table *table = instrument(module, REQUEST(.passes = "draw")).sites;
    ck_assert_uint_eq(table->sites.count, 1);
    ck_assert_uint_eq(spvd_site_at(table, 0)->index, specialized_inputs[_i].location);
    ck_assert_uint_eq(table->unchecked.count, _i);
}
END_TEST

START_TEST(a_vertex_input_of_doubles_is_counted_as_unchecked)
{
    const struct module module = assemble(
        "OpCapability Shader\n OpCapability Float64\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Vertex %main \"main\" %input %vertex\n OpDecorate %input Location 3\n"
        "OpDecorate %vertex BuiltIn VertexIndex\n"
        "%void = OpTypeVoid\n %action = OpTypeFunction %void\n %double = OpTypeFloat 64\n"
        "%int = OpTypeInt 32 1\n %to_int = OpTypePointer Input %int\n"
        "%to_double = OpTypePointer Input %double\n %input = OpVariable %to_double Input\n"
        "%vertex = OpVariable %to_int Input\n"
        "%main = OpFunction %void None %action\n %1 = OpLabel\n %2 = OpLoad %double %input\n"
        "%3 = OpLoad %int %vertex\n OpReturn\n OpFunctionEnd");
    ck_assert_uint_eq(
        instrument(module, REQUEST(.passes = _i ? "hazard" : "draw")).sites->unchecked.count, 1);
}
END_TEST

START_TEST(a_vertex_input_may_have_its_locations_on_members)
{
    const struct module module = assemble(
        "OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Vertex %main \"main\" %input\n OpDecorate %Block Block\n"
        "OpMemberDecorate %Block 0 Location 5\n"
        "%void = OpTypeVoid\n %action = OpTypeFunction %void\n %float = OpTypeFloat 32\n"
        "%Block = OpTypeStruct %float\n %to_Block = OpTypePointer Input %Block\n"
        "%input = OpVariable %to_Block Input\n"
        "%main = OpFunction %void None %action\n %1 = OpLabel\n %2 = OpLoad %Block %input\n"
        "OpReturn\n OpFunctionEnd");
    const struct spvd_site_table *table = instrument(module, REQUEST(.passes = "draw")).sites;
    ck_assert_uint_eq(table->sites.count, 1);
    ck_assert_uint_eq(spvd_site_at(table, 0)->index, 5);
}
END_TEST

/* The index is 199 or 200, and the length a byte of 200, which as an index would be negative. */
START_TEST(a_narrow_length_has_no_sign)
{
    const struct module module = assemble(text_of(
        "OpCapability Shader\n OpCapability Int8\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\"\n OpExecutionMode %%main LocalSize 1 1 1\n"
        "%%void = OpTypeVoid\n %%action = OpTypeFunction %%void\n %%uint = OpTypeInt 32 0\n"
        "%%byte = OpTypeInt 8 0\n %%length = OpConstant %%byte 200\n"
        "%%index = OpConstant %%uint %d\n %%Tile = OpTypeArray %%uint %%length\n"
        "%%to_Tile = OpTypePointer Workgroup %%Tile\n %%to_uint = OpTypePointer Workgroup %%uint\n"
        "%%tile = OpVariable %%to_Tile Workgroup\n"
        "%%main = OpFunction %%void None %%action\n %%1 = OpLabel\n"
        "%%at = OpAccessChain %%to_uint %%tile %%index\n OpStore %%at %%index\n"
        "OpReturn\n OpFunctionEnd",
        199 + _i));
    const struct spvd_site_table *table = instrument(module, REQUEST(.passes = "local")).sites;
    ck_assert_uint_eq(table->sites.count, _i);
}
END_TEST

/* The checks run twice for it, both times after the transform has listed its group operation. */
START_TEST(lean_code_has_sound_strings_after_a_transform_has_declined)
{
    const struct module module =
        SHADER(.imports = "OpCapability Groups\n OpExtension \"SPV_AMD_shader_ballot\"",
               .globals = "%subgroup = OpConstant %uint 3",
               .body = "%all = OpGroupAll %bool %subgroup %true\n"
                       "%head = OpAccessChain %to_item %values %zero %zero\n"
                       "%index = OpLoad %uint %head\n"
                       "%any = OpAccessChain %to_item %values %zero %index\n OpStore %any %one");
    const struct spvd_site_table *table =
        instrument(module,
                   REQUEST(.passes = "amd-to-khr,bounds", .flags = SPVD_REQUEST_LEAVE_OUT_PROVABLE))
            .sites;
    ck_assert_int_eq(spvd_site_table_check(table, table->size), SPVD_OK);
    ck_assert_uint_eq(table->sites.count, 1);
    ck_assert_str_eq(spvd_site_string(table, spvd_site_at(table, 0)->opcode), "OpStore");
    ck_assert_str_eq(spvd_site_string(table, spvd_site_at(table, 0)->function), "main");
    ck_assert_str_eq(spvd_site_string(table, spvd_variable_at(table, 0)->name), "values");
    ck_assert_str_eq(spvd_site_string(table, spvd_unchecked_at(table, 0)->opcode), "OpGroupAll");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes-output");
    TCase *tests = add_case(suite, "output");
    tcase_add_test(tests, every_entry_point_is_instrumented_and_no_unreached_function);
    tcase_add_test(tests, a_chosen_entry_point_needs_only_its_own_bindings);
    tcase_add_test(tests, a_shader_with_one_return_and_no_calls_gets_none);
    tcase_add_test(tests, a_stage_tells_entry_points_of_one_name_apart);
    tcase_add_loop_test(tests, debug_info_survives_in_its_order, 0, ARRAY_LEN(flavours));
    tcase_add_loop_test(tests, added_functions_and_variables_have_names, 0, 2);
    tcase_add_loop_test(tests, the_printf_import_and_extension_go_when_nothing_needs_them, 0,
                        ARRAY_LEN(printers));
    tcase_add_test(tests, no_input_is_added_where_a_device_may_have_no_room_for_it);
    tcase_add_test(tests, a_shader_that_reads_its_sample_mask_keeps_late_tests);
    tcase_add_loop_test(tests, an_added_query_is_non_uniform_if_its_index_may_be, 0,
                        ARRAY_LEN(indices));
    tcase_add_loop_test(tests,
                        a_vertex_input_of_specialized_length_is_checked_where_it_is_sure_to_be, 0,
                        ARRAY_LEN(specialized_inputs));
    tcase_add_test(tests, lean_code_has_sound_strings_after_a_transform_has_declined);
    tcase_add_loop_test(tests, a_vertex_input_of_doubles_is_counted_as_unchecked, 0, 2);
    tcase_add_test(tests, a_vertex_input_may_have_its_locations_on_members);
    tcase_add_loop_test(tests, a_narrow_length_has_no_sign, 0, 2);
    return suite;
}
