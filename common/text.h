/* Text that people write: in files, variables and arguments. The layer reads it inside a program,
 * so nothing here follows the locale. */
#ifndef SPVD_COMMON_TEXT_H
#define SPVD_COMMON_TEXT_H

#include <spvd/spvd.h>

#include "common/buffer.h"

#define SPVD_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What may stand between the names of a list. */
#define SPVD_LIST_SEPARATORS ", \t\r\n"

/* Returns a file's UTF-8 without a byte-order mark and with LF for CRLF or CR, for the caller to
 * free. For anything else it returns NULL, and error says so under that name. */
char *spvd_text_decode(const char *name, struct spvd_bytes saved, struct spvd_error *error);

/* Reads the digits, and perhaps a fraction, at the start. Returns the rest, or NULL without any. */
const char *spvd_read_number(const char *text, double *out);
/* The same, but NULL too unless it is a whole number that fits. */
const char *spvd_read_count(const char *text, uint32_t *out);

static inline char spvd_lower_case(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

bool spvd_list_is_empty(const char *list);
/* Returns what follows the prefix, which may be in any letter case, or NULL without it. */
const char *spvd_skip_prefix(const char *text, const char *prefix);
/* Whether two names are the same but for letter case, hyphens, underscores and spaces. */
bool spvd_names_match(const char *a, const char *b);

#endif
