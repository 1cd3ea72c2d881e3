#include "client/ctl/entries.h"

#include <stdlib.h>

const char *ctl_entry_key(const json_t *entry)
{
    return text_of(entry, "key");
}

bool ctl_entry_is_current(const json_t *entry)
{
    return json_is_true(json_object_get(entry, "current"));
}

static int by_last_use(const void *a, const void *b)
{
    const json_t *left = *(json_t *const *)a, *right = *(json_t *const *)b;
    const long long first = number_of(left, "used"), second = number_of(right, "used");
    return first == second ? strcmp(ctl_entry_key(left), ctl_entry_key(right))
                           : (first < second) - (first > second);
}

static json_t *sorted(const json_t *entries)
{
    const size_t count = json_array_size(entries);
    void **order = calloc(count + 1, sizeof(*order));
    if (!order) {
        spvd_complain("out of memory");
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        order[i] = json_array_get(entries, i);
    qsort(order, count, sizeof(*order), by_last_use);
    json_t *out = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(out, order[i]);
    free(order);
    return out;
}

json_t *ctl_entries_list(struct spvd_connection *connection)
{
    json_t *entries = json_array(), *page;
    uint64_t cursor = 0;
    bool whole = false;
    while (!whole && (page = ctl_ask(connection, SPVD_MESSAGE_LIST, &cursor))) {
        json_array_extend(entries, page);
        json_decref(page);
        whole = cursor == 0;
    }
    json_t *out = whole ? sorted(entries) : NULL;
    json_decref(entries);
    return out;
}

int ctl_program_find(struct spvd_connection *connection, const char *typed,
                     struct spvd_program *out)
{
    json_t *shares = ctl_ask(connection, SPVD_MESSAGE_PROGRAMS, NULL);
    if (!shares)
        return SPVD_ERROR_CONNECTION;
    const struct spvd_program wanted =
        spvd_program_named((struct spvd_bytes){ typed, strlen(typed) });
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(shares); i++) {
        const char *name = text_of(json_array_get(shares, i), "program");
        if (strcasecmp(name, wanted.name) != 0)
            continue;
        *out = spvd_program_named((struct spvd_bytes){ name, strlen(name) });
        const bool is_exact = strcmp(name, wanted.name) == 0;
        count = is_exact ? 1 : count + 1;
        if (is_exact)
            break;
    }
    json_decref(shares);
    if (count == 1)
        return SPVD_OK;
    if (count > 1) {
        spvd_complain("%zu programs are called '%s' but for letter case; spell it exactly", count,
                      wanted.name);
        return SPVD_ERROR_LIMIT;
    }
    spvd_complain("no program named '%s' has used the cache; spvctl stats --programs lists them",
                  wanted.name);
    return SPVD_ERROR_ARGUMENT;
}

static bool was_used_by(const json_t *entry, const char *name)
{
    const json_t *programs = json_object_get(entry, "programs");
    for (size_t i = 0; i < json_array_size(programs); i++) {
        const char *user = json_string_value(json_array_get(programs, i));
        if (user && strcmp(user, name) == 0)
            return true;
    }
    return false;
}

json_t *ctl_entries_of(struct spvd_connection *connection, const struct spvd_program *program)
{
    json_t *all = ctl_entries_list(connection);
    json_t *chosen = all ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(all); i++)
        if (was_used_by(json_array_get(all, i), program->name))
            json_array_append(chosen, json_array_get(all, i));
    json_decref(all);
    return chosen;
}

void ctl_entry_programs(const json_t *entry, struct spvd_buffer *list)
{
    const json_t *programs = json_object_get(entry, "programs");
    for (size_t i = 0; i < json_array_size(programs); i++) {
        const char *name = json_string_value(json_array_get(programs, i));
        spvd_programs_add(list, name ? name : "");
    }
}

json_t *ctl_entry_find(const json_t *entries, const char *prefix)
{
    json_t *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (strncasecmp(ctl_entry_key(json_array_get(entries, i)), prefix, strlen(prefix)) == 0) {
            found = json_array_get(entries, i);
            count++;
        }
    }
    if (count == 1)
        return found;
    if (count == 0)
        spvd_complain("no entry's key starts with '%s'", prefix);
    else
        spvd_complain("%zu keys start with '%s'; give more of it", count, prefix);
    return NULL;
}

int ctl_entry_call(struct spvd_connection *connection, struct spvd_message request,
                   const json_t *entry, struct spvd_received *reply, struct spvd_error *error)
{
    const char *hex = ctl_entry_key(entry);
    struct spvd_hash key;
    if (strlen(hex) != 2 * sizeof(key))
        return SPVD_FAIL(error, SPVD_ERROR_CONNECTION, "the daemon's list makes no sense");
    for (size_t i = 0; i < sizeof(key); i++)
        key.bytes[i] = (uint8_t)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
    request.key = spvd_hash_bytes(&key);
    return ctl_call(connection, request, reply, error);
}
