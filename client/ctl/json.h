/* JSON as spvctl reads it from the daemon, and prints it. */
#ifndef SPVD_CLIENT_CTL_JSON_H
#define SPVD_CLIENT_CTL_JSON_H

#include <jansson.h>

/* An absent member is empty, or 0. */
const char *text_of(const json_t *object, const char *key);
long long number_of(const json_t *object, const char *key);

/* A JSON string of any bytes, made printable. */
json_t *ctl_json_text(const char *text);
/* Prints it as one line, and releases it. */
void ctl_print_json(json_t *value);
/* Prints an object for people, a member a line. */
void ctl_print_members(json_t *object);

#endif
