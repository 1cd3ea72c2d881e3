/* What spvctl's commands share. Functions that return an exit status have already said why. */
#ifndef SPVD_CLIENT_CTL_CTL_H
#define SPVD_CLIENT_CTL_CTL_H

#include <getopt.h>
#include <jansson.h>

#include "client/lib/connection.h"
#include "common/error.h"

/* The commands. argv[0] is the command's name; each returns the exit status. */
int ctl_instrument(int argc, char **argv);
int ctl_reflect(int argc, char **argv);
int ctl_run(int argc, char **argv);
int ctl_sites(int argc, char **argv);
int ctl_stats(int argc, char **argv);
int ctl_stop(int argc, char **argv);
int ctl_ls(int argc, char **argv);
int ctl_show(int argc, char **argv);
int ctl_verify(int argc, char **argv);
int ctl_clear(int argc, char **argv);
int ctl_warm(int argc, char **argv);
int ctl_export(int argc, char **argv);
int ctl_import(int argc, char **argv);
int ctl_doctor(int argc, char **argv);

/* ---- main.c ---- */

/* One printable line on standard error. Returns EXIT_FAILURE. */
int ctl_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same, followed by the command's usage. Returns SPVD_EXIT_USAGE. */
int ctl_wrong_call(const char *format, ...) PRINTF_LIKE(1, 2);

/* getopt_long(), except that it ends the program after --help or a wrong option. */
int ctl_next_option(int argc, char **argv, const char *letters, const struct option *options);
/* For a command with that many operands and no option but --json. json is NULL to forbid that too.
 * The operands start at argv[optind]. */
int ctl_simple_arguments(int argc, char **argv, int operands, bool *json);

/* A JSON string of any bytes, made printable. */
json_t *ctl_json_text(const char *text);
/* Prints it as one line, and releases it. */
void ctl_print_json(json_t *value);
/* Prints an object for people, a member a line. */
void ctl_print_members(json_t *object);

/* ---- run_environment.c ---- */

/* Reads the options of `run` into the environment and into the layer's settings, and makes the
 * Vulkan loader find the layer. Returns an exit status. The program starts at argv[optind]. */
int ctl_run_environment(int argc, char **argv);

/* ---- daemon.c ---- */

enum ctl_start { CTL_MUST_BE_RUNNING, CTL_START_IF_NEEDED };
#define CTL_HOLD_TIMEOUT_MS 30000

/* Connects to the daemon, and returns an exit status. A daemon that this starts exits when idle,
 * and is not idle until the connection is closed, with spvd_connection_close(). If SPVD_CACHE names
 * another cache than the daemon's, it says so, and under CTL_START_IF_NEEDED ends the program. */
int ctl_hold_daemon(enum ctl_start start, uint32_t timeout_ms, struct spvd_connection *out);
/* The spvd beside this program, else the bare name for a search of PATH. The caller frees it. */
char *ctl_daemon_program(void);

/* A connection that keeps the daemon, and a client of it. */
struct ctl_service {
    struct spvd_connection connection;
    struct spvd_client *client;
};
/* Starts the daemon if needed. Returns an exit status; close it either way. */
int ctl_service_open(struct ctl_service *service);
void ctl_service_close(struct ctl_service *service);

/* spvd_connection_call(), with a deadline that suits a person's command. */
int ctl_call(struct spvd_connection *connection, struct spvd_message request,
             struct spvd_received *reply, struct spvd_error *error);
/* Refuses the cache itself as a file to write. path may be NULL. Returns an exit status. */
int ctl_check_output(struct spvd_connection *connection, const char *path);
/* The JSON that answers a request, or NULL after saying why. cursor may be NULL. */
json_t *ctl_ask(struct spvd_connection *connection, uint32_t type, uint64_t *cursor);

#endif
