#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "client/ctl/ctl.h"
#include "client/run/say.h"
#include "common/files.h"

#define REQUEST_OPTIONS                                                                            \
    "  --passes LIST       names between commas (" SPVD_DEFAULT_PASSES ")\n"                       \
    "  --layout FILE       the descriptor layout, as reflect prints it (read from the module)\n"   \
    "  --entry NAME        only this entry point\n"                                                \
    "  --validate MODE     strict, on or off (on)\n"                                               \
    "  --robust LIST       uniform-buffers, storage-buffers, uniform-texel-buffers,\n"             \
    "                      storage-texel-buffers, images, cooperative-matrices, or all\n"          \
    "  --root PLACE        next-set, descriptor:SET:BINDING or push-constant:OFFSET (next-set)\n"  \
    "  --early-tests       add EarlyFragmentTests where that cannot change the picture\n"          \
    "  --unroll-budget N   for legalize: the most copies of a loop nest's body (64)\n"             \
    "  --array-limit N     for legalize: the longest array that it rewrites (32)\n"                \
    "  --json              one JSON object a line\n"

#define RUN_OPTIONS                                                                                \
    "  --passes LIST       names between commas (" SPVD_DEFAULT_PASSES ")\n"                       \
    "  --report FILE       also write each report there, one JSON object a line\n"                 \
    "  --error-exitcode N  exit with N if there was a fault, or the run was not checked\n"         \
    "  --allow-unchecked   let --error-exitcode fail on faults alone\n"                            \
    "  --coverage FILE     write how often each shader line ran, as lcov data\n"                   \
    "  --loop-budget N     the rounds that the pass loop allows (1000000; 50000 on a CPU "         \
    "driver)\n"                                                                                    \
    "  --suppress FILE     rules for known faults\n"                                               \
    "  --only LIST         check only shaders with such a hash, name, file or stage\n"             \
    "  --skip LIST         leave out such shaders\n"                                               \
    "  --robust-faults     count what robust access hides as faults too\n"                         \
    "  --timeout-ms N      how long to wait for the daemon for one shader (10000)\n"               \
    "  --output-kib N      room for one command buffer's records (1024)\n"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *arguments;
    const char *summary;
    const char *options; /* or NULL */
} commands[] = {
    { "run", ctl_run, "[OPTION...] -- PROGRAM [ARGUMENT...]",
      "run a Vulkan program with its shaders checked", RUN_OPTIONS },
    { "instrument", ctl_instrument, "IN -o OUT [OPTION...]",
      "instrument a module, or every *.spv in a folder", REQUEST_OPTIONS },
    { "sites", ctl_sites, "FILE [OPTION...]", "list what is checked in a module, and what is not",
      REQUEST_OPTIONS },
    { "reflect", ctl_reflect, "FILE [--entry NAME]", "print a module's layout as JSON", NULL },
    { "stats", ctl_stats, "[--json]", "print the daemon's counters", NULL },
    { "stop", ctl_stop, "", "stop the daemon, and wait until it has gone", NULL },
    { "ls", ctl_ls, "[--json]", "list the cache's entries, most recently used first", NULL },
    { "show", ctl_show, "KEY [OPTION...]", "describe an entry; the start of its key will do",
      "  --module FILE       save the original module\n"
      "  -o, --output FILE   save the instrumented module\n"
      "  --json              one JSON object\n" },
    { "verify", ctl_verify, "[--json]", "check every entry, and remove the damaged", NULL },
    { "clear", ctl_clear, "", "empty the cache", NULL },
    { "warm", ctl_warm, "[--json]", "redo the requests that another build of spvd stored", NULL },
    { "export", ctl_export, "FILE", "save the stored requests, for another machine", NULL },
    { "import", ctl_import, "FILE [--json]", "warm the cache with exported requests", NULL },
    { "doctor", ctl_doctor, "[PID]", "say why programs, or that running one, are not checked",
      NULL },
};

static const struct command *current;

static void print_usage(FILE *out)
{
    if (current) {
        fprintf(out, "usage: spvctl %s %s\n", current->name, current->arguments);
        if (out == stdout)
            printf("\n  %s\n%s%s", current->summary, current->options ? "\n" : "",
                   current->options ? current->options : "");
        return;
    }
    fputs("usage: spvctl COMMAND [ARGUMENT...]\n\n", out);
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        fprintf(out, "  %-11s %s\n", commands[i].name, commands[i].summary);
    fputs("\nspvctl COMMAND --help says more. SPVD_SOCKET names the daemon's socket.\n", out);
}

static PRINTF_LIKE(1, 0) void complain(const char *format, va_list arguments)
{
    char line[4096] = "spvctl: ";
    size_t length = strlen(line);
    vsnprintf(line + length, sizeof(line) - length, format, arguments);
    length = strlen(spvd_make_printable(line));
    line[length] = '\n';
    say_text(line, length + 1);
}

int ctl_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

int ctl_wrong_call(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    print_usage(stderr);
    return SPVD_EXIT_USAGE;
}

static bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

int ctl_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    opterr = 0;
    int option = getopt_long(argc, argv, letters, options, NULL);
    if (option != '?')
        return option;
    if (!asks_for_help(argv[optind - 1]))
        exit(ctl_wrong_call("'%s' is not an option here, or lacks its value", argv[optind - 1]));
    print_usage(stdout);
    exit(EXIT_SUCCESS);
}

int ctl_simple_arguments(int argc, char **argv, int operands, bool *json)
{
    static const struct option options[] = { { "json", no_argument, NULL, 'j' }, { 0 } };
    while (ctl_next_option(argc, argv, "", json ? options : options + 1) != -1)
        if (json)
            *json = true;
    if (argc - optind > operands)
        return ctl_wrong_call("'%s' is one argument too many", argv[optind + operands]);
    return argc - optind < operands ? ctl_wrong_call("an argument is missing") : EXIT_SUCCESS;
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
    json_dumpf(value, stdout, JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(value);
}

static void print_member(const char *name, const json_t *value)
{
    char *shown = json_is_string(value) ? strdup(json_string_value(value))
                                        : json_dumps(value, JSON_ENCODE_ANY);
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

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return ctl_wrong_call("a command is missing");
    if (asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("spvctl " SPVD_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            current = &commands[i];
    if (!current)
        return ctl_wrong_call("unknown command '%s'", argv[1]);
    if (argc > 2 && asks_for_help(argv[2])) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    return current->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    spvd_reserve_standard_streams();
    json_object_seed(0);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return ctl_fail("cannot write to standard output: %s", strerror(errno));
    return status;
}
