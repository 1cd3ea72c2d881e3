/* From records and a site table to reports, as text and as JSON. */
#include <check.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/support.h"
#include "tests/unit/shim_fixture.h"

#define VALUES(...) ((uint32_t[SPVD_FAULT_VALUES]){ __VA_ARGS__ })
#define DESCRIPTOR_CHECKS (SPVD_CHECK_INDEX | SPVD_CHECK_BOUNDS)
#define BY_INDEX (SPVD_SITE_HAS_WHERE | SPVD_SITE_WHERE_IS_INDEX)

static struct fixture f;

/* Site 0: particles.p[].vel = v; */
static void set_up(void)
{
    fixture_init(&f);
    fixture_variable(
        &f, (struct spvd_variable){
                .name = fixture_string(&f, "particles"), .set = 1, .binding = 2, .count = 4 });
    fixture_variable(&f, (struct spvd_variable){ .name = fixture_string(&f, "other"),
                                                 .set = 3,
                                                 .binding = 4,
                                                 .arrayed = 1,
                                                 .count = 6 });
    struct spvd_site site = {
        .checks = DESCRIPTOR_CHECKS,
        .access = SPVD_ACCESS_WRITE,
        .flags = BY_INDEX,
        .word_offset = 321,
        .opcode = fixture_string(&f, "OpStore"),
        .function = fixture_string(&f, "main"),
        .file = fixture_string(&f, "step.comp"),
        .line = 14,
        .source = fixture_string(&f, "\t  particles.p[i].vel = v;"),
        .path = fixture_string(&f, ".p[].vel"),
        .offset = 16,
        .size = 12,
        .detail_count = 1,
    };
    fixture_site(&f, site, (uint32_t[]){ 32 });
}

static void assert_json_has(const char *fields)
{
    ck_assert_msg(strstr(f.json, fields), "no %s in %s", fields, f.json);
}

START_TEST(a_fault_reads_like_a_diagnostic)
{
    f.notes = (struct spvd_note[]){ { "command_buffer", "frame 3" }, { "limit", "mine" } };
    f.note_count = 2;
    fixture_fault(&f, 3, 0, VALUES(100, 0, 3202))->count = 28;
    ck_assert_int_eq(fixture_drain(&f), 1);
    ck_assert_str_eq(
        f.text,
        "step.comp:14: error: write to `particles.p[100].vel` is out of bounds [buffer-bounds]\n"
        "  14 | particles.p[i].vel = v;\n"
        "  set 1, binding 2: 12 bytes at offset 3216, with 3200 bound\n"
        "  compute shader, invocation (7, 8, 9); 28 times in all\n"
        "  command buffer: frame 3\n"
        "  limit: mine\n");
    ck_assert_str_eq(
        f.json,
        "{\"kind\":\"buffer-bounds\",\"access\":\"write\",\"set\":1,\"binding\":2,\"index\":0,"
        "\"offset\":3216,\"size\":12,\"limit\":3200,\"count\":28,\"stage\":\"compute\","
        "\"invocation\":[7,8,9],\"file\":\"step.comp\",\"line\":14,\"severity\":\"error\","
        "\"command_buffer\":\"frame 3\",\"path\":\"particles.p[100].vel\","
        "\"source\":\"\\t  particles.p[i].vel = v;\",\"function\":\"main\","
        "\"opcode\":\"OpStore\",\"word\":321,\"shader\":\"1122334455667788\",\"command\":5}\n");
}
END_TEST

START_TEST(a_stripped_module_gets_set_binding_and_instruction)
{
    struct spvd_site *site = &f.table.sites[0];
    site->file = site->line = site->source = site->path = site->function = 0;
    f.table.variables[0].name = 0;
    fixture_fault(&f, 0, 0, VALUES(0, 0, SPVD_STATE_DESTROYED))->source.stage = 4;
    fixture_drain(&f);
    ck_assert_str_eq(f.text, "shader 1122334455667788: error: write to set 1, binding 2 finds a "
                             "resource that was destroyed [descriptor-destroyed]\n"
                             "  OpStore at word 321\n"
                             "  set 1, binding 2\n"
                             "  fragment shader, pixel (7, 8)\n");
    ck_assert_ptr_null(strstr(f.json, "line"));
}
END_TEST

