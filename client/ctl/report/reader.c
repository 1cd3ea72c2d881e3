#include "client/ctl/report/reader.h"

#include <errno.h>
#include <string.h>

#include "client/ctl/report/restore.h"
#include "common/error.h"
#include "common/text.h"

#define NOT_A_REPORT "this is not a record of spvctl run --report"

static bool fail_at(const struct report_reader *reader, struct spvd_error *error, const char *what,
                    const char *detail)
{
    return SPVD_FAIL(error, false, "%s:%lu: %s%s", reader->name, reader->line, what, detail);
}

static bool is_space(int byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static int take_byte(struct report_reader *reader)
{
    const int byte = getc_unlocked(reader->file);
    reader->line_ends += byte == '\r' || (byte == '\n' && reader->previous != '\r');
    reader->previous = byte;
    if (byte != EOF && !is_space(byte)) {
        reader->last_visible = byte;
        reader->has_begun_another_line = reader->line_ends >= reader->line;
    }
    return byte;
}

/* One byte at a time, so that the parser takes nothing of the next record. */
static size_t feed_parser(void *buffer, size_t size, void *reader)
{
    const int byte = size > 0 ? take_byte(reader) : EOF;
    if (byte == EOF)
        return 0;
    *(unsigned char *)buffer = (unsigned char)byte;
    return 1;
}

/* Returns the next record's first byte, and leaves it unread. Files that were joined may each have
 * brought a byte-order mark, and jq --slurp makes an array of the records. */
static int find_record(struct report_reader *reader)
{
    int byte;
    do
        byte = take_byte(reader);
    while (byte > 0 && (is_space(byte) || strchr(SPVD_BYTE_ORDER_MARK "[,]", byte)));
    ungetc(byte, reader->file);
    reader->line = reader->line_ends + 1;
    return byte;
}

/* A writer that died, or a full disk, leaves half a line, to which an editor may add a line end. */
static bool is_cut_off(struct report_reader *reader, const json_error_t *problem)
{
    if (json_error_code(problem) == json_error_premature_end_of_input)
        return true;
    while (!reader->has_begun_another_line && take_byte(reader) != EOF)
        continue;
    return !reader->has_begun_another_line && reader->last_visible != '}';
}

static bool check_record(const struct report_reader *reader, const json_t *record,
                         struct spvd_error *error)
{
    struct spvd_error problem;
    if (json_string_length(json_object_get(record, "kind")) == 0)
        return fail_at(reader, error, NOT_A_REPORT, ": it has no kind");
    return report_check_record(record, &problem) || fail_at(reader, error, problem.message, "");
}

bool report_reader_next(struct report_reader *reader, json_t **out, struct spvd_error *error)
{
    *out = NULL;
    const int first = find_record(reader);
    json_error_t problem;
    json_t *record = first == '{'
                         ? json_load_callback(feed_parser, reader, JSON_DISABLE_EOF_CHECK, &problem)
                         : NULL;
    if (record && !check_record(reader, record, error)) {
        json_decref(record);
        return false;
    }
    *out = record;
    if (record)
        return true;
    if (ferror(reader->file))
        return SPVD_FAIL(error, false, "cannot read %s: %s", reader->name, strerror(errno));
    if (first == EOF)
        return true;
    if (first == 0 || first >= 0xfe || reader->previous == 0)
        return fail_at(reader, error, "this is not UTF-8 text", "; save the file as UTF-8");
    if (first != '{')
        return fail_at(reader, error, NOT_A_REPORT, "");
    reader->is_cut_off = is_cut_off(reader, &problem);
    return reader->is_cut_off || fail_at(reader, error, "this is not JSON: ", problem.text);
}
