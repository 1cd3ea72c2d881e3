#include "daemon/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/worker.h"
#include "ipc/result.h"

#define IDLE_MS 30000
/* A validation that nobody waits for may use this many times its time-out, of processor time. */
#define BACKGROUND_FACTOR 10
#define BACKGROUND_NICENESS 5

struct worker {
    struct pool *pool;
    TAILQ_ENTRY(worker) link;
    uv_process_t process;
    uv_timer_t timer; /* the task's deadline, or the end of idling */
    struct channel channel;
    struct task *task;
    enum lane lane;
    bool is_nice;                       /* for good, as a priority cannot be raised again */
    uint64_t first_cpu_ns, last_cpu_ns; /* when the validation began, and was last looked at */
    int open_handles;
    bool has_exited;
    bool hung_up;
    uint64_t missed_deadline_ms; /* 0 unless it was killed for that */
    int signal_number;
    int exit_status;
};

void pool_init(struct pool *pool, uv_loop_t *loop, const struct config *config,
               const struct pool_events *events)
{
    *pool = (struct pool){ .loop = loop, .config = config, .events = events };
    TAILQ_INIT(&pool->workers);
}

bool pool_has_room(const struct pool *pool, enum lane lane)
{
    return pool->busy_counts[lane] < pool->config->workers;
}

size_t pool_busy_count(const struct pool *pool)
{
    size_t count = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        count += pool->busy_counts[lane];
    return count;
}

static void kill_worker(struct worker *worker)
{
    if (!worker->has_exited)
        uv_process_kill(&worker->process, SIGKILL);
    channel_close(&worker->channel);
}

static uint64_t cpu_ns(const struct worker *worker)
{
    clockid_t clock;
    return clock_getcpuclockid(worker->process.pid, &clock) == 0 ? spvd_clock_ns(clock) : 0;
}

/* Processor time decides, so that a busy machine does not keep a result out of the cache. */
static bool may_go_on(struct worker *worker, uint64_t limit_ms)
{
    const uint64_t before_ns = worker->last_cpu_ns;
    worker->last_cpu_ns = cpu_ns(worker);
    return worker->last_cpu_ns > before_ns &&
           (worker->last_cpu_ns - worker->first_cpu_ns) / 1000000 < limit_ms;
}

static uint64_t timeout_ms(const struct worker *worker)
{
    const struct config *config = worker->pool->config;
    return worker->lane == LANE_PASSES ? config->pass_timeout_ms : config->validate_timeout_ms;
}

static void on_timer(uv_timer_t *timer)
{
    struct worker *worker = CONTAINER_OF(timer, struct worker, timer);
    struct pool *pool = worker->pool;
    const bool is_validating = worker->lane != LANE_PASSES;
    const uint64_t period_ms = timeout_ms(worker);
    if (worker->task && is_validating && !worker->task->is_strict &&
        may_go_on(worker, BACKGROUND_FACTOR * period_ms)) {
        uv_timer_start(timer, on_timer, period_ms, 0);
        pool->events->overdue(pool, worker->task, period_ms);
        return;
    }
    worker->missed_deadline_ms = period_ms;
    kill_worker(worker);
}

static struct task *take_task(struct worker *worker)
{
    struct task *task = worker->task;
    worker->task = NULL;
    task->worker = NULL;
    worker->pool->busy_counts[worker->lane]--;
    return task;
}

static bool runs_nicely(const struct task *task, enum lane lane)
{
    return lane == LANE_BACKGROUND && !task->is_expected;
}

