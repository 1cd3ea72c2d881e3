#include "common/command.h"

#include <argp.h>
#include <stdarg.h>
#include <unistd.h>

#include "common/fd.h"

/* The key of an option without a letter is this plus its row. */
enum { FIRST_KEY = 256, MOST_OPTIONS = 32 };

struct parse {
    const struct spvd_command *command;
    void *target;
    struct argp_option rows[MOST_OPTIONS + 2];
    struct spvd_error helps[MOST_OPTIONS];
};

static int key_of(const struct spvd_option *options, int row)
{
    return options[row].letter ? options[row].letter : FIRST_KEY + row;
}

static error_t take_option(int key, char *value, struct argp_state *state)
{
    const struct parse *parse = state->input;
    if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    const struct spvd_option *options = parse->command->options;
    for (int row = 0; options && options[row].name; row++) {
        if (key != key_of(options, row))
            continue;
        const char *text = value ? value : "1";
        struct spvd_error error;
        if (spvd_option_apply(&options[row], options[row].name, text, parse->target, &error) < 0)
            argp_failure(state, SPVD_EXIT_USAGE, 0, "--%s", error.message);
        if (parse->command->sets_variables &&
            setenv(spvd_option_variable(&options[row]).text, text, 1) < 0)
            exit(spvd_complain("out of memory"));
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

/* A group for each row keeps the help in the table's order. */
static void list_options(struct parse *parse)
{
    const struct spvd_option *options = parse->command->options;
    struct argp_option *out = parse->rows;
    *out++ = (struct argp_option){ .key = 'h', .flags = OPTION_HIDDEN };
    for (int row = 0; options && options[row].name && row < MOST_OPTIONS; row++) {
        const struct spvd_option *option = &options[row];
        if (!option->help)
            continue;
        spvd_error_format(&parse->helps[row], option->usual ? "%s (%s)" : "%s", option->help,
                          option->usual);
        *out++ = (struct argp_option){
            option->name, key_of(options, row), option->operand, 0, parse->helps[row].message,
            row + 1
        };
    }
}

char **spvd_command_parse(const struct spvd_command *command, int argc, char **argv, void *target)
{
    static struct spvd_error version;
    spvd_error_format(&version, "%s " SPVD_VERSION, program_invocation_short_name);
    argp_program_version = version.message;
    argp_err_exit_status = SPVD_EXIT_USAGE;

    struct parse parse = { .command = command, .target = target };
    list_options(&parse);
    const struct argp argp = { .options = parse.rows,
                               .parser = take_option,
                               .args_doc = command->operands,
                               .doc = command->summary };
    const unsigned flags = command->most_operands == SPVD_PROGRAM_OPERANDS ? ARGP_IN_ORDER : 0;
    int first = argc;
    argv[0] = (char *)command->name;
    if (argp_parse(&argp, argc, argv, flags, &first, &parse) != 0)
        exit(spvd_complain("out of memory"));
    if (argc - first > command->most_operands)
        exit(
            SPVD_WRONG_CALL("'%s' is one argument too many", argv[first + command->most_operands]));
    if (argc - first < command->least_operands)
        exit(SPVD_WRONG_CALL("an argument is missing: %s %s", command->name, command->operands));
    return argv + first;
}

/* Not through stdio: the program of a run may have made our standard error non-blocking. */
int spvd_complain(const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    const size_t size =
        spvd_format_line(line, sizeof(line), program_invocation_short_name, format, arguments);
    va_end(arguments);
    spvd_fd_write(STDERR_FILENO, line, size, SPVD_ENDLESS_PATIENCE);
    return EXIT_FAILURE;
}
