#include "stacks.h"

#include "client/run/say.h"
#include "hash.h"
#include "table.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 32, MOST_OWN_FRAMES = 12, MOST_STACKS = 1 << 18 };

/* The loaded segment that holds an address. */
struct segment {
    uintptr_t sought;
    uintptr_t start, size, load_bias;
    const char *path;
};

static int (*unwind)(void **addresses, int most) = backtrace;
static struct segment own_code;
static struct table stacks = TABLE_INIT; /* by the hash of their addresses */
static struct table paths = TABLE_INIT;  /* by the hash of the dynamic linker's name */
static atomic_uint stack_count;

static bool holds(const struct segment *segment, uintptr_t address)
{
    return address - segment->start < segment->size;
}

static int find_segment(struct dl_phdr_info *object, size_t size, void *user)
{
    (void)size;
    struct segment *found = user;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        const struct segment segment = { found->sought, object->dlpi_addr + header->p_vaddr,
                                         header->p_memsz, object->dlpi_addr, object->dlpi_name };
        if (header->p_type == PT_LOAD && holds(&segment, found->sought)) {
            *found = segment;
            return 1;
        }
    }
    return 0;
}

static struct segment segment_at(uintptr_t address)
{
    struct segment segment = { .sought = address };
    dl_iterate_phdr(find_segment, &segment);
    return segment;
}

/* The dynamic linker's name may be relative, and is empty for the executable. */
static const char *keep_path(const char *name)
{
    const uint64_t key = hash_bytes(name, strlen(name), 0);
    const char *kept = table_find(&paths, key);
    if (kept)
        return kept;
    char *path = realpath(*name ? name : "/proc/self/exe", NULL);
    path = path ? path : strdup(name);
    kept = path ? table_add(&paths, key, path) : NULL;
    if (kept != path)
        free(path);
    return kept ? kept : "";
}

/* Objects are looked up at once, since a library may be gone by the time of a report. */
static const struct stack *keep_stack(uint64_t key, void *const *returns, uint32_t count)
{
    struct stack *stack = malloc(sizeof(*stack) + count * sizeof(*stack->frames));
    if (!stack)
        return NULL;
    stack->frame_count = count;
    for (uint32_t i = 0; i < count; i++) {
        const uintptr_t call = (uintptr_t)returns[i] - 1;
        const struct segment segment = segment_at(call);
        stack->frames[i] =
            (struct frame){ segment.path ? keep_path(segment.path) : "", call - segment.load_bias };
    }
    const struct stack *kept = table_add(&stacks, key, stack);
    if (kept != stack)
        free(stack);
    else if (++stack_count == MOST_STACKS)
        say("the program has called Vulkan by %d different stacks; new ones are not kept",
            MOST_STACKS);
    return kept;
}

const struct stack *stack_unwind(void)
{
    void *returns[MOST_OWN_FRAMES + MOST_FRAMES];
    const int total = unwind(returns, ARRAY_LEN(returns));
    int first = 0;
    /* A sanitizer's wrapper of the unwinder comes before the layer's frames. */
    while (first < total && !holds(&own_code, (uintptr_t)returns[first]))
        first++;
    while (first < total && holds(&own_code, (uintptr_t)returns[first]))
        first++;
    if (first >= total)
        return NULL;
    const uint32_t count = (uint32_t)MIN(total - first, MOST_FRAMES);
    const uint64_t key = hash_bytes(returns + first, count * sizeof(*returns), 0);
    const struct stack *known = table_find(&stacks, key);
    return known || stack_count >= MOST_STACKS ? known : keep_stack(key, returns + first, count);
}

/* libunwind opens a pipe, which would take the place of one that is closed. */
static bool has_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            return false;
    return true;
}

/* libunwind caches each frame's layout, which glibc works out anew each time. It is not linked, as
 * it would then be loaded into every program, with its own versions of what C++ throws by. */
void stacks_start(void)
{
    if (!settings.shows_stacks)
        return;
    own_code = segment_at((uintptr_t)stack_unwind);
    void *library = has_standard_streams() ? dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL) : NULL;
    void *faster = library ? dlsym(library, "unw_backtrace") : NULL;
    if (faster)
        memcpy(&unwind, &faster, sizeof(unwind));
    /* Either sets itself up in its first call, which is better made under no lock. */
    void *address;
    unwind(&address, 1);
}
