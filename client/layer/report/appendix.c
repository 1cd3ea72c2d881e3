#include "appendix.h"

#include "client/lib/shim/writer.h"
#include "symbols.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_STACKS = 5 };

struct titled_stack {
    const struct stack *stack;
    const char *heading, *json_fields;
};

static size_t list_stacks(const struct appendix *appendix, struct titled_stack out[MOST_STACKS])
{
    const struct titled_stack all[MOST_STACKS] = {
        { appendix->recorded, "the command was recorded", "\"what\":\"recorded\"" },
        { appendix->other_recorded, "the other command was recorded",
          "\"what\":\"recorded\",\"other\":true" },
        { appendix->written, "the descriptor was written", "\"what\":\"written\"" },
        { appendix->resource.created, "the resource was created", "\"what\":\"created\"" },
        { appendix->resource.destroyed, "the resource was destroyed", "\"what\":\"destroyed\"" },
    };
    size_t count = 0;
    for (size_t i = 0; i < MOST_STACKS; i++)
        if (all[i].stack)
            out[count++] = all[i];
    return count;
}

typedef void frame_writer(struct shim_writer *out, const struct frame *frame,
                          const struct symbol *symbol);

static void put_frames(struct shim_writer *out, const struct stack *stack, frame_writer *put,
                       const char *separator)
{
    struct symbol symbol;
    for (uint32_t i = 0; i < stack->frame_count; i++) {
        for (size_t depth = 0; symbol_at(&stack->frames[i], depth, &symbol); depth++) {
            shim_put(out, i > 0 || depth > 0 ? separator : "");
            put(out, &stack->frames[i], &symbol);
            /* Only the C library's start lies beyond. */
            if (strcmp(symbol.function, "main") == 0)
                return;
        }
    }
}

static void put_frame_as_text(struct shim_writer *out, const struct frame *frame,
                              const struct symbol *symbol)
{
    shim_put(out, "    ");
    shim_put_escaped(out, symbol->function);
    shim_put(out, *symbol->function ? " " : "");
    shim_put_escaped(out, symbol->line ? symbol->file : frame->object);
    if (symbol->line)
        shim_put_format(out, ":%lu\n", symbol->line);
    else
        shim_put_format(out, "%s0x%" PRIxPTR "\n", *frame->object ? "+" : "", frame->address);
}

static void put_lines(struct shim_writer *out, const char *lines, const char *before,
                      const char *between, const char *after)
{
    for (const char *line = lines, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        shim_put(out, line == lines ? before : between);
        shim_put_escaped_bytes(out, line, (size_t)(end - line));
        shim_put(out, end[1] ? "" : after);
    }
}

size_t appendix_add_text(const struct appendix *appendix, char *buffer, size_t size, size_t length)
{
    struct shim_writer out = { buffer, size, length, SHIM_ESCAPE_TERMINAL };
    put_lines(&out, appendix->instructions, "  instructions:\n  ", "\n  ", "\n");
    struct titled_stack stacks[MOST_STACKS];
    for (size_t i = 0, count = list_stacks(appendix, stacks); i < count; i++) {
        shim_put_format(&out, "  %s at:\n", stacks[i].heading);
        put_frames(&out, stacks[i].stack, put_frame_as_text, "");
    }
    return shim_finish(&out);
}

static void put_member(struct shim_writer *out, const char *key, const char *value)
{
    shim_put_format(out, ",\"%s\":\"", key);
    shim_put_escaped(out, value);
    shim_put(out, "\"");
}

static void put_frame_as_json(struct shim_writer *out, const struct frame *frame,
                              const struct symbol *symbol)
{
    shim_put_format(out, "{\"address\":\"0x%" PRIxPTR "\"", frame->address);
    put_member(out, "object", frame->object);
    if (*symbol->function)
        put_member(out, "function", symbol->function);
    if (symbol->line) {
        put_member(out, "file", symbol->file);
        shim_put_format(out, ",\"line\":%lu", symbol->line);
    }
    shim_put(out, "}");
}

size_t appendix_add_json(const struct appendix *appendix, char *buffer, size_t size, size_t length)
{
    static const char object_end[] = "}\n";
    struct shim_writer out = { buffer, size, length - strlen(object_end), SHIM_ESCAPE_JSON };
    put_lines(&out, appendix->instructions, ",\"instructions\":[\"", "\",\"", "\"]");
    struct titled_stack stacks[MOST_STACKS];
    for (size_t i = 0, count = list_stacks(appendix, stacks); i < count; i++) {
        shim_put_format(&out, "%s{%s,\"frames\":[", i ? "," : ",\"stacks\":[",
                        stacks[i].json_fields);
        put_frames(&out, stacks[i].stack, put_frame_as_json, ",");
        shim_put(&out, i + 1 < count ? "]}" : "]}]");
    }
    shim_put(&out, object_end);
    return shim_finish(&out);
}
