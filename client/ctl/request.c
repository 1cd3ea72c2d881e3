#include "client/ctl/request.h"

#include <errno.h>
#include <spvd/shim.h>

#include "client/ctl/layout.h"
#include "common/files.h"
#include "common/stages.h"

#define MAX_LAYOUT_FILE_SIZE ((size_t)32 << 20)

/* 0 for a name that is no kind. */
static uint32_t robustness_named(const char *name)
{
    static const struct {
        const char *name;
        uint32_t bit;
    } kinds[] = {
        { "uniform-buffers", SPVD_ROBUST_UNIFORM_BUFFERS },
        { "storage-buffers", SPVD_ROBUST_STORAGE_BUFFERS },
        { "uniform-texel-buffers", SPVD_ROBUST_UNIFORM_TEXEL_BUFFERS },
        { "storage-texel-buffers", SPVD_ROBUST_STORAGE_TEXEL_BUFFERS },
        { "images", SPVD_ROBUST_IMAGES },
        { "cooperative-matrices", SPVD_ROBUST_COOPERATIVE_MATRICES },
        { "null-descriptors", SPVD_ROBUST_NULL_DESCRIPTORS },
    };
    uint32_t bits = 0;
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (spvd_names_match(name, kinds[i].name) || spvd_names_match(name, "all"))
            bits |= kinds[i].bit;
    return bits;
}

/* Also takes VkShaderStageFlags as a number, as `show` prints them. */
static uint32_t stages_named(const char *name)
{
    uint32_t bits = 0;
    const char *rest = spvd_read_count(name, &bits);
    if (rest && !*rest)
        return bits;
    for (unsigned bit = 0; bit < SPVD_STAGE_BITS; bit++)
        if (spvd_names_match(name, spvd_stage_name(spvd_stage_model(bit))))
            return 1u << bit;
    return 0;
}

/* A space may lie inside a name, as in "storage buffers", or between two. */
static int read_bits(const struct spvd_option *option, const char *text, uint32_t *bits,
                     uint32_t (*named)(const char *name), const char *what,
                     struct spvd_error *error)
{
    int status = spvd_option_list(option, text, &text, error);
    char *copy = strdup(text), *rest = copy;
    for (char *item; (item = strsep(&rest, ","));) {
        const uint32_t whole = named(item);
        *bits |= whole;
        for (const char *word; !whole && (word = strsep(&item, SPVD_LIST_SEPARATORS));) {
            if (*word && !named(word))
                status = SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "'%s' is not %s", word, what);
            *bits |= named(word);
        }
    }
    free(copy);
    return copy ? status : SPVD_FAIL(error, SPVD_ERROR_MEMORY, "out of memory");
}

static int read_robustness(const struct spvd_option *option, const char *text, void *field,
                           struct spvd_error *error)
{
    return read_bits(option, text, field, robustness_named, "a kind of resource", error);
}

static int read_stages(const struct spvd_option *option, const char *text, void *field,
                       struct spvd_error *error)
{
    return read_bits(option, text, field, stages_named, "a stage", error);
}

/* Reads ":N", and returns the rest. Both texts may be NULL. */
static const char *after_count(const char *text, uint32_t *out)
{
    return text && *text == ':' ? spvd_read_count(text + 1, out) : NULL;
}

static int read_root(const struct spvd_option *option, const char *text, void *field,
                     struct spvd_error *error)
{
    (void)option;
    struct spvd_request *request = field;
    const char *rest = text + strcspn(text, ":");
    char kind[32];
    snprintf(kind, sizeof(kind), "%.*s", (int)(rest - text), text);
    request->root_kind = SPVD_ROOT_NEXT_SET;
    if (spvd_names_match(kind, "descriptor")) {
        request->root_kind = SPVD_ROOT_DESCRIPTOR;
        rest = after_count(after_count(rest, &request->root_set), &request->root_binding);
    } else if (spvd_names_match(kind, "push-constant")) {
        request->root_kind = SPVD_ROOT_PUSH_CONSTANT;
        rest = after_count(rest, &request->root_offset);
    } else if (!spvd_names_match(kind, "next-set")) {
        rest = NULL;
    }
    if (rest && !*rest)
        return SPVD_OK;
    return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT,
                     "'%s' is not next-set, descriptor:SET:BINDING or push-constant:OFFSET", text);
}

static int read_early_tests(const struct spvd_option *option, const char *text, void *field,
                            struct spvd_error *error)
{
    (void)option, (void)text, (void)error;
    *(uint32_t *)field |= SPVD_REQUEST_EARLY_FRAGMENT_TESTS;
    return SPVD_OK;
}