static const struct {
    uint32_t checks, flags, values[SPVD_FAULT_VALUES];
    const char *json, *headline, *figures;
} wordings[] = {
    { SPVD_CHECK_LOCAL,
      SPVD_SITE_HAS_WHERE,
      { -2u, 9, 9, 9, 9, 9 },
      "\"local-bounds\",\"access\":\"write\",\"index\":-2,\"limit\":12,\"count\":1,",
      "write to `p[-2].vel` is out of bounds",
      "index -2, where the length is 12\n" },
    { SPVD_CHECK_LOCAL,
      SPVD_SITE_HAS_COUNT,
      { 9, 9, 9, 9, 9, 3 },
      "\"index\":16,\"limit\":3,",
      "write to `p[].vel`",
      "index 16, where the length is 3\n" },
    { SPVD_CHECK_IMAGE,
      SPVD_SITE_HAS_WHERE | SPVD_SITE_HAS_INDEX | SPVD_SITE_HAS_VARIABLE | SPVD_SITE_HAS_COUNT,
      { -1u, 2, SPVD_AXIS_Y, 1, 0, 64 },
      "\"set\":3,\"binding\":4,\"index\":2,\"what\":\"y\",\"coordinate\":-1,\"limit\":64,",
      "write to `other[2]` is out of bounds [image-bounds]",
      "y is -1, where the height is 64\n" },
    { SPVD_CHECK_ARITH,
      0,
      { 0, 0, SPVD_ARITHMETIC_SHIFT },
      "\"arithmetic\",\"what\":\"shift\",\"count\":1,",
      "error: a shift by the value's width or more",
      "= v;\n  compute shader" },
    { SPVD_CHECK_ARITH,
      0,
      { 0, 0, 99 },
      "\"what\":\"unknown\"",
      "undefined arithmetic",
      "= v;\n  compute" },
    { SPVD_CHECK_LOOP,
      SPVD_SITE_HAS_COUNT | SPVD_SITE_LOOP_ENDS,
      { [SPVD_VALUE_LIMIT] = 50 },
      "\"loop-limit\",\"limit\":50,\"ended\":true,",
      "budget of 50 rounds, and was ended",
      "= v;\n  compute" },
};

START_TEST(other_checks_have_their_own_words)
{
    f.table.sites[0].checks = wordings[_i].checks;
    f.table.sites[0].flags = wordings[_i].flags;
    fixture_fault(&f, 0, 0, wordings[_i].values);
    ck_assert_int_eq(fixture_drain(&f), 1);
    assert_json_has(wordings[_i].json);
    ck_assert_msg(strstr(f.text, wordings[_i].headline) && strstr(f.text, wordings[_i].figures),
                  "got %s", f.text);
}
END_TEST

static const struct {
    uint32_t checks, flags, values[SPVD_FAULT_VALUES];
    const char *want;
} faults[] = {
    { 0,
      0,
      { 9, 9, 0, 9, 9, 9 },
      "\"descriptor-index\",\"set\":1,\"binding\":2,\"index\":0,\"limit\":4," },
    { 0,
      SPVD_SITE_HAS_INDEX | SPVD_SITE_HAS_COUNT | SPVD_SITE_HAS_VARIABLE,
      { 0, -1u, 0, 1, 0, 3 },
      "\"descriptor-index\",\"set\":3,\"binding\":4,\"index\":4294967295,\"limit\":3," },
    { 0,
      SPVD_SITE_HAS_INDEX,
      { 0, 2, 1 },
      "\"descriptor-unwritten\",\"set\":1,\"binding\":2,\"index\":2," },
    { 0, 0, { 9, 9, 22, 9, 9 }, "\"offset\":16,\"size\":12,\"limit\":20,\"count\"" },
    { 0, BY_INDEX, { -1u, 0, 22 }, "\"offset\":-16," },
    { 0, BY_INDEX, { 1u << 30, 0, 22 }, "\"offset\":34359738384," },
    { 0,
      SPVD_SITE_HAS_WHERE | SPVD_SITE_HAS_SIZE | SPVD_SITE_ROBUST,
      { 48, 0, 22, 0, 99 },
      "\"offset\":48,\"size\":99,\"limit\":20,\"robust\":true," },
    { 0,
      SPVD_SITE_HAS_WHERE | SPVD_SITE_TEXEL,
      { -1u, 0, 5 },
      "\"index\":0,\"texel\":-1,\"limit\":3," },
    { SPVD_CHECK_ADDRESS,
      0,
      { 0x10, 0xab, 1 },
      "\"address-range\",\"access\":\"write\",\"address\":\"0xab00000010\",\"size\":12,\"count\"" },
    { SPVD_CHECK_ADDRESS, 0, { 6, 0, 2 }, "\"address\":\"0x6\",\"size\":12,\"alignment\":8," },
};

START_TEST(flags_say_which_values_are_real)
{
    f.table.sites[0].checks = faults[_i].checks ? faults[_i].checks : DESCRIPTOR_CHECKS;
    f.table.sites[0].flags = faults[_i].flags;
    f.table.sites[0].alignment = 8;
    fixture_fault(&f, 7, 0, faults[_i].values);
    ck_assert_int_eq(fixture_drain(&f), 1);
    assert_json_has(faults[_i].want);
}
END_TEST

