#include "common/option.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WRONG(error, ...) SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, __VA_ARGS__)

const char *const spvd_validation_names[] = {
    [SPVD_VALIDATE_ON] = "on", [SPVD_VALIDATE_STRICT] = "strict", [SPVD_VALIDATE_OFF] = "off"
};

int spvd_option_switch(const struct spvd_option *option, const char *text, void *field,
                       struct spvd_error *error)
{
    (void)option;
    if (strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        return WRONG(error, "'%.100s' is not 0 or 1", text);
    *(bool *)field = *text == '1';
    return SPVD_OK;
}

int spvd_option_text(const struct spvd_option *option, const char *text, void *field,
                     struct spvd_error *error)
{
    (void)option;
    if (!*text)
        return WRONG(error, "it is empty");
    *(const char **)field = text;
    return SPVD_OK;
}

int spvd_option_list(const struct spvd_option *option, const char *text, void *field,
                     struct spvd_error *error)
{
    return spvd_option_text(option, spvd_list_is_empty(text) ? "" : text, field, error);
}

int spvd_option_real(const struct spvd_option *option, const char *text, void *field,
                     struct spvd_error *error)
{
    double number;
    const char *rest = spvd_read_number(text, &number);
    if (!rest || *rest || number < option->least || number > option->most)
        return WRONG(error, "'%.100s' is not a number from %.10g to %.10g", text, option->least,
                     option->most);
    *(double *)field = number;
    return SPVD_OK;
}

int spvd_option_count(const struct spvd_option *option, const char *text, void *field,
                      struct spvd_error *error)
{
    double number;
    int status = spvd_option_real(option, text, &number, error);
    if (status == SPVD_OK && !spvd_read_count(text, field))
        return WRONG(error, "'%.100s' is not a whole number", text);
    return status;
}

int spvd_option_choose(const char *const *names, size_t count, const char *listed, const char *text,
                       uint32_t *field, struct spvd_error *error)
{
    for (uint32_t i = 0; i < count; i++) {
        if (names[i] && spvd_names_match(text, names[i])) {
            *field = i;
            return SPVD_OK;
        }
    }
    return WRONG(error, "'%.100s' is not %s", text, listed);
}

int spvd_option_validation(const struct spvd_option *option, const char *text, void *field,
                           struct spvd_error *error)
{
    (void)option;
    return spvd_option_choose(spvd_validation_names, ARRAY_LEN(spvd_validation_names),
                              "strict, on or off", text, field, error);
}

int spvd_option_apply(const struct spvd_option *option, const char *source, const char *text,
                      void *target, struct spvd_error *error)
{
    struct spvd_error cause;
    if (option->read(option, text, (char *)target + option->offset, &cause) < 0)
        return WRONG(error, "%s: %s", source, cause.message);
    return SPVD_OK;
}

void spvd_options_set_defaults(const struct spvd_option *options, void *target)
{
    for (; options->name; options++)
        if (options->usual)
            spvd_option_apply(options, options->name, options->usual, target, NULL);
}

struct spvd_variable_name spvd_option_variable(const struct spvd_option *option)
{
    struct spvd_variable_name name;
    snprintf(name.text, sizeof(name.text), "SPVD_%s", option->name);
    /* Not toupper(), which follows the locale of the program that we are in. */
    for (char *at = name.text; *at; at++)
        *at = (char)(*at == '-' ? '_' : *at >= 'a' ? *at - 'a' + 'A' : *at);
    return name;
}

int spvd_option_apply_variable(const struct spvd_option *option, void *target,
                               struct spvd_error *error)
{
    const struct spvd_variable_name name = spvd_option_variable(option);
    const char *text = secure_getenv(name.text);
    return text && *text ? spvd_option_apply(option, name.text, text, target, error) : SPVD_OK;
}
