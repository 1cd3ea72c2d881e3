#include "patterns.h"

#include "client/lib/shim/kinds.h"

#include <fnmatch.h>
#include <spvd/shim.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"

enum { HASH_DIGITS = 16 };

bool pattern_matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

static bool matches_a_name(const char *pattern, const char *(*name_of)(uint32_t), uint32_t first,
                           uint32_t last)
{
    for (uint32_t i = first; i <= last; i++)
        if (strcmp(name_of(i), "unknown") != 0 && pattern_matches(pattern, name_of(i)))
            return true;
    return false;
}

bool matches_a_report_kind(const char *pattern)
{
    return matches_a_name(pattern, spvd_report_kind_name, 0, MOST_KINDS - 1);
}

static const char *name_if_of_shaders(uint32_t kind)
{
    return shim_kind_of(kind)->may_lack_shader ? "unknown" : spvd_report_kind_name(kind);
}

bool matches_a_kind_of_shaders(const char *pattern)
{
    return matches_a_name(pattern, name_if_of_shaders, 0, MOST_KINDS - 1);
}

bool matches_a_stage(const char *pattern)
{
    return matches_a_name(pattern, spvd_stage_name, 0, CORE_MODELS - 1) ||
           matches_a_name(pattern, spvd_stage_name, FIRST_EXTENSION_MODEL, LAST_EXTENSION_MODEL);
}

static bool stands_alone(const char *word)
{
    return strpbrk(word, "./") || strspn(word, "0123456789abcdefABCDEF") == HASH_DIGITS ||
           (!strpbrk(word, "*?[") && matches_a_stage(word));
}

/* It spoils item. */
static bool item_matches(char *item, const char *text)
{
    item += strspn(item, SPACES);
    for (char *end = item + strlen(item); end > item && strchr(SPACES, end[-1]);)
        *--end = '\0';
    if (pattern_matches(item, text))
        return true;
    if (!strpbrk(item, SPACES))
        return false;
    bool matches = false;
    for (char *rest, *word = strtok_r(item, SPACES, &rest); word;
         word = strtok_r(NULL, SPACES, &rest)) {
        if (!stands_alone(word))
            return false;
        matches |= pattern_matches(word, text);
    }
    return matches;
}

bool list_matches(const char *list, const char *text)
{
    char *copy = list && text && *text ? strdup(list) : NULL;
    bool matches = false;
    for (char *rest = copy; rest && !matches;)
        matches = item_matches(strsep(&rest, ","), text);
    free(copy);
    return matches;
}
