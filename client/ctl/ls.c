/* ls: the cache's entries, for people and for scripts. */
#include <stdlib.h>
#include <time.h>

#include "client/ctl/entries.h"

#define MAX_COLUMN_WIDTH 40

struct widths {
    int name, programs;
};

static struct spvd_error programs_text(const json_t *entry)
{
    const json_t *programs = json_object_get(entry, "programs");
    struct spvd_error text = { "-" };
    for (size_t i = 0; i < json_array_size(programs); i++) {
        const char *name = json_string_value(json_array_get(programs, i));
        spvd_error_format(&text, "%s%s%s", i ? text.message : "", i ? "," : "", name ? name : "");
    }
    return text;
}

static struct widths measure_columns(const json_t *entries)
{
    size_t name = strlen("NAME"), programs = strlen("PROGRAMS");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const struct spvd_error users = programs_text(json_array_get(entries, i));
        name = MAX(name, strlen(text_of(json_array_get(entries, i), "name")));
        programs = MAX(programs, strlen(users.message));
    }
    return (struct widths){ (int)MIN(name, MAX_COLUMN_WIDTH),
                            (int)MIN(programs, MAX_COLUMN_WIDTH) };
}

static void print_row(const json_t *entry, struct widths widths)
{
    const time_t used = (time_t)number_of(entry, "used");
    char when[32] = "";
    struct tm local;
    if (localtime_r(&used, &local))
        strftime(when, sizeof(when), "%Y-%m-%d %H:%M", &local);
    const struct spvd_error programs = programs_text(entry);
    struct spvd_error line;
    spvd_error_format(&line, "%-32s  %-16s %8lld %9lld %9lld  %-*s  %-*.300s  %s%s",
                      ctl_entry_key(entry), when, number_of(entry, "hits"),
                      number_of(entry, "module_bytes"), number_of(entry, "result_bytes"),
                      widths.name, text_of(entry, "name"), widths.programs, programs.message,
                      text_of(entry, "passes"), ctl_entry_is_current(entry) ? "" : " (stale)");
    puts(line.message);
}

/* A program that the cache does not know has no entries. */
static json_t *entries_to_list(struct ctl *ctl)
{
    if (!ctl->program)
        return ctl_entries_list(&ctl->connection);
    struct spvd_program program;
    const int status = ctl_program_find(&ctl->connection, ctl->program, &program);
    if (status == SPVD_OK)
        return ctl_entries_of(&ctl->connection, &program);
    return status == SPVD_ERROR_ARGUMENT ? json_array() : NULL;
}

int ctl_ls(struct ctl *ctl)
{
    json_t *entries = entries_to_list(ctl);
    if (!entries)
        return EXIT_FAILURE;
    const struct widths widths = measure_columns(entries);
    if (!ctl->json)
        printf("%-32s  %-16s %8s %9s %9s  %-*s  %-*s  %s\n", "KEY", "LAST USED", "HITS", "MODULE",
               "RESULT", widths.name, "NAME", widths.programs, "PROGRAMS", "PASSES");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (ctl->json)
            ctl_print_json(json_incref(json_array_get(entries, i)));
        else
            print_row(json_array_get(entries, i), widths);
    }
    json_decref(entries);
    return EXIT_SUCCESS;
}
