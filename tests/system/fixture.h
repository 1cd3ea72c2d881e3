/* What each Check test of the library starts with. No daemon runs yet. */
#ifndef SPVD_TESTS_SYSTEM_FIXTURE_H
#define SPVD_TESTS_SYSTEM_FIXTURE_H

#include <check.h>
#include <stdlib.h>

#include "tests/support/service.h"

static struct service service;
static struct spvd_client *client;
static struct shader shader;
static size_t descriptors_before;

static inline void set_up(void)
{
    descriptors_before = count_descriptors();
    service_create(&service);
    client = service_client(&service);
    shader = shader_load();
}

static inline void tear_down(void)
{
    spvd_client_destroy(client);
    service_destroy(&service);
    free(shader.code);
    ck_assert_uint_eq(count_descriptors(), descriptors_before);
}

static inline TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    suite_add_tcase(suite, tests);
    return tests;
}

/* The flags of a variant's result. */
static inline uint32_t ask(uint32_t number)
{
    const struct spvd_request request = shader_variant(&shader, number);
    struct spvd_result *result = service_instrument(client, &request);
    const uint32_t flags = spvd_result_flags(result);
    spvd_result_free(result);
    return flags;
}

static inline int status_of(const struct spvd_request *request)
{
    struct spvd_result *result = NULL;
    struct spvd_error error = { "" };
    const int status = spvd_instrument(client, request, &result, &error);
    ck_assert((status == SPVD_OK) == (result != NULL));
    ck_assert(status == SPVD_OK || *error.message);
    spvd_result_free(result);
    return status;
}

#endif
