#include "labels.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_OPEN_LABELS = 256 };

static struct label *fill(struct label *label, struct label *outer, const char *text)
{
    if (label) {
        *label = (struct label){ .outer = outer, .references = 1 };
        memcpy(label->text, text, strlen(text) + 1);
    }
    return label;
}

static struct label *without_inserted(struct label *label)
{
    return label && label->inserted ? label->outer : label;
}

void label_begin(struct spvd_arena *arena, struct label **innermost, const char *text,
                 bool inserted)
{
    struct label *label = fill(spvd_arena_alloc(arena, 1, sizeof(*label) + strlen(text) + 1),
                               without_inserted(*innermost), text);
    if (label) {
        label->inserted = inserted;
        *innermost = label;
    }
}

void label_end(struct spvd_arena *arena, struct label **innermost)
{
    struct label *open = without_inserted(*innermost);
    if (open && !open->ended_count) {
        *innermost = open->outer;
        return;
    }
    struct label *mark = fill(spvd_arena_alloc(arena, 1, sizeof(*mark) + 1), NULL, "");
    if (mark) {
        mark->ended_count = open ? open->ended_count + 1 : 1;
        *innermost = mark;
    }
}

struct label *queue_labels_retain(struct label *open)
{
    if (open)
        open->references++;
    return open;
}

void queue_labels_release(struct label *open)
{
    while (open && --open->references == 0) {
        struct label *outer = open->outer;
        free(open);
        open = outer;
    }
}

void queue_labels_advance(struct label **open, const struct label *last)
{
    struct label *added = NULL, **end = &added, *kept = *open;
    for (; last && !last->ended_count; last = last->outer)
        if (!last->inserted &&
            (*end = fill(malloc(sizeof(*last) + strlen(last->text) + 1), NULL, last->text)))
            end = &(*end)->outer;
    for (uint32_t i = 0; last && kept && i < last->ended_count; i++)
        kept = kept->outer;
    /* A program that begins a label each frame, and never ends it, starts afresh now and then. */
    uint32_t depth = 0;
    for (const struct label *label = kept; label; label = label->outer)
        depth++;
    *end = depth < MOST_OPEN_LABELS ? queue_labels_retain(kept) : NULL;
    queue_labels_release(*open);
    *open = added;
}

uint32_t labels_list(const struct label *own, const struct label *primary, const struct label *open,
                     const char **texts, uint32_t most)
{
    const struct label *lists[] = { own, primary, open };
    uint32_t count = 0, ended = 0;
    for (size_t i = 0; i < 3; i++)
        for (const struct label *label = lists[i]; label && count < most; label = label->outer) {
            if (label->ended_count)
                ended += label->ended_count;
            else if (ended > 0)
                ended--;
            else
                texts[count++] = label->text;
        }
    return count;
}
