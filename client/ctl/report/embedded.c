#include "client/ctl/report/embedded.h"

#include <spvd/sites.h>

#include "client/ctl/cached_modules.h"
#include "client/ctl/entries.h"

#define HOLD_TIMEOUT_MS 10000

struct search {
    struct ctl *ctl;
    struct sources *sources;
    json_t *wanted; /* lists of faults, by the hash of their module */
};

static bool lacks_a_line(const struct sources *sources, const json_t *faults)
{
    size_t i;
    json_t *fault;
    json_array_foreach (faults, i, fault) {
        const struct source_line lines[] = {
            { text_of(fault, "file"), number_of(fault, "line"), text_of(fault, "source") },
            { text_of(fault, "other_file"), number_of(fault, "other_line"),
              text_of(fault, "other_source") },
        };
        for (size_t k = 0; k < ARRAY_LEN(lines); k++)
            if (lines[k].number > 0 && !sources_have_embedded(sources, lines[k]))
                return true;
    }
    return false;
}

/* The site table of `cover` has each file's text, with its lines where #line puts them. */
static void add_texts(struct search *search, struct spvd_bytes module)
{
    struct spvd_result *result = NULL;
    struct spvd_error error;
    if (ctl_examine_module(search->ctl, module, "cover", 0, &result, &error) < 0) {
        spvd_complain("cannot read the source of %s: %s", ctl_module_hash(module).text,
                      error.message);
        return;
    }
    const struct spvd_site_table *table = spvd_result_sites(result);
    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_site_at(table, i)); i++)
        if (site->checks & SPVD_CHECK_COVER && *spvd_site_string(table, site->format))
            sources_add_embedded(search->sources, spvd_site_string(table, site->file),
                                 spvd_site_string(table, site->format));
    spvd_result_free(result);
}

/* Permutations of one shader share their text, so most of them need no job. */
static bool visit_module(void *user, json_t *entry, const struct spvd_message *stored)
{
    (void)entry;
    struct search *search = user;
    const struct report_id hash = ctl_module_hash(stored->body);
    if (lacks_a_line(search->sources, json_object_get(search->wanted, hash.text)))
        add_texts(search, stored->body);
    json_object_del(search->wanted, hash.text);
    return json_object_size(search->wanted) > 0;
}

/* A report quotes a line only from a module that embeds its source. */
static json_t *list_wanted(const struct digest *digest)
{
    json_t *wanted = json_object();
    for (size_t i = 0; i < digest_cause_count(digest); i++) {
        json_t *fault = digest_cause(digest, i)->first;
        const char *hash = text_of(fault, "hash");
        if (!*hash || !*text_of(fault, "source"))
            continue;
        if (!json_object_get(wanted, hash))
            json_object_set_new(wanted, hash, json_array());
        json_array_append(json_object_get(wanted, hash), fault);
    }
    return wanted;
}

void fetch_embedded_sources(struct ctl *ctl, const struct digest *digest, struct sources *sources)
{
    struct search search = { ctl, sources, list_wanted(digest) };
    if (json_object_size(search.wanted) > 0 &&
        ctl_hold_daemon(CTL_START_IF_NEEDED, HOLD_TIMEOUT_MS, &ctl->connection) == EXIT_SUCCESS &&
        spvd_client_create(SPVD_CLIENT_OPTIONS(.timeout_ms = CTL_CALL_TIMEOUT_MS), &ctl->client,
                           NULL) == SPVD_OK) {
        json_t *entries = ctl_entries_list(&ctl->connection);
        ctl_each_module(&ctl->connection, entries, visit_module, &search);
        json_decref(entries);
    }
    json_decref(search.wanted);
}
