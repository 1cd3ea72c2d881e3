#include "daemon/worker.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/error.h"
#include "daemon/validator.h"
#include "ipc/request.h"
#include "ipc/result.h"
#include "ipc/socket.h"
#include "passes/passes.h"

/* The validator frees and allocates megabytes for each module, and each new page is a fault. */
#define HEAP_SLACK (32 << 20)

struct worker_state {
    struct validator *validator;
    struct spvd_arena arena;
    struct spvd_buffer bindings;
    struct spvd_buffer output; /* the code that is to be validated next */
};

static struct spvd_hash hash_text(const char *text)
{
    return spvd_hash_of((struct spvd_bytes){ text, strlen(text) });
}

struct spvd_hash worker_identity(void)
{
    return spvd_hash_join(
        hash_text(spvd_passes_identity()),
        spvd_hash_join(hash_text(validator_version()), hash_text(SPVD_WORKER_HASH)));
}

/* In the frame the module lies at any alignment. */
static int read_request(struct worker_state *state, const struct spvd_message *job,
                        struct spvd_request *out, struct spvd_error *error)
{
    int status = spvd_parameters_decode(job->parameters, &state->bindings, out, error);
    if (status < 0)
        return status == SPVD_ERROR_MEMORY ? SPVD_ERROR_LIMIT : status;
    void *code = spvd_arena_alloc(&state->arena, job->body.size, 1);
    if (!code)
        return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the module does not fit a worker's memory");
    if (job->body.size > 0)
        memcpy(code, job->body.data, job->body.size);
    out->code = code;
    out->code_size = job->body.size;
    return SPVD_OK;
}

static int encode_product(const struct spvd_product *product, struct spvd_buffer *out,
                          struct spvd_error *error)
{
    const struct spvd_result_parts parts = {
        .flags = product->flags | (product->unchanged ? SPVD_RESULT_UNCHANGED : 0),
        .features = product->features,
        .sites = { product->sites, product->sites->size },
        .code = { product->code, product->code_size },
    };
    if (parts.sites.size + parts.code.size > SPVD_MAX_RESULT_SIZE)
        return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the result has %zu bytes; the limit is %zu MiB",
                         parts.sites.size + parts.code.size, SPVD_MAX_RESULT_SIZE >> 20);
    if (!spvd_result_encode(&parts, out))
        return SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the result does not fit a worker's memory");
    return SPVD_OK;
}

static int encode_as_text(struct validator *validator, struct spvd_product product,
                          struct spvd_buffer *out, struct spvd_error *error)
{
    struct spvd_buffer text = { 0 };
    int status = validator_disassemble(validator, product.code, product.code_size, &text, error);
    product.code = (const void *)text.data;
    product.code_size = text.size;
    if (status == SPVD_OK)
        status = encode_product(&product, out, error);
    spvd_buffer_free(&text);
    return status;
}

/* Real programs hold invalid modules, and an old validator rejects valid new ones. So the input is
 * validated only to find who is to blame for an invalid output. On success, reason is a warning. */
static int judge(struct validator *validator, const struct spvd_request *request,
                 struct spvd_bytes output, uint32_t *flags, struct spvd_error *reason)
{
    struct spvd_error on_output, on_input;
    if (validator_accepts(validator, output.data, output.size, &on_output)) {
        *flags = SPVD_RESULT_VALIDATED;
        return SPVD_OK;
    }
    if (validator_accepts(validator, request->code, request->code_size, &on_input))
        return SPVD_FAIL(reason, SPVD_ERROR_INTERNAL,
                         "spvd made invalid code of a valid module; please report this: %s",
                         on_output.message);
    spvd_error_format(reason, "not validated: the validator rejects the input: %s",
                      on_input.message);
    return request->validation == SPVD_VALIDATE_STRICT ? SPVD_ERROR_INVALID : SPVD_OK;
}

static bool send_to_daemon(struct spvd_message message)
{
    return spvd_socket_send(STDIN_FILENO, &message, SPVD_NO_DEADLINE) == 0;
}

