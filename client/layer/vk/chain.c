#include "chain.h"

#include "common/fd.h"
#include "common/macros.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LARGEST_STRUCT = 1024, SMALLEST_PAGE = 4096 };

const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

bool chain_has_feature(const void *chain, VkStructureType type)
{
    const struct {
        VkBaseInStructure head;
        VkBool32 first;
    } *features = chain_find(chain, type);
    return features && features->first;
}

void *copy_array(struct spvd_arena *arena, const void *array, size_t count, size_t extra,
                 size_t size)
{
    void *copy = spvd_arena_alloc(arena, MAX(count + extra, 1), size);
    if (copy && count)
        memcpy(copy, array, count * size);
    return copy;
}

/* This copies more than the largest struct. The kernel does the reading, since it answers an
 * unreadable page with an error instead of a signal. */
void *copy_unknown_struct(struct spvd_arena *arena, const void *source)
{
    void *copy = spvd_arena_zalloc(arena, 1, LARGEST_STRUCT);
    int ends[2];
    if (!copy || pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return NULL;
    int in = spvd_fd_above_streams(ends[0]), out = spvd_fd_above_streams(ends[1]);
    size_t in_page = MIN(LARGEST_STRUCT, SMALLEST_PAGE - (uintptr_t)source % SMALLEST_PAGE);
    long written = in < 0 ? -1 : syscall(SYS_write, out, source, in_page);
    if (written > 0 && in_page < LARGEST_STRUCT)
        syscall(SYS_write, out, (const char *)source + in_page, LARGEST_STRUCT - in_page);
    if (written != (long)in_page || read(in, copy, LARGEST_STRUCT) < written)
        copy = NULL;
    close(in);
    close(out);
    return copy;
}

void *chain_edit(struct spvd_arena *arena, const void **chain, VkStructureType type, size_t size)
{
    if (!chain_find(*chain, type))
        return NULL;
    VkBaseOutStructure head = { .pNext = (void *)*chain };
    VkBaseOutStructure *last = &head;
    do {
        const VkBaseOutStructure *original = last->pNext;
        last->pNext = original->sType == type ? copy_array(arena, original, 1, 0, size)
                                              : copy_unknown_struct(arena, original);
        last = last->pNext;
    } while (last && last->sType != type);
    if (last)
        *chain = head.pNext;
    return last;
}

bool chain_edit_libraries(struct spvd_arena *arena, const void **chain, VkPipeline **handles,
                          uint32_t *count)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR;
    *count = 0;
    if (!chain_find(*chain, type))
        return true;
    VkPipelineLibraryCreateInfoKHR *link = chain_edit(arena, chain, type, sizeof(*link));
    *handles = link ? copy_array(arena, link->pLibraries, link->libraryCount, 0, sizeof(VkPipeline))
                    : NULL;
    if (!*handles)
        return false;
    link->pLibraries = *handles;
    *count = link->libraryCount;
    return true;
}

bool chain_remove(struct spvd_arena *arena, const void **chain, VkStructureType type)
{
    VkBaseOutStructure *found = chain_edit(arena, chain, type, sizeof(*found));
    if (!found)
        return !chain_find(*chain, type);
    VkBaseOutStructure head = { .pNext = (void *)*chain }, *before = &head;
    while (before->pNext != found)
        before = before->pNext;
    before->pNext = found->pNext;
    *chain = head.pNext;
    return true;
}

void *chain_provide(struct spvd_arena *arena, const void **chain, VkStructureType type, size_t size)
{
    if (chain_find(*chain, type))
        return chain_edit(arena, chain, type, size);
    VkBaseInStructure *added = spvd_arena_zalloc(arena, 1, size);
    if (added) {
        *added = (VkBaseInStructure){ type, *chain };
        *chain = added;
    }
    return added;
}
