#include "common/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/utf8.h"

char *spvd_text_decode(const char *name, struct spvd_bytes saved, struct spvd_error *error)
{
    const char *bytes = saved.data;
    char *text = malloc(saved.size + 1), *end = text;
    if (!text)
        return SPVD_FAIL(error, NULL, "%s: out of memory", name);
    size_t at = saved.size >= 3 && memcmp(bytes, SPVD_BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    for (unsigned line = 1; at < saved.size;) {
        uint32_t character;
        const size_t length = spvd_utf8_read(bytes + at, saved.size - at, &character);
        if (length == 0 || character == 0) {
            free(text);
            return SPVD_FAIL(error, NULL, "%s:%u: this is not UTF-8 text; save the file as UTF-8",
                             name, line);
        }
        if (character != '\n' || at == 0 || bytes[at - 1] != '\r') {
            end = mempcpy(end, character == '\r' ? "\n" : bytes + at, length);
            line += end[-1] == '\n';
        }
        at += length;
    }
    *end = '\0';
    return text;
}

const char *spvd_read_number(const char *text, double *out)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *end;
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    return end > text && end == text + strspn(text, "0123456789.") ? end : NULL;
}

const char *spvd_read_count(const char *text, uint32_t *out)
{
    double number;
    const char *rest = spvd_read_number(text, &number);
    if (!rest || number > UINT32_MAX || number != (uint32_t)number)
        return NULL;
    *out = (uint32_t)number;
    return rest;
}

bool spvd_list_is_empty(const char *list)
{
    return list[strspn(list, SPVD_LIST_SEPARATORS)] == '\0';
}

const char *spvd_skip_prefix(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (spvd_lower_case(*text) != spvd_lower_case(*prefix))
            return NULL;
    return text;
}

bool spvd_names_match(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_ ");
        b += strspn(b, "-_ ");
        if (spvd_lower_case(*a) != spvd_lower_case(*b))
            return false;
        if (!*a)
            return true;
    }
}
