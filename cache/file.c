/* The cache's file as the system sees it: its locks, and what other programs do to it. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cache/connection.h"
#include "common/files.h"

/* The file itself comes last. */
static const char *const endings[] = { "-shm", "-wal", "-journal", "" };

struct name {
    char text[PATH_MAX + 64];
};

static struct name name_with(const char *path, const char *ending)
{
    struct name name;
    snprintf(name.text, sizeof(name.text), "%.*s%.60s", PATH_MAX, path, ending);
    return name;
}

static int system_failure(struct spvd_cache *cache, const char *action, int code)
{
    char text[128];
    return SPVD_FAIL(&cache->problem, -EIO, "cannot %s: %s", action,
                     strerror_r(code, text, sizeof(text)));
}

/* ---- Locks ---- */

static int taken(struct spvd_cache *cache)
{
    return SPVD_FAIL(&cache->problem, -EIO, "another daemon writes it");
}

/* Hard links have lock files of their own, and share this lock, on a byte that SQLite never locks.
 * A worker between fork and exec can keep it beyond its daemon's death, so it counts only where the
 * lock file cannot tell. */
static int open_file(struct spvd_cache *cache)
{
    if (cache->file_fd >= 0)
        close(cache->file_fd);
    cache->file_fd = open(cache->real_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (cache->file_fd < 0 || fstat(cache->file_fd, &cache->file_status) < 0)
        return system_failure(cache, "write it", errno);
    if (!S_ISREG(cache->file_status.st_mode))
        return SPVD_FAIL(&cache->problem, -EIO, "it is not a plain file");
    struct flock first_byte = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1 };
    if (fcntl(cache->file_fd, F_OFD_SETLK, &first_byte) < 0 && errno == EAGAIN &&
        cache->file_status.st_nlink > 1)
        return taken(cache);
    return 0;
}

/* SQLite gives the log and its index the file's mode. If that was read-only for a while, they would
 * keep it from ever being written again. */
static void make_companions_writable(const struct spvd_cache *cache)
{
    for (size_t i = 0; *endings[i]; i++) {
        const struct name name = name_with(cache->real_path, endings[i]);
        struct stat file;
        if (lstat(name.text, &file) == 0 && S_ISREG(file.st_mode) && !(file.st_mode & S_IWUSR))
            chmod(name.text, (file.st_mode & ACCESSPERMS) | S_IWUSR);
    }
}

int cache_take_file(struct spvd_cache *cache, const char *path)
{
    cache->path = strdup(path);
    cache->real_path = cache->path ? spvd_path_resolve(path) : NULL;
    if (!cache->real_path)
        return system_failure(cache, "find it", errno);
    int r = spvd_make_parents(cache->real_path, 0700);
    if (r < 0)
        return system_failure(cache, "make its folder", -r);
    r = spvd_file_lock(name_with(cache->real_path, ".lock").text);
    if (r < 0)
        return r == -EAGAIN ? taken(cache) : system_failure(cache, "write beside it", -r);
    cache->lock_fd = r;
    r = open_file(cache);
    if (r == 0)
        make_companions_writable(cache);
    return r;
}

void cache_release_file(struct spvd_cache *cache)
{
    if (cache->file_fd >= 0)
        close(cache->file_fd);
    if (cache->lock_fd >= 0)
        close(cache->lock_fd);
    free(cache->path);
    free(cache->real_path);
}

/* ---- A file that another program replaces ---- */

static bool was_overwritten(const struct spvd_cache *cache)
{
    const struct stat *known = &cache->file_status;
    struct stat now;
    return fstat(cache->file_fd, &now) == 0 &&
           (now.st_size != known->st_size || now.st_mtim.tv_sec != known->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != known->st_mtim.tv_nsec);
}

bool spvd_cache_was_replaced(const struct spvd_cache *cache)
{
    struct stat named;
    return stat(cache->path, &named) < 0 || named.st_dev != cache->file_status.st_dev ||
           named.st_ino != cache->file_status.st_ino || was_overwritten(cache);
}

static struct spvd_cache *cache_of(sqlite3_file *file)
{
    return CONTAINER_OF(file->pMethods, struct spvd_cache, guarded_methods);
}

