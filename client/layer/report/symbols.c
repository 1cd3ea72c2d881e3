#include "symbols.h"

#include "client/layer/core/hash.h"
#include "client/layer/core/table.h"
#include "client/run/say.h"
#include "client/run/symbol_socket.h"

#include <stdlib.h>
#include <string.h>

struct answer {
    size_t size;
    char strings[];
};

static struct table answers = TABLE_INIT;

/* NULL if there is none. A question that goes unanswered is the last, so it costs one wait. */
static const struct answer *answer_for(const struct frame *frame)
{
    static char packet[SYMBOL_PACKET_SIZE];
    static bool has_failed;
    const uint64_t key = hash_bytes(frame->object, strlen(frame->object), frame->address);
    struct answer *answer = table_find(&answers, key);
    if (answer || has_failed || !settings.tally_folder || !*frame->object)
        return answer;
    const size_t size =
        symbol_socket_ask(settings.tally_folder, frame->object, frame->address, packet);
    if ((has_failed = size == 0))
        say("`spvctl run` does not answer, so stacks have no names");
    if (has_failed || !(answer = malloc(sizeof(*answer) + size)))
        return NULL;
    answer->size = size;
    memcpy(answer->strings, packet, size);
    if (table_add(&answers, key, answer))
        return answer;
    free(answer);
    return NULL;
}

static const char *take_string(const struct answer *answer, size_t *at)
{
    if (!answer || *at >= answer->size)
        return "";
    const char *string = answer->strings + *at;
    *at += strlen(string) + 1;
    return string;
}

bool symbol_at(const struct frame *frame, size_t depth, struct symbol *out)
{
    const struct answer *answer = answer_for(frame);
    for (size_t i = 0, at = 0; i <= depth; i++) {
        if (i > 0 && (!answer || at >= answer->size))
            return false;
        out->function = take_string(answer, &at);
        out->file = take_string(answer, &at);
        out->line = strtoul(take_string(answer, &at), NULL, 10);
    }
    return true;
}
