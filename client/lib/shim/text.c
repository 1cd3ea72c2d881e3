/* A report as a compiler would word it. */
#include <inttypes.h>
#include <string.h>

#include "client/lib/shim/wording.h"

#define INDENT "  "
#define MAX_SOURCE_BYTES 240

static bool has_line(const struct spvd_report *report)
{
    return report->site && report->site->line != 0;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void put_place(struct shim_writer *out, const struct spvd_report *report)
{
    const char *file = has_line(report) ? spvd_site_string(report->table, report->site->file) : "";
    if (*file)
        shim_put_escaped(out, file);
    else
        shim_put_format(out, "shader %016" PRIx64, report->shader_id);
    if (has_line(report))
        shim_put_format(out, ":%" PRIu32, report->site->line);
    if (has_line(report) && report->site->column != 0)
        shim_put_format(out, ":%" PRIu32, report->site->column);
    shim_put(out, ": ");
}

static void put_descriptor(struct shim_writer *out, const struct spvd_report *report)
{
    shim_put_format(out, "set %" PRIu32 ", binding %" PRIu32, report->set, report->binding);
    if (report->index != 0 || (report->variable && report->variable->arrayed) ||
        report->kind == SPVD_REPORT_DESCRIPTOR_INDEX)
        shim_put_format(out, ", index %" PRIu32, report->index);
}

static void put_subject(struct shim_writer *out, const struct spvd_report *report)
{
    switch (report->access) {
    case SPVD_ACCESS_READ:
        shim_put(out, "read of ");
        break;
    case SPVD_ACCESS_WRITE:
        shim_put(out, "write to ");
        break;
    case SPVD_ACCESS_ATOMIC:
        shim_put(out, "atomic on ");
        break;
    default:
        shim_put(out, "use of ");
    }
    if (shim_has_path(report)) {
        shim_put(out, "`");
        shim_put_path(out, report);
        shim_put(out, "`");
    } else if (report->kind == SPVD_REPORT_ADDRESS_RANGE ||
               report->kind == SPVD_REPORT_ADDRESS_ALIGNMENT) {
        shim_put_format(out, "address 0x%" PRIx64, report->address);
    } else if (report->kind == SPVD_REPORT_LOCAL_BOUNDS) {
        shim_put(out, "an element");
    } else {
        put_descriptor(out, report);
    }
}

static const char *predicate(uint32_t kind)
{
    switch (kind) {
    case SPVD_REPORT_DESCRIPTOR_INDEX:
        return " is past the end of its descriptor array";
    case SPVD_REPORT_DESCRIPTOR_UNWRITTEN:
        return " finds a descriptor that was never written";
    case SPVD_REPORT_DESCRIPTOR_DESTROYED:
        return " finds a resource that was destroyed";
    case SPVD_REPORT_DESCRIPTOR_MISMATCH:
        return " does not match its descriptor";
    case SPVD_REPORT_BUFFER_BOUNDS:
    case SPVD_REPORT_TEXEL_BOUNDS:
    case SPVD_REPORT_LOCAL_BOUNDS:
    case SPVD_REPORT_IMAGE_BOUNDS:
        return " is out of bounds";
    case SPVD_REPORT_ADDRESS_RANGE:
        return " is not inside a live buffer";
    case SPVD_REPORT_ADDRESS_ALIGNMENT:
        return " is misaligned";
    default:
        return "";
    }
}

static void put_headline(struct shim_writer *out, const struct spvd_report *report)
{
    put_place(out, report);
    shim_put_format(out, "%s: ", shim_severity_name(report->severity));
    if (report->kind == SPVD_REPORT_PRINTF_FORMAT) {
        shim_put_escaped(out, report->text);
    } else if (report->kind == SPVD_REPORT_ARITHMETIC) {
        shim_put(out, shim_what_of(report).phrase);
    } else if (report->kind == SPVD_REPORT_LOOP_LIMIT) {
        shim_put_format(out, "a loop passed its budget of %" PRIu64 " round%s, and %s",
                        report->limit, plural(report->limit),
                        report->ended ? "was ended" : "was left to run");
    } else {
        put_subject(out, report);
        shim_put(out,
                 report->null_pointer ? " goes through a null pointer" : predicate(report->kind));
    }
    shim_put_format(out, " [%s]\n", spvd_report_kind_name(report->kind));
}

static void put_source(struct shim_writer *out, const struct spvd_report *report)
{
    const struct spvd_site *site = report->site;
    if (!site)
        return;
    const char *source = spvd_site_string(report->table, site->source);
    source += strspn(source, " \t");
    size_t length = strcspn(source, "\r\n");

    if (has_line(report) && length > 0) {
        shim_put_format(out, INDENT "%" PRIu32 " | ", site->line);
        shim_put_escaped_bytes(out, source, MIN(length, MAX_SOURCE_BYTES));
        shim_put(out, length > MAX_SOURCE_BYTES ? "...\n" : "\n");
    } else if (!has_line(report)) {
        const char *function = spvd_site_string(report->table, site->function);
        shim_put(out, INDENT);
        if (site->result_id != 0)
            shim_put_format(out, "%%%" PRIu32 " = ", site->result_id);
        shim_put_escaped(out, spvd_site_string(report->table, site->opcode));
        shim_put_format(out, " at word %" PRIu32 "%s", site->word_offset, *function ? " in " : "");
        shim_put_escaped(out, function);
        shim_put(out, "\n");
    }
}

static void put_figures(struct shim_writer *out, const struct spvd_report *report)
{
    bool rounded = report->site && (report->site->flags & SPVD_SITE_LIMIT_ROUNDED);
    shim_put(out, INDENT);
    if (report->kind == SPVD_REPORT_ADDRESS_RANGE || report->kind == SPVD_REPORT_ADDRESS_ALIGNMENT)
        shim_put_format(out, "%" PRIu32 " byte%s at 0x%" PRIx64, report->size, plural(report->size),
                        report->address);
    else if (report->kind == SPVD_REPORT_LOCAL_BOUNDS)
        shim_put_format(out, "index %" PRId64 ", where the length is %" PRIu64, report->offset,
                        report->limit);
    else
        put_descriptor(out, report);

    switch (report->kind) {
    case SPVD_REPORT_DESCRIPTOR_INDEX:
        shim_put_format(out, ": the array holds %" PRIu64, report->limit);
        break;
    case SPVD_REPORT_DESCRIPTOR_MISMATCH:
        shim_put(out, report->text ? ": " : "");
        shim_put_escaped(out, report->text);
        break;
    case SPVD_REPORT_BUFFER_BOUNDS:
        shim_put_format(out, ": %" PRIu32 " byte%s at ", report->size, plural(report->size));
        if (shim_offset_is_exact(report))
            shim_put_format(out, "offset %" PRId64, report->offset);
        else
            shim_put(out, "an offset that is negative or huge");
        shim_put_format(out, ", with %s%" PRIu64 " bound", rounded ? "at least " : "",
                        report->limit);
        break;
    case SPVD_REPORT_TEXEL_BOUNDS:
        shim_put_format(out, ": texel %" PRId64 ", with %" PRIu64 " in the view", report->offset,
                        report->limit);
        break;
    case SPVD_REPORT_IMAGE_BOUNDS:
        shim_put_format(out, ": %s is %" PRId64 ", where %s %" PRIu64, shim_what_of(report).name,
                        report->offset, shim_what_of(report).phrase, report->limit);
        break;
    case SPVD_REPORT_ADDRESS_RANGE:
        shim_put(out, shim_is_near_null(report) ? ", which is near null" : "");
        break;
    case SPVD_REPORT_ADDRESS_ALIGNMENT:
        shim_put_format(out, ", which is not a multiple of %" PRIu32, report->alignment);
        break;
    default:
        break;
    }
    shim_put(out, report->robust ? "; left to the device's robust access\n" : "\n");
}

/* A coordinate from 0 to 1, in integers so that the locale has no say. */
static void put_coordinate(struct shim_writer *out, uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof(value));
    unsigned thousandths = value > 0 ? (unsigned)(MIN(value, 1.0f) * 1000 + 0.5f) : 0;
    shim_put_format(out, "%u.%03u", thousandths / 1000, thousandths % 1000);
}

