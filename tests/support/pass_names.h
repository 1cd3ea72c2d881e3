/* Every pass, in the order that they run in. */
#ifndef SPVD_TESTS_SUPPORT_PASS_NAMES_H
#define SPVD_TESTS_SUPPORT_PASS_NAMES_H

static const char *const pass_names[] = {
    "amd-to-khr",
    "dead-inputs",
#define SPVD_EACH_CHECK(name, enumerator, bit, groups, needs) #name,
#include <spvd/checks.def>
    "legalize",
};

#endif
