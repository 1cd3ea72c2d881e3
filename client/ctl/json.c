#include "client/ctl/json.h"

#include <string.h>

#include "common/error.h"

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

long long number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

json_t *ctl_json_text(const char *text)
{
    char *copy = strdup(text);
    json_t *string = copy ? json_string(spvd_make_printable(copy)) : NULL;
    free(copy);
    return string;
}

void ctl_print_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
    putchar('\n');
    json_decref(value);
}

static void print_member(const char *name, const json_t *value)
{
    char *shown = json_is_string(value)
                      ? strdup(json_string_value(value))
                      : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(4));
    struct spvd_error line;
    spvd_error_format(&line, "%-15s %s", name, shown ? shown : "");
    puts(line.message);
    free(shown);
}

void ctl_print_members(json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *value = json_object_iter_value(at);
        if (json_array_size(value) == 0)
            print_member(json_object_iter_key(at), value);
        for (size_t i = 0; i < json_array_size(value); i++)
            print_member(i == 0 ? json_object_iter_key(at) : "", json_array_get(value, i));
    }
}
