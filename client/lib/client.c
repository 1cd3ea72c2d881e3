#include "client/lib/client.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/lib/result.h"
#include "client/lib/session.h"
#include "common/clock.h"
#include "common/error.h"
#include "common/sized.h"
#include "common/text.h"
#include "ipc/request.h"

#define DEFAULT_TIMEOUT_MS 60000
#define NO_WAIT_TIMEOUT_MS 250u
#define MAX_FRESH_CONNECTIONS 3
/* The validator may hold a reply back for this share of the time that a call has left. */
#define PATIENCE_SHARE 4
/* The structs as version 0.1.0 had them. */
#define RELEASED_REQUEST_SIZE (offsetof(struct spvd_request, array_limit) + sizeof(uint32_t))
#define RELEASED_OPTIONS_SIZE (offsetof(struct spvd_client_options, socket_path) + sizeof(char *))

/* A page that the kernel clears in a forked child. The child so starts a session of its own, with
 * no system call to notice the fork, and never meets a lock that a vanished thread holds. The
 * parent's descriptors are left open there, as the child may have reused their numbers. */
struct process_page {
    _Atomic(struct spvd_session *) session;
};

struct spvd_client {
    struct sockaddr_un address;
    uint32_t timeout_ms;
    struct process_page *page;
    _Atomic(struct spvd_session *) newest_session; /* leak checkers do not look into the page */
};

static int map_process_page(struct spvd_client *client, struct spvd_error *error)
{
    void *page = mmap(NULL, sizeof(struct process_page), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    client->page = page;
    if (madvise(page, sizeof(struct process_page), MADV_WIPEONFORK) < 0)
        return SPVD_FAIL(error, SPVD_ERROR_UNSUPPORTED, "libspvd needs Linux 4.14 or later");
    return SPVD_OK;
}

static int create_client(const struct spvd_client_options *given, struct spvd_client **out,
                         struct spvd_error *error)
{
    if (!out)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "out is NULL");
    struct spvd_client_options options = { 0 };
    int status =
        given ? spvd_read_sized(given, RELEASED_OPTIONS_SIZE, &options, sizeof(options), error)
              : SPVD_OK;
    if (status < 0)
        return status;
    struct spvd_client *client = calloc(1, sizeof(*client));
    if (!client)
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");

    client->timeout_ms = options.timeout_ms ? options.timeout_ms : DEFAULT_TIMEOUT_MS;
    status = spvd_socket_address(options.socket_path, &client->address, error);
    if (status == SPVD_OK)
        status = map_process_page(client, error);
    if (status < 0)
        spvd_client_destroy(client);
    else
        *out = client;
    return status;
}

int spvd_client_create(const struct spvd_client_options *options, struct spvd_client **out,
                       struct spvd_error *error)
{
    int saved_errno = errno;
    int status = create_client(options, out, error);
    errno = saved_errno;
    return status;
}

void spvd_client_destroy(struct spvd_client *client)
{
    int saved_errno = errno;
    if (client && client->page) {
        spvd_session_destroy(atomic_load(&client->page->session));
        munmap(client->page, sizeof(*client->page));
    }
    free(client);
    errno = saved_errno;
}

static struct spvd_session *session_of(struct spvd_client *client)
{
    struct spvd_session *session = atomic_load(&client->page->session);
    if (session)
        return session;
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    struct spvd_session *fresh = spvd_session_create(atomic_load(&client->newest_session));
    if (!atomic_compare_exchange_strong(&client->page->session, &session, fresh))
        spvd_session_destroy(fresh);
    else if ((session = fresh))
        atomic_store(&client->newest_session, fresh);
    pthread_setcancelstate(cancellation, NULL);
    return session;
}

struct call {
    struct spvd_session *session;
    struct spvd_message message;
    struct spvd_hash digest;
    uint32_t timeout_ms;
    uint64_t deadline_ms;
    bool waits;
    bool daemon_has_it; /* whether or not it has said so */
};

static int exchange(struct call *call, struct spvd_connection *connection, struct spvd_result **out,
                    struct spvd_error *error)
{
    spvd_session_report_hits(call->session, connection);
    if (connection->fd < 0)
        return SPVD_FAIL(error, SPVD_ERROR_CONNECTION, "the daemon has stopped reading");

