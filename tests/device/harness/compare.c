/* What came out, against what the case expects. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/device/harness/scene.h"

#define MAX_SHOWN 8

static unsigned compare_resource(const struct scene *scene, const struct resource *resource,
                                 const char *label)
{
    const json_t *list = json_object_get(json_object_get(scene->spec, "words"), resource->name);
    struct spec_words want =
        spec_words(list ? list : json_object_get(resource->spec, "words"), scene->base);
    const uint8_t *bytes = resource->buffer.bytes + GUARD_SIZE;
    size_t word_count = (resource->size + 3) / 4;
    if (want.count > word_count)
        test_fail("%s has fewer words than are expected of it", resource->name);

    unsigned wrong = 0;
    for (size_t i = 0; i < word_count; i++) {
        struct spec_word word = i < want.count ? want.items[i] : (struct spec_word){ 0, true };
        if (!word.care && !spec_flag(scene->spec, "faulty"))
            test_fail("a clean run must expect every word, to be compared with the original");
        uint32_t got = 0;
        memcpy(&got, bytes + 4 * i, MIN(4, resource->size - 4 * i));
        if (word.care && got != word.value && wrong++ < MAX_SHOWN)
            printf("%s: word %zu of %s is %u (%#x), not %u (%#x)\n", label, i, resource->name, got,
                   got, word.value, word.value);
    }
    free(want.items);

    for (size_t i = 0; i < GUARD_SIZE; i++) {
        if (resource->buffer.bytes[i] != GUARD_BYTE || bytes[resource->size + i] != GUARD_BYTE) {
            printf("%s: something wrote outside %s\n", label, resource->name);
            return wrong + 1;
        }
    }
    return wrong;
}

unsigned scene_compare_memory(struct scene *scene, const char *label)
{
    json_t *words = json_object_get(scene->spec, "words");
    for (void *at = json_object_iter(words); at; at = json_object_iter_next(words, at))
        if (!scene_find_resource(scene, json_object_iter_key(at)))
            test_fail("words are expected of %s, which does not exist", json_object_iter_key(at));
    unsigned wrong = 0;
    for (uint32_t i = 0; i < scene->resource_count; i++)
        wrong += compare_resource(scene, &scene->resources[i], label);
    return wrong;
}

static json_int_t item(const json_t *list, size_t index)
{
    return json_integer_value(json_array_get(list, index));
}

static bool is_kind(const json_t *report, const char *kind)
{
    return strcmp(spec_string(report, "kind", ""), kind) == 0;
}

static bool fields_match(json_t *want, const json_t *got, uint64_t base);

static bool field_matches(const char *key, json_t *want, const json_t *report, uint64_t base)
{
    const json_t *got = json_object_get(report, key);
    if (strcmp(key, "count") == 0)
        return true;
    if (strcmp(key, "any_of") == 0) {
        for (size_t i = 0; i < json_array_size(want); i++)
            if (fields_match(json_array_get(want, i), report, base))
                return true;
        return false;
    }
    if (!got || json_is_null(want))
        return !got && json_is_null(want);
    if (strcmp(key, "address") == 0)
        return spec_address(want, base) == spec_address(got, 0);
    if (json_is_object(want)) {
        spec_check_keys(want, " has not_in ");
        const json_t *range = json_object_get(want, "not_in");
        json_int_t value = json_integer_value(got);
        if (range)
            return value < item(range, 0) || value >= item(range, 1);
        return json_is_string(got) && strstr(json_string_value(got), spec_string(want, "has", ""));
    }
    return json_equal(want, got);
}

static bool fields_match(json_t *want, const json_t *got, uint64_t base)
{
    for (void *at = json_object_iter(want); at; at = json_object_iter_next(want, at))
        if (!field_matches(json_object_iter_key(at), json_object_iter_value(at), got, base))
            return false;
    return true;
}

static bool report_matches(json_t *want, const json_t *got, uint64_t base)
{
    if (!json_equal(json_object_get(want, "robust"), json_object_get(got, "robust")) &&
        json_object_get(got, "robust"))
        return false;
    bool is_fault = json_object_get(got, "count") && !is_kind(got, "dropped");
    if (is_fault && !json_object_get(want, "stage") &&
        strcmp(spec_string(got, "stage", ""), "compute") != 0)
        return false;
    const json_t *invocation = json_object_get(got, "invocation");
    if (is_fault && !json_object_get(want, "invocation") && !json_object_get(want, "any_of") &&
        (item(invocation, 0) || item(invocation, 1) || item(invocation, 2)))
        return false;
    return fields_match(want, got, base);
}

/* end is 0 for the least count that is allowed, and 1 for the most. */
static json_int_t allowed_count(const json_t *want, size_t end)
{
    const json_t *count = json_object_get(want, "count");
    return json_is_array(count) ? item(count, end) : spec_number(want, "count", 1);
}

