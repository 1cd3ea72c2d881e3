#include "client/lib/session.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/lib/result.h"
#include "common/index.h"
#include "common/macros.h"
#include "common/memory_file.h"
#include "ipc/hit_table.h"
#include "ipc/hotmap.h"
#include "ipc/request.h"

#define MAX_IDLE_CONNECTIONS 8
/* A batch of hits goes out when it has this many keys, or is this old. Its arrival renews the
 * lease, well before that runs out. */
#define BATCH_TICKS (SPVD_HOTMAP_LEASE_TICKS / 2)
#define BATCH_KEYS SPVD_HIT_TABLE_ROWS
#define BATCH_SLOTS (2 * BATCH_KEYS)
/* Beyond this a request is counted each time that it is made. */
#define MAX_PENDING 65536

/* Counted, so that one thread can replace it while another copies from it. */
struct shared_map {
    struct spvd_hotmap map;
    atomic_uint references;
};

struct hit_batch {
    uint32_t count;
    uint32_t first_tick;
    uint16_t indices[BATCH_SLOTS]; /* a hash table of 1 + an index into the table's rows */
    struct spvd_hit_table *table;
    int file; /* that holds the table, or -1 */
    struct spvd_fd_identity file_identity;
};

struct spvd_session {
    pthread_mutex_t lock;
    struct shared_map *map;
    size_t idle_count;
    struct spvd_connection idle[MAX_IDLE_CONNECTIONS];
    struct hit_batch batch;
    struct index pending; /* of digests */
    size_t pending_count;
    /* These need no lock, or have their own. */
    struct spvd_program program;
    struct spvd_backoff backoffs[2];
    struct spvd_handovers handovers;
    struct spvd_notices *notices;
    const struct spvd_session *inherited;
};

static void release_map(struct shared_map *shared)
{
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1) {
        spvd_hotmap_close(&shared->map);
        free(shared);
    }
}

static void report_on_idle_connection(struct spvd_session *session)
{
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    struct spvd_connection connection;
    if (spvd_session_take_connection(session, &connection)) {
        spvd_session_report_hits(session, &connection);
        spvd_session_return_connection(session, &connection);
    }
    pthread_setcancelstate(cancellation, NULL);
}

/* The program may have closed it. */
static int file_of(const struct hit_batch *batch)
{
    return batch->file >= 0 && spvd_fd_is_still(batch->file, batch->file_identity) ? batch->file
                                                                                   : -1;
}

struct spvd_session *spvd_session_create(const struct spvd_session *inherited)
{
    struct spvd_session *session = calloc(1, sizeof(*session));
    if (!session)
        return NULL;
    pthread_mutex_init(&session->lock, NULL);
    for (size_t i = 0; i < ARRAY_LEN(session->backoffs); i++)
        spvd_backoff_init(&session->backoffs[i]);
    session->inherited = inherited;
    session->program = spvd_program_of(0);
    struct hit_batch *batch = &session->batch;
    batch->file = spvd_memory_file_create("spvd-hits", sizeof(*batch->table));
    batch->file_identity = spvd_fd_identify(batch->file);
    batch->table = spvd_hit_table_map(batch->file);
    if (batch->table)
        return session;
    spvd_session_destroy(session);
    return NULL;
}

void spvd_session_destroy(struct spvd_session *session)
{
    if (!session)
        return;
    report_on_idle_connection(session);
    for (size_t i = 0; i < session->idle_count; i++)
        spvd_connection_close(&session->idle[i]);
    release_map(session->map);
    spvd_hit_table_unmap(session->batch.table);
    if (file_of(&session->batch) >= 0)
        close(session->batch.file);
    tdestroy(session->pending.root, free);
    spvd_notices_destroy(session->notices);
    for (size_t i = 0; i < ARRAY_LEN(session->backoffs); i++)
        spvd_backoff_destroy(&session->backoffs[i]);
    pthread_mutex_destroy(&session->lock);
    free(session);
}