    const uint64_t left_ms = call->deadline_ms - MIN(spvd_now_ms(), call->deadline_ms);
    struct spvd_message message = call->message;
    message.patience_ms = (uint32_t)MAX(left_ms / PATIENCE_SHARE, 1);
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    int status = spvd_connection_call(connection, message, &reply, call->deadline_ms, error);
    call->daemon_has_it |= status == SPVD_ERROR_TIMEOUT && connection->was_sent;
    struct spvd_hash key = spvd_request_key(connection->identity, call->digest), echoed;
    if (status == SPVD_OK &&
        !(spvd_hash_read(reply.message.key, &echoed) && spvd_hash_equal(&echoed, &key)))
        status = SPVD_FAIL(error, SPVD_ERROR_CONNECTION, "the daemon answered another request");
    if (status == SPVD_OK)
        status = spvd_result_create(&key, reply.message.body,
                                    reply.message.flags & (SPVD_RESULT_CACHED | SPVD_RESULT_JOINED),
                                    out, error);
    if (status == SPVD_OK && reply.fd >= 0)
        spvd_session_adopt_map(call->session, reply.fd);
    spvd_received_free(&reply);
    return status;
}

/* Asking twice is harmless, so a connection that breaks is replaced: an idle one may be to a daemon
 * long gone, and a fresh one may have met a daemon on its way out. */
static int ask_daemon(const struct spvd_client *client, struct call *call, struct spvd_result **out,
                      struct spvd_error *error)
{
    for (unsigned fresh = 0;;) {
        struct spvd_connection connection;
        int status = SPVD_OK;
        bool reused = spvd_session_take_connection(call->session, &connection);
        if (!reused) {
            fresh++;
            status = spvd_session_connect(call->session, &client->address, call->deadline_ms,
                                          &connection, error);
        }
        if (status == SPVD_OK)
            status = exchange(call, &connection, out, error);
        bool broke = connection.fd < 0 &&
                     (status == SPVD_ERROR_CONNECTION || (reused && status == SPVD_ERROR_LIMIT));
        spvd_session_return_connection(call->session, &connection);
        if (!broke || fresh == MAX_FRESH_CONNECTIONS)
            return status;
    }
}

static int ask_unless_hung(const struct spvd_client *client, struct call *call,
                           struct spvd_result **out, struct spvd_error *error)
{
    struct spvd_session *session = call->session;
    struct spvd_backoff *backoff = spvd_session_backoff(session, call->waits);
    const bool is_held_back =
        spvd_backoff_holds(backoff, &client->address, call->waits ? call->timeout_ms : 0);
    if (is_held_back) {
        spvd_error_format(error, "the daemon has stopped answering");
    } else {
        const int status = ask_daemon(client, call, out, error);
        if (status != SPVD_ERROR_TIMEOUT) {
            spvd_session_was_answered(session);
            return status;
        }
        spvd_backoff_begin(backoff, &client->address);
    }
    struct spvd_result *hot = call->message.flags & SPVD_ASK_RESTORE
                                  ? NULL
                                  : spvd_session_find(session, call->digest, SPVD_LEASE_WAIVED);
    if (hot) {
        *out = hot;
        return SPVD_OK;
    }
    const bool is_queued =
        call->daemon_has_it || spvd_session_hand_over(session, &client->address, call->message);
    /* A result that takes longer to fetch than the deadline allows would be pending for ever. */
    const bool fetch_was_late = call->message.flags & SPVD_ASK_AGAIN && !is_held_back;
    if (is_queued && !call->waits && !fetch_was_late)
        return SPVD_FAIL(error, SPVD_ERROR_PENDING, "its job is queued");
    return SPVD_ERROR_TIMEOUT;
}

/* Remembers whether the request is pending, and sees to it that its tag comes back. */
static int follow_up(const struct spvd_client *client, const struct call *call, int status,
                     uint64_t tag, struct spvd_error *error)
{
    const bool is_pending = status == SPVD_ERROR_PENDING;
    if (is_pending != !!(call->message.flags & SPVD_ASK_AGAIN))
        spvd_session_set_pending(call->session, call->digest, is_pending);
    if (!is_pending || tag == 0)
        return status;
    struct spvd_notices *notices;
    status = spvd_session_notices(call->session, &notices, error);
    if (status == SPVD_OK)
        status = spvd_notices_watch(notices, &client->address, call->digest, tag, error);
    return status < 0 ? status : SPVD_ERROR_PENDING;
}

/* The message has the parameters and the code. */
static int answer(struct spvd_client *client, const struct spvd_request *request,
                  struct spvd_message message, struct spvd_result **out, struct spvd_error *error)
{
    struct spvd_session *session = session_of(client);
    if (!session)
        return SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    const struct spvd_hash digest = spvd_request_digest(message.parameters, message.body);
    struct spvd_result *hot = message.flags & SPVD_ASK_RESTORE
                                  ? NULL
                                  : spvd_session_find(session, digest, SPVD_LEASE_NEEDED);
    if (hot) {
        *out = hot;
        return SPVD_OK;
    }

