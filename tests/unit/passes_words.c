/* The lines and paths of sites, in forms that compilers other than glslang write. */
#include <spvd/sites.h>
#include <string.h>

#include "tests/unit/passes_fixture.h"

/* The shader's own store comes last, and after it nothing else is a site. */
static const struct spvd_site *last_site(const struct spvd_site_table *table, uint32_t back)
{
    ck_assert_uint_gt(table->sites.count, back);
    return spvd_site_at(table, table->sites.count - 1 - back);
}

#define GLSL(text) "OpSource GLSL 450 %file \"" text "\"\n"
#define DXC(text) "OpSource HLSL 600 %file \"#line 1 \\\"a\\\"\n" text "\"\n"
#define AT(line) "OpLine %file " #line " 0\n"

static const struct {
    const char *name, *sources, *body;
    const char *want; /* file:line:text */
} lines[] = {
    { "plain", GLSL("one\ntwo\n"), AT(2), "a:2:two" },
    { "CRLF", GLSL("one\r\ntwo\r\n"), AT(2), "a:2:two" },
    { "a lone CR", GLSL("one\rtwo\nthree\n"), AT(2), "a:2:" },
    { "a byte-order mark", GLSL("\xef\xbb\xbfone\n"), AT(1), "a:1:one" },
    { "a mark before a directive", GLSL("// made\n#line 1\n\xef\xbb\xbf#line 7\nseven\n"), AT(7),
      "a:7:seven" },
    { "continued", GLSL("one\r") "OpSourceContinued \"\ntw\"\nOpSourceContinued \"o\"\n", AT(2),
      "a:2:two" },
    { "past the end", GLSL("one\n"), AT(2), "a:2:" },
    { "a preamble", GLSL("// made\n#define A\n#line 1\none\ntwo\n"), AT(2), "a:2:two" },
    { "numbered strings", GLSL("#line 1 1\nfirst\n#line 1 2\nsecond\n"), AT(1), "a:1:" },
    { "one text twice", GLSL("one\n") GLSL("one\n"), AT(1), "a:1:one" },
    { "a comment", GLSL("one /*\n#line 1\n*/\nfour\n"), AT(4), "a:4:four" },
    { "no comment", GLSL("p(\\\"/*\\\") // /*\n#line 9\nnine\n"), AT(9), "a:9:nine" },
    { "a directive that was skipped", GLSL("#if 0\n#line 50\n#endif\nfour\n"), AT(4), "a:4:four" },
    { "one that was not", GLSL("#ifndef A\n#line 50\n#endif\nlater\n"), AT(51), "a:51:later" },
    { "one that may have been", GLSL("#if A\n#line 4\n#endif\nfour\nfive\n"), AT(5), "a:5:" },
    { "a macro", GLSL("#line ONE\nfirst\nsecond\n"), AT(2), "a:2:" },
    { "an expression", GLSL("#line 1 + 1\ntwo\nthree\n"), AT(2), "a:2:" },
    { "old GLSL", GLSL("#version 150\n#line 10\neleven\ntwelve\n"), AT(11), "a:11:eleven" },
    { "another file", GLSL("one\n#line 1 \\\"b\\\"\nof b\n"), "OpLine %other 1 0\n", "b:1:of b" },
    { "its own text", "OpSource GLSL 450 %other \"own\"\n" GLSL("#line 1 \\\"b\\\"\nexpanded\n"),
      "OpLine %other 1 0\n", "b:1:own" },
    { "no line", GLSL("one\n"), AT(1) "OpNoLine\n", ":0:" },
    { "the block's end", GLSL("one\n"), AT(1) "OpBranch %next\n%next = OpLabel\n", ":0:" },
    { "DXC", DXC("  x = f();\nlonger = g();\n"), "OpLine %file 2 1\n", "a:2:longer = g();" },
    { "old DXC", DXC("  x = f();\nlong_name = g();\n"), "OpLine %file 2 7\n", "a:1:  x = f();" },
    { "old DXC in an include", DXC("#line 8 \\\"c\\\\\\\\d\\\"\n  f();\n"), "OpLine %file 3 3\n",
      "c\\d:8:  f();" },
    { "either DXC", DXC("f();\ng();\n"), "OpLine %file 2 1\n", "a:0:" },
};

