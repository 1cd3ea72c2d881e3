/* Commands about the daemon and its cache as a whole. */
#include <poll.h>
#include <stdlib.h>

#include "client/ctl/ctl.h"
#include "common/clock.h"

#define STOP_TIMEOUT_MS 60000

int ctl_stats(int argc, char **argv)
{
    bool json = false;
    struct spvd_connection connection;
    int exit_status = ctl_simple_arguments(argc, argv, 0, &json);
    if (exit_status == EXIT_SUCCESS)
        exit_status = ctl_hold_daemon(CTL_MUST_BE_RUNNING, CTL_HOLD_TIMEOUT_MS, &connection);
    if (exit_status != EXIT_SUCCESS)
        return exit_status;
    json_t *stats = ctl_ask(&connection, SPVD_MESSAGE_STATS, NULL);
    spvd_connection_close(&connection);
    if (!stats)
        return EXIT_FAILURE;
    if (json)
        ctl_print_json(json_incref(stats));
    else
        ctl_print_members(stats);
    json_decref(stats);
    return EXIT_SUCCESS;
}

int ctl_stop(int argc, char **argv)
{
    int exit_status = ctl_simple_arguments(argc, argv, 0, NULL);
    if (exit_status != EXIT_SUCCESS)
        return exit_status;
    const uint64_t deadline_ms = spvd_now_ms() + STOP_TIMEOUT_MS;
    struct sockaddr_un address;
    struct spvd_connection connection = SPVD_CONNECTION_INIT;
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int status = spvd_socket_address(NULL, &address, &error);
    if (status == SPVD_OK)
        status = spvd_connection_open(&connection, &address, deadline_ms, &error);
    if (status == SPVD_OK)
        status = ctl_call(&connection, (struct spvd_message){ .type = SPVD_MESSAGE_STOP }, &reply,
                          &error);
    /* This connection closes when the process ends. */
    if (status == SPVD_OK && spvd_socket_wait(connection.fd, POLLIN, deadline_ms) < 0)
        status =
            SPVD_FAIL(&error, SPVD_ERROR_TIMEOUT, "process %d is still stopping", connection.pid);
    spvd_received_free(&reply);
    spvd_connection_close(&connection);
    if (status < 0)
        ctl_fail("%s", error.message);
    return status == SPVD_OK || status == SPVD_ERROR_NO_DAEMON ? EXIT_SUCCESS : EXIT_FAILURE;
}
