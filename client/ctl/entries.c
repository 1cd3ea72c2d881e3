/* ls, show, verify and clear. */
#include "client/ctl/entries.h"

#include <spvd/sites.h>
#include <stdlib.h>
#include <time.h>

#include "client/ctl/layout.h"
#include "common/files.h"
#include "ipc/request.h"
#include "ipc/result.h"

static long long number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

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
        ctl_fail("out of memory");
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

static int list(struct ctl_service *service, bool json)
{
    json_t *entries = ctl_entries_list(&service->connection);
    if (!entries)
        return EXIT_FAILURE;
    if (!json)
        printf("%-32s  %-16s %8s %9s %9s  %s\n", "KEY", "LAST USED", "HITS", "MODULE", "RESULT",
               "PASSES");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (json)
            ctl_print_json(json_incref(json_array_get(entries, i)));
        else
            print_row(json_array_get(entries, i));
    }
    json_decref(entries);
    return EXIT_SUCCESS;
}

static int verify(struct ctl_service *service, bool json)
{
    json_int_t checked = 0, damaged = 0;
    uint64_t cursor = 0;
    do {
        json_t *page = ctl_ask(&service->connection, SPVD_MESSAGE_VERIFY, &cursor);
        if (!page)
            return EXIT_FAILURE;
        checked += number_of(page, "checked");
        damaged += number_of(page, "damaged");
        json_decref(page);
    } while (cursor != 0);
    if (json)
        ctl_print_json(json_pack("{s:I, s:I}", "checked", checked, "damaged", damaged));
    else
        printf("%lld entries checked, %lld damaged%s\n", checked, damaged,
               damaged > 0 ? " and removed" : "");
    return damaged > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int clear(struct ctl_service *service, bool json)
{
    (void)json;
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int status = ctl_call(&service->connection, (struct spvd_message){ .type = SPVD_MESSAGE_CLEAR },
                          &reply, &error);
    spvd_received_free(&reply);
    return status < 0 ? ctl_fail("%s", error.message) : EXIT_SUCCESS;
}

static int with_service(int argc, char **argv, bool takes_json,
                        int (*command)(struct ctl_service *service, bool json))
{
    bool json = false;
    int exit_status = ctl_simple_arguments(argc, argv, 0, takes_json ? &json : NULL);
    if (exit_status != EXIT_SUCCESS)
        return exit_status;
    struct ctl_service service;
    exit_status = ctl_service_open(&service);
    if (exit_status == EXIT_SUCCESS)
        exit_status = command(&service, json);
    ctl_service_close(&service);
    return exit_status;
}

int ctl_ls(int argc, char **argv)
{
    return with_service(argc, argv, true, list);
}

int ctl_verify(int argc, char **argv)
{
    return with_service(argc, argv, true, verify);
}

int ctl_clear(int argc, char **argv)
{
    return with_service(argc, argv, false, clear);
}

/* ---- show ---- */

struct showing {
    bool json;
    const char *key;
    const char *module_path, *code_path;
};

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
        ctl_fail("no entry's key starts with '%s'", prefix);
    else
        ctl_fail("%zu keys start with '%s'; give more of it", count, prefix);
    return NULL;
}

static void describe_request(json_t *entry, const struct spvd_request *request)
{
    static const char *const modes[] = {
        [SPVD_VALIDATE_ON] = "on", [SPVD_VALIDATE_STRICT] = "strict", [SPVD_VALIDATE_OFF] = "off"
    };
    json_object_set_new(entry, "validate", json_string(modes[request->validation]));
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
    int r = path ? spvd_file_write_private(path, bytes) : 0;
    return r < 0 ? ctl_fail("cannot write %s: %s", path, strerror(-r)) : EXIT_SUCCESS;
}

static int show_parts(const struct showing *showing, json_t *entry,
                      const struct spvd_message *stored, struct spvd_bytes result)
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
    if (showing->json)
        ctl_print_json(json_incref(entry));
    else
        ctl_print_members(entry);

    int exit_status = save(showing->module_path, stored->body);
    if (exit_status == EXIT_SUCCESS && readable)
        exit_status = save(showing->code_path, parts.code);
    else if (exit_status == EXIT_SUCCESS && (!refusal || showing->code_path))
        exit_status = ctl_fail(
            "%s", refusal ? refusal : "this build cannot read the result; try spvctl warm");
    spvd_buffer_free(&bindings);
    spvd_buffer_free(&aligned);
    return exit_status;
}

static int show(struct spvd_connection *connection, const struct showing *showing)
{
    json_t *entries = ctl_entries_list(connection);
    json_t *entry = entries ? find_entry(entries, showing->key) : NULL;
    struct spvd_received request = SPVD_RECEIVED_INIT, result = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int exit_status = EXIT_FAILURE;
    if (entry &&
        (ctl_entry_call(connection, SPVD_MESSAGE_FETCH, entry, &request, &error) < 0 ||
         ctl_entry_call(connection, SPVD_MESSAGE_FETCH_RESULT, entry, &result, &error) < 0))
        ctl_fail("%s", error.message);
    else if (entry)
        exit_status = show_parts(showing, entry, &request.message, result.message.body);
    spvd_received_free(&request);
    spvd_received_free(&result);
    json_decref(entries);
    return exit_status;
}

int ctl_show(int argc, char **argv)
{
    static const struct option options[] = { { "json", no_argument, NULL, 'j' },
                                             { "module", required_argument, NULL, 'm' },
                                             { "output", required_argument, NULL, 'o' },
                                             { 0 } };
    struct showing showing = { 0 };
    for (int option; (option = ctl_next_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'j')
            showing.json = true;
        else
            *(option == 'm' ? &showing.module_path : &showing.code_path) = optarg;
    }
    if (argc - optind != 1 || !*argv[optind])
        return ctl_wrong_call("there must be one key");
    showing.key = argv[optind];

    struct ctl_service service;
    int exit_status = ctl_service_open(&service);
    if (exit_status == EXIT_SUCCESS)
        exit_status = ctl_check_output(&service.connection, showing.module_path);
    if (exit_status == EXIT_SUCCESS)
        exit_status = ctl_check_output(&service.connection, showing.code_path);
    if (exit_status == EXIT_SUCCESS)
        exit_status = show(&service.connection, &showing);
    ctl_service_close(&service);
    return exit_status;
}
