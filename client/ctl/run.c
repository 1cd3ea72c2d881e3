/* spvctl run: starts a program under the layer, and keeps the daemon for as long as it lives. */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "client/ctl/ctl.h"
#include "client/ctl/run_environment.h"
#include "client/ctl/run_files.h"
#include "client/ctl/run_processes.h"
#include "client/run/report_file.h"
#include "client/run/settings.h"

/* Only the daemon knows the passes. It is asked with a valid module, whose result it keeps, so that
 * asking again is no job. */
static int check_passes(void)
{
    /* clang-format off */
    static const uint32_t empty_shader[] = {
        SpvMagicNumber, 0x10000, 0, 5, 0,
        2 << 16 | SpvOpCapability, SpvCapabilityShader,
        3 << 16 | SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450,
        4 << 16 | SpvOpEntryPoint, SpvExecutionModelVertex, 1, 'm',
        2 << 16 | SpvOpTypeVoid, 2,
        3 << 16 | SpvOpTypeFunction, 3, 2,
        5 << 16 | SpvOpFunction, 2, 1, 0, 3,
        2 << 16 | SpvOpLabel, 4,
        1 << 16 | SpvOpReturn,
        1 << 16 | SpvOpFunctionEnd,
    };
    /* clang-format on */
    const struct spvd_request *request =
        SPVD_REQUEST(.code = empty_shader, .code_size = sizeof(empty_shader),
                     .passes = settings.passes, .timeout_ms = settings.timeout_ms);
    struct spvd_client *client = NULL;
    struct spvd_result *result = NULL;
    struct spvd_error error;
    bool wrong = spvd_client_create(NULL, &client, NULL) == SPVD_OK &&
                 spvd_instrument(client, request, &result, &error) == SPVD_ERROR_ARGUMENT;
    spvd_result_free(result);
    spvd_client_destroy(client);
    return wrong ? SPVD_WRONG_CALL("%s", error.message) : EXIT_SUCCESS;
}

static int run_and_judge(char **arguments, pid_t daemon)
{
    struct run_files files;
    struct run_processes processes;
    int status = run_files_open(&files);
    if (status == EXIT_SUCCESS)
        status = run_processes_start(&processes, arguments, daemon);
    if (status != EXIT_SUCCESS)
        return status;
    run_files_empty(&files);

    struct run_outcome outcome;
    status = run_processes_finish(&processes, &outcome);
    if (outcome.processes == 0)
        spvd_complain("nothing was checked: %s made no Vulkan instance with the layer", *arguments);
    if (report_file_error())
        outcome.total.report_error = (uint32_t)report_file_error();
    return gate_exit_status(&outcome, status);
}

int ctl_run(struct ctl *ctl)
{
    int status = ctl_run_environment();
    if (status != EXIT_SUCCESS)
        return status;
    /* Without a daemon the program still runs, and its summary says what that cost. */
    if (ctl_hold_daemon(CTL_START_IF_NEEDED, settings.timeout_ms, &ctl->connection) ==
            EXIT_SUCCESS &&
        getenv("SPVD_PASSES"))
        status = check_passes();
    if (status == EXIT_SUCCESS)
        status = run_and_judge(ctl->operands, ctl->connection.pid);
    return status;
}
