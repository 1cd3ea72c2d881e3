#include <errno.h>

#include "client/ctl/request.h"
#include "client/run/settings.h"
#include "common/files.h"

#define HOLD_TIMEOUT_MS 30000
#define ANY_OPERANDS (SPVD_PROGRAM_OPERANDS - 1)

static const struct spvd_option json_option[] = {
    { "json", NULL, spvd_option_switch, CTL_AT(json), "one JSON object a line" },
    { 0 },
};

#define PROGRAM_OPTION(help)                                                                       \
    {                                                                                              \
        "program", "NAME", spvd_option_text, CTL_AT(program), help                                 \
    }

static const struct spvd_option stats_options[] = {
    { "programs", NULL, spvd_option_switch, CTL_AT(by_program),
      "instead: each program's share of the cache" },
    { "json", NULL, spvd_option_switch, CTL_AT(json), "one JSON object a line" },
    { 0 },
};

static const struct spvd_option ls_options[] = {
    PROGRAM_OPTION("only those that this program has used"),
    { "json", NULL, spvd_option_switch, CTL_AT(json), "one JSON object a line" },
    { 0 },
};

static const struct spvd_option export_options[] = {
    PROGRAM_OPTION("only those that this program has used"),
    { 0 },
};

static const struct spvd_option clear_options[] = {
    PROGRAM_OPTION("only the entries that this program alone has used"),
    { 0 },
};

static const struct spvd_option reflect_options[] = {
    { "entry", "NAME", spvd_option_text, CTL_AT(request.entry_point), "only this entry point" },
    { 0 },
};

static const struct spvd_option report_options[] = {
    { "format", "FORMAT", spvd_option_text, CTL_AT(format), "text, html, sarif or suppressions",
      .usual = "text" },
    { "source-dir", "FOLDER", spvd_option_text, CTL_AT(source_folder),
      "where the shaders' relative file names start, if not here" },
    { 0 },
};

static const struct spvd_option show_options[] = {
    { "disassemble", NULL, spvd_option_switch, CTL_AT(disassemble),
      "instead: print the original module" },
    { "module", "FILE", spvd_option_text, CTL_AT(module_output), "save the original module" },
    { "output", "FILE", spvd_option_text, CTL_AT(output), "save the instrumented module",
      .letter = 'o' },
    { "json", NULL, spvd_option_switch, CTL_AT(json), "one JSON object" },
    { 0 },
};

#define PREFIX "spvctl "
#define COMMAND(word, ...) .line = { .name = PREFIX word, __VA_ARGS__ }

