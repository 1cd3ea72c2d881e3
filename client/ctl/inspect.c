/* reflect and sites: a module's site table, for people and for scripts. */
#include <spvd/sites.h>
#include <stdlib.h>

#include "client/ctl/layout.h"
#include "client/ctl/request.h"

static int inspect(struct ctl *ctl, void (*print)(const struct spvd_site_table *table, bool json))
{
    const char *input = ctl->operands[0];
    struct spvd_result *result = NULL;
    struct spvd_error error;
    int status = ctl_request_send(ctl, input, &result, &error);
    if (status < 0) {
        spvd_complain("%s: %s", input, error.message);
        return status == SPVD_ERROR_ARGUMENT ? SPVD_EXIT_USAGE : EXIT_FAILURE;
    }
    if (spvd_result_warning(result))
        spvd_complain("%s: warning: %s", input, spvd_result_warning(result));
    print(spvd_result_sites(result), ctl->json);
    spvd_result_free(result);
    return EXIT_SUCCESS;
}

static void print_layout(const struct spvd_site_table *table, bool json)
{
    (void)json;
    fputs("{\n  \"bindings\": [", stdout);
    for (uint32_t i = 0; i < table->bindings.count; i++) {
        json_t *binding = ctl_binding_json(spvd_binding_at(table, i));
        printf("%s\n    ", i > 0 ? "," : "");
        json_dumpf(binding, stdout, 0);
        json_decref(binding);
    }
    fputs("\n  ]\n}\n", stdout);
}

int ctl_reflect(struct ctl *ctl)
{
    ctl->request.flags |= SPVD_REQUEST_NO_PASSES;
    ctl->request.validation = SPVD_VALIDATE_OFF;
    return inspect(ctl, print_layout);
}

/* NULL for what is not the bit of one check. */
static const char *check_name(uint32_t check)
{
    switch (check) {
#define SPVD_EACH_CHECK(name, enumerator, bit, groups, needs)                                      \
    case enumerator:                                                                               \
        return #name;
#include <spvd/checks.def>
    default:
        return NULL;
    }
}

static const char *access_name(const struct spvd_site *site)
{
    static const char *const names[] = { [SPVD_ACCESS_NONE] = "instruction",
                                         [SPVD_ACCESS_READ] = "read",
                                         [SPVD_ACCESS_WRITE] = "write",
                                         [SPVD_ACCESS_ATOMIC] = "atomic" };
    if (site->checks & SPVD_CHECK_PRINTF)
        return "printf";
    return site->access < ARRAY_LEN(names) ? names[site->access] : "access";
}

/* Such as "particles[].p[].vel", or a printf's format. */
static struct spvd_error name_target(const struct spvd_site_table *table,
                                     const struct spvd_site *site)
{
    const struct spvd_variable *variable = spvd_variable_at(table, site->variable);
    const char *name = variable ? spvd_site_string(table, variable->name) : "";
    const char *index = variable && variable->arrayed ? "[]" : "";
    const char *path = spvd_site_string(table, site->path);
    struct spvd_error target;
    if (site->checks & SPVD_CHECK_PRINTF)
        spvd_error_format(&target, "\"%s\"", spvd_site_string(table, site->format));
    else
        spvd_error_format(&target, "%s%s%s", name, index,
                          path + (!*name && !*index && *path == '.'));
    return target;
}

static void set_string(json_t *object, const char *key, const struct spvd_site_table *table,
                       spvd_string string)
{
    if (*spvd_site_string(table, string))
        json_object_set_new(object, key, ctl_json_text(spvd_site_string(table, string)));
}

static void print_site_json(const struct spvd_site_table *table, const struct spvd_site *site,
                            bool checked)
{
    json_t *names = json_array();
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (check_name(site->checks & bit))
            json_array_append_new(names, json_string(check_name(bit)));
    json_t *object =
        json_pack("{s:b, s:o, s:s, s:s, s:I, s:b}", "checked", checked, "checks", names, "access",
                  access_name(site), "target", name_target(table, site).message, "word",
                  (json_int_t)site->word_offset, "robust", site->flags & SPVD_SITE_ROBUST);
    const struct spvd_variable *variable = spvd_variable_at(table, site->variable);
    if (variable) {
        json_object_set_new(object, "set", json_integer((int32_t)variable->set));
        json_object_set_new(object, "binding", json_integer(variable->binding));
    }
    set_string(object, "opcode", table, site->opcode);
    set_string(object, "function", table, site->function);
    set_string(object, "file", table, site->file);
    if (site->line)
        json_object_set_new(object, "line", json_integer(site->line));
    set_string(object, "reason", table, site->reason);
    ctl_print_json(object);
}

static void print_site_text(const struct spvd_site_table *table, const struct spvd_site *site,
                            bool checked)
{
    struct spvd_error location, what, reason;
    if (site->line)
        spvd_error_format(&location, "%s:%u", spvd_site_string(table, site->file), site->line);
    else
        spvd_error_format(&location, "word %u", site->word_offset);
    struct spvd_error target = name_target(table, site);
    spvd_error_format(&what, "%s%s%s (%s", access_name(site), *target.message ? " " : "",
                      target.message, spvd_site_string(table, site->opcode));
    printf("%s: %s", location.message, what.message);
    const struct spvd_variable *variable = spvd_variable_at(table, site->variable);
    if (variable)
        printf(", set %d, binding %u", (int32_t)variable->set, variable->binding);
    printf("): %s", checked ? "checked:" : "NOT checked:");
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (check_name(site->checks & bit))
            printf(" %s", check_name(bit));
    spvd_error_format(&reason, "%s", spvd_site_string(table, site->reason));
    printf("%s%s%s\n", site->flags & SPVD_SITE_ROBUST ? " (robust)" : "", checked ? "" : ": ",
           reason.message);
}

static void print_sites(const struct spvd_site_table *table, bool json)
{
    for (uint32_t i = 0; i < table->sites.count; i++)
        (json ? print_site_json : print_site_text)(table, spvd_site_at(table, i), true);
    for (uint32_t i = 0; i < table->unchecked.count; i++)
        (json ? print_site_json : print_site_text)(table, spvd_unchecked_at(table, i), false);
    if (!json)
        printf("%u checked, %u unchecked\n", table->sites.count, table->unchecked.count);
}

int ctl_sites(struct ctl *ctl)
{
    return inspect(ctl, print_sites);
}
