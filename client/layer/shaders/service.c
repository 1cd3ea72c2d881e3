#include "service.h"

#include "client/layer/report/summary.h"
#include "client/run/say.h"
#include "client/run/settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static struct spvd_client *client;
static struct spvd_error client_error;

static void create_client(void)
{
    spvd_client_create(SPVD_CLIENT_OPTIONS(.timeout_ms = settings.timeout_ms), &client,
                       &client_error);
}

static int call(const struct spvd_request *request, struct spvd_result **result,
                struct spvd_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_client);
    if (!client) {
        *error = client_error;
        return SPVD_ERROR_NO_DAEMON;
    }
    return spvd_instrument(client, request, result, error);
}

/* For the progress that `spvctl run` shows. */
static int counted_call(const struct spvd_request *request, struct spvd_result **result,
                        struct spvd_error *error)
{
    summary_lock()->awaited++;
    summary_unlock();
    const int status = call(request, result, error);
    struct tally *tally = summary_lock();
    tally->awaited--;
    tally->uncached += status == SPVD_ERROR_PENDING ||
                       (status == SPVD_OK && !(spvd_result_flags(*result) & SPVD_RESULT_CACHED));
    summary_unlock();
    return status;
}

int service_disassemble(struct spvd_bytes code, struct spvd_result **text)
{
    struct spvd_error error;
    return call(SPVD_REQUEST(.flags = SPVD_REQUEST_DISASSEMBLE | SPVD_REQUEST_REFLECT_LAYOUT,
                             .passes = "", .code = code.data, .code_size = code.size),
                text, &error);
}

struct spvd_result *service_instrument(const struct spvd_request *request, struct spvd_error *error)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    struct spvd_result *result = NULL;
    int status = counted_call(request, &result, error);
    if (status != SPVD_ERROR_NO_DAEMON && status != SPVD_ERROR_TIMEOUT &&
        status != SPVD_ERROR_CONNECTION && status != SPVD_ERROR_PERMISSION)
        return result;
    /* A failure is not remembered: the next shader is sent all the same. */
    if (!atomic_flag_test_and_set(&told))
        say("the program runs on with its own shaders, unchecked, where it gets no answer: %s",
            error->message);
    snprintf(error->message, sizeof(error->message), "%s", spvd_status_string(status));
    return NULL;
}

int service_queue(struct spvd_request request, struct spvd_result **result,
                  struct spvd_error *error)
{
    request.flags |= SPVD_REQUEST_NO_WAIT;
    return counted_call(&request, result, error);
}