static void put_invocation(struct shim_writer *out, const struct spvd_report *report)
{
    uint32_t x = report->invocation[0], y = report->invocation[1], z = report->invocation[2];
    shim_put_format(out, INDENT "%s shader, ", spvd_stage_name(report->stage));
    switch (report->stage) {
    case SHIM_STAGE_VERTEX:
        shim_put_format(out, "vertex %" PRIu32 " of instance %" PRIu32, x, y);
        break;
    case SHIM_STAGE_TESSELLATION_CONTROL:
        shim_put_format(out, "invocation %" PRIu32 " of patch %" PRIu32, x, y);
        break;
    case SHIM_STAGE_TESSELLATION_EVALUATION:
        shim_put_format(out, "patch %" PRIu32 " at (", x);
        put_coordinate(out, y);
        shim_put(out, ", ");
        put_coordinate(out, z);
        shim_put(out, ")");
        break;
    case SHIM_STAGE_GEOMETRY:
        shim_put_format(out, "invocation %" PRIu32 " of primitive %" PRIu32, y, x);
        break;
    case SHIM_STAGE_FRAGMENT:
        shim_put_format(out, "pixel (%" PRIu32 ", %" PRIu32 ")", x, y);
        break;
    default: {
        bool ray =
            report->stage >= SHIM_STAGE_RAY_GENERATION && report->stage <= SHIM_STAGE_CALLABLE;
        shim_put_format(out, "%s (%" PRIu32 ", %" PRIu32 ", %" PRIu32 ")",
                        ray ? "launch" : "invocation", x, y, z);
    }
    }
    if (report->count > 1)
        shim_put_format(out, "; %" PRIu64 " times in all", report->count);
    shim_put(out, "\n");
}

