/* The kinds of report, as <spvd/checks.def> describes them. */
#ifndef SPVD_SHIM_KINDS_H
#define SPVD_SHIM_KINDS_H

#include <spvd/shim.h>
#include <stdbool.h>

#include "common/macros.h"

/* A field's type says which member of a report holds it, and how a record gives it. */
enum shim_type {
    SHIM_NONE,
    SHIM_ACCESS,
    SHIM_SET,
    SHIM_BINDING,
    SHIM_ELEMENT,       /* of the descriptor array */
    SHIM_ELEMENT_COUNT, /* that array's length */
    SHIM_BOUND,         /* the bytes or texels that the descriptor's state allows */
    SHIM_BYTE_OFFSET,
    SHIM_BYTE_COUNT,
    SHIM_POSITION, /* SPVD_VALUE_WHERE as a signed number, or else the site's offset */
    SHIM_UNSIGNED, /* the same without a sign */
    SHIM_LOCATION, /* of a vertex input */
    SHIM_LIMIT,    /* SPVD_VALUE_LIMIT, or else the site's size */
    SHIM_WHAT,     /* SPVD_VALUE_WHAT, by its name in the kind's whats */
    SHIM_ADDRESS,
    SHIM_ALIGNMENT,
    SHIM_TEXT,
    SHIM_COUNT,
    SHIM_OTHER_SITE, /* its line. JSON has this and the next only where they are known. */
    SHIM_OPERANDS,
    SHIM_MEMORY, /* by the site's flags */
    SHIM_OTHER_ACCESS,
    SHIM_OTHER_INVOCATION,
    SHIM_ANY_DESCRIPTOR, /* whether the site has one, and in JSON then its three fields */
    /* The rest are booleans, and JSON has all but the first only where they are true. */
    SHIM_ENDED,
    SHIM_ROBUST,
    SHIM_NULL,
    SHIM_NEAR_NULL,
    SHIM_ROUNDED,
    SHIM_CLAMPED,
    SHIM_MERGED,
};

/* clang-format off */
#define SHIM_DESCRIPTOR { "set", SHIM_SET }, { "binding", SHIM_BINDING }, { "index", SHIM_ELEMENT }
/* clang-format on */
/* A bit for a value of SPVD_VALUE_VERDICT. All the states of a live descriptor share one. */
#define SHIM_VERDICT(value) (1u << MIN(value, SPVD_STATE_DESTROYED + 1))

struct shim_kind {
    const char *name;
    enum spvd_severity severity; /* the kinds that are errors by default are the faults */
    bool may_lack_shader;        /* a report without a site table is then about none */

    /* A fault record is of the newest kind that it fits: its site has one of these checks and all
     * of these flags, and it has one of the verdicts, if any are given. */
    uint32_t checks, site_flags, verdicts;

    /* Where a field has this value, or one from there to last, the specification defines what
     * happens, as it does for any robust access, or working programs do it. */
    struct {
        enum shim_type type;
        int64_t value, last;
    } warning_if;

    /* The headline, and the line of figures or NULL. {key} stands for a field, {text} or {count};
     * [key?yes|no] chooses by one. {subject} is the access and its path, {name} the path alone,
     * {descriptor} the set and binding, {phrase} the words for what, and {s} the plural of the last
     * number. */
    const char *message, *details;
    const char *other; /* what happens at the other site */

    struct shim_field {
        const char *key; /* in JSON; NULL after the last */
        enum shim_type type;
    } fields[12];
    struct shim_what {
        const char *name, *phrase;
    } whats[16]; /* the first stands for any that is not listed */
};

/* Never NULL: a number that is no kind gives one called "unknown". */
const struct shim_kind *shim_kind_of(uint32_t kind);
/* 0 for a record that its site cannot have written, or whose check is newer than this table. */
uint32_t shim_kind_of_fault(const struct spvd_site *site, uint32_t verdict);
struct shim_what shim_what_of(const struct spvd_report *report);

static inline bool shim_is_from_shader(const struct spvd_report *report)
{
    return !shim_kind_of(report->kind)->may_lack_shader || report->table;
}

#endif