static void enter_lane(struct worker *worker, enum lane lane)
{
    if (runs_nicely(worker->task, lane) && !worker->is_nice && !worker->has_exited) {
        setpriority(PRIO_PROCESS, (id_t)worker->process.pid,
                    getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
        worker->is_nice = true;
    }
    worker->lane = lane;
    worker->pool->busy_counts[lane]++;
}

bool pool_demote(struct worker *worker)
{
    if (worker->lane != LANE_BACKGROUND && !pool_has_room(worker->pool, LANE_BACKGROUND))
        return false;
    worker->pool->busy_counts[worker->lane]--;
    enter_lane(worker, LANE_BACKGROUND);
    return true;
}

void pool_cancel(struct task *task)
{
    struct worker *worker = task->worker;
    if (worker) {
        take_task(worker);
        kill_worker(worker);
    }
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct worker *worker = handle->data;
    if (--worker->open_handles == 0)
        free(worker);
}

static void close_handles(struct worker *worker)
{
    worker->process.data = worker->timer.data = worker;
    worker->open_handles = 2;
    uv_close((uv_handle_t *)&worker->process, on_handle_closed);
    uv_close((uv_handle_t *)&worker->timer, on_handle_closed);
}

static void blame_task(struct worker *worker)
{
    char how[128];
    if (worker->missed_deadline_ms > 0)
        snprintf(how, sizeof(how), "took over %g s", (double)worker->missed_deadline_ms / 1000);
    else if (worker->signal_number != 0)
        snprintf(how, sizeof(how), "died (%s)", strsignal(worker->signal_number));
    else
        snprintf(how, sizeof(how), "died (exit status %d)", worker->exit_status);
    worker->pool->events->lost(
        worker->pool, take_task(worker),
        worker->missed_deadline_ms > 0 ? SPVD_ERROR_LIMIT : SPVD_ERROR_INTERNAL, how);
}

/* Waits for both: the exit says how it died, and the socket may still hold its reply. */
static void reap_when_gone(struct worker *worker)
{
    if (!worker->has_exited || !worker->hung_up)
        return;
    struct pool *pool = worker->pool;
    TAILQ_REMOVE(&pool->workers, worker, link);
    pool->count--;
    if (worker->task)
        blame_task(worker);
    close_handles(worker);
    pool->events->freed(pool);
}

static void on_process_exit(uv_process_t *process, int64_t exit_status, int signal_number)
{
    struct worker *worker = CONTAINER_OF(process, struct worker, process);
    worker->has_exited = true;
    worker->exit_status = (int)exit_status;
    worker->signal_number = signal_number;
    reap_when_gone(worker);
}

static void on_hung_up(struct channel *channel)
{
    struct worker *worker = CONTAINER_OF(channel, struct worker, channel);
    worker->hung_up = true;
    kill_worker(worker);
    reap_when_gone(worker);
}

static void on_received(struct channel *channel, const struct spvd_message *message,
                        struct spvd_buffer *frame)
{
    (void)frame;
    struct worker *worker = CONTAINER_OF(channel, struct worker, channel);
    struct pool *pool = worker->pool;
    struct spvd_hash identity;
    if (message->type == SPVD_MESSAGE_HELLO && spvd_hash_read(message->identity, &identity)) {
        pool->events->greeted(pool, identity);
    } else if (worker->task) {
        uv_timer_start(&worker->timer, on_timer, IDLE_MS, 0);
        TAILQ_REMOVE(&pool->workers, worker, link);
        TAILQ_INSERT_HEAD(&pool->workers, worker, link);
        struct task *task = take_task(worker);
        /* It may have run out of memory, and what it could not give back would fail the next task.
         */
        if (spvd_reply_status(message, NULL) == SPVD_ERROR_LIMIT)
            kill_worker(worker);
        pool->events->replied(pool, task, message);
    } else {
        kill_worker(worker);
    }
}

static int spawn(struct worker *worker, int socket)
{
    const struct pool *pool = worker->pool;
    char memory[24];
    snprintf(memory, sizeof(memory), "%llu", (unsigned long long)pool->config->worker_memory);
    char *arguments[] = { "spvd", WORKER_FLAG, memory, NULL };
    uv_stdio_container_t streams[] = { { .flags = UV_INHERIT_FD, .data.fd = socket },
                                       { .flags = UV_IGNORE },
                                       { .flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO } };
    /* This name is our own program even after an upgrade has replaced the file. */
    const uv_process_options_t options = { .exit_cb = on_process_exit,
                                           .file = "/proc/self/exe",
                                           .args = arguments,
                                           .stdio = streams,
                                           .stdio_count = ARRAY_LEN(streams) };
    return uv_spawn(pool->loop, &worker->process, &options);
}

static int start_worker(struct pool *pool, struct worker **out)
{
    static const struct channel_events events = { .received = on_received, .closed = on_hung_up };
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0)
        return errno == EMFILE ? UV_EMFILE : UV_ENFILE;
    struct worker *worker = calloc(1, sizeof(*worker));
    int r = UV_ENOMEM;
    if (worker) {
        worker->pool = pool;
        uv_timer_init(pool->loop, &worker->timer);
        r = spawn(worker, sockets[1]);
        if (r < 0)
            close_handles(worker);
    }
    close(sockets[1]);
    if (r < 0) {
        close(sockets[0]);
        return r;
    }

    TAILQ_INSERT_HEAD(&pool->workers, worker, link);
    pool->count++;
    r = channel_open(&worker->channel, pool->loop, sockets[0], SPVD_MAX_REPLY_FRAME, &events);
    if (r < 0) {
        close(sockets[0]);
        on_hung_up(&worker->channel);
    }
    *out = worker;
    return r;
}

static bool takes_bytes(const struct worker *worker)
{
    return !worker->channel.closing && !worker->channel.cannot_send;
}

/* The one that was busy last, so that spare ones stay idle and go. */
static struct worker *find_idle(struct pool *pool, bool is_nice)
{
    struct worker *worker;
    TAILQ_FOREACH (worker, &pool->workers, link) {
        if (!worker->task && takes_bytes(worker) && !worker->has_exited &&
            worker->is_nice == is_nice)
            return worker;
    }
    return NULL;
}

static void send_task(struct worker *worker, const struct task *task)
{
    struct spvd_message request = { .type = SPVD_MESSAGE_INSTRUMENT,
                                    .parameters = task->parameters,
                                    .body = task->module };
    struct spvd_result_parts parts;
    if (task->product.size > 0 && spvd_result_decode(spvd_buffer_bytes(&task->product), &parts)) {
        /* Together, the code and the module may be more than a frame holds. */
        const struct spvd_message product = { .type = SPVD_MESSAGE_PRODUCT, .body = parts.code };
        channel_send(&worker->channel, &product, -1);
        request.type = SPVD_MESSAGE_VALIDATE;
    }
    channel_send(&worker->channel, &request, -1);
}

int pool_run(struct pool *pool, struct task *task, enum lane lane, struct spvd_error *error)
{
    struct worker *worker;
    /* One that died while idle takes no bytes, and its death is not this task's. */
    while ((worker = find_idle(pool, runs_nicely(task, lane)))) {
        send_task(worker, task);
        if (takes_bytes(worker))
            break;
    }
    if (!worker) {
        int r = start_worker(pool, &worker);
        if (r < 0)
            return SPVD_FAIL(error, SPVD_ERROR_INTERNAL, "cannot start a worker: %s",
                             uv_strerror(r));
        send_task(worker, task);
    }
    worker->task = task;
    task->worker = worker;
    enter_lane(worker, lane);
    if (lane != LANE_PASSES)
        worker->first_cpu_ns = worker->last_cpu_ns = cpu_ns(worker);
    uv_timer_start(&worker->timer, on_timer, timeout_ms(worker), 0);
    return SPVD_OK;
}

void pool_dismiss_all(struct pool *pool)
{
    struct worker *worker;
    TAILQ_FOREACH (worker, &pool->workers, link)
        kill_worker(worker);
}