static void put_note(struct shim_writer *out, const struct spvd_note *note)
{
    if (!note->name || !note->value)
        return;
    shim_put(out, INDENT);
    for (const char *word = note->name;; word++) {
        size_t length = strcspn(word, "_");
        shim_put_escaped_bytes(out, word, length);
        word += length;
        if (*word == '\0')
            break;
        shim_put(out, " ");
    }
    shim_put(out, ": ");
    shim_put_escaped(out, note->value);
    shim_put(out, "\n");
}

static void put_message(struct shim_writer *out, const struct spvd_report *report)
{
    const char *text = report->text ? report->text : "";
    if (has_line(report))
        put_place(out, report);
    do {
        size_t length = strcspn(text, "\n");
        bool is_crlf = length > 0 && text[length] == '\n' && text[length - 1] == '\r';
        shim_put_escaped_bytes(out, text, length - is_crlf);
        shim_put(out, "\n");
        text += length + (text[length] == '\n');
    } while (*text);
}

static void put_dropped(struct shim_writer *out, const struct spvd_report *report)
{
    shim_put_format(out, "%s: ", shim_severity_name(report->severity));
    if (report->text) {
        shim_put(out, "records were lost: ");
        shim_put_escaped(out, report->text);
    } else {
        shim_put_format(out, "%" PRIu64 " record%s did not fit", report->count,
                        plural(report->count));
    }
    shim_put(out, " [dropped]\n");
}

size_t spvd_report_text(const struct spvd_report *report, const struct spvd_note *notes,
                        size_t note_count, char *buffer, size_t size)
{
    struct shim_writer out = { buffer, buffer ? size : 0, 0, SHIM_ESCAPE_TERMINAL };
    if (!report)
        return shim_finish(&out);
    const struct spvd_report whole = shim_read_report(report);
    report = &whole;
    if (report->kind == SPVD_REPORT_PRINTF) {
        put_message(&out, report);
        return shim_finish(&out);
    }

    if (report->kind == SPVD_REPORT_DROPPED) {
        put_dropped(&out, report);
    } else {
        put_headline(&out, report);
        put_source(&out, report);
        if (report->kind != SPVD_REPORT_PRINTF_FORMAT && report->kind != SPVD_REPORT_ARITHMETIC &&
            report->kind != SPVD_REPORT_LOOP_LIMIT)
            put_figures(&out, report);
        put_invocation(&out, report);
    }
    for (size_t i = 0; notes && i < note_count; i++)
        put_note(&out, &notes[i]);
    return shim_finish(&out);
}