static bool run_passes(struct worker_state *state, const struct spvd_message *job)
{
    struct spvd_request request;
    struct spvd_product product;
    struct spvd_buffer result = { 0 };
    struct spvd_error reason = { "" };
    uint64_t shader_id = 0;
    int status = read_request(state, job, &request, &reason);
    if (status == SPVD_OK)
        status = spvd_request_shader_id(&request, &shader_id, &reason);
    if (status == SPVD_OK)
        status = spvd_passes_run(&request, shader_id, &state->arena, &product, &reason);
    if (status == SPVD_OK && request.flags & SPVD_REQUEST_DISASSEMBLE) {
        request.validation = SPVD_VALIDATE_OFF;
        status = encode_as_text(state->validator, product, &result, &reason);
    } else if (status == SPVD_OK) {
        status = encode_product(&product, &result, &reason);
    }

    const bool is_final = status < 0 || request.validation == SPVD_VALIDATE_OFF;
    const struct spvd_message reply = { .type =
                                            is_final ? SPVD_MESSAGE_REPLY : SPVD_MESSAGE_PRODUCT,
                                        .body = spvd_buffer_bytes(&result) };
    const bool connected =
        send_to_daemon(status < 0 ? spvd_reply_failure(status, reason.message) : reply);
    spvd_buffer_free(&result);
    return connected;
}

static bool run_validator(struct worker_state *state, const struct spvd_message *job)
{
    struct spvd_request request;
    struct spvd_message reply = { .type = SPVD_MESSAGE_REPLY };
    struct spvd_error reason = { "" };
    int status = read_request(state, job, &request, &reason);
    if (status == SPVD_OK)
        status = judge(state->validator, &request, spvd_buffer_bytes(&state->output), &reply.flags,
                       &reason);
    spvd_buffer_free(&state->output);
    reply.text = (struct spvd_bytes){ reason.message, strlen(reason.message) };
    return send_to_daemon(status < 0 ? spvd_reply_failure(status, reason.message) : reply);
}

/* False if the worker cannot go on. */
static bool handle(struct worker_state *state, const struct spvd_message *message)
{
    if (message->type == SPVD_MESSAGE_PRODUCT)
        return spvd_buffer_append(&state->output, message->body.data, message->body.size);
    const bool connected = message->type == SPVD_MESSAGE_VALIDATE ? run_validator(state, message)
                                                                  : run_passes(state, message);
    spvd_arena_reset(&state->arena);
    return connected;
}

static void confine(uint64_t memory_cap)
{
    prctl(PR_SET_NAME, "spvd-worker");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* These reach the whole group, and a death by them would be blamed on the module. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    /* When memory is short, the kernel should take a worker before the game. */
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("900", score);
        fclose(score);
    }
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, HEAP_SLACK / 2);
    mallopt(M_TRIM_THRESHOLD, HEAP_SLACK);
#endif
    /* Sanitizers reserve terabytes. */
    if (!SPVD_SANITIZED)
        setrlimit(RLIMIT_DATA, &(struct rlimit){ memory_cap, memory_cap });
}

int worker_main(uint64_t memory_cap)
{
    confine(memory_cap);
    struct worker_state state = { .validator = validator_create(),
                                  .arena = { .limit = (size_t)(memory_cap / 2) } };
    const struct spvd_hash identity = worker_identity();
    bool connected = state.validator &&
                     send_to_daemon((struct spvd_message){
                         .type = SPVD_MESSAGE_HELLO, .identity = spvd_hash_bytes(&identity) });
    struct spvd_received job = SPVD_RECEIVED_INIT;
    while (connected && spvd_socket_receive(STDIN_FILENO, &job, SPVD_NO_DEADLINE) == 0)
        connected = handle(&state, &job.message);

    spvd_received_free(&job);
    spvd_buffer_free(&state.bindings);
    spvd_buffer_free(&state.output);
    spvd_arena_free(&state.arena);
    validator_destroy(state.validator);
    /* The daemon ends a worker by killing it, so whatever brought us here went wrong. */
    return EXIT_FAILURE;
}