int spvd_session_connect(struct spvd_session *session, const struct sockaddr_un *address,
                         uint64_t deadline_ms, struct spvd_connection *out,
                         struct spvd_error *error)
{
    return spvd_connection_open_as(out, address, &session->program, file_of(&session->batch),
                                   deadline_ms, error);
}

bool spvd_session_take_connection(struct spvd_session *session, struct spvd_connection *out)
{
    pthread_mutex_lock(&session->lock);
    bool found = false;
    while (!found && session->idle_count > 0) {
        *out = session->idle[--session->idle_count];
        found = spvd_connection_is_open(out);
    }
    pthread_mutex_unlock(&session->lock);
    return found;
}

void spvd_session_return_connection(struct spvd_session *session,
                                    struct spvd_connection *connection)
{
    pthread_mutex_lock(&session->lock);
    if (connection->fd >= 0 && session->idle_count < MAX_IDLE_CONNECTIONS) {
        session->idle[session->idle_count++] = *connection;
        *connection = SPVD_CONNECTION_INIT;
    }
    pthread_mutex_unlock(&session->lock);
    spvd_connection_close(connection);
}

/* The one that has the key, or else the free one where it belongs. */
static size_t slot_of(const struct hit_batch *batch, const struct spvd_hash *key)
{
    size_t slot = spvd_hash_prefix(key) % BATCH_SLOTS;
    while (batch->indices[slot] != 0 &&
           !spvd_hash_equal(&batch->table->rows[batch->indices[slot] - 1].key, key))
        slot = (slot + 1) % BATCH_SLOTS;
    return slot;
}

/* False if the batch is full and lacks the key. */
static bool count_hit(struct hit_batch *batch, const struct spvd_hash *key, uint32_t tick)
{
    const size_t slot = slot_of(batch, key);
    if (batch->indices[slot] != 0) {
        spvd_hit_table_count(batch->table, batch->indices[slot] - 1u, 1);
        return true;
    }
    if (batch->count == BATCH_KEYS)
        return false;
    if (batch->count == 0)
        batch->first_tick = tick;
    spvd_hit_table_add_row(batch->table, key);
    batch->indices[slot] = (uint16_t)++batch->count;
    return true;
}

struct spvd_backoff *spvd_session_backoff(struct spvd_session *session, bool waits)
{
    return &session->backoffs[waits];
}

bool spvd_session_hand_over(struct spvd_session *session, const struct sockaddr_un *address,
                            struct spvd_message request)
{
    return spvd_hand_over(&session->handovers, address, &session->program, request);
}

void spvd_session_was_answered(struct spvd_session *session)
{
    spvd_handovers_forget(&session->handovers);
}

int spvd_session_notices(struct spvd_session *session, struct spvd_notices **out,
                         struct spvd_error *error)
{
    pthread_mutex_lock(&session->lock);
    const int status = session->notices ? SPVD_OK : spvd_notices_create(&session->notices, error);
    *out = session->notices;
    pthread_mutex_unlock(&session->lock);
    return status;
}

bool spvd_session_is_pending(struct spvd_session *session, struct spvd_hash digest)
{
    pthread_mutex_lock(&session->lock);
    const bool is_pending = index_find(&session->pending, &digest);
    pthread_mutex_unlock(&session->lock);
    return is_pending;
}

/* With the lock held. Returns whether it was pending. */
static bool end_pending(struct spvd_session *session, const struct spvd_hash *digest)
{
    struct spvd_hash *found =
        session->pending_count > 0 ? index_find(&session->pending, digest) : NULL;
    if (!found)
        return false;
    index_remove(&session->pending, digest);
    free(found);
    session->pending_count--;
    return true;
}

void spvd_session_set_pending(struct spvd_session *session, struct spvd_hash digest,
                              bool is_pending)
{
    pthread_mutex_lock(&session->lock);
    end_pending(session, &digest);
    struct spvd_hash *copy =
        is_pending && session->pending_count < MAX_PENDING ? malloc(sizeof(*copy)) : NULL;
    if (copy)
        *copy = digest;
    if (copy && index_add(&session->pending, copy))
        session->pending_count++;
    else
        free(copy);
    pthread_mutex_unlock(&session->lock);
}