START_TEST(the_line_is_right_or_absent)
{
    const char *strings =
        text_of("%%file = OpString \"a\"\n%%other = OpString \"b\"\n%s", lines[_i].sources);
    const struct spvd_site_table *table =
        instrument(SHADER(.strings = strings, .body = lines[_i].body), USUAL_REQUEST).sites;
    const struct spvd_site *site = last_site(table, 0);
    const char *got = text_of("%s:%u:%s", spvd_site_string(table, site->file), site->line,
                              spvd_site_string(table, site->source));
    ck_assert_msg(strcmp(got, lines[_i].want) == 0, "%s: got %s", lines[_i].name, got);
}
END_TEST

/* It reads variable.member[choice].field[choice], where the names are the test's. */
static const struct {
    const char *variable, *block, *member, *element, *field;
    const char *want;
} wrappers[] = {
    { "b", "B", "data", "Item", "data", "b.data[].data[]" },
    { "b", "b", "@data", "Item", "data", "b[].data[]" },
    { "b@count", "b@count", "@count", "Item", "n", "b.counter[].n[]" },
    { "counter.var.b", "type.ACSBuffer.counter", "counter", "Item", "n", "b.counter[].n[]" },
    { "b", "type.RWStructuredBuffer.Item", "", "Item", "n", "b[].n[]" },
    { "b", "type.RWByteAddressBuffer", "", "", "", "b" },
    { "Frame", "type.Frame", "lights", "Light", "n", ".lights[].n[]" },
    { "$Globals", "type.$Globals", "lights", "Light", "n", ".lights[].n[]" },
    { "Frame", "type.ConstantBuffer.Frame", "lights", "Light", "n", "Frame.lights[].n[]" },
    { "b", "RWStructuredBuffer", "__member0", "_Array_std430_uint2", "data", "b[][]" },
    { "b", "B_std430", "data", "Array_std430", "data", "b.data[].data[]" },
    { "b", "B_std430", "m", "_MatrixStorage_float2x1_ColMajorstd430", "data", "b.m[]" },
    { "globalParams", "GlobalParams_std140", "lights", "Light_std140", "n", ".lights[].n[]" },
    { "globalParams", "GlobalParams", "lights", "Light", "n", "globalParams.lights[].n[]" },
    { "Frame", "SLANG_ParameterGroup_Frame_std140", "lights", "Light", "n", ".lights[].n[]" },
};

START_TEST(a_path_has_no_wrapper)
{
    struct module module =
        SHADER(.names = text_of("OpName %%b \"%s\"\nOpName %%B \"%s\"\nOpMemberName %%B 0 \"%s\"\n"
                                "OpName %%E \"%s\"\nOpMemberName %%E 0 \"%s\"\n",
                                wrappers[_i].variable, wrappers[_i].block, wrappers[_i].member,
                                wrappers[_i].element, wrappers[_i].field),
               .decorations = "OpDecorate %b DescriptorSet 0\nOpDecorate %b Binding 1\n"
                              "OpDecorate %B Block\nOpMemberDecorate %B 0 Offset 0\n"
                              "OpDecorate %Es ArrayStride 8\nOpMemberDecorate %E 0 Offset 0\n"
                              "OpDecorate %pair ArrayStride 4\n",
               .globals =
                   "%length = OpConstant %uint 2\n%pair = OpTypeArray %uint %length\n"
                   "%E = OpTypeStruct %pair\n%Es = OpTypeRuntimeArray %E\n%B = OpTypeStruct %Es\n"
                   "%to_B = OpTypePointer StorageBuffer %B\n%b = OpVariable %to_B StorageBuffer\n",
               .body = "%at = OpAccessChain %to_item %b %zero %choice %zero %choice\n"
                       "%got = OpLoad %uint %at\n");
    const struct spvd_site_table *table = instrument(module, USUAL_REQUEST).sites;
    const struct spvd_site *site = last_site(table, 1);
    ck_assert_str_eq(text_of("%s%s",
                             spvd_site_string(table, spvd_variable_at(table, site->variable)->name),
                             spvd_site_string(table, site->path)),
                     wrappers[_i].want);
}
END_TEST

/* As Slang has it: %scene holds a struct with a pointer %p to a Node, which has a pointer to words.
 */
