/* show: one entry, with all that its key is made of. */
#include <spvd/sites.h>
#include <stdlib.h>

#include "client/ctl/cached_modules.h"
#include "client/ctl/disassembly.h"
#include "client/ctl/entries.h"
#include "client/ctl/layout.h"
#include "common/files.h"
#include "ipc/request.h"
#include "ipc/result.h"

static json_t *flags_json(uint32_t flags)
{
    static const struct {
        uint32_t bit;
        const char *name;
    } names[] = {
        { SPVD_REQUEST_REFLECT_LAYOUT, "reflect-layout" },
        { SPVD_REQUEST_EARLY_FRAGMENT_TESTS, "early-fragment-tests" },
        { SPVD_REQUEST_DISASSEMBLE, "disassemble" },
        { SPVD_REQUEST_NO_HANG_REPORTS, "no-hang-reports" },
        { SPVD_REQUEST_EARLY_DESPITE_DISCARD, "early-despite-discard" },
        { SPVD_REQUEST_ZERO_OUTPUTS, "zero-outputs" },
        { SPVD_REQUEST_NO_REPORTS, "no-reports" },
        { SPVD_REQUEST_WHOLE_LOOPS, "whole-loops" },
        { SPVD_REQUEST_OFF_BY_STATES, "off-by-states" },
        { SPVD_REQUEST_SLOW_COMPILER, "slow-compiler" },
        { SPVD_REQUEST_SUBGROUP_BALLOTS, "subgroup-ballots" },
        { SPVD_REQUEST_SUBGROUP_ARITHMETIC, "subgroup-arithmetic" },
        { SPVD_REQUEST_SWITCH_UNIFORM_ARRAYS, "switch-uniform-arrays" },
        { SPVD_REQUEST_BOUND_HEAPS, "bound-heaps" },
        { SPVD_REQUEST_SUMMARY, "summary" },
        { SPVD_REQUEST_LEAVE_OUT_PROVABLE, "leave-out-provable" },
    };
    json_t *list = json_array();
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (flags & names[i].bit)
            json_array_append_new(list, json_string(names[i].name));
        flags &= ~names[i].bit;
    }
    if (flags)
        json_array_append_new(list, json_sprintf("0x%x", flags));
    return list;
}

static json_t *bindings_json(const struct spvd_request *request)
{
    if (request->flags & SPVD_REQUEST_REFLECT_LAYOUT)
        return json_string("read from the module");
    json_t *bindings = json_array();
    for (size_t i = 0; i < request->binding_count; i++)
        json_array_append_new(bindings, ctl_binding_json(&request->bindings[i]));
    return bindings;
}

static void describe_mappings(json_t *entry, const struct spvd_request *request)
{
    json_t *sizes = json_array();
    for (size_t i = 0; i < SPVD_DESCRIPTOR_CLASSES; i++)
        json_array_append_new(sizes, json_integer(request->descriptor_sizes[i]));
    json_object_set_new(entry, "mappings", json_integer((json_int_t)request->mapping_count));
    json_object_set_new(entry, "descriptor_sizes", sizes);
    json_object_set_new(entry, "uniform_alignment", json_integer(request->uniform_alignment));
    json_object_set_new(entry, "storage_alignment", json_integer(request->storage_alignment));
}

static void describe_request(json_t *entry, const struct spvd_request *request,
                             struct spvd_bytes module)
{
    const struct {
        const char *name;
        uint32_t value;
    } numbers[] = {
        { "entry_stages", request->entry_stages },   { "robustness", request->robustness },
        { "root_kind", request->root_kind },         { "root_set", request->root_set },
        { "root_binding", request->root_binding },   { "root_offset", request->root_offset },
        { "unroll_budget", request->unroll_budget }, { "array_limit", request->array_limit },
    };
    const struct spvd_hash hash = spvd_hash_of(module);
    json_object_set_new(entry, "module_hash", json_string(spvd_hash_hex(&hash).text));
    json_object_set_new(entry, "hash", json_string(ctl_module_hash(module).text));
    json_object_set_new(entry, "validate", json_string(spvd_validation_names[request->validation]));
    json_object_set_new(entry, "flags", flags_json(request->flags));
    if (request->entry_point)
        json_object_set_new(entry, "entry", ctl_json_text(request->entry_point));
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        json_object_set_new(entry, numbers[i].name, json_integer(numbers[i].value));
    json_object_set_new(entry, "bindings", bindings_json(request));
    if (request->descriptor_sizes)
        describe_mappings(entry, request);
}