static const struct {
    uint32_t checks, access, flags, values[SPVD_FAULT_VALUES];
    const char *want;
} severities[] = {
    { DESCRIPTOR_CHECKS, SPVD_ACCESS_WRITE, 0, { 0, 0, 22 }, "error" },
    { DESCRIPTOR_CHECKS, SPVD_ACCESS_WRITE, SPVD_SITE_TEXEL, { 0, 0, 22 }, "error" },
    { DESCRIPTOR_CHECKS, SPVD_ACCESS_READ, SPVD_SITE_ROBUST, { 0, 0, 22 }, "warning" },
    { DESCRIPTOR_CHECKS, SPVD_ACCESS_READ, SPVD_SITE_ROBUST, { 0, 0, 1 }, "error" },
    { SPVD_CHECK_IMAGE, SPVD_ACCESS_WRITE, 0, { 9, 0, SPVD_AXIS_X }, "warning" },
    { SPVD_CHECK_IMAGE, SPVD_ACCESS_READ, 0, { 9, 0, SPVD_AXIS_X }, "error" },
    { SPVD_CHECK_IMAGE, SPVD_ACCESS_ATOMIC, 0, { 9, 0, SPVD_AXIS_X }, "error" },
    { SPVD_CHECK_IMAGE, SPVD_ACCESS_READ, SPVD_SITE_ROBUST, { 9, 0, SPVD_AXIS_X }, "warning" },
    { SPVD_CHECK_ARITH, SPVD_ACCESS_NONE, 0, { 0, 0, SPVD_ARITHMETIC_CONVERSION }, "error" },
    { SPVD_CHECK_ARITH, SPVD_ACCESS_NONE, 0, { 0, 0, SPVD_ARITHMETIC_POSITION }, "error" },
    { SPVD_CHECK_ARITH, SPVD_ACCESS_NONE, 0, { 0, 0, SPVD_ARITHMETIC_COLOUR }, "warning" },
    { SPVD_CHECK_ARITH, SPVD_ACCESS_NONE, 0, { 0, 0, SPVD_ARITHMETIC_POWER }, "warning" },
    { SPVD_CHECK_ARITH, SPVD_ACCESS_NONE, 0, { 0, 0, SPVD_ARITHMETIC_NAN_OPERAND }, "warning" },
    { SPVD_CHECK_LOOP, SPVD_ACCESS_NONE, SPVD_SITE_LOOP_ENDS, { 0 }, "error" },
    { SPVD_CHECK_LOOP, SPVD_ACCESS_NONE, 0, { 0 }, "warning" },
};

START_TEST(what_the_specification_defines_is_a_warning)
{
    f.table.sites[0].checks = severities[_i].checks;
    f.table.sites[0].access = severities[_i].access;
    f.table.sites[0].flags = severities[_i].flags;
    fixture_fault(&f, 0, 0, severities[_i].values);
    ck_assert_int_eq(fixture_drain(&f), 1);
    char *field = test_format("\"severity\":\"%s\"", severities[_i].want);
    char *headline = test_format("step.comp:14: %s: ", severities[_i].want);
    assert_json_has(field);
    ck_assert_ptr_eq(strstr(f.text, headline), f.text);
    free(field);
    free(headline);
}
END_TEST

START_TEST(a_shim_sets_severity_and_pid_within_the_size_it_gives)
{
    struct spvd_report report = { .struct_size = sizeof(report),
                                  .kind = SPVD_REPORT_DROPPED,
                                  .count = 2,
                                  .severity = SPVD_SEVERITY_ERROR,
                                  .pid = 77 };
    char text[200];
    spvd_report_json(&report, NULL, 0, text, sizeof(text));
    ck_assert_str_eq(text,
                     "{\"kind\":\"dropped\",\"count\":2,\"severity\":\"error\",\"pid\":77}\n");
    spvd_report_text(&report, NULL, 0, text, sizeof(text));
    ck_assert_str_eq(text, "error: 2 records did not fit [dropped]\n");

    report.struct_size = offsetof(struct spvd_report, severity);
    spvd_report_json(&report, NULL, 0, text, sizeof(text));
    ck_assert_str_eq(text, "{\"kind\":\"dropped\",\"count\":2,\"severity\":\"warning\"}\n");
    spvd_report_text(&report, NULL, 0, text, sizeof(text));
    ck_assert_str_eq(text, "warning: 2 records did not fit [dropped]\n");
}
END_TEST

#define INDEX_IN(place) (1u << (SPVD_SITE_PATH_INDEX_SHIFT + SPVD_VALUE_##place))

