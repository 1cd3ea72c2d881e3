/* Settings as rows of a table, from which come their flags, their variables and their help. */
#ifndef SPVD_COMMON_OPTION_H
#define SPVD_COMMON_OPTION_H

#include "common/error.h"
#include "common/text.h"

struct spvd_option;

/* Stores what text means in field, and returns a status. It leaves field alone on a failure. */
typedef int spvd_option_reader(const struct spvd_option *option, const char *text, void *field,
                               struct spvd_error *error);

struct spvd_option {
    const char *name;    /* NULL ends a table */
    const char *operand; /* for the help; NULL for a switch */
    spvd_option_reader *read;
    size_t offset;     /* of its field, in the struct that the table fills */
    const char *help;  /* NULL if it has only a variable */
    const char *usual; /* the text of its default, or NULL */
    double least, most;
    char letter; /* of its short form, or 0 */
};

spvd_option_reader spvd_option_switch;     /* a bool, from 0 or 1 */
spvd_option_reader spvd_option_text;       /* a const char *, which points into text */
spvd_option_reader spvd_option_list;       /* the same, with at least one name */
spvd_option_reader spvd_option_count;      /* a uint32_t from least to most */
spvd_option_reader spvd_option_real;       /* a double from least to most */
spvd_option_reader spvd_option_validation; /* a uint32_t that holds an enum spvd_validation */

/* For a reader: stores the index of the name that text is. listed names them all in the message. */
int spvd_option_choose(const char *const *names, size_t count, const char *listed, const char *text,
                       uint32_t *field, struct spvd_error *error);

extern const char *const spvd_validation_names[SPVD_VALIDATE_OFF + 1];

/* source is what the user called it, for the message. Returns a status. */
int spvd_option_apply(const struct spvd_option *option, const char *source, const char *text,
                      void *target, struct spvd_error *error);
void spvd_options_set_defaults(const struct spvd_option *options, void *target);

struct spvd_variable_name {
    char text[48];
};
/* Such as SPVD_MAX_SIZE for max-size. */
struct spvd_variable_name spvd_option_variable(const struct spvd_option *option);
/* Applies its variable, unless that is unset or empty. Returns a status. */
int spvd_option_apply_variable(const struct spvd_option *option, void *target,
                               struct spvd_error *error);

#endif
