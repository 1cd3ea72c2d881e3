#include "client/ctl/run_symbols.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/ctl/run_debug_info.h"
#include "client/run/settings.h"
#include "client/run/symbol_socket.h"

static void answer_one(int connection, struct debug_file **files)
{
    char question[SYMBOL_PACKET_SIZE], *path;
    symbol_socket_limit_waits(connection);
    const ssize_t size = TEMP_FAILURE_RETRY(recv(connection, question, sizeof(question) - 1, 0));
    question[size > 0 ? size : 0] = '\0';
    const uint64_t address = strtoull(question, &path, 16);
    if (*path != ' ')
        return;
    struct spvd_buffer answer = { 0 };
    debug_info_describe(files, path + 1, address, &answer);
    if (!answer.failed)
        send(connection, answer.data, answer.size, MSG_NOSIGNAL);
    spvd_buffer_free(&answer);
}

static void *serve(void *user)
{
    const struct run_symbols *symbols = user;
    struct debug_file *files = NULL;
    for (int connection; (connection = (int)TEMP_FAILURE_RETRY(
                              accept4(symbols->listener, NULL, NULL, SOCK_CLOEXEC))) >= 0;) {
        answer_one(connection, &files);
        close(connection);
    }
    debug_info_close(files);
    return NULL;
}

void run_symbols_listen(struct run_symbols *symbols, const char *folder)
{
    *symbols =
        (struct run_symbols){ .listener =
                                  settings.shows_stacks ? symbol_socket_listen(folder) : -1 };
}

void run_symbols_serve(struct run_symbols *symbols)
{
    if (symbols->listener < 0)
        return;
    /* libdw would download debug info while the program waits. */
    unsetenv("DEBUGINFOD_URLS");
    symbols->has_thread = pthread_create(&symbols->thread, NULL, serve, symbols) == 0;
    if (!symbols->has_thread)
        shutdown(symbols->listener, SHUT_RDWR);
}

void run_symbols_finish(struct run_symbols *symbols, const char *folder)
{
    if (symbols->listener < 0)
        return;
    shutdown(symbols->listener, SHUT_RDWR);
    if (symbols->has_thread)
        pthread_join(symbols->thread, NULL);
    close(symbols->listener);
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/" SYMBOL_SOCKET_FILE, folder);
    unlink(path);
}
