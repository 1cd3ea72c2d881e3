/* export: the stored requests, for another machine. */
#include <stdlib.h>
#include <unistd.h>

#include "client/ctl/archive.h"
#include "client/ctl/entries.h"
#include "ipc/request.h"

struct export
{
    struct spvd_connection *connection;
    const struct spvd_program *program; /* whose share it is, or NULL */
    struct spvd_new_file file;
    json_t *seen; /* each request's digest, with the programs that were written for it */
    uint64_t count;
};

/* Several builds may each hold an entry for one request. */
static bool is_news(json_t *seen, struct ctl_archived request)
{
    const struct spvd_hash digest = spvd_request_digest(request.parameters, request.module);
    const struct spvd_hash_text name = spvd_hash_hex(&digest);
    const bool is_first = !json_object_get(seen, name.text);
    if (is_first)
        json_object_set_new(seen, name.text, json_object());
    json_t *written = json_object_get(seen, name.text);
    const size_t before = json_object_size(written);
    for (struct spvd_program program; spvd_programs_next(&request.programs, &program);)
        json_object_set(written, program.name, json_true());
    return is_first || json_object_size(written) > before;
}

/* One program's share does not tell which others the user has. */
static int export_entry(struct export *export, const json_t *entry)
{
    struct spvd_buffer programs = { 0 };
    if (export->program)
        spvd_programs_add(&programs, export->program->name);
    else
        ctl_entry_programs(entry, &programs);
    const struct spvd_message fetch = { .type = SPVD_MESSAGE_FETCH };
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_error error;
    const int status = ctl_entry_call(export->connection, fetch, entry, &reply, &error);
    const struct ctl_archived request = { reply.message.parameters, reply.message.body,
                                          spvd_buffer_bytes(&programs) };
    if (status == SPVD_OK && is_news(export->seen, request)) {
        ctl_archive_add(&export->file, request);
        export->count++;
    }
    spvd_received_free(&reply);
    spvd_buffer_free(&programs);
    const bool was_evicted = status == SPVD_ERROR_ARGUMENT;
    return status < 0 && !was_evicted
               ? spvd_complain("%s is left out: %s", ctl_entry_key(entry), error.message)
               : EXIT_SUCCESS;
}

/* path is NULL for standard output. */
static int export_entries(struct export *export, const json_t *entries, const char *path)
{
    const struct spvd_connection *connection = export->connection;
    if (path)
        spvd_new_file_begin(&export->file, path, SPVD_MODE_PRIVATE);
    else
        spvd_new_file_begin_stdout(&export->file);
    ctl_archive_begin(&export->file);
    int exit_status = EXIT_SUCCESS;
    for (size_t i = json_array_size(entries);
         i-- > 0 && !export->file.status && connection->fd >= 0;)
        if (export_entry(export, json_array_get(entries, i)) != EXIT_SUCCESS)
            exit_status = EXIT_FAILURE;
    /* A stream cannot be taken back, but without its end no import takes it for whole. */
    if (connection->fd >= 0)
        ctl_archive_end(&export->file, export->count);
    const int r = spvd_new_file_finish(&export->file, connection->fd >= 0);
    if (r < 0)
        return spvd_complain("cannot write %s: %s", path ? path : "to standard output",
                             strerror(-r));
    if (connection->fd >= 0)
        fprintf(stderr, "%llu requests exported\n", (unsigned long long)export->count);
    return exit_status;
}

int ctl_export(struct ctl *ctl)
{
    const char *path = strcmp(ctl->operands[0], "-") == 0 ? NULL : ctl->operands[0];
    if (!path && isatty(STDOUT_FILENO))
        return SPVD_WRONG_CALL("an export is not text; redirect standard output, or name a file");
    struct spvd_program program;
    if ((path && ctl_check_output(&ctl->connection, path) != EXIT_SUCCESS) ||
        (ctl->program && ctl_program_find(&ctl->connection, ctl->program, &program) < 0))
        return EXIT_FAILURE;
    struct export export = { &ctl->connection, ctl->program ? &program : NULL,
                             .seen = json_object() };
    json_t *entries = ctl->program ? ctl_entries_of(&ctl->connection, &program)
                                   : ctl_entries_list(&ctl->connection);
    const int exit_status = entries ? export_entries(&export, entries, path) : EXIT_FAILURE;
    json_decref(entries);
    json_decref(export.seen);
    return exit_status;
}
