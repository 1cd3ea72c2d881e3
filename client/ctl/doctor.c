/* spvctl doctor: why a program is not being checked. */
#include <unistd.h>

#include "client/ctl/ctl.h"
#include "client/ctl/doctor_checks.h"
#include "client/ctl/named_cache.h"
#include "client/ctl/settings_check.h"
#include "client/run/settings.h"
#include "common/clock.h"

#define PATIENCE_MS 5000

static void check_stats(struct doctor *doctor, const json_t *stats)
{
    if (strcmp(text_of(stats, "version"), SPVD_VERSION) != 0)
        doctor_say(doctor, FINDING_HINT,
                   "the daemon is version %s and spvctl is " SPVD_VERSION "; spvctl stop ends it",
                   text_of(stats, "version"));
    if (json_is_true(json_object_get(stats, "binary_replaced")))
        doctor_say(
            doctor, FINDING_HINT,
            "%s has been replaced since the daemon started; after spvctl stop, the new one runs",
            text_of(stats, "binary"));
    if (strcmp(text_of(stats, "store"), "ok") == 0)
        doctor_say(doctor, FINDING_OK, "the cache %s has %lld entries in %lld of %lld MiB",
                   text_of(stats, "cache"), number_of(stats, "entries"),
                   number_of(stats, "bytes") >> 20, number_of(stats, "max_size") >> 20);
    else
        doctor_say(doctor, FINDING_PROBLEM, "results are not stored in %s: %s",
                   text_of(stats, "cache"), text_of(stats, "store"));
    if (number_of(stats, "stale") > 0)
        doctor_say(doctor, FINDING_HINT,
                   "%lld entries are stale, as another build made them; spvctl warm redoes them",
                   number_of(stats, "stale"));
    if (number_of(stats, "set_aside") > 0)
        doctor_say(doctor, FINDING_HINT, "a ruined cache was set aside; you may delete %s.ruined-*",
                   text_of(stats, "cache"));
    if (number_of(stats, "errors") > 0 || number_of(stats, "worker_deaths") > 0)
        doctor_say(
            doctor, FINDING_HINT,
            "%lld requests have failed and %lld workers have died; the daemon's log (%s) says why",
            number_of(stats, "errors"), number_of(stats, "worker_deaths"), text_of(stats, "log"));
}

static void hint_at(void *doctor, const char *text)
{
    doctor_say(doctor, FINDING_HINT, "%s", text);
}

/* The daemon reads the passes' names, and then a worker refuses the probe. Nothing is stored. */
static void check_workers(struct doctor *doctor)
{
    static const char probe[] = SPVD_PROBE;
    const char *given = getenv("SPVD_PASSES");
    char *passes = given && *given ? passes_for_daemon(given, false) : NULL;
    const struct spvd_request *request = SPVD_REQUEST(.code = probe, .code_size = strlen(probe),
                                                      .passes = passes, .timeout_ms = PATIENCE_MS);
    struct spvd_client *client = NULL;
    struct spvd_result *result = NULL;
    struct spvd_error error = { "it accepts what is no module" };
    int status = spvd_client_create(NULL, &client, &error);
    if (status == SPVD_OK)
        status = spvd_instrument(client, request, &result, &error);
    if (status == SPVD_ERROR_MODULE)
        doctor_say(doctor, FINDING_OK, "its workers answer");
    else
        doctor_say(doctor, FINDING_PROBLEM, "%s: %s",
                   status == SPVD_ERROR_ARGUMENT ? "SPVD_PASSES" : "its workers", error.message);
    spvd_result_free(result);
    spvd_client_destroy(client);
    free(passes);
}

static void check_daemon(struct doctor *doctor, bool may_start)
{
    struct sockaddr_un address;
    struct spvd_connection connection = SPVD_CONNECTION_INIT;
    struct spvd_error error;
    int status = spvd_socket_address(NULL, &address, &error);
    if (status == SPVD_OK)
        status = spvd_connection_open(&connection, &address, spvd_now_ms() + PATIENCE_MS, &error);
    if (status == SPVD_ERROR_NO_DAEMON && may_start) {
        doctor_say(doctor, FINDING_HINT, "%s: spvctl run starts one, but SPVD_ENABLE=1 does not",
                   error.message);
        if (ctl_hold_daemon(CTL_START_IF_NEEDED, PATIENCE_MS, &connection) == EXIT_SUCCESS)
            status = SPVD_OK;
        else
            spvd_error_format(&error, "the daemon does not start");
    }
    if (status < 0) {
        doctor_say(doctor, FINDING_PROBLEM, "%s", error.message);
        return;
    }
    json_t *stats = ctl_ask(&connection, SPVD_MESSAGE_STATS, NULL);
    if (stats)
        doctor_say(doctor, FINDING_OK, "the daemon answers on %s, as process %lld",
                   address.sun_path, number_of(stats, "pid"));
    if (ctl_check_named_cache(&connection, spvd_now_ms() + PATIENCE_MS, &error) < 0)
        doctor_say(doctor, FINDING_PROBLEM, "%s", error.message);
    ctl_check_settings(&connection, spvd_now_ms() + PATIENCE_MS, hint_at, doctor);
    if (stats)
        check_stats(doctor, stats);
    else
        doctor_say(doctor, FINDING_PROBLEM, "the daemon on %s does not give its counters",
                   address.sun_path);
    json_decref(stats);
    check_workers(doctor);
    spvd_connection_close(&connection);
}

int ctl_doctor(struct ctl *ctl)
{
    uint32_t pid = 0;
    const char *rest = ctl->operands[0] ? spvd_read_count(ctl->operands[0], &pid) : "";
    if (!rest || *rest || (ctl->operands[0] && (pid == 0 || pid > INT32_MAX)))
        return SPVD_WRONG_CALL("the one argument is the number of a running process");

    struct doctor doctor = { 0 };
    check_daemon(&doctor, pid == 0);
    if (pid > 0) {
        doctor_check_process(&doctor, (pid_t)pid);
    } else {
        doctor_check_variables(&doctor, environ);
        doctor_check_vulkan(&doctor);
    }
    if (doctor.problems == 0 && pid == 0)
        puts("\nAll is well here. For a program that is running: spvctl doctor PID");
    return doctor.problems > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