struct spvd_result *spvd_session_find(struct spvd_session *session, struct spvd_hash digest,
                                      enum spvd_lease lease)
{
    const bool is_waived = lease == SPVD_LEASE_WAIVED;
    const uint32_t tick = spvd_hotmap_tick();
    struct hit_batch *batch = &session->batch;
    struct spvd_hash key;
    struct spvd_bytes bytes = { 0 };

    pthread_mutex_lock(&session->lock);
    struct shared_map *shared = session->map;
    if (shared && (is_waived ? !atomic_load(&shared->map.header->retired)
                             : spvd_hotmap_is_live(&shared->map, tick))) {
        key = spvd_request_key(shared->map.identity, digest);
        bytes = spvd_hotmap_find(&shared->map, &key);
    }
    /* A hit that cannot be counted goes to the daemon, and takes the batch with it. */
    bool found =
        bytes.data && (end_pending(session, &digest) || count_hit(batch, &key, tick) || is_waived);
    if (found)
        atomic_fetch_add(&shared->references, 1);
    bool batch_is_due = batch->count == BATCH_KEYS || tick - batch->first_tick >= BATCH_TICKS;
    pthread_mutex_unlock(&session->lock);
    if (!found)
        return NULL;

    struct spvd_result *result = NULL;
    spvd_result_create(&key, bytes, SPVD_RESULT_CACHED | SPVD_RESULT_HOT, &result, NULL);
    release_map(shared);
    if (batch_is_due && !is_waived)
        report_on_idle_connection(session);
    return result;
}

uint64_t spvd_session_map_id(struct spvd_session *session)
{
    pthread_mutex_lock(&session->lock);
    uint64_t id = session->map ? session->map->map.id : SPVD_NO_HOT_MAP;
    pthread_mutex_unlock(&session->lock);
    return id;
}

void spvd_session_adopt_map(struct spvd_session *session, int fd)
{
    struct shared_map *fresh = malloc(sizeof(*fresh));
    if (!fresh || spvd_hotmap_open(fd, &fresh->map) < 0) {
        free(fresh);
        return;
    }
    atomic_init(&fresh->references, 1);
    pthread_mutex_lock(&session->lock);
    /* Another thread may have brought its successor already, which is not sent twice. */
    struct shared_map *unwanted = fresh;
    if (!atomic_load(&fresh->map.header->retired)) {
        unwanted = session->map;
        session->map = fresh;
    }
    pthread_mutex_unlock(&session->lock);
    release_map(unwanted);
}

static void put_back(struct hit_batch *batch, struct spvd_bytes hits)
{
    const struct spvd_hit_count *hit = hits.data;
    for (size_t i = 0; i < hits.size / sizeof(*hit); i++) {
        const uint32_t number = batch->indices[slot_of(batch, &hit[i].key)];
        if (number != 0)
            spvd_hit_table_count(batch->table, number - 1, hit[i].count);
    }
}

/* The send never waits. If the daemon is so far behind that the socket is full, the hits go with
 * the next connection. An empty report still renews the lease. */
static bool send_batch(struct hit_batch *batch, int fd)
{
    struct spvd_buffer hits = { 0 };
    spvd_hit_table_take(batch->table, &hits);
    const struct spvd_message report = { .type = SPVD_MESSAGE_HITS,
                                         .body = spvd_buffer_bytes(&hits) };
    const bool was_sent = spvd_socket_send(fd, &report, 0) == 0;
    if (was_sent) {
        batch->table->row_count = 0;
        memset(batch->indices, 0, sizeof(batch->indices));
        batch->count = 0;
    } else {
        put_back(batch, report.body);
    }
    spvd_buffer_free(&hits);
    return was_sent;
}

void spvd_session_report_hits(struct spvd_session *session, struct spvd_connection *connection)
{
    pthread_mutex_lock(&session->lock);
    const bool has_failed =
        session->batch.count > 0 && !send_batch(&session->batch, connection->fd);
    pthread_mutex_unlock(&session->lock);
    if (has_failed)
        spvd_connection_close(connection);
}