static const char pointers_module[] =
    "OpCapability Shader\nOpCapability PhysicalStorageBufferAddresses\n"
    "OpExtension \"SPV_KHR_physical_storage_buffer\"\n"
    "OpMemoryModel PhysicalStorageBuffer64 GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
    "OpName %scene \"scene\"\nOpMemberName %Scene 0 \"root\"\nOpMemberName %Scene 1 \"i\"\n"
    "OpName %Node \"Node_natural\"\nOpMemberName %Node 0 \"words\"\nOpMemberName %Node 1 \"n\"\n"
    "OpDecorate %Scene Block\nOpMemberDecorate %Scene 0 Offset 0\n"
    "OpMemberDecorate %Scene 1 Offset 8\nOpMemberDecorate %Node 0 Offset 0\n"
    "OpMemberDecorate %Node 1 Offset 8\nOpDecorate %to_Node ArrayStride 16\n"
    "OpDecorate %to_uint ArrayStride 4\n"
    "%void = OpTypeVoid\n%action = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n"
    "%bool = OpTypeBool\n%true = OpConstantTrue %bool\n%one = OpConstant %uint 1\n"
    "%to_uint = OpTypePointer PhysicalStorageBuffer %uint\n%Node = OpTypeStruct %to_uint %uint\n"
    "%to_Node = OpTypePointer PhysicalStorageBuffer %Node\n%Scene = OpTypeStruct %to_Node %uint\n"
    "%to_Scene = OpTypePointer PushConstant %Scene\n%scene = OpVariable %to_Scene PushConstant\n"
    "%main = OpFunction %void None %action\n%start = OpLabel\n%whole = OpLoad %Scene %scene\n"
    "%p = OpCompositeExtract %to_Node %whole 0\n%i = OpCompositeExtract %uint %whole 1\n";

static const struct {
    const char *body, *want;
} pointers[] = {
    { "%at = OpAccessChain %to_uint %p %one\n", "scene.root.n" },
    { "%at = OpPtrAccessChain %to_uint %p %i %one\n", "scene.root[].n" },
    { "%node = OpLoad %Node %p Aligned 8\n%at = OpCompositeExtract %to_uint %node 0\n",
      "scene.root[0].words[0]" },
    { "%q = OpPtrAccessChain %to_Node %p %one\n%node = OpLoad %Node %q Aligned 8\n"
      "%words = OpCompositeExtract %to_uint %node 0\n%at = OpPtrAccessChain %to_uint %words %i\n",
      "scene.root[1].words[]" },
    { "%q = OpSelect %to_Node %true %p %p\n%at = OpAccessChain %to_uint %q %one\n", "Node.n" },
};

START_TEST(a_path_goes_through_pointers)
{
    struct module module =
        assemble(text_of("%s%s%%got = OpLoad %%uint %%at Aligned 4\nOpReturn\nOpFunctionEnd\n",
                         pointers_module, pointers[_i].body));
    const struct spvd_site_table *table = instrument(module, USUAL_REQUEST).sites;
    ck_assert_str_eq(spvd_site_string(table, last_site(table, 0)->path), pointers[_i].want);
}
END_TEST

static const struct {
    const char *sources, *body;
    const char *want; /* the format of each site, and a bar after it */
} texts[] = {
    { GLSL("one\r\n// two\nthree"), AT(1) AT(3), "one\n// two\nthree\n||" },
    { GLSL("// made\n#line 1\n// one\ntwo\n#line 5\nfive\n"), AT(2),
      "// one\ntwo\n#line 5\n\nfive\n|" },
    { GLSL("one\n#line 2 \\\"b\\\"\nof b\n"), AT(1) "OpLine %other 2 0\n" AT(1),
      "one\n#line 2 \"b\"\n|\nof b\n||" },
    { GLSL("#line ONE\nfirst\n"), AT(1), "|" },
    { GLSL("#line 999999999\nfar\n"), AT(1), "|" },
    { "", AT(1), "|" },
};

START_TEST(cover_brings_each_file_once)
{
    const char *strings =
        text_of("%%file = OpString \"a\"\n%%other = OpString \"b\"\n%s", texts[_i].sources);
    const struct spvd_site_table *table =
        instrument(SHADER(.strings = strings, .body = texts[_i].body), REQUEST(.passes = "cover"))
            .sites;
    const char *got = "";
    for (uint32_t i = 0; i < table->sites.count; i++)
        got = text_of("%s%s|", got, spvd_site_string(table, spvd_site_at(table, i)->format));
    ck_assert_str_eq(got, texts[_i].want);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("passes words");
    TCase *tests = add_case(suite, "all");
    tcase_add_loop_test(tests, the_line_is_right_or_absent, 0, ARRAY_LEN(lines));
    tcase_add_loop_test(tests, cover_brings_each_file_once, 0, ARRAY_LEN(texts));
    tcase_add_loop_test(tests, a_path_has_no_wrapper, 0, ARRAY_LEN(wrappers));
    tcase_add_loop_test(tests, a_path_goes_through_pointers, 0, ARRAY_LEN(pointers));
    return suite;
}