static const struct command {
    ctl_command *run;
    enum ctl_start daemon;
    struct spvd_command line;
} commands[] = {
    { ctl_run, CTL_NO_DAEMON,
      COMMAND("run", "-- PROGRAM [ARGUMENT...]", "run a Vulkan program with its shaders checked",
              run_options, 1, SPVD_PROGRAM_OPERANDS, true) },
    { ctl_report, CTL_NO_DAEMON,
      COMMAND("report", "FILE...", "print report files as text, HTML, SARIF or a baseline",
              report_options, 1, ANY_OPERANDS) },
    { ctl_instrument, CTL_START_IF_NEEDED,
      COMMAND("instrument", "IN -o OUT", "instrument a module, or every *.spv in a folder",
              ctl_instrument_options, 1, 1) },
    { ctl_sites, CTL_START_IF_NEEDED,
      COMMAND("sites", "FILE", "list what is checked in a module, and what is not",
              CTL_REQUEST_OPTIONS, 1, 1) },
    { ctl_reflect, CTL_START_IF_NEEDED,
      COMMAND("reflect", "FILE", "print a module's layout as JSON", reflect_options, 1, 1) },
    { ctl_stats, CTL_MUST_BE_RUNNING,
      COMMAND("stats", NULL, "print the daemon's counters", stats_options) },
    { ctl_stop, CTL_NO_DAEMON,
      COMMAND("stop", NULL, "stop the daemon, and wait until it has gone") },
    { ctl_ls, CTL_START_IF_NEEDED,
      COMMAND("ls", NULL, "list the cache's entries, most recently used first", ls_options) },
    { ctl_show, CTL_START_IF_NEEDED,
      COMMAND("show", "KEY", "describe an entry, by the start of its key or by a report's hash",
              show_options, 1, 1) },
    { ctl_verify, CTL_START_IF_NEEDED,
      COMMAND("verify", NULL, "check every entry, and remove the damaged", json_option) },
    { ctl_forget, CTL_START_IF_NEEDED,
      COMMAND("forget", "KEY", "remove an entry; the start of its key will do", NULL, 1, 1) },
    { ctl_clear, CTL_START_IF_NEEDED, COMMAND("clear", NULL, "empty the cache", clear_options) },
    { ctl_warm, CTL_START_IF_NEEDED,
      COMMAND("warm", NULL, "redo the requests that another build of spvd stored", json_option) },
    { ctl_export, CTL_START_IF_NEEDED,
      COMMAND("export", "FILE",
              "save the stored requests for another machine; - is standard output", export_options,
              1, 1) },
    { ctl_import, CTL_START_IF_NEEDED,
      COMMAND("import", "FILE", "warm the cache with exported requests; - is standard input",
              json_option, 1, 1) },
    { ctl_doctor, CTL_NO_DAEMON,
      COMMAND("doctor", "[PID]", "say why programs, or that running one, are not checked", NULL, 0,
              1) },
};

static const char *word_of(const struct command *command)
{
    return command->line.name + strlen(PREFIX);
}

static int run_command(const struct command *command, int argc, char **argv)
{
    struct ctl ctl = { .request = *SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT),
                       .connection = SPVD_CONNECTION_INIT };
    /* The options of run count through the variables that they set. */
    struct settings unused;
    void *target = command->line.sets_variables ? (void *)&unused : &ctl;
    ctl.operands = spvd_command_parse(&command->line, argc, argv, target);

    struct spvd_error error;
    int status = EXIT_SUCCESS;
    /* What programs have used is in the cache, and outlives the daemon. */
    const enum ctl_start start = ctl.by_program ? CTL_START_IF_NEEDED : command->daemon;
    if (start != CTL_NO_DAEMON)
        status = ctl_hold_daemon(start, HOLD_TIMEOUT_MS, &ctl.connection);
    if (ctl.connection.fd >= 0 &&
        spvd_client_create(SPVD_CLIENT_OPTIONS(.timeout_ms = CTL_CALL_TIMEOUT_MS), &ctl.client,
                           &error) < 0)
        status = spvd_complain("%s", error.message);
    if (status == EXIT_SUCCESS)
        status = command->run(&ctl);
    spvd_client_destroy(ctl.client);
    spvd_connection_close(&ctl.connection);
    spvd_buffer_free(&ctl.bindings);
    return status;
}

static int dispatch(int argc, char **argv)
{
    const char *word = argv[1];
    if (argc < 2)
        return SPVD_WRONG_CALL("a command is missing; spvctl --help lists them");
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        if (strcmp(word, word_of(&commands[i])) == 0)
            return run_command(&commands[i], argc - 1, argv + 1);
    if (strcmp(word, "--version") == 0) {
        puts("spvctl " SPVD_VERSION);
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcmp(word, "help") != 0)
        return SPVD_WRONG_CALL("'%s' is not a command; spvctl --help lists them", word);
    puts("Usage: spvctl COMMAND [ARGUMENT...]\n");
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        printf("  %-11s %s\n", word_of(&commands[i]), commands[i].line.summary);
    puts("\nspvctl COMMAND --help says more. SPVD_SOCKET names the daemon's socket.");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    spvd_reserve_standard_streams();
    json_object_seed(0);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return spvd_complain("cannot write to standard output: %s", strerror(errno));
    return status;
}