/* The record has 2 in place of a count, and 7 in place of a size. */
static const struct {
    uint32_t variable, flags, where, strides[2];
    const char *want;
} paths[] = {
    { 0, INDEX_IN(COUNT), 16 + 3 * 64 + 2 * 4, { 64, 4 }, "particles.a[3].b[2]" },
    { 1, INDEX_IN(COUNT), 16 + 9 * 4 + 2 * 16, { 4, 16 }, "other[5].a[9].b[2]" },
    { 2, INDEX_IN(SIZE), 16 + 7 * 4, { 8, 4 }, "a[0].b[7]" },
    { 0, INDEX_IN(COUNT) | INDEX_IN(SIZE), 0xfffffff0, { 64, 4 }, "particles.a[7].b[2]" },
    { 0, INDEX_IN(COUNT), 0xfffffff0, { 8, 4 }, "particles.a[].b[2]" },
    { 0, INDEX_IN(COUNT), 80, { 0, 4 }, "particles.a[].b[2]" },
    { 0, 0, 16 + 3 * 64 + 2 * 4, { 64, 4 }, "particles.a[].b[]" },
};

START_TEST(an_index_is_shown_where_it_is_certain)
{
    fixture_variable(&f, (struct spvd_variable){ 0 });
    struct spvd_site site = f.table.sites[0];
    site.flags = SPVD_SITE_HAS_WHERE | paths[_i].flags;
    site.variable = paths[_i].variable;
    site.index = 5;
    site.path = fixture_string(&f, ".a[].b[]");
    site.detail_count = 2;
    fixture_fault(&f, 0, fixture_site(&f, site, paths[_i].strides),
                  VALUES(paths[_i].where, 0, 6, 0, 7, 2));
    fixture_drain(&f);
    char *want = test_format("\"path\":\"%s\"", paths[_i].want);
    assert_json_has(want);
    assert_json_has("\"size\":12,");
    free(want);
}
END_TEST

START_TEST(a_narrowed_index_is_not_shown)
{
    f.table.sites[0].flags |= SPVD_SITE_WIDE_INDEX;
    fixture_fault(&f, 0, 0, VALUES(-1u, 0, 6));
    fixture_drain(&f);
    assert_json_has("\"path\":\"particles.p[].vel\"");
    assert_json_has("\"offset_clamped\":true");
}
END_TEST

#define USE(...)                                                                                   \
    {                                                                                              \
        .checks = SPVD_CHECK_TRACK, __VA_ARGS__                                                    \
    }
#define HANDED(at) USE(.variable = SPVD_NO_VARIABLE, .flags = SPVD_SITE_HAS_INDEX, .line = (at))

/* Of element 3 of variable 1. */
static const struct {
    struct spvd_site sites[3];
    const char *want;
} uses[] = {
    { { USE(.variable = 0, .index = 3, .line = 4), USE(.variable = 1, .index = 2, .line = 5),
        USE(.variable = 1, .index = 3, .line = 6) },
      ":6: note: use of `other[3]`" },
    { { HANDED(4), USE(.variable = 1, .flags = SPVD_SITE_HAS_INDEX, .line = 5) }, ":5: note" },
    { { HANDED(4), HANDED(4) }, ":4: note" },
    { { HANDED(4), HANDED(5) }, "7788: note" },
};

START_TEST(a_use_has_a_line_that_can_be_its_own)
{
    for (size_t i = 0; i < ARRAY_LEN(uses[_i].sites); i++)
        fixture_site(&f, uses[_i].sites[i], NULL);
    fixture_log(&f, SPVD_LOG_USE, 1, VALUES(3), 1);
    fixture_drain(&f);
    ck_assert_msg(strstr(f.text, uses[_i].want), "got %s", f.text);
}
END_TEST

START_TEST(a_newer_check_is_counted_and_not_guessed_at)
{
    f.table.sites[0].checks = 1u << 30;
    fixture_fault(&f, 0, 0, VALUES(0));
    struct spvd_site known = f.table.sites[0];
    known.checks |= SPVD_CHECK_BOUNDS;
    fixture_fault(&f, 1, fixture_site(&f, known, (uint32_t[]){ 32 }), VALUES(1, 0, 6));
    ck_assert_int_eq(fixture_drain(&f), 2);
    assert_json_has("{\"kind\":\"buffer-bounds\",");
    assert_json_has("{\"kind\":\"dropped\",\"text\":\"their shader or their check is not "
                    "known\",\"count\":1,\"severity\":\"error\"}");
}
END_TEST

