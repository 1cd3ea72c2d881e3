/* spvctl's commands. Each returns an exit status, and has said why. */
#ifndef SPVD_CLIENT_CTL_CTL_H
#define SPVD_CLIENT_CTL_CTL_H

#include "client/ctl/daemon.h"

/* What a command is given. */
struct ctl {
    char **operands; /* up to a NULL */
    bool json;
    bool by_program;
    const char *program;                /* or NULL */
    const char *output, *module_output; /* or NULL */
    bool disassemble;
    const char *format, *source_folder; /* or NULL */
    struct spvd_request request;        /* without code */
    struct spvd_buffer bindings;        /* that request points to */
    /* For a command that needs the daemon: a connection that keeps it, and a client of it. */
    struct spvd_connection connection;
    struct spvd_client *client;
};

typedef int ctl_command(struct ctl *ctl);

ctl_command ctl_run;                           /* run.c */
ctl_command ctl_report;                        /* report/command.c */
ctl_command ctl_instrument;                    /* instrument.c */
ctl_command ctl_reflect, ctl_sites;            /* inspect.c */
ctl_command ctl_stats, ctl_stop;               /* service.c */
ctl_command ctl_ls;                            /* ls.c */
ctl_command ctl_verify, ctl_forget, ctl_clear; /* removal.c */
ctl_command ctl_show;                          /* show.c */
ctl_command ctl_export;                        /* export.c */
ctl_command ctl_warm, ctl_import;              /* replay.c */
ctl_command ctl_doctor;                        /* doctor.c */

#define CTL_AT(member) .offset = offsetof(struct ctl, member)

#endif
