/* Programs, shaders and stored site tables have these numbers built in. A row may be added, a size
 * may rise where its header says that the struct grows, and a reserved word may get a name. */
#include <check.h>
#include <spvd/shim.h>

#include "tests/support/support.h"

/* clang-format off */
#define FIELD(type, field, want) { #type "." #field, offsetof(struct spvd_##type, field), want }
#define SIZE(type, want) { "the size of " #type, sizeof(struct spvd_##type), want }
#define VALUE(name, want) { #name, name, want }
#define BY_WIDTH(wide, narrow) (sizeof(void *) == 8 ? (wide) : (narrow))

static const struct {
    const char *name;
    size_t got, want;
} numbers[] = {
    FIELD(error, message, 0),
    SIZE(error, 1024),

    FIELD(binding, set, 0),
    FIELD(binding, binding, 4),
    FIELD(binding, type, 8),
    FIELD(binding, count, 12),
    FIELD(binding, flags, 16),
    FIELD(binding, reserved, 20),
    SIZE(binding, 32),

    FIELD(request, struct_size, 0),
    FIELD(request, flags, 4),
    FIELD(request, code, 8),
    FIELD(request, code_size, BY_WIDTH(16, 12)),
    FIELD(request, bindings, BY_WIDTH(24, 16)),
    FIELD(request, binding_count, BY_WIDTH(32, 20)),
    FIELD(request, passes, BY_WIDTH(40, 24)),
    FIELD(request, entry_point, BY_WIDTH(48, 28)),
    FIELD(request, entry_stages, BY_WIDTH(56, 32)),
    FIELD(request, robustness, BY_WIDTH(60, 36)),
    FIELD(request, root_kind, BY_WIDTH(64, 40)),
    FIELD(request, root_set, BY_WIDTH(68, 44)),
    FIELD(request, root_binding, BY_WIDTH(72, 48)),
    FIELD(request, root_offset, BY_WIDTH(76, 52)),
    FIELD(request, validation, BY_WIDTH(80, 56)),
    FIELD(request, timeout_ms, BY_WIDTH(84, 60)),
    FIELD(request, unroll_budget, BY_WIDTH(88, 64)),
    FIELD(request, array_limit, BY_WIDTH(92, 68)),
    FIELD(request, tag, BY_WIDTH(96, 72)),
    SIZE(request, BY_WIDTH(104, 80)),

    FIELD(client_options, struct_size, 0),
    FIELD(client_options, timeout_ms, 4),
    FIELD(client_options, socket_path, 8),
    SIZE(client_options, BY_WIDTH(16, 12)),

    FIELD(root, self, 0),
    FIELD(root, command, 8),
    FIELD(root, disabled, 12),
    FIELD(root, output, 16),
    FIELD(root, ranges, 24),
    FIELD(root, scratch, 32),
    FIELD(root, counters, 40),
    FIELD(root, loop_budget, 48),
    FIELD(root, reserved, 52),
    FIELD(root, sets, 64),
    SIZE(root, 320),

    FIELD(binding_state, count, 0),
    FIELD(binding_state, fallback, 4),
    SIZE(binding_state, 8),

    FIELD(descriptor_state, state, 0),
    FIELD(descriptor_state, marks, 4),
    SIZE(descriptor_state, 8),

    FIELD(range_head, table, 0),
    FIELD(range_head, reserved, 8),
    SIZE(range_head, 16),

    FIELD(range_table, count, 0),
    FIELD(range_table, height, 4),
    FIELD(range_table, reserved, 8),
    SIZE(range_table, 16),

    FIELD(range_entry, start, 0),
    FIELD(range_entry, reach, 8),
    SIZE(range_entry, 16),

    FIELD(counter_table, slots, 0),
    FIELD(counter_table, reserved, 4),
    SIZE(counter_table, 16),

    FIELD(counter_entry, shader_id, 0),
    FIELD(counter_entry, counters, 8),
    SIZE(counter_entry, 16),

    FIELD(output, fault_slots, 0),
    FIELD(output, log_words, 4),
    FIELD(output, faults, 8),
    FIELD(output, log_used, 12),
    FIELD(output, dropped, 16),
    FIELD(output, log_dropped, 20),
    FIELD(output, spare_slots, 24),
    FIELD(output, spare_start, 28),
    FIELD(output, reserved, 32),
    SIZE(output, 64),

    FIELD(record_source, command, 0),
    FIELD(record_source, shader, 4),
    FIELD(record_source, item, 12),
    FIELD(record_source, stage, 16),
    FIELD(record_source, invocation, 20),
    SIZE(record_source, 32),

    FIELD(fault_record, source, 0),
    FIELD(fault_record, values, 32),
    FIELD(fault_record, tag, 56),
    FIELD(fault_record, count, 60),
    SIZE(fault_record, 64),

    FIELD(log_record, head, 0),
    FIELD(log_record, source, 4),
    SIZE(log_record, 36),

    FIELD(section, offset, 0),
    FIELD(section, count, 4),
    FIELD(section, stride, 8),
    SIZE(section, 12),

    FIELD(site_table, magic, 0),
    FIELD(site_table, version, 4),
    FIELD(site_table, header_size, 8),
    FIELD(site_table, size, 12),
    FIELD(site_table, shader_id, 16),
    FIELD(site_table, shader_layout_version, 24),
    FIELD(site_table, checks, 28),
    FIELD(site_table, root_kind, 32),
    FIELD(site_table, root_set, 36),
    FIELD(site_table, root_binding, 40),
    FIELD(site_table, root_offset, 44),
    FIELD(site_table, counter_count, 48),
    FIELD(site_table, shader_layout_revision, 52),
    FIELD(site_table, sites, 56),
    FIELD(site_table, unchecked, 68),
    FIELD(site_table, variables, 80),
    FIELD(site_table, bindings, 92),
    FIELD(site_table, details, 104),
    FIELD(site_table, strings, 116),
    SIZE(site_table, 128),

    FIELD(site, checks, 0),
    FIELD(site, access, 4),
    FIELD(site, flags, 8),
    FIELD(site, word_offset, 12),
    FIELD(site, result_id, 16),
    FIELD(site, opcode, 20),
    FIELD(site, function, 24),
    FIELD(site, file, 28),
    FIELD(site, line, 32),
    FIELD(site, column, 36),
    FIELD(site, source, 40),
    FIELD(site, variable, 44),
    FIELD(site, index, 48),
    FIELD(site, path, 52),
    FIELD(site, offset, 56),
    FIELD(site, size, 60),
    FIELD(site, alignment, 64),
    FIELD(site, rounding, 68),
    FIELD(site, first_detail, 72),
    FIELD(site, detail_count, 76),
    FIELD(site, format, 80),
    FIELD(site, reason, 84),
    SIZE(site, 88),

    FIELD(variable, id, 0),
    FIELD(variable, name, 4),
    FIELD(variable, set, 8),
    FIELD(variable, binding, 12),
    FIELD(variable, type, 16),
    FIELD(variable, arrayed, 20),
    FIELD(variable, count, 24),
    FIELD(variable, view_type, 28),
    FIELD(variable, texel_kind, 32),
    FIELD(variable, mark, 36),
    FIELD(variable, multisampled, 40),
    SIZE(variable, 44),

    FIELD(range, address, 0),
    FIELD(range, size, 8),
    SIZE(range, 16),

    FIELD(root_info, struct_size, 0),
    FIELD(root_info, command, 4),
    FIELD(root_info, disabled, 8),
    FIELD(root_info, loop_budget, 12),
    FIELD(root_info, self, 16),
    FIELD(root_info, output, 24),
    FIELD(root_info, ranges, 32),
    FIELD(root_info, scratch, 40),
    FIELD(root_info, counters, 48),
    FIELD(root_info, sets, 56),
    FIELD(root_info, set_count, BY_WIDTH(64, 60)),
    FIELD(root_info, bindings, BY_WIDTH(72, 64)),
    FIELD(root_info, binding_count, BY_WIDTH(80, 68)),
    FIELD(root_info, tables, BY_WIDTH(88, 72)),
    FIELD(root_info, table_count, BY_WIDTH(96, 76)),
    SIZE(root_info, BY_WIDTH(104, 80)),

    FIELD(report, struct_size, 0),
    FIELD(report, kind, 4),
    FIELD(report, count, 8),
    FIELD(report, shader_id, 16),
    FIELD(report, offset, 24),
    FIELD(report, limit, 32),
    FIELD(report, address, 40),
    FIELD(report, command, 48),
    FIELD(report, stage, 52),
    FIELD(report, invocation, 56),
    FIELD(report, access, 68),
    FIELD(report, set, 72),
    FIELD(report, binding, 76),
    FIELD(report, index, 80),
    FIELD(report, size, 84),
    FIELD(report, alignment, 88),
    FIELD(report, robust, 92),
    FIELD(report, table, 96),
    FIELD(report, site, BY_WIDTH(104, 100)),
    FIELD(report, variable, BY_WIDTH(112, 104)),
    FIELD(report, text, BY_WIDTH(120, 108)),
    FIELD(report, what, BY_WIDTH(128, 112)),
    FIELD(report, ended, BY_WIDTH(132, 116)),
    FIELD(report, severity, BY_WIDTH(136, 120)),
    FIELD(report, pid, BY_WIDTH(140, 124)),
    FIELD(report, null_pointer, BY_WIDTH(144, 128)),
    FIELD(report, path_index_count, BY_WIDTH(148, 132)),
    FIELD(report, path_indices, BY_WIDTH(152, 136)),
    FIELD(report, merged, BY_WIDTH(160, 144)),
    FIELD(report, reserved, BY_WIDTH(164, 148)),
    FIELD(report, other_site, BY_WIDTH(168, 152)),
    FIELD(report, operand_count, BY_WIDTH(172, 156)),
    FIELD(report, operands, BY_WIDTH(176, 160)),
    SIZE(report, BY_WIDTH(192, 176)),

    FIELD(decoder, struct_size, 0),
    FIELD(decoder, reserved, 4),
    FIELD(decoder, user, 8),
    FIELD(decoder, find_table, BY_WIDTH(16, 12)),
    FIELD(decoder, report, BY_WIDTH(24, 16)),
    SIZE(decoder, BY_WIDTH(32, 20)),

    FIELD(note, name, 0),
    FIELD(note, value, BY_WIDTH(8, 4)),
    SIZE(note, BY_WIDTH(16, 8)),

    VALUE(SPVD_REQUEST_NO_WAIT, 0x200),
    VALUE(-SPVD_ERROR_PENDING, 13),
    VALUE(SPVD_CHECK_INDEX, 0x1),
    VALUE(SPVD_CHECK_BOUNDS, 0x2),
    VALUE(SPVD_CHECK_ADDRESS, 0x4),
    VALUE(SPVD_CHECK_PRINTF, 0x8),
    VALUE(SPVD_CHECK_TRACK, 0x10),
    VALUE(SPVD_CHECK_LOCAL, 0x20),
    VALUE(SPVD_CHECK_IMAGE, 0x40),
    VALUE(SPVD_CHECK_ARITH, 0x80),
    VALUE(SPVD_CHECK_LOOP, 0x100),
    VALUE(SPVD_CHECK_COVER, 0x200),
    VALUE(SPVD_CHECK_OPERAND, 0x400),
    VALUE(SPVD_CHECK_NAN, 0x800),
    VALUE(SPVD_REPORT_DESCRIPTOR_INDEX, 1),
    VALUE(SPVD_REPORT_DESCRIPTOR_UNWRITTEN, 2),
    VALUE(SPVD_REPORT_DESCRIPTOR_DESTROYED, 3),
    VALUE(SPVD_REPORT_DESCRIPTOR_MISMATCH, 4),
    VALUE(SPVD_REPORT_BUFFER_BOUNDS, 5),
    VALUE(SPVD_REPORT_TEXEL_BOUNDS, 6),
    VALUE(SPVD_REPORT_ADDRESS_RANGE, 7),
    VALUE(SPVD_REPORT_ADDRESS_ALIGNMENT, 8),
    VALUE(SPVD_REPORT_PRINTF, 9),
    VALUE(SPVD_REPORT_PRINTF_FORMAT, 10),
    VALUE(SPVD_REPORT_DESCRIPTOR_USED, 11),
    VALUE(SPVD_REPORT_DROPPED, 12),
    VALUE(SPVD_REPORT_LOCAL_BOUNDS, 13),
    VALUE(SPVD_REPORT_IMAGE_BOUNDS, 14),
    VALUE(SPVD_REPORT_ARITHMETIC, 15),
    VALUE(SPVD_REPORT_LOOP_LIMIT, 16),
    VALUE(SPVD_REPORT_INVALID_OPERAND, 17),
    VALUE(SPVD_REPORT_NON_FINITE, 18),
};
/* clang-format on */

START_TEST(public_numbers_stay)
{
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        ck_assert_msg(numbers[i].got == numbers[i].want, "%s is %zu, not %zu", numbers[i].name,
                      numbers[i].got, numbers[i].want);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("public layout");
    TCase *tests = tcase_create("all");
    tcase_add_test(tests, public_numbers_stay);
    suite_add_tcase(suite, tests);
    return suite;
}