/* Of a report that has every field, and no site. */
static const char *const every_kind[] = {
    [SPVD_REPORT_DESCRIPTOR_INDEX] =
        ("error: read of set 1, binding 2, index 3 is past the end of its descriptor array "
         "[descriptor-index]\n  set 1, binding 2, index 3: the array holds 1\n"),
    [SPVD_REPORT_DESCRIPTOR_UNWRITTEN] = "index 3 finds a descriptor that was never written",
    [SPVD_REPORT_DESCRIPTOR_DESTROYED] = "index 3 finds a resource that was destroyed",
    [SPVD_REPORT_DESCRIPTOR_MISMATCH] = "[descriptor-mismatch]\n  set 1, binding 2, index 3: why\n",
    [SPVD_REPORT_DESCRIPTOR_MAPPING] = "[descriptor-mapping]\n  set 1, binding 2, index 3: why\n",
    [SPVD_REPORT_BUFFER_BOUNDS] = "index 3: 4 bytes at offset -5, with 1 bound\n",
    [SPVD_REPORT_TEXEL_BOUNDS] = "index 3: texel -5, with 1 in the view\n",
    [SPVD_REPORT_ADDRESS_RANGE] = ("read of address 0x66 is not inside a live buffer "
                                   "that its pointer belongs to "
                                   "[address-range]\n  4 bytes at 0x66, which is near null\n"),
    [SPVD_REPORT_ADDRESS_ALIGNMENT] = "\n  4 bytes at 0x66, which is not a multiple of 8\n",
    [SPVD_REPORT_PRINTF] = "why\n",
    [SPVD_REPORT_PRINTF_FORMAT] = "warning: why [printf-format]\n  tess",
    [SPVD_REPORT_DESCRIPTOR_USED] = "note: read of set 1, binding 2, index 3 [descriptor-used]\n",
    [SPVD_REPORT_DROPPED] = "warning: records were lost: why [dropped]\n",
    [SPVD_REPORT_LOCAL_BOUNDS] = ("read of an element is out of bounds [local-bounds]\n"
                                  "  index -5, where the length is 1\n"),
    [SPVD_REPORT_IMAGE_BOUNDS] = "index 3: x is -5, where the width is 1\n",
    [SPVD_REPORT_ARITHMETIC] = "error: integer division by zero [arithmetic]\n",
    [SPVD_REPORT_LOOP_LIMIT] =
        ("warning: a loop passed its budget of 1 round, and was left to run [loop-limit]\n"
         "  tessellation-evaluation shader, patch ? at (0.500, 0.000)\n"),
    [SPVD_REPORT_INVALID_OPERAND] =
        "error: a condition that is assumed to be true is false: -5 against 1 [invalid-operand]\n",
    [SPVD_REPORT_NON_FINITE] = "error: an infinity is made here, by why [non-finite]\n  tess",
    [SPVD_REPORT_UNINITIALIZED] =
        "error: a value is read before anything is written to it [uninitialized]\n",
    [SPVD_REPORT_MEMBER_BOUNDS] =
        "an array inside its buffer [member-bounds]\n  index -5, where the length is 1\n",
    [SPVD_REPORT_DIVERGENT_BARRIER] = "error: only a part of the workgroup reaches this barrier [",
    [SPVD_REPORT_DIVERGENT_DERIVATIVE] = "error: a derivative is taken without its whole quad [",
    [SPVD_REPORT_NONUNIFORM_INDEX] = "error: read of set 1, binding 2, index 3 lacks NonUniform",
    [SPVD_REPORT_INACTIVE_LANE] = "from an invocation that is not active [inactive-lane]\n",
    [SPVD_REPORT_DATA_RACE] = "races with another invocation's read [data-race]\n",
    [SPVD_REPORT_MISSING_BARRIER] = "an earlier command's write [missing-barrier]\n  why\n",
    [SPVD_REPORT_VERTEX_BOUNDS] =
        "[vertex-bounds]\n  location 3: vertex -5, where the range ends before 1\n",
    [SPVD_REPORT_INDEX_BOUNDS] = "a draw reads past the indices that are bound [index-bounds]\n",
    [SPVD_REPORT_INDIRECT_ARGUMENTS] = "more entries than its buffer holds [indirect-arguments]\n",
    [SPVD_REPORT_BUILD_INPUT] = "is built from an index past maxVertex [build-input]\n  why\n",
    [SPVD_REPORT_INDIRECT_COPY] = "reads outside any live buffer [indirect-copy]\n  why\n",
    [SPVD_REPORT_DEPTH_RANGE] = "is copied to an image [depth-range]\n  why\n",
    [SPVD_REPORT_ASSERTION] = "error: assertion failed: why [assertion]\n  tess",
    [SPVD_REPORT_STALLED] = "warning: work has not finished after 1 ms [stalled]\n  why\n",
    [SPVD_REPORT_WRONG_PROOF] = "this is a bug in spvd [wrong-proof]\n  its fault is why\n",
};

