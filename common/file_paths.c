/* Which file a path means. */
#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"

/* As many as the kernel follows. */
#define MAX_LINKS 40

/* Such as /proc/self/fd/1. It stands for an open file, whatever name it shows. */
static bool is_magic(const struct stat *link)
{
    struct stat proc;
    return lstat("/proc/self", &proc) == 0 && proc.st_dev == link->st_dev;
}

static bool join(const char *first, const char *second, char out[PATH_MAX])
{
    const size_t length = strlen(first);
    const char *slash = length == 0 || first[length - 1] == '/' || !*second ? "" : "/";
    errno = ENAMETOOLONG;
    return snprintf(out, PATH_MAX, "%s%s%s", first, slash, second) < PATH_MAX;
}

/* Takes names from the front of rest onto the end of done, until one is a link, which it replaces
 * with its target. Returns 1 after that, 0 at the end, or -1. */
static int walk(char done[PATH_MAX], char rest[PATH_MAX])
{
    char next[PATH_MAX], target[PATH_MAX];
    if (*rest == '/')
        memcpy(done, "/", 2);
    for (char *remaining = rest, *name; (name = strsep(&remaining, "/"));) {
        if (strcmp(name, "..") == 0) {
            char *slash = strrchr(done, '/');
            slash[slash == done] = '\0';
            continue;
        }
        if (!*name || strcmp(name, ".") == 0)
            continue;
        if (!join(done, name, next))
            return -1;
        struct stat file;
        if (lstat(next, &file) < 0 || !S_ISLNK(file.st_mode) || (!remaining && is_magic(&file))) {
            memcpy(done, next, strlen(next) + 1);
            continue;
        }
        const ssize_t length = readlink(next, target, sizeof(target) - 1);
        if (length < 0)
            return -1;
        target[length] = '\0';
        if (!join(target, remaining ? remaining : "", next))
            return -1;
        memcpy(rest, next, strlen(next) + 1);
        return 1;
    }
    return 0;
}

char *spvd_path_resolve(const char *path)
{
    char done[PATH_MAX] = "/", rest[PATH_MAX];
    if (!join(path, "", rest) || (*path != '/' && !getcwd(done, sizeof(done))))
        return NULL;
    for (int links = 0; links <= MAX_LINKS; links++) {
        const int r = walk(done, rest);
        if (r <= 0)
            return r == 0 ? strdup(done) : NULL;
    }
    errno = ELOOP;
    return NULL;
}

bool spvd_path_is_descriptor(const char *path)
{
    char *resolved = spvd_path_resolve(path);
    struct stat file;
    const bool is_link = resolved && lstat(resolved, &file) == 0 && S_ISLNK(file.st_mode);
    free(resolved);
    return is_link;
}

bool spvd_paths_match(const char *a, const char *b)
{
    struct stat left, right;
    if (stat(a, &left) == 0 && stat(b, &right) == 0)
        return left.st_dev == right.st_dev && left.st_ino == right.st_ino;
    char *first = spvd_path_resolve(a), *second = spvd_path_resolve(b);
    const bool match = strcmp(first ? first : a, second ? second : b) == 0;
    free(first);
    free(second);
    return match;
}

const char *spvd_home_folder(void)
{
    const char *home = getenv("HOME");
    if (home && home[0] == '/')
        return home;
    const struct passwd *user = getpwuid(geteuid());
    return user && user->pw_dir[0] == '/' ? user->pw_dir : NULL;
}

bool spvd_path_expand_home(const char *text, char *out, size_t size)
{
    const char *home = strncmp(text, "~/", 2) == 0 ? spvd_home_folder() : NULL;
    return (size_t)snprintf(out, size, "%s%s", home ? home : "", text + !!home) < size;
}
