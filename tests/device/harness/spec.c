#include "tests/device/harness/spec.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/support.h"

bool spec_stack_is_current(void)
{
    const char *strict = getenv("SPVD_TEST_STRICT");
    return strict && *strict == '1';
}

void spec_check_keys(json_t *object, const char *known)
{
    if (object && !json_is_object(object))
        test_fail("expected an object with some of:%s", known);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        char *key = test_format(" %s ", json_object_iter_key(at));
        if (!strstr(known, key))
            test_fail("the key%sis none of:%s", key, known);
        free(key);
    }
}

uint32_t spec_number(const json_t *object, const char *key, uint32_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_integer(value))
        test_fail("%s must be an integer", key);
    return value ? (uint32_t)json_integer_value(value) : otherwise;
}

const char *spec_string(const json_t *object, const char *key, const char *otherwise)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_string(value))
        test_fail("%s must be a string", key);
    return value ? json_string_value(value) : otherwise;
}

bool spec_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

bool spec_list_has(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(json_string_value(json_array_get(list, i)), name) == 0)
            return true;
    return false;
}

uint32_t spec_lookup(const struct spec_name *names, const char *name)
{
    for (; name && names->name; names++)
        if (strcmp(names->name, name) == 0)
            return names->value;
    test_fail("the name %s means nothing here", name ? name : "(none)");
}

uint32_t spec_mask(const struct spec_name *names, const json_t *list)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        mask |= spec_lookup(names, json_string_value(json_array_get(list, i)));
    return mask;
}

uint64_t spec_address(const json_t *text, uint64_t base)
{
    const char *address = json_string_value(text);
    if (!address)
        test_fail("an address must be a string");
    if (address[0] == 'A')
        return base + (uint64_t)strtoll(address + 1, NULL, 10);
    return strtoull(address, NULL, 16);
}

static void append(struct spec_words *words, uint32_t value, bool care)
{
    if ((words->count & (words->count + 1)) == 0) {
        struct spec_word *items = reallocarray(words->items, 2 * words->count + 1, sizeof(*items));
        if (!items)
            test_fail("out of memory");
        words->items = items;
    }
    words->items[words->count++] = (struct spec_word){ value, care };
}

static void append_list(struct spec_words *words, const json_t *list, uint64_t base)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        if (json_is_object(item)) {
            spec_check_keys(item, " from repeat count ");
            const json_t *repeated = json_object_get(item, "repeat");
            for (uint32_t n = 0, count = spec_number(item, "count", 0); n < count; n++) {
                if (repeated)
                    append_list(words, repeated, base);
                else
                    append(words, spec_number(item, "from", 0) + n, true);
            }
        } else if (json_is_string(item)) {
            append(words, (uint32_t)spec_address(item, base), true);
            append(words, (uint32_t)(spec_address(item, base) >> 32), true);
        } else if (json_is_real(item)) {
            float value = (float)json_real_value(item);
            uint32_t bits;
            memcpy(&bits, &value, sizeof(bits));
            append(words, bits, true);
        } else {
            append(words, (uint32_t)json_integer_value(item), !json_is_null(item));
        }
    }
}

struct spec_words spec_words(const json_t *list, uint64_t base)
{
    struct spec_words words = { 0 };
    append_list(&words, list, base);
    return words;
}

void spec_write_words(const json_t *list, uint64_t base, void *bytes, size_t size)
{
    struct spec_words words = spec_words(list, base);
    if (words.count > (size + 3) / 4)
        test_fail("%zu words do not fit in %zu bytes", words.count, size);
    memset(bytes, 0, size);
    for (size_t i = 0; i < words.count; i++)
        memcpy((char *)bytes + 4 * i, &words.items[i].value, MIN(4, size - 4 * i));
    free(words.items);
}

json_t *spec_merge(json_t *whole_case, json_t *run)
{
    json_t *resources = json_object();
    json_object_update(resources, json_object_get(whole_case, "resources"));
    json_object_update(resources, json_object_get(run, "resources"));

    json_t *merged = json_copy(whole_case);
    json_object_update(merged, run);
    json_object_set_new(merged, "resources", resources);
    return merged;
}
