#include "client/ctl/named_cache.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/error.h"
#include "common/files.h"

/* Empty if the daemon does not say. */
static int ask_for_path(struct spvd_connection *connection, uint64_t deadline_ms,
                        char out[PATH_MAX], struct spvd_error *error)
{
    const struct spvd_message hello = { .type = SPVD_MESSAGE_HELLO,
                                        .version = SPVD_PROTOCOL_VERSION };
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    const int status = spvd_connection_call(connection, hello, &reply, deadline_ms, error);
    *out = '\0';
    if (status == SPVD_OK && reply.message.text.size > 0)
        snprintf(out, PATH_MAX, "%.*s", (int)MIN(reply.message.text.size, PATH_MAX - 1),
                 (const char *)reply.message.text.data);
    spvd_received_free(&reply);
    return status;
}

int ctl_check_named_cache(struct spvd_connection *connection, uint64_t deadline_ms,
                          struct spvd_error *error)
{
    const char *given = getenv("SPVD_CACHE");
    if (!given || !*given)
        return SPVD_OK;
    char named[PATH_MAX], used[PATH_MAX];
    const int status = ask_for_path(connection, deadline_ms, used, error);
    if (!*used ||
        (spvd_path_expand_home(given, named, sizeof(named)) && spvd_paths_match(named, used)))
        return status;
    return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                     "SPVD_CACHE is %s, but the running daemon has the cache %s; set SPVD_SOCKET "
                     "too for a daemon of its own, or run spvctl stop",
                     given, used);
}

bool ctl_names_cache(struct spvd_connection *connection, uint64_t deadline_ms, const char *path)
{
    char used[PATH_MAX];
    ask_for_path(connection, deadline_ms, used, NULL);
    return *used && spvd_paths_match(path, used);
}
