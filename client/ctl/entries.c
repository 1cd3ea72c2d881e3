/* ls, show, verify and clear. */
#include "client/ctl/entries.h"

#include <spvd/sites.h>
#include <stdlib.h>
#include <time.h>

#include "client/ctl/layout.h"
#include "common/files.h"
#include "ipc/request.h"
#include "ipc/result.h"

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

int ctl_entry_call(struct spvd_connection *connection, uint32_t type, const json_t *entry,
                   struct spvd_received *reply, struct spvd_error *error)
{
    const char *hex = ctl_entry_key(entry);
    struct spvd_hash key;
    if (strlen(hex) != 2 * sizeof(key))
        return SPVD_FAIL(error, SPVD_ERROR_CONNECTION, "the daemon's list makes no sense");
    for (size_t i = 0; i < sizeof(key); i++)
        key.bytes[i] = (uint8_t)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
    return ctl_call(connection, (struct spvd_message){ .type = type, .key = spvd_hash_bytes(&key) },
                    reply, error);
}

static void print_row(const json_t *entry)
{
    const time_t used = (time_t)number_of(entry, "used");
    char when[32] = "";
    struct tm local;
    if (localtime_r(&used, &local))
        strftime(when, sizeof(when), "%Y-%m-%d %H:%M", &local);
    struct spvd_error line;
    spvd_error_format(&line, "%-32s  %-16s %8lld %9lld %9lld  %s%s", ctl_entry_key(entry), when,
                      number_of(entry, "hits"), number_of(entry, "module_bytes"),
                      number_of(entry, "result_bytes"), text_of(entry, "passes"),
                      ctl_entry_is_current(entry) ? "" : " (another build's)");
    puts(line.message);
}

int ctl_ls(struct ctl *ctl)
{
    json_t *entries = ctl_entries_list(&ctl->connection);
    if (!entries)
        return EXIT_FAILURE;
    if (!ctl->json)
        printf("%-32s  %-16s %8s %9s %9s  %s\n", "KEY", "LAST USED", "HITS", "MODULE", "RESULT",
               "PASSES");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (ctl->json)
            ctl_print_json(json_incref(json_array_get(entries, i)));
        else
            print_row(json_array_get(entries, i));
    }
    json_decref(entries);
    return EXIT_SUCCESS;
}