START_TEST(a_bad_value_has_both_lines)
{
    struct spvd_site site = { .checks = SPVD_CHECK_NAN,
                              .file = fixture_string(&f, "light.frag"),
                              .line = 14,
                              .source = fixture_string(&f, "x = pow(a, b);"),
                              .size = 2 };
    uint32_t maker = fixture_site(&f, site, NULL);
    site.line = 15;
    site.source = fixture_string(&f, "colour = x;");
    uint32_t sink = fixture_site(&f, site, NULL);
    fixture_fault(&f, 0, maker, VALUES(0xbe000000, 0x7f800000, SPVD_NON_FINITE_NAN, sink, 0, 1))
        ->count = 1;
    ck_assert_int_eq(fixture_drain(&f), 1);
    ck_assert_str_eq(f.text,
                     "light.frag:14: error: a NaN is made here, from -0.125 and inf [non-finite]\n"
                     "  14 | x = pow(a, b);\n"
                     "  light.frag:15: it gets out here\n"
                     "  15 | colour = x;\n"
                     "  compute shader, invocation (7, 8, 9)\n");
    assert_json_has("\"what\":\"nan\",\"other_line\":15,\"other_file\":\"light.frag\"");

    fixture_fault(&f, 0, maker, VALUES(1, 1, SPVD_NON_FINITE_NAN, UINT32_MAX, 0, 0));
    ck_assert_int_eq(fixture_drain(&f), 1);
    ck_assert_msg(!strstr(f.json, "other") && !strstr(f.json, "operands"), "got %s", f.json);
}
END_TEST

START_TEST(every_kind_has_its_words)
{
    const struct spvd_report report = {
        .struct_size = sizeof(report),
        .kind = (uint32_t)_i,
        .access = SPVD_ACCESS_READ,
        .set = 1,
        .binding = 2,
        .index = 3,
        .size = 4,
        .offset = -5,
        .limit = 1,
        .address = 0x66,
        .alignment = 8,
        .what = 1,
        .text = "why",
        .stage = 2,
        .invocation = { SPVD_UNKNOWN_ID, 0x3f000000 },
    };
    spvd_report_text(&report, NULL, 0, f.text, sizeof(f.text));
    ck_assert_msg(strstr(f.text, every_kind[_i]), "got %s", f.text);
    ck_assert_str_eq(spvd_report_kind_name(ARRAY_LEN(every_kind)), "unknown");
}
END_TEST

static void count_report(void *user, const struct spvd_report *report)
{
    *(uint64_t *)user += report->count;
}

static const struct spvd_site_table *only_table(void *user, uint64_t shader_id, uint32_t command)
{
    (void)user, (void)shader_id, (void)command;
    return &f.table.header;
}

START_TEST(a_decoder_may_be_larger_or_as_small_as_the_first_was)
{
    const uint32_t first_size = 8 + 3 * sizeof(void *);
    uint64_t count = 0;
    struct {
        struct spvd_decoder decoder;
        uint64_t newer[2];
    } given = { { first_size - 1, 0, &count, only_table, count_report }, { 0 } };
    ck_assert_int_eq(spvd_output_drain(f.output, sizeof(f.output), &given.decoder),
                     SPVD_ERROR_ARGUMENT);
    given.decoder.struct_size = _i ? sizeof(given) : first_size;
    fixture_fault(&f, 0, 0, VALUES(1, 0, 6))->count = 5;
    ck_assert_int_eq(spvd_output_drain(f.output, sizeof(f.output), &given.decoder), 1);
    ck_assert_uint_eq(count, 5);
}
END_TEST

START_TEST(a_message_keeps_its_lines)
{
    struct spvd_site site = { .checks = SPVD_CHECK_PRINTF,
                              .format = fixture_string(&f, "a\r\n\n  b\rc\n") };
    fixture_log(&f, SPVD_LOG_PRINTF, fixture_site(&f, site, NULL), VALUES(0), 0);
    fixture_drain(&f);
    ck_assert_str_eq(f.text, "a\n\n  b\\x0dc\n");
}
END_TEST

START_TEST(no_control_character_gets_through)
{
    struct spvd_site site = {
        .checks = SPVD_CHECK_PRINTF,
        .format = fixture_string(
            &f, "\x1b[2J\"\\\r\x7f \xc2\x9b \xc3\xa9 \xff\xc0\x80\xed\xa0\x80\n\xe2\n"),
    };
    f.notes = &(struct spvd_note){ "a\"\n", "\x07" };
    f.note_count = 1;
    fixture_log(&f, SPVD_LOG_PRINTF, fixture_site(&f, site, NULL), VALUES(0), 0);
    fixture_drain(&f);
    ck_assert_str_eq(f.text, "\\x1b[2J\"\\\\x0d\\x7f \\u009b \xc3\xa9 "
                             "\\xff\\xc0\\x80\\xed\\xa0\\x80\n\\xe2\n");
    json_t *json = json_loads(f.json, JSON_REJECT_DUPLICATES, NULL);
    ck_assert_ptr_nonnull(json);
    ck_assert_str_eq(
        json_string_value(json_object_get(json, "text")),
        "\x1b[2J\"\\\r\x7f \xc2\x9b \xc3\xa9 \ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\n\ufffd\n");
    ck_assert_str_eq(json_string_value(json_object_get(json, "a\"\n")), "\x07");
    ck_assert_uint_eq(strcspn(f.json, "\x1b\r\x7f\x07\x9b\n"), strlen(f.json) - 1);
    json_decref(json);
}
END_TEST