static void describe_result(json_t *entry, const struct spvd_result_parts *parts)
{
    const struct spvd_site_table *table = parts->sites.data;
    json_t *root = json_string("none");
    if (table->root_kind != 0) {
        json_decref(root);
        root = table->root_kind == SPVD_ROOT_PUSH_CONSTANT
                   ? json_sprintf("push-constant:%u", table->root_offset)
               : table->root_kind == SPVD_ROOT_PUSH_DATA
                   ? json_sprintf("push-data:%u", table->root_offset)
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

static int show_parts(struct ctl *ctl, json_t *entry, const struct spvd_message *stored,
                      struct spvd_bytes result)
{
    struct spvd_buffer bindings = { 0 }, aligned = { 0 };
    struct spvd_request request;
    struct spvd_result_parts parts;
    if (spvd_parameters_decode(stored->parameters, &bindings, &request, NULL) == SPVD_OK)
        describe_request(entry, &request, stored->body);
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
    int exit_status = EXIT_SUCCESS;
    if (ctl->disassemble)
        exit_status = ctl_print_disassembly(ctl, stored->body);
    else if (ctl->json)
        ctl_print_json(json_incref(entry));
    else
        ctl_print_members(entry);

    if (exit_status == EXIT_SUCCESS)
        exit_status = save(ctl->module_output, stored->body);
    if (exit_status == EXIT_SUCCESS && readable)
        exit_status = save(ctl->output, parts.code);
    else if (exit_status == EXIT_SUCCESS && (!refusal || ctl->output))
        exit_status = spvd_complain(
            "%s", refusal ? refusal : "this build cannot read the result; try spvctl warm");
    spvd_buffer_free(&bindings);
    spvd_buffer_free(&aligned);
    return exit_status;
}

struct id_search {
    const char *id;
    json_t *found;
};

/* An entry for a disassembly, such as --coverage makes, will do only if there is no other. */
static bool try_entry(void *user, json_t *entry, const struct spvd_message *stored)
{
    struct id_search *search = user;
    if (strcasecmp(ctl_module_hash(stored->body).text, search->id) != 0 &&
        strcasecmp(ctl_shader_id(stored).text, search->id) != 0)
        return true;
    search->found = entry;
    return !*text_of(entry, "passes");
}

/* NULL after saying why. */
static json_t *find_entry(struct spvd_connection *connection, const json_t *entries,
                          const char *typed)
{
    struct id_search search = { typed, NULL };
    bool is_id = strlen(typed) == sizeof(struct report_id) - 1;
    for (size_t i = 0; is_id && i < json_array_size(entries); i++)
        is_id = strncasecmp(ctl_entry_key(json_array_get(entries, i)), typed, strlen(typed)) != 0;
    if (!is_id)
        return ctl_entry_find(entries, typed);
    ctl_each_module(connection, entries, try_entry, &search);
    if (!search.found)
        spvd_complain("no entry's key starts with '%s', and none has that hash or shader; the "
                      "cache has a module only where its program ran",
                      typed);
    return search.found;
}

int ctl_show(struct ctl *ctl)
{
    struct spvd_connection *connection = &ctl->connection;
    if (!*ctl->operands[0])
        return SPVD_WRONG_CALL("the key is empty");
    if (ctl->disassemble && ctl->json)
        return SPVD_WRONG_CALL("--disassemble and --json both print; give one");
    if (ctl_check_output(connection, ctl->module_output) != EXIT_SUCCESS ||
        ctl_check_output(connection, ctl->output) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    json_t *entries = ctl_entries_list(connection);
    json_t *entry = entries ? find_entry(connection, entries, ctl->operands[0]) : NULL;
    struct spvd_received request = SPVD_RECEIVED_INIT, result = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int exit_status = EXIT_FAILURE;
    if (entry &&
        (ctl_entry_call(connection, (struct spvd_message){ .type = SPVD_MESSAGE_FETCH }, entry,
                        &request, &error) < 0 ||
         ctl_entry_call(connection, (struct spvd_message){ .type = SPVD_MESSAGE_FETCH_RESULT },
                        entry, &result, &error) < 0))
        spvd_complain("%s", error.message);
    else if (entry)
        exit_status = show_parts(ctl, entry, &request.message, result.message.body);
    spvd_received_free(&request);
    spvd_received_free(&result);
    json_decref(entries);
    return exit_status;
}
