#include "client/ctl/settings_check.h"

#include <stdlib.h>

#include "client/ctl/json.h"
#include "common/error.h"
#include "common/files.h"
#include "config/config.h"

static bool is_in_effect(struct config_setting *setting, const char *used)
{
    const char *named_cache = getenv("SPVD_CACHE");
    if (strcmp(setting->name, "cache") == 0 && named_cache && *named_cache)
        return true;
    return (setting->is_path && *used && spvd_paths_match(setting->value, used)) ||
           strcmp(spvd_make_printable(setting->value), used) == 0;
}

void ctl_check_settings(struct spvd_connection *connection, uint64_t deadline_ms,
                        void (*tell)(void *user, const char *complaint), void *user)
{
    struct config config;
    struct spvd_error complaint;
    if (config_read(&config, &complaint) < 0) {
        spvd_error_format(&complaint, "the next daemon will not start: %s", complaint.message);
        tell(user, complaint.message);
        return;
    }
    const struct spvd_message request = { .type = SPVD_MESSAGE_SETTINGS };
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    json_t *settings =
        spvd_connection_call(connection, request, &reply, deadline_ms, NULL) == SPVD_OK
            ? json_loadb(reply.message.text.data, reply.message.text.size, 0, NULL)
            : NULL;
    struct config_setting setting;
    for (size_t i = 0; settings && config_setting(&config, i, &setting); i++) {
        const char *used = text_of(settings, setting.name);
        if (!setting.is_given || is_in_effect(&setting, used))
            continue;
        spvd_error_format(&complaint,
                          "%s is set to %s, but the running daemon has %s; after spvctl stop, the "
                          "next one reads the settings anew",
                          setting.name, setting.value, *used ? used : "none");
        tell(user, complaint.message);
    }
    json_decref(settings);
    spvd_received_free(&reply);
}