START_TEST(a_drain_keeps_order_counts_losses_and_clears)
{
    uint32_t fresh[ARRAY_LEN(f.output)];
    memcpy(fresh, f.output, sizeof(fresh));
    fixture_log(&f, 77, 0, VALUES(0), 2);
    fixture_log(&f, SPVD_LOG_USE, 1, VALUES(3), 1);
    fixture_log(&f, SPVD_LOG_USE, 9, VALUES(3), 1);
    fixture_fault(&f, 1, 0, VALUES(0, 0, SPVD_STATE_DESTROYED))->source.command = 6;
    fixture_fault(&f, 4, 0, VALUES(0))->source.shader[0] = 1;
    fixture_fault(&f, 6, 0, VALUES(0, 0, SPVD_STATE_UNWRITTEN));
    struct spvd_output *output = (struct spvd_output *)f.output;
    output->dropped = 10;
    output->log_used = UINT32_MAX;

    ck_assert_int_eq(fixture_drain(&f), 4);
    const char *at = f.json;
    const char *const order[] = { "descriptor-unwritten", "descriptor-destroyed",
                                  "\"descriptor-used\",\"set\":3,\"binding\":4,\"index\":3,",
                                  "{\"kind\":\"dropped\",\"count\":12," };
    for (size_t i = 0; i < ARRAY_LEN(order); i++) {
        at = strstr(at, order[i]);
        ck_assert_msg(at, "%s is missing or early in %s", order[i], f.json);
    }
    ck_assert_mem_eq(f.output, fresh, sizeof(fresh));
    ck_assert_int_eq(fixture_drain(&f), 0);
}
END_TEST

START_TEST(a_fault_in_a_spare_slot_is_merged)
{
    struct spvd_output *output = (struct spvd_output *)f.output;
    spvd_output_init(f.output, sizeof(f.output), 0);
    uint32_t fresh[ARRAY_LEN(f.output)];
    memcpy(fresh, f.output, sizeof(fresh));
    uint32_t first_spare = (output->spare_start * 4 - 64) / 64;
    fixture_fault(&f, 2, 0, VALUES(1, 0, 6));
    fixture_fault(&f, first_spare + output->spare_slots - 1, 0, VALUES(2, 0, 6))->count = 9;
    ck_assert_int_eq(fixture_drain(&f), 2);
    assert_json_has("\"offset\":48,\"size\":12,\"limit\":4,\"count\":1,");
    assert_json_has("\"offset\":80,\"size\":12,\"limit\":4,\"merged\":true,\"count\":9,");
    ck_assert_mem_eq(f.output, fresh, sizeof(fresh));
}
END_TEST

START_TEST(only_a_lost_fault_is_an_error)
{
    struct spvd_output *output = (struct spvd_output *)f.output;
    output->dropped = 3;
    output->log_dropped = _i ? 2 : 3;
    ck_assert_int_eq(fixture_drain(&f), 1);
    assert_json_has(_i ? "\"count\":3,\"severity\":\"error\""
                       : "\"count\":3,\"severity\":\"warning\"");
    ck_assert_uint_eq(output->log_dropped, 0);
}
END_TEST

START_TEST(damaged_memory_is_survived)
{
    unsigned seed = (unsigned)_i;
    struct spvd_site printing = { .checks = SPVD_CHECK_PRINTF,
                                  .format = fixture_string(&f, "%v4f"),
                                  .detail_count = 1 };
    fixture_site(&f, printing, (uint32_t[]){ SPVD_ARGUMENT(SPVD_SCALAR_FLOAT, 64, 4) });
    for (int round = 0; round < 2000; round++) {
        spvd_output_init(f.output, sizeof(f.output), 8);
        struct spvd_output *output = (struct spvd_output *)f.output;
        output->log_words -= 64;
        output->spare_slots = 4;
        output->spare_start = ARRAY_LEN(f.output) - 64;
        fixture_fault(&f, 0, 0, VALUES(1, 2, 30));
        uint32_t *log = fixture_log(&f, SPVD_LOG_PRINTF, 1, (uint32_t[8]){ 0 }, 8);
        uint32_t *targets[] = { f.output + rand_r(&seed) % 32, log + rand_r(&seed) % 17 };
        *targets[round % 2] = (uint32_t)rand_r(&seed) >> rand_r(&seed) % 32;
        ck_assert_int_ge(fixture_drain(&f), 1);
        ck_assert_int_eq(fixture_drain(&f), 0);
    }
}
END_TEST

