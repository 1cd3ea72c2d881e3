#include "excerpts.h"

#include "client/layer/core/hash.h"
#include "client/lib/connection.h"
#include "common/clock.h"
#include "service.h"
#include "shaders.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { BEFORE = 5, AFTER = 2, MOST_LINE_SIZE = 200, HEADER_WORDS = 5 };

static struct table excerpts = TABLE_INIT;    /* by module and word */
static struct table unavailable = TABLE_INIT; /* modules that the daemon could not give */
static atomic_bool has_timed_out;             /* so that a daemon which hangs costs one wait */

static int fetch_module(const struct shader *shader, struct spvd_received *reply)
{
    const uint64_t deadline_ms = spvd_now_ms() + settings.timeout_ms;
    const struct spvd_message request = { .type = SPVD_MESSAGE_FETCH,
                                          .key = { shader->key, sizeof(shader->key) } };
    struct spvd_connection connection = SPVD_CONNECTION_INIT;
    struct sockaddr_un address;
    int status = spvd_socket_address(NULL, &address, NULL);
    if (status == SPVD_OK)
        status = spvd_connection_open(&connection, &address, deadline_ms, NULL);
    if (status == SPVD_OK)
        status = spvd_connection_call(&connection, request, reply, deadline_ms, NULL);
    spvd_connection_close(&connection);
    return status;
}

/* How many instructions come before that word, or SIZE_MAX if none starts there. */
static size_t instruction_at(struct spvd_bytes module, uint32_t word_offset)
{
    const size_t word_count = module.size / sizeof(uint32_t);
    size_t count = 0, at = HEADER_WORDS;
    for (uint32_t head; at < MIN(word_offset, word_count);
         at += head >> SpvWordCountShift, count++) {
        memcpy(&head, (const char *)module.data + at * sizeof(head), sizeof(head));
        if (head >> SpvWordCountShift == 0)
            break;
    }
    return at == word_offset ? count : SIZE_MAX;
}

/* A disassembly has a line for each instruction. NULL if it lacks that one. */
static char *cut_around(struct spvd_bytes disassembly, size_t chosen)
{
    struct spvd_buffer lines = { 0 };
    const char *line = disassembly.data, *end = line + disassembly.size;
    size_t number = 0;
    for (const char *newline;
         number <= chosen + AFTER && (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1, number++) {
        if (number + BEFORE < chosen)
            continue;
        line += strspn(line, " ");
        spvd_buffer_append(&lines, number == chosen ? "> " : "  ", 2);
        spvd_buffer_append(&lines, line, MIN((size_t)(newline - line), MOST_LINE_SIZE));
        spvd_buffer_append(&lines, "\n", 1);
    }
    char *excerpt =
        number > chosen && !lines.failed ? strndup((char *)lines.data, lines.size) : NULL;
    spvd_buffer_free(&lines);
    return excerpt;
}

static char *make_excerpt(const struct shader *shader, uint32_t word_offset)
{
    struct spvd_received reply = SPVD_RECEIVED_INIT;
    struct spvd_result *text = NULL;
    int status = fetch_module(shader, &reply);
    const struct spvd_bytes module = reply.message.body;
    const size_t chosen = status == SPVD_OK ? instruction_at(module, word_offset) : SIZE_MAX;
    if (chosen != SIZE_MAX)
        status = service_disassemble(module, &text);
    if (status == SPVD_ERROR_TIMEOUT)
        has_timed_out = true;
    char *excerpt =
        text
            ? cut_around((struct spvd_bytes){ spvd_result_code(text), spvd_result_code_size(text) },
                         chosen)
            : NULL;
    spvd_result_free(text);
    spvd_received_free(&reply);
    return excerpt;
}

const char *excerpt_for(const struct finding *finding)
{
    const struct spvd_report *report = &finding->report;
    const bool is_seen = settings.report_path || !report->robust || finding_is_error(finding);
    if (!report->site || report->site->line != 0 || report->severity == SPVD_SEVERITY_NONE ||
        !is_seen)
        return NULL;
    const uint32_t word = report->site->word_offset;
    const uint64_t key = hash_bytes(&word, sizeof(word), finding->module_hash);
    const char *kept = table_find(&excerpts, key);
    if (kept || has_timed_out || table_find(&unavailable, finding->module_hash))
        return kept;
    char *excerpt = make_excerpt(shader_find(report->shader_id), word);
    if (!excerpt)
        table_add(&unavailable, finding->module_hash, &unavailable);
    kept = excerpt ? table_add(&excerpts, key, excerpt) : NULL;
    if (kept != excerpt)
        free(excerpt);
    return kept;
}
