/* The texts of shaders' files. One name may have several, if modules were built from different
 * versions. A text is used for a fault only if it has the line that the report quotes. */
#ifndef SPVD_CTL_REPORT_SOURCES_H
#define SPVD_CTL_REPORT_SOURCES_H

#include <jansson.h>
#include <stdbool.h>

struct sources {
    const char *folder; /* that relative names start from, or NULL for this one */
    /* Objects with a name, an origin ("module", "file" or "report") and lines. Those of the last
     * origin have no lines: only what the report quotes is known of them. */
    json_t *list;
    json_t *numbers_by_name;
    json_t *numbers_by_text; /* by the hash of a name, an origin and a text */
    json_t *files_tried;
    json_t *in_use; /* the list, with null for each that sources_find() has not returned */
};

/* A line that a fault names. */
struct source_line {
    const char *file;
    long long number;
    const char *text; /* or empty */
};

void sources_start(struct sources *sources, const char *folder);
void sources_free(struct sources *sources);

/* Adds a text that a module embeds. */
void sources_add_embedded(struct sources *sources, const char *name, const char *text);
bool sources_have_embedded(const struct sources *sources, struct source_line line);

/* Returns the number in the list of the best source for that line. It may read the file. */
size_t sources_find(struct sources *sources, struct source_line line);

#endif