static int read_no_hang_reports(const struct spvd_option *option, const char *text, void *field,
                                struct spvd_error *error)
{
    (void)option, (void)text, (void)error;
    *(uint32_t *)field |= SPVD_REQUEST_NO_HANG_REPORTS;
    return SPVD_OK;
}

static uint32_t subgroup_operations_named(const char *name)
{
    bool is_all = spvd_names_match(name, "all");
    return (is_all || spvd_names_match(name, "ballots") ? SPVD_REQUEST_SUBGROUP_BALLOTS : 0) |
           (is_all || spvd_names_match(name, "arithmetic") ? SPVD_REQUEST_SUBGROUP_ARITHMETIC : 0);
}

static int read_subgroups(const struct spvd_option *option, const char *text, void *field,
                          struct spvd_error *error)
{
    return read_bits(option, text, field, subgroup_operations_named, "a kind of subgroup operation",
                     error);
}

static int read_layout(const struct spvd_option *option, const char *path, void *field,
                       struct spvd_error *error)
{
    (void)option;
    struct ctl *ctl = CONTAINER_OF(field, struct ctl, bindings);
    struct spvd_buffer saved = { 0 };
    ctl->bindings.size = 0;
    int r = spvd_file_read(path, MAX_LAYOUT_FILE_SIZE, &saved);
    if (r < 0)
        r = SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "cannot read %s: %s", path, strerror(-r));
    else
        r = ctl_layout_parse(path, spvd_buffer_bytes(&saved), &ctl->bindings, error);
    spvd_buffer_free(&saved);
    ctl->request.flags &= ~(uint32_t)SPVD_REQUEST_REFLECT_LAYOUT;
    ctl->request.bindings = (const void *)ctl->bindings.data;
    ctl->request.binding_count = ctl->bindings.size / sizeof(struct spvd_binding);
    return r;
}

const struct spvd_option ctl_instrument_options[] = {
    { "output", "OUT", spvd_option_text, CTL_AT(output), "the file or folder to write",
      .letter = 'o' },
    { "passes", "LIST", spvd_option_list, CTL_AT(request.passes),
      "names between commas (" SPVD_DEFAULT_PASSES ")" },
    { "layout", "FILE", read_layout, CTL_AT(bindings),
      "the descriptor layout, as reflect prints it (read from the module)" },
    { "entry", "NAME", spvd_option_text, CTL_AT(request.entry_point), "only this entry point" },
    { "entry-stages", "LIST", read_stages, CTL_AT(request.entry_stages),
      "only entry points of these stages, such as vertex,fragment" },
    { "validate", "MODE", spvd_option_validation, CTL_AT(request.validation),
      "strict, on or off (on)" },
    { "robust", "LIST", read_robustness, CTL_AT(request.robustness),
      "uniform-buffers, storage-buffers, uniform-texel-buffers, storage-texel-buffers, images, "
      "cooperative-matrices, null-descriptors, or all" },
    { "root", "PLACE", read_root, CTL_AT(request),
      "next-set, descriptor:SET:BINDING or push-constant:OFFSET (next-set)" },
    { "early-tests", NULL, read_early_tests, CTL_AT(request.flags),
      "add EarlyFragmentTests where that cannot change the picture" },
    { "no-hang-reports", NULL, read_no_hang_reports, CTL_AT(request.flags),
      "for a driver that ends long loops by itself" },
    { "subgroups", "LIST", read_subgroups, CTL_AT(request.flags),
      "the subgroup operations that checks may add: ballots, arithmetic, or all" },
    { "unroll-budget", "N", spvd_option_count, CTL_AT(request.unroll_budget),
      "for legalize: the most copies of a loop nest's body (64)", NULL, 1, UINT32_MAX },
    { "array-limit", "N", spvd_option_count, CTL_AT(request.array_limit),
      "for legalize: the longest array that it rewrites (32)", NULL, 1, UINT32_MAX },
    { "json", NULL, spvd_option_switch, CTL_AT(json), "one JSON object a line" },
    { 0 },
};

int ctl_request_send(const struct ctl *ctl, const char *path, struct spvd_result **out,
                     struct spvd_error *error)
{
    struct spvd_buffer code = { 0 };
    int status, r = spvd_file_read(path, SPVD_MAX_CODE_SIZE, &code);
    if (r == -EFBIG) {
        status = SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the module is beyond the limit of %zu MiB",
                           SPVD_MAX_CODE_SIZE >> 20);
    } else if (r < 0) {
        status = SPVD_FAIL(error, SPVD_ERROR_MODULE, "cannot read it: %s", strerror(-r));
    } else {
        struct spvd_request whole = ctl->request;
        whole.code = code.data;
        whole.code_size = code.size;
        status = spvd_instrument(ctl->client, &whole, out, error);
    }
    spvd_buffer_free(&code);
    return status;
}
