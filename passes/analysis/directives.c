#include "passes/analysis/directives.h"

#include <ctype.h>
#include <string.h>

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool spvd_token_starts_at(struct spvd_text line, uint32_t column)
{
    if (column == 0 || column > line.length)
        return false;
    const char *at = line.start + column - 1;
    return !isblank((unsigned char)*at) &&
           !(column > 1 && is_word_character(at[-1]) && is_word_character(*at));
}

static void skip(struct spvd_text *text, size_t count)
{
    text->start += count;
    text->length -= count;
}

static bool take(struct spvd_text *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->start, prefix, length) != 0)
        return false;
    skip(text, length);
    return true;
}

/* Skips blanks and comments. */
static void skip_space(struct spvd_scanner *scanner, struct spvd_text *text)
{
    while (text->length) {
        if (scanner->in_comment && take(text, "*/"))
            scanner->in_comment = false;
        else if (scanner->in_comment || isblank((unsigned char)*text->start))
            skip(text, 1);
        else if (take(text, "/*"))
            scanner->in_comment = true;
        else if (take(text, "//"))
            skip(text, text->length);
        else
            return;
    }
}

/* After the opening quote. Returns what stands before the closing one. */
static struct spvd_text take_string(struct spvd_text *text)
{
    struct spvd_text string = { text->start, 0 };
    while (string.length < text->length && string.start[string.length] != '"')
        string.length +=
            string.start[string.length] == '\\' && string.length + 1 < text->length ? 2 : 1;
    skip(text, MIN(string.length + 1, text->length));
    return string;
}

static bool take_number(struct spvd_scanner *scanner, struct spvd_text *text, uint32_t *number)
{
    skip_space(scanner, text);
    const char *start = text->start;
    for (*number = 0; text->length && isdigit((unsigned char)*text->start); skip(text, 1))
        *number = *number * 10 + (uint32_t)(*text->start - '0');
    size_t digits = (size_t)(text->start - start);
    skip_space(scanner, text);
    /* With a leading zero, GLSL reads it as octal. */
    return digits == 1 || (digits > 1 && digits < 10 && *start != '0');
}

/* After the #. */
static enum spvd_line_kind read_directive(struct spvd_scanner *scanner, struct spvd_text *text,
                                          struct spvd_scanned_line *line)
{
    skip_space(scanner, text);
    if (take(text, "if"))
        scanner->conditions++;
    else if (take(text, "endif"))
        scanner->conditions -= scanner->conditions > 0;
    else if (take(text, "version") && take_number(scanner, text, &line->number))
        return SPVD_LINE_GLSL_VERSION;
    else if (take(text, "line") || (text->length && isdigit((unsigned char)*text->start)))
        return SPVD_LINE_DIRECTIVE;
    return SPVD_LINE_NO_CODE;
}

/* A number, and then a file's name, the number of a source string, or nothing. */
static bool read_operands(struct spvd_scanner *scanner, struct spvd_text *text,
                          struct spvd_scanned_line *line)
{
    if (!take_number(scanner, text, &line->number))
        return false;
    if (take(text, "\""))
        line->file = take_string(text);
    return line->file.start || !text->length || isdigit((unsigned char)*text->start);
}

/* Finds out whether the rest of a line leaves a comment open. */
static void follow_comments(struct spvd_scanner *scanner, struct spvd_text text)
{
    if (!memchr(text.start, '/', text.length))
        return;
    for (skip_space(scanner, &text); text.length; skip_space(scanner, &text))
        if (take(&text, "\""))
            take_string(&text);
        else
            skip(&text, 1);
}

bool spvd_scan_line(struct spvd_scanner *scanner, struct spvd_scanned_line *out)
{
    struct spvd_text text = scanner->rest;
    if (!text.length)
        return false;
    const char *end = memchr(text.start, '\n', text.length);
    text.length = end ? (size_t)(end - text.start) : text.length;
    skip(&scanner->rest, text.length + (end != NULL));
    text.length -= text.length && text.start[text.length - 1] == '\r';
    /* It may follow a compiler's preamble. */
    take(&text, "\xef\xbb\xbf");

    *out = (struct spvd_scanned_line){ .text = text };
    skip_space(scanner, &text);
    out->kind = take(&text, "#") ? read_directive(scanner, &text, out)
                : text.length    ? SPVD_LINE_CODE
                                 : SPVD_LINE_NO_CODE;
    if ((out->kind == SPVD_LINE_DIRECTIVE && !read_operands(scanner, &text, out)) ||
        memchr(out->text.start, '\r', out->text.length))
        out->kind = SPVD_LINE_UNREADABLE;
    follow_comments(scanner, text);
    return true;
}