static int guarded_write(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    struct spvd_cache *cache = cache_of(file);
    if (was_overwritten(cache))
        return SQLITE_IOERR_WRITE;
    const int code = cache->plain_methods->xWrite(file, bytes, size, offset);
    fstat(cache->file_fd, &cache->file_status);
    return code;
}

static int guarded_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    struct spvd_cache *cache = cache_of(file);
    if (was_overwritten(cache))
        return SQLITE_IOERR_TRUNCATE;
    const int code = cache->plain_methods->xTruncate(file, size);
    fstat(cache->file_fd, &cache->file_status);
    return code;
}

/* A checkpoint waits for the disk before it writes, so a look before it would come too early. */
void cache_guard_file(struct spvd_cache *cache)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(cache->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    cache->plain_methods = file->pMethods;
    cache->guarded_methods = *file->pMethods;
    cache->guarded_methods.xWrite = guarded_write;
    cache->guarded_methods.xTruncate = guarded_truncate;
    file->pMethods = &cache->guarded_methods;
}

/* The log is emptied through its descriptor, as its name may be that of a restored log by now. */
void cache_disown_log(struct spvd_cache *cache)
{
    sqlite3_db_config(cache->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_file *log = NULL;
    sqlite3_file_control(cache->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&log);
    if (cache->log_bytes > 0 && log && log->pMethods)
        log->pMethods->xTruncate(log, 0);
    unlink(name_with(cache->real_path, "-shm").text);
}

/* The kernel grants a read lease only on a file that nobody has open for writing. */
bool spvd_cache_is_being_written(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    /* Whoever opens the file during the lease sends a signal, and this one is ignored. */
    fcntl(fd, F_SETSIG, SIGURG);
    const bool is_written = fcntl(fd, F_SETLEASE, F_RDLCK) < 0 && errno == EAGAIN;
    close(fd);
    return is_written;
}

/* ---- Ruined files, and erasing ---- */

int cache_set_file_aside(struct spvd_cache *cache, struct spvd_error *message)
{
    struct name ruin;
    unsigned number = 0;
    do
        snprintf(ruin.text, sizeof(ruin.text), "%s.ruined-%u", cache->real_path, ++number);
    while (access(ruin.text, F_OK) == 0);

    for (size_t i = 0; i < ARRAY_LEN(endings); i++)
        if (rename(name_with(cache->real_path, endings[i]).text,
                   name_with(ruin.text, endings[i]).text) < 0 &&
            errno != ENOENT)
            return system_failure(cache, "set the ruined file aside", errno);
    spvd_error_format(message, "the cache was ruined; it is kept as %s, and a new one begun",
                      ruin.text);
    return open_file(cache);
}

static bool is_ruin_of(const char *cache_name, const char *name)
{
    const struct name start = name_with(cache_name, ".ruined-");
    if (strncmp(name, start.text, strlen(start.text)) != 0)
        return false;
    const char *number = name + strlen(start.text);
    const size_t digits = strspn(number, "0123456789");
    for (size_t i = 0; digits > 0 && i < ARRAY_LEN(endings); i++)
        if (strcmp(number + digits, endings[i]) == 0)
            return true;
    return false;
}

static int remove_ruins(struct spvd_cache *cache)
{
    const char *name = strrchr(cache->real_path, '/') + 1;
    char *above = strndup(cache->real_path, (size_t)(name - cache->real_path));
    DIR *folder = above ? opendir(above) : NULL;
    int r = folder ? 0 : system_failure(cache, "read its folder", errno);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (is_ruin_of(name, entry->d_name) && unlinkat(dirfd(folder), entry->d_name, 0) < 0)
            r = system_failure(cache, "remove a ruined copy", errno);
    if (folder)
        closedir(folder);
    free(above);
    return r;
}

/* Truncating needs no room, and keeps the file's mode and links. It comes first: SQLite discards
 * the log of an empty file, so a kill in between leaves a sound cache. */
int cache_erase_files(struct spvd_cache *cache)
{
    if (ftruncate(cache->file_fd, 0) < 0)
        return system_failure(cache, "empty it", errno);
    for (size_t i = 0; *endings[i]; i++)
        if (unlink(name_with(cache->real_path, endings[i]).text) < 0 && errno != ENOENT)
            return system_failure(cache, "remove its log", errno);
    return remove_ruins(cache);
}