    const bool waits = message.type == SPVD_MESSAGE_INSTRUMENT;
    const bool was_pending = spvd_session_is_pending(session, digest);
    const uint32_t usual_ms =
        waits ? client->timeout_ms : MIN(client->timeout_ms, NO_WAIT_TIMEOUT_MS);
    const uint32_t timeout_ms = request->timeout_ms ? request->timeout_ms : usual_ms;
    message.map = spvd_session_map_id(session);
    message.flags |= was_pending ? SPVD_ASK_AGAIN : 0;
    struct call call = { .session = session,
                         .message = message,
                         .digest = digest,
                         .timeout_ms = timeout_ms,
                         .deadline_ms = spvd_now_ms() + timeout_ms,
                         .waits = waits,
                         .daemon_has_it = was_pending };
    /* A thread cancelled in poll() would take its connection and its memory with it. */
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    int status = ask_unless_hung(client, &call, out, error);
    status = follow_up(client, &call, status, request->tag, error);
    pthread_setcancelstate(cancellation, NULL);
    return status;
}

/* An empty list is far more often an unset variable than a wish, and would check nothing. */
static int settle_passes(struct spvd_request *request, struct spvd_error *error)
{
    const bool is_empty = request->passes && spvd_list_is_empty(request->passes);
    if (is_empty && !(request->flags & (SPVD_REQUEST_NO_PASSES | SPVD_REQUEST_DISASSEMBLE)))
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "the list of passes is empty");
    if (request->flags & SPVD_REQUEST_NO_PASSES)
        request->passes = "";
    request->flags &= ~(uint32_t)SPVD_REQUEST_NO_PASSES;
    return SPVD_OK;
}

/* The message has what the request does not say. */
static int instrument(struct spvd_client *client, const struct spvd_request *request,
                      struct spvd_message message, struct spvd_result **out,
                      struct spvd_error *error)
{
    if (!client || !request || !out)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "client, request or out is NULL");
    struct spvd_request known;
    int status = spvd_read_sized(request, RELEASED_REQUEST_SIZE, &known, sizeof(known), error);
    if (status == SPVD_OK)
        status = settle_passes(&known, error);
    if (status < 0)
        return status;
    if (!known.code && known.code_size > 0)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "code is NULL");
    if (known.code_size > SPVD_MAX_CODE_SIZE)
        return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the module has %zu bytes; the limit is %zu MiB",
                         known.code_size, SPVD_MAX_CODE_SIZE >> 20);

    message.type =
        known.flags & SPVD_REQUEST_NO_WAIT ? SPVD_MESSAGE_QUEUE : SPVD_MESSAGE_INSTRUMENT;
    known.flags &= ~(uint32_t)SPVD_REQUEST_NO_WAIT;

    int saved_errno = errno;
    struct spvd_buffer parameters = { 0 };
    status = spvd_parameters_encode(&known, &parameters, error);
    message.parameters = spvd_buffer_bytes(&parameters);
    message.body = (struct spvd_bytes){ known.code, known.code_size };
    if (status == SPVD_OK)
        status = answer(client, &known, message, out, error);
    spvd_buffer_free(&parameters);
    errno = saved_errno;
    return status;
}

int spvd_instrument(struct spvd_client *client, const struct spvd_request *request,
                    struct spvd_result **out, struct spvd_error *error)
{
    return instrument(client, request, (struct spvd_message){ 0 }, out, error);
}

int spvd_restore(struct spvd_client *client, const struct spvd_request *request,
                 const struct spvd_history *history, struct spvd_result **out,
                 struct spvd_error *error)
{
    const struct spvd_message message = { .flags = SPVD_ASK_RESTORE,
                                          .programs = history->programs,
                                          .used_us = history->used_us };
    return instrument(client, request, message, out, error);
}

/* Gives the client's descriptor or a status, or else with tag takes a finished one. */
static int use_notices(struct spvd_client *client, uint64_t *tag, struct spvd_error *error)
{
    if (!client)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "client is NULL");
    int saved_errno = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    struct spvd_session *session = session_of(client);
    struct spvd_notices *notices = NULL;
    const int status = session ? spvd_session_notices(session, &notices, error)
                               : SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
    if (notices && tag)
        *tag = spvd_notices_take(notices);
    pthread_setcancelstate(cancellation, NULL);
    errno = saved_errno;
    return notices ? spvd_notices_fd(notices) : status;
}

int spvd_client_fd(struct spvd_client *client, struct spvd_error *error)
{
    return use_notices(client, NULL, error);
}

uint64_t spvd_client_next_finished(struct spvd_client *client)
{
    uint64_t tag = 0;
    use_notices(client, &tag, NULL);
    return tag;
}
