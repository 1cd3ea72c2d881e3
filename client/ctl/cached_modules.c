#include "client/ctl/cached_modules.h"

#include <inttypes.h>

#include "client/ctl/entries.h"
#include "common/xxh3.h"
#include "ipc/request.h"

static struct report_id id_of(uint64_t number)
{
    struct report_id id;
    snprintf(id.text, sizeof(id.text), "%016" PRIx64, number);
    return id;
}

struct report_id ctl_module_hash(struct spvd_bytes module)
{
    return id_of(XXH3_64bits(module.data ? module.data : "", module.size));
}

struct report_id ctl_shader_id(const struct spvd_message *stored)
{
    struct spvd_buffer bindings = { 0 };
    struct spvd_request request;
    uint64_t id = 0;
    if (spvd_parameters_decode(stored->parameters, &bindings, &request, NULL) == SPVD_OK) {
        request.code = stored->body.data;
        request.code_size = stored->body.size;
        spvd_request_shader_id(&request, &id, NULL);
    }
    spvd_buffer_free(&bindings);
    return id ? id_of(id) : (struct report_id){ "" };
}

void ctl_each_module(struct spvd_connection *connection, const json_t *entries,
                     bool (*visit)(void *user, json_t *entry, const struct spvd_message *stored),
                     void *user)
{
    bool goes_on = true;
    for (size_t i = 0; goes_on && connection->fd >= 0 && i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        struct spvd_received stored = SPVD_RECEIVED_INIT;
        struct spvd_error error;
        if (ctl_entry_call(connection, (struct spvd_message){ .type = SPVD_MESSAGE_FETCH }, entry,
                           &stored, &error) == SPVD_OK)
            goes_on = visit(user, entry, &stored.message);
        spvd_received_free(&stored);
    }
}

int ctl_examine_module(struct ctl *ctl, struct spvd_bytes module, const char *passes,
                       uint32_t flags, struct spvd_result **out, struct spvd_error *error)
{
    const int status =
        spvd_instrument(ctl->client,
                        SPVD_REQUEST(.flags = flags | SPVD_REQUEST_REFLECT_LAYOUT, .passes = passes,
                                     .validation = SPVD_VALIDATE_OFF, .code = module.data,
                                     .code_size = module.size),
                        out, error);
    if (status != SPVD_OK || spvd_result_flags(*out) & SPVD_RESULT_CACHED)
        return status;
    const struct spvd_message forget = { .type = SPVD_MESSAGE_FORGET,
                                         .key = { spvd_result_key(*out), SPVD_KEY_SIZE } };
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    ctl_call(&ctl->connection, forget, &reply, error);
    spvd_received_free(&reply);
    return SPVD_OK;
}
