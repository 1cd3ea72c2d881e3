/* The words that all formats share. Each text is safe on a terminal, and the caller frees it. */
#ifndef SPVD_CTL_REPORT_WORDING_H
#define SPVD_CTL_REPORT_WORDING_H

#include "client/ctl/report/digest.h"
#include "client/ctl/report/restore.h"

char *printable(const char *text);

/* The lines that the run printed for it. */
char *fault_text(const json_t *record);

/* That text in parts, for a format that shows the places and the notes by itself. */
struct fault_words {
    char *message; /* the headline, without its place, severity and kind */
    char *details; /* lines, perhaps none */
};
struct fault_words fault_words_of(const json_t *record);
void fault_words_free(struct fault_words *words);

/* Where a value got out, or the other access is. It points into the record. */
struct other_place {
    const char *file, *source;
    int file_length;
    long long line; /* 0 if there is no such place */
    char label[64];
};
struct other_place fault_other_place(const json_t *record);

/* Such as "the command was recorded". It needs no freeing, and may point into the stack. */
const char *stack_heading(const json_t *stack);
/* Such as "draw_frame main.c:12", or else "/usr/lib/libgame.so+0x1234". */
char *frame_text(const json_t *frame);
/* Such as "2 errors and 1 warning, from 2 causes". */
char *digest_headline(const struct digest *digest);
/* The figures of the summaries. */
char *digest_figures(const struct digest *digest);

static inline const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}

#endif
