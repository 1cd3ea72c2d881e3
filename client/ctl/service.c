/* Commands about the daemon and its cache as a whole. */
#include <poll.h>
#include <stdlib.h>

#include "client/ctl/ctl.h"
#include "common/clock.h"

#define STOP_TIMEOUT_MS 60000

static void print_share(const json_t *share)
{
    struct spvd_error line;
    spvd_error_format(
        &line, "%8lld %11lld %10lld %8lld %7.1f%%  %s", number_of(share, "entries"),
        number_of(share, "bytes"), number_of(share, "hits"), number_of(share, "misses"),
        100 * json_number_value(json_object_get(share, "hit_rate")), text_of(share, "program"));
    puts(line.message);
}

static int print_programs(struct ctl *ctl)
{
    json_t *shares = ctl_ask(&ctl->connection, SPVD_MESSAGE_PROGRAMS, NULL);
    if (!shares)
        return EXIT_FAILURE;
    if (!ctl->json)
        printf("%8s %11s %10s %8s %8s  %s\n", "ENTRIES", "BYTES", "HITS", "MISSES", "HIT RATE",
               "PROGRAM");
    for (size_t i = 0; i < json_array_size(shares); i++) {
        if (ctl->json)
            ctl_print_json(json_incref(json_array_get(shares, i)));
        else
            print_share(json_array_get(shares, i));
    }
    json_decref(shares);
    return EXIT_SUCCESS;
}

int ctl_stats(struct ctl *ctl)
{
    if (ctl->by_program)
        return print_programs(ctl);
    json_t *stats = ctl_ask(&ctl->connection, SPVD_MESSAGE_STATS, NULL);
    if (!stats)
        return EXIT_FAILURE;
    if (ctl->json)
        ctl_print_json(json_incref(stats));
    else
        ctl_print_members(stats);
    json_decref(stats);
    return EXIT_SUCCESS;
}

int ctl_stop(struct ctl *ctl)
{
    const uint64_t deadline_ms = spvd_now_ms() + STOP_TIMEOUT_MS;
    struct sockaddr_un address;
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    int status = spvd_socket_address(NULL, &address, &error);
    if (status == SPVD_OK)
        status = spvd_connection_open(&ctl->connection, &address, deadline_ms, &error);
    if (status == SPVD_OK)
        status = ctl_call(&ctl->connection, (struct spvd_message){ .type = SPVD_MESSAGE_STOP },
                          &reply, &error);
    /* This connection closes when the process ends. */
    if (status == SPVD_OK && spvd_socket_wait(ctl->connection.fd, POLLIN, deadline_ms) < 0)
        status = SPVD_FAIL(&error, SPVD_ERROR_TIMEOUT, "the daemon on %s is still stopping",
                           address.sun_path);
    spvd_received_free(&reply);
    if (status < 0)
        spvd_complain("%s", error.message);
    return status == SPVD_OK || status == SPVD_ERROR_NO_DAEMON ? EXIT_SUCCESS : EXIT_FAILURE;
}