static unsigned complain(const char *label, const char *problem, const json_t *report)
{
    json_t *shown = json_deep_copy(report);
    json_object_del(shown, "diagnostic");
    char *text = json_dumps(shown, JSON_COMPACT);
    printf("%s: %s %s\n", label, problem, text);
    free(text);
    json_decref(shown);
    return 1;
}

static unsigned compare_unchecked(const struct scene *scene, const char *label)
{
    uint32_t count = 0;
    const char *reason = "";
    for (uint32_t i = 0; i < scene->stage_count; i++) {
        const struct spvd_site_table *table = spvd_result_sites(scene->stages[i].result);
        /* What `diverge` leaves out in a stage without ballots depends on the device. */
        bool has_ballots = scene->stages[i].subgroup_flags & SPVD_REQUEST_SUBGROUP_BALLOTS;
        const struct spvd_site *site;
        for (uint32_t k = 0; (site = spvd_unchecked_at(table, k)); k++) {
            if (site->checks == SPVD_CHECK_DIVERGE && !has_ballots)
                continue;
            count++;
            reason = spvd_site_string(table, site->reason);
        }
    }
    if (count == spec_number(scene->spec, "unchecked", 0))
        return 0;
    printf("%s: %u accesses are unchecked: %s\n", label, count, reason);
    return 1;
}

static unsigned compare_forgotten(const struct scene *scene, const char *label)
{
    uint32_t count = ((const struct spvd_output *)scene->output.bytes)->forgotten;
    if ((count > 0) == spec_flag(scene->spec, "forgets"))
        return 0;
    printf("%s: %u accesses were forgotten\n", label, count);
    return 1;
}

/* The greatest count of the blocks that hold the line, or -1 if none does. */
static int64_t count_of_line(const struct scene *scene, uint32_t line)
{
    int64_t most = -1;
    for (uint32_t i = 0; i < scene->stage_count; i++) {
        const struct spvd_site_table *table = spvd_result_sites(scene->stages[i].result);
        for (uint32_t n = 0; n < table->sites.count; n++) {
            const struct spvd_site *site = spvd_site_at(table, n);
            if (site->checks & SPVD_CHECK_COVER && site->line == line)
                most = MAX(most, (int64_t)(scene->counters[i][site->index] - FIRST_COUNT));
        }
    }
    return most;
}

static unsigned compare_lines(const struct scene *scene, const char *label)
{
    json_t *lines = json_object_get(scene->spec, "lines");
    unsigned wrong = 0;
    for (void *at = json_object_iter(lines); at; at = json_object_iter_next(lines, at)) {
        const char *line = json_object_iter_key(at);
        int64_t got = count_of_line(scene, (uint32_t)strtoul(line, NULL, 10));
        uint32_t want = spec_number(lines, line, 0);
        if (got != want && wrong++ < MAX_SHOWN)
            printf("%s: line %s ran %" PRId64 " times, not %u\n", label, line, got, want);
    }
    return wrong;
}

unsigned scene_compare_reports(const struct scene *scene, const char *label, bool ignore_uses)
{
    const json_t *expected = json_object_get(scene->spec, "reports");
    size_t count = json_array_size(expected), last_printed = 0;
    json_int_t *totals = test_alloc(count, sizeof(*totals));
    unsigned wrong = compare_unchecked(scene, label) + compare_forgotten(scene, label) +
                     compare_lines(scene, label);

    for (size_t r = 0; r < json_array_size(scene->reports) && wrong < 2 * MAX_SHOWN; r++) {
        const json_t *got = json_array_get(scene->reports, r);
        if (ignore_uses && is_kind(got, "descriptor-used"))
            continue;
        size_t i = 0;
        while (i < count && (totals[i] >= allowed_count(json_array_get(expected, i), 1) ||
                             !report_matches(json_array_get(expected, i), got, scene->base)))
            i++;
        if (i == count) {
            wrong += complain(label, "unexpected", got);
            continue;
        }
        totals[i] += spec_number(got, "count", 1);
        if (is_kind(got, "printf") && !spec_flag(scene->spec, "any_order")) {
            wrong += i < last_printed ? complain(label, "out of order", got) : 0;
            last_printed = i;
        }
    }

    for (size_t i = 0; i < count; i++) {
        const json_t *want = json_array_get(expected, i);
        char problem[64];
        snprintf(problem, sizeof(problem), "counted %lld of", (long long)totals[i]);
        if (totals[i] < allowed_count(want, 0) || totals[i] > allowed_count(want, 1))
            wrong += complain(label, problem, want);
    }
    if (wrong > 0 && scene->base != 0)
        printf("%s: A is at 0x%" PRIx64 "\n", label, scene->base);
    free(totals);
    return wrong;
}