int ctl_verify(struct ctl *ctl)
{
    json_int_t checked = 0, damaged = 0;
    uint64_t cursor = 0;
    do {
        json_t *page = ctl_ask(&ctl->connection, SPVD_MESSAGE_VERIFY, &cursor);
        if (!page)
            return EXIT_FAILURE;
        checked += number_of(page, "checked");
        damaged += number_of(page, "damaged");
        json_decref(page);
    } while (cursor != 0);
    if (ctl->json)
        ctl_print_json(json_pack("{s:I, s:I}", "checked", checked, "damaged", damaged));
    else
        printf("%lld entries checked, %lld damaged%s\n", checked, damaged,
               damaged > 0 ? " and removed" : "");
    return damaged > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int ctl_clear(struct ctl *ctl)
{
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int status = ctl_call(&ctl->connection, (struct spvd_message){ .type = SPVD_MESSAGE_CLEAR },
                          &reply, &error);
    spvd_received_free(&reply);
    return status < 0 ? spvd_complain("%s", error.message) : EXIT_SUCCESS;
}

/* ---- show ---- */

static json_t *find_entry(const json_t *entries, const char *prefix)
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

static void describe_request(json_t *entry, const struct spvd_request *request)
{
    json_object_set_new(entry, "validate", json_string(spvd_validation_names[request->validation]));
    if (request->entry_point)
        json_object_set_new(entry, "entry", ctl_json_text(request->entry_point));
    json_object_set_new(entry, "robustness", json_integer(request->robustness));
    if (request->flags & SPVD_REQUEST_REFLECT_LAYOUT) {
        json_object_set_new(entry, "bindings", json_string("read from the module"));
        return;
    }
    json_t *bindings = json_array();
    for (size_t i = 0; i < request->binding_count; i++)
        json_array_append_new(bindings, ctl_binding_json(&request->bindings[i]));
    json_object_set_new(entry, "bindings", bindings);
}

static void describe_result(json_t *entry, const struct spvd_result_parts *parts)
{
    const struct spvd_site_table *table = parts->sites.data;
    json_t *root = json_string("none");
    if (table->root_kind != 0) {
        json_decref(root);
        root = table->root_kind == SPVD_ROOT_PUSH_CONSTANT
                   ? json_sprintf("push-constant:%u", table->root_offset)
                   : json_sprintf("descriptor:%u:%u", table->root_set, table->root_binding);
    }
    json_t *more =
        json_pack("{s:o, s:s, s:b, s:I, s:I, s:o}", "root", root, "status",
                  parts->flags & SPVD_RESULT_UNCHANGED ? "unchanged" : "ok", "validated",
                  parts->flags & SPVD_RESULT_VALIDATED, "sites", (json_int_t)table->sites.count,
                  "unchecked", (json_int_t)table->unchecked.count, "shader",
                  json_sprintf("%016llx", (unsigned long long)table->shader_id));
    json_object_update(entry, more);
    json_decref(more);
    if (parts->warning)
        json_object_set_new(entry, "warning", ctl_json_text(parts->warning));
}

static int save(const char *path, struct spvd_bytes bytes)
{
    int r = path ? spvd_file_write(path, SPVD_MODE_PRIVATE, bytes) : 0;
    return r < 0 ? spvd_complain("cannot write %s: %s", path, strerror(-r)) : EXIT_SUCCESS;
}

static int show_parts(const struct ctl *ctl, json_t *entry, const struct spvd_message *stored,
                      struct spvd_bytes result)
{
    struct spvd_buffer bindings = { 0 }, aligned = { 0 };
    struct spvd_request request;
    struct spvd_result_parts parts;
    if (spvd_parameters_decode(stored->parameters, &bindings, &request, NULL) == SPVD_OK)
        describe_request(entry, &request);
    const bool readable = spvd_buffer_append(&aligned, result.data, result.size) &&
                          spvd_result_decode(spvd_buffer_bytes(&aligned), &parts) &&
                          spvd_site_table_check(parts.sites.data, parts.sites.size) == SPVD_OK;
    const char *refusal = spvd_result_refusal(result);
    if (refusal) {
        json_object_set_new(entry, "status", json_string("error"));
        json_object_set_new(entry, "error", ctl_json_text(refusal));
    }
    if (readable)
        describe_result(entry, &parts);
    if (ctl->json)
        ctl_print_json(json_incref(entry));
    else
        ctl_print_members(entry);

    int exit_status = save(ctl->module_output, stored->body);
    if (exit_status == EXIT_SUCCESS && readable)
        exit_status = save(ctl->output, parts.code);
    else if (exit_status == EXIT_SUCCESS && (!refusal || ctl->output))
        exit_status = spvd_complain(
            "%s", refusal ? refusal : "this build cannot read the result; try spvctl warm");
    spvd_buffer_free(&bindings);
    spvd_buffer_free(&aligned);
    return exit_status;
}

int ctl_show(struct ctl *ctl)
{
    struct spvd_connection *connection = &ctl->connection;
    if (!*ctl->operands[0])
        return SPVD_WRONG_CALL("the key is empty");
    if (ctl_check_output(connection, ctl->module_output) != EXIT_SUCCESS ||
        ctl_check_output(connection, ctl->output) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    json_t *entries = ctl_entries_list(connection);
    json_t *entry = entries ? find_entry(entries, ctl->operands[0]) : NULL;
    struct spvd_received request = SPVD_RECEIVED_INIT, result = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int exit_status = EXIT_FAILURE;
    if (entry &&
        (ctl_entry_call(connection, SPVD_MESSAGE_FETCH, entry, &request, &error) < 0 ||
         ctl_entry_call(connection, SPVD_MESSAGE_FETCH_RESULT, entry, &result, &error) < 0))
        spvd_complain("%s", error.message);
    else if (entry)
        exit_status = show_parts(ctl, entry, &request.message, result.message.body);
    spvd_received_free(&request);
    spvd_received_free(&result);
    json_decref(entries);
    return exit_status;
}
