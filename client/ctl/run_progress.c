#include "client/ctl/run_progress.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "client/run/say.h"
#include "client/run/tally.h"
#include "common/clock.h"

/* The driver's share of a shader is not seen, so a pause ends the compiling only if it is long. */
enum { LOOK_MS = 250, FIRST_LINE_MS = 2000, NEXT_LINE_MS = 5000, LONG_PAUSE_MS = 10000 };

static struct compile_counts add_up(const char *path)
{
    struct compile_counts counts = { 0 };
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const int fd =
            *entry->d_name == '.' ? -1 : openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            continue;
        struct tally tally;
        if (read(fd, &tally, sizeof(tally)) == sizeof(tally)) {
            counts.done += tally.shaders;
            counts.uncached += tally.uncached;
            /* A process that was killed in its wait leaves its count, but frees its lock. */
            counts.awaited += flock(fd, LOCK_SH | LOCK_NB) < 0 ? tally.awaited : 0;
        }
        close(fd);
    }
    if (folder)
        closedir(folder);
    return counts;
}

/* A cached shader is waited for too, but not from one look to the next. */
static bool is_compiling(struct compile_counts before, struct compile_counts now)
{
    return now.uncached > before.uncached ||
           (now.awaited && before.awaited && now.done == before.done);
}

/* Whole lines, since the program writes to the same terminal. */
const struct timespec *run_progress_look(struct run_progress *progress, const char *folder)
{
    static const struct timespec period = { .tv_nsec = LOOK_MS * 1000000L };
    if (!isatty(STDERR_FILENO))
        return NULL;
    const uint64_t now_ms = spvd_now_ms();
    if (now_ms < progress->looked_ms + LOOK_MS)
        return &period;
    const struct compile_counts counts = add_up(folder);
    if (is_compiling(progress->counts, counts)) {
        if (!progress->busy_ms || now_ms > progress->busy_ms + LONG_PAUSE_MS)
            progress->due_ms = now_ms + FIRST_LINE_MS;
        progress->busy_ms = now_ms;
        if (now_ms >= progress->due_ms) {
            say("compiling shaders, which later runs find in the cache: %" PRIu64 " done",
                counts.done);
            progress->due_ms = now_ms + NEXT_LINE_MS;
        }
    }
    progress->counts = counts;
    progress->looked_ms = now_ms;
    return &period;
}
