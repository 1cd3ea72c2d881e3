#include "client/ctl/request.h"

#include <errno.h>
#include <stdlib.h>

#include "client/ctl/layout.h"
#include "common/files.h"
#include "ipc/request.h"

#define MAX_LAYOUT_FILE_SIZE ((size_t)32 << 20)

static int parse_validation(const char *text, struct spvd_request *request)
{
    static const char *const modes[] = {
        [SPVD_VALIDATE_ON] = "on", [SPVD_VALIDATE_STRICT] = "strict", [SPVD_VALIDATE_OFF] = "off"
    };
    for (uint32_t mode = 0; mode < ARRAY_LEN(modes); mode++) {
        if (spvd_names_match(text, modes[mode])) {
            request->validation = mode;
            return EXIT_SUCCESS;
        }
    }
    return ctl_wrong_call("--validate takes strict, on or off, not '%s'", text);
}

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
    };
    uint32_t bits = 0;
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (spvd_names_match(name, kinds[i].name) || spvd_names_match(name, "all"))
            bits |= kinds[i].bit;
    return bits;
}

/* A space may lie inside a name, as in "storage buffers", or between two. */
static int parse_robustness(char *list, struct spvd_request *request)
{
    if (spvd_list_is_empty(list))
        return ctl_wrong_call("--robust has an empty list");
    for (char *item; (item = strsep(&list, ","));) {
        const uint32_t whole = robustness_named(item);
        request->robustness |= whole;
        for (const char *word; !whole && (word = strsep(&item, SPVD_LIST_SEPARATORS));) {
            if (*word && !robustness_named(word))
                return ctl_wrong_call("--robust does not know '%s'; --help lists the kinds", word);
            request->robustness |= robustness_named(word);
        }
    }
    return EXIT_SUCCESS;
}

/* Reads ":N" and steps past it. */
static bool take_number(const char **text, uint32_t *out)
{
    size_t digits = **text == ':' ? strspn(*text + 1, "0123456789") : 0;
    if (digits == 0 || digits > 9)
        return false;
    *out = (uint32_t)strtoul(*text + 1, NULL, 10);
    *text += 1 + digits;
    return true;
}

static int parse_root(const char *text, struct spvd_request *request)
{
    const char *rest = text + strcspn(text, ":");
    char kind[32];
    snprintf(kind, sizeof(kind), "%.*s", (int)(rest - text), text);
    bool understood = spvd_names_match(kind, "next-set");
    request->root_kind = SPVD_ROOT_NEXT_SET;
    if (spvd_names_match(kind, "descriptor")) {
        request->root_kind = SPVD_ROOT_DESCRIPTOR;
        understood =
            take_number(&rest, &request->root_set) && take_number(&rest, &request->root_binding);
    } else if (spvd_names_match(kind, "push-constant")) {
        request->root_kind = SPVD_ROOT_PUSH_CONSTANT;
        understood = take_number(&rest, &request->root_offset);
    }
    if (understood && !*rest)
        return EXIT_SUCCESS;
    return ctl_wrong_call(
        "--root takes next-set, descriptor:SET:BINDING or push-constant:OFFSET, not '%s'", text);
}

static int parse_count(const char *option, const char *text, uint32_t *out)
{
    size_t digits = strspn(text, "0123456789");
    *out = digits <= 9 && !text[digits] ? (uint32_t)strtoul(text, NULL, 10) : 0;
    return *out ? EXIT_SUCCESS : ctl_wrong_call("%s takes a number from 1, not '%s'", option, text);
}

static int load_layout(const char *path, struct ctl_request *out)
{
    struct spvd_buffer saved = { 0 };
    struct spvd_error error;
    out->bindings.size = 0;
    int r = spvd_file_read(path, MAX_LAYOUT_FILE_SIZE, &saved);
    if (r < 0)
        spvd_error_format(&error, "cannot read %s: %s", path, strerror(-r));
    else
        r = ctl_layout_parse(path, spvd_buffer_bytes(&saved), &out->bindings, &error);
    spvd_buffer_free(&saved);
    if (r < 0) {
        ctl_fail("%s", error.message);
        return SPVD_EXIT_USAGE;
    }
    out->request.flags &= ~(uint32_t)SPVD_REQUEST_REFLECT_LAYOUT;
    out->request.bindings = (const void *)out->bindings.data;
    out->request.binding_count = out->bindings.size / sizeof(struct spvd_binding);
    return EXIT_SUCCESS;
}

static int take_option(int option, char *value, struct ctl_request *out)
{
    switch (option) {
    case 'l':
        return load_layout(value, out);
    case 'v':
        return parse_validation(value, &out->request);
    case 'R':
        return parse_robustness(value, &out->request);
    case 'r':
        return parse_root(value, &out->request);
    case 'U':
        return parse_count("--unroll-budget", value, &out->request.unroll_budget);
    case 'A':
        return parse_count("--array-limit", value, &out->request.array_limit);
    case 'o':
        out->output = value;
        break;
    case 'p':
        out->request.passes = value;
        return spvd_list_is_empty(value) ? ctl_wrong_call("--passes has an empty list")
                                         : EXIT_SUCCESS;
    case 'e':
        out->request.entry_point = value;
        break;
    case 't':
        out->request.flags |= SPVD_REQUEST_EARLY_FRAGMENT_TESTS;
        break;
    default:
        out->json = true;
    }
    return EXIT_SUCCESS;
}

int ctl_request_parse(int argc, char **argv, struct ctl_request *out)
{
    static const struct option options[] = {
        { "output", required_argument, NULL, 'o' },
        { "passes", required_argument, NULL, 'p' },
        { "layout", required_argument, NULL, 'l' },
        { "entry", required_argument, NULL, 'e' },
        { "validate", required_argument, NULL, 'v' },
        { "robust", required_argument, NULL, 'R' },
        { "root", required_argument, NULL, 'r' },
        { "early-tests", no_argument, NULL, 't' },
        { "unroll-budget", required_argument, NULL, 'U' },
        { "array-limit", required_argument, NULL, 'A' },
        { "json", no_argument, NULL, 'j' },
        { 0 },
    };
    *out = (struct ctl_request){ .request = *SPVD_REQUEST(.flags = SPVD_REQUEST_REFLECT_LAYOUT) };
    for (int option; (option = ctl_next_option(argc, argv, "o:", options)) != -1;) {
        int exit_status = take_option(option, optarg, out);
        if (exit_status != EXIT_SUCCESS)
            return exit_status;
    }
    out->input = argv[optind];
    return argc - optind == 1 ? EXIT_SUCCESS
                              : ctl_wrong_call("there must be one input, not %d", argc - optind);
}

void ctl_request_free(struct ctl_request *request)
{
    spvd_buffer_free(&request->bindings);
}

int ctl_request_send(struct spvd_client *client, const struct ctl_request *request,
                     const char *path, struct spvd_result **out, struct spvd_error *error)
{
    struct spvd_buffer code = { 0 };
    int status, r = spvd_file_read(path, SPVD_MAX_CODE_SIZE, &code);
    if (r == -EFBIG) {
        status = SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the module is beyond the limit of %zu MiB",
                           SPVD_MAX_CODE_SIZE >> 20);
    } else if (r < 0) {
        status = SPVD_FAIL(error, SPVD_ERROR_MODULE, "cannot read it: %s", strerror(-r));
    } else {
        struct spvd_request whole = request->request;
        whole.code = code.data;
        whole.code_size = code.size;
        status = spvd_instrument(client, &whole, out, error);
    }
    spvd_buffer_free(&code);
    return status;
}