START_TEST(output_is_divided)
{
    const struct spvd_output *output = (struct spvd_output *)f.output;
    ck_assert_int_eq(spvd_output_init(f.output, 4096, 5), SPVD_OK);
    ck_assert_uint_eq(output->fault_slots, 8);
    ck_assert_uint_eq(output->log_words, (4096 - 64 - 8 * 64) / 4);
    ck_assert_int_eq(spvd_output_init(f.output, 4096, 0), SPVD_OK);
    ck_assert_uint_eq(output->fault_slots, 16);
    ck_assert_uint_eq(output->spare_slots, 8);
    ck_assert_uint_eq(output->spare_start, (4096 - 8 * 64) / 4);
    ck_assert_uint_eq(output->log_words, (4096 - 64 - 24 * 64) / 4);
    ck_assert_int_eq(spvd_output_init(f.output, 4096, 64), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(spvd_output_init(f.output, 4096, UINT32_MAX), SPVD_ERROR_ARGUMENT);
    ck_assert_int_eq(spvd_output_init(f.output, 100, 0), SPVD_ERROR_ARGUMENT);
}
END_TEST

#define AT(member) offsetof(struct fixture_table, member)
static const struct {
    size_t offset;
    uint32_t value;
} damage[] = {
    { AT(header.magic), 0 },
    { AT(header.version), 99 },
    { AT(header.size), sizeof(struct fixture_table) + 1 },
    { AT(header.header_size), 8 },
    { AT(header.sites.count), 0x40000000 },
    { AT(header.sites.stride), 8 },
    { AT(header.sites.offset), 0xfffffffc },
    { AT(header.variables.offset), AT(variables) + 2 },
    { AT(header.details.stride), 1 },
    { AT(header.strings.count), 3 },
    { AT(sites[0].path), 2000 },
    { AT(sites[0].first_detail), UINT32_MAX },
    { AT(variables[1].name), 2000 },
};

START_TEST(a_damaged_table_is_refused)
{
    ck_assert_int_eq(spvd_site_table_check(&f.table, sizeof(f.table)), SPVD_OK);
    memcpy((char *)&f.table + damage[_i].offset, &damage[_i].value, sizeof(uint32_t));
    ck_assert_int_lt(spvd_site_table_check(&f.table, sizeof(f.table)), 0);
}
END_TEST

START_TEST(rows_may_be_larger_or_as_small_as_the_first_were)
{
    char *second = (char *)&f.table.sites[1] + sizeof(struct spvd_site) + 8;
    f.table.sites[0].line = 99;
    memcpy(second, &f.table.sites[0], sizeof(struct spvd_site));
    f.table.header.sites = (struct spvd_section){ AT(sites[1]), 2, sizeof(struct spvd_site) + 8 };
    f.table.header.variables = (struct spvd_section){ AT(variables), 1, 40 };
    f.table.header.header_size += 16;
    ck_assert_int_eq(spvd_site_table_check(&f.table, sizeof(f.table)), SPVD_OK);
    fixture_fault(&f, 0, 1, VALUES(1, 0, 6));
    fixture_drain(&f);
    assert_json_has("\"line\":99,");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shim reports");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_fault_reads_like_a_diagnostic);
    tcase_add_test(tests, a_stripped_module_gets_set_binding_and_instruction);
    tcase_add_loop_test(tests, other_checks_have_their_own_words, 0, ARRAY_LEN(wordings));
    tcase_add_loop_test(tests, flags_say_which_values_are_real, 0, ARRAY_LEN(faults));
    tcase_add_loop_test(tests, what_the_specification_defines_is_a_warning, 0,
                        ARRAY_LEN(severities));
    tcase_add_test(tests, a_shim_sets_severity_and_pid_within_the_size_it_gives);
    tcase_add_loop_test(tests, an_index_is_shown_where_it_is_certain, 0, ARRAY_LEN(paths));
    tcase_add_test(tests, a_narrowed_index_is_not_shown);
    tcase_add_loop_test(tests, a_use_has_a_line_that_can_be_its_own, 0, ARRAY_LEN(uses));
    tcase_add_test(tests, a_newer_check_is_counted_and_not_guessed_at);
    tcase_add_test(tests, a_bad_value_has_both_lines);
    tcase_add_loop_test(tests, every_kind_has_its_words, 1, ARRAY_LEN(every_kind));
    tcase_add_loop_test(tests, a_decoder_may_be_larger_or_as_small_as_the_first_was, 0, 2);
    tcase_add_test(tests, a_message_keeps_its_lines);
    tcase_add_test(tests, no_control_character_gets_through);
    tcase_add_test(tests, a_drain_keeps_order_counts_losses_and_clears);
    tcase_add_test(tests, a_fault_in_a_spare_slot_is_merged);
    tcase_add_loop_test(tests, only_a_lost_fault_is_an_error, 0, 2);
    tcase_add_loop_test(tests, damaged_memory_is_survived, 0, 4);
    tcase_add_test(tests, output_is_divided);
    tcase_add_loop_test(tests, a_damaged_table_is_refused, 0, ARRAY_LEN(damage));
    tcase_add_test(tests, rows_may_be_larger_or_as_small_as_the_first_were);
    suite_add_tcase(suite, tests);
    return suite;
}
