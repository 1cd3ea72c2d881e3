/* Writing a file whole or not at all. Its bytes gather in a file without a name, of which nothing
 * is left however the process ends. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/fd.h"
#include "common/files.h"

#define ACL_NAME "system.posix_acl_access"
#define COPY_STEP ((size_t)1 << 30)

static sigset_t block_signals(void)
{
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    return old;
}

static int open_nameless(const char *folder, const char *temporary, mode_t mode)
{
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (fd >= 0 || errno != EOPNOTSUPP)
        return fd;
    const sigset_t signals = block_signals();
    fd = open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd >= 0)
        unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    return fd;
}

static int open_beside(struct spvd_new_file *file)
{
    char *folder = strndup(file->path, (size_t)(strrchr(file->path, '/') + 1 - file->path));
    char *temporary = NULL;
    int fd = -1;
    if (folder && asprintf(&temporary, "%s.spvd-%d.tmp", folder, gettid()) >= 0) {
        file->temporary = temporary;
        fd = open_nameless(folder, temporary, file->mode);
    }
    free(folder);
    return fd;
}

void spvd_new_file_begin(struct spvd_new_file *file, const char *path, mode_t mode)
{
    *file = (struct spvd_new_file){ .fd = -1, .mode = mode, .path = spvd_path_resolve(path) };
    struct stat old;
    if (*path && path[strlen(path) - 1] == '/')
        errno = EISDIR;
    else if (file->path && lstat(file->path, &old) == 0 && !S_ISREG(old.st_mode))
        file->fd = open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    else if (file->path)
        file->fd = open_beside(file);
    if (file->fd < 0)
        file->status = -errno;
}

void spvd_new_file_begin_stdout(struct spvd_new_file *file)
{
    *file = (struct spvd_new_file){ .fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) };
    if (file->fd < 0)
        file->status = -errno;
}

void spvd_new_file_write(struct spvd_new_file *file, struct spvd_bytes bytes)
{
    if (file->status == 0)
        file->status = -spvd_fd_write(file->fd, bytes.data, bytes.size, SPVD_ENDLESS_PATIENCE);
}

/* Nobody may come to read the new file who could not read the one at path. */
static void inherit_access(int fd, const char *path)
{
    struct stat old;
    if (stat(path, &old) < 0)
        return;
    if (fchown(fd, old.st_uid, old.st_gid) < 0 && fchown(fd, (uid_t)-1, old.st_gid) < 0)
        old.st_mode &= ~(mode_t)S_IRWXG;
    char acl[4096];
    const ssize_t size = getxattr(path, ACL_NAME, acl, sizeof(acl));
    if (size > 0)
        fsetxattr(fd, ACL_NAME, acl, (size_t)size, 0);
    else
        fremovexattr(fd, ACL_NAME);
    fchmod(fd, old.st_mode & ACCESSPERMS);
}

static int link_as(const struct spvd_new_file *file, const char *name)
{
    char own[32];
    snprintf(own, sizeof(own), "/proc/self/fd/%d", file->fd);
    return linkat(AT_FDCWD, own, AT_FDCWD, name, AT_SYMLINK_FOLLOW) < 0 ? -errno : 0;
}

/* For a file system that cannot give a nameless file a name, such as NFS or FAT. */
static int copy_to_temporary(const struct spvd_new_file *file)
{
    const int fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);
    if (fd < 0)
        return -errno;
    inherit_access(fd, file->path);
    off_t offset = 0;
    ssize_t copied;
    while ((copied = sendfile(fd, file->fd, &offset, COPY_STEP)) > 0)
        continue;
    const int r = copied < 0 ? -errno : 0;
    return close(fd) < 0 && r == 0 ? -errno : r;
}

/* A link cannot replace a file, so that takes a name in between. */
static int put_in_place(const struct spvd_new_file *file)
{
    inherit_access(file->fd, file->path);
    if (link_as(file, file->path) == 0)
        return 0;
    const sigset_t signals = block_signals();
    int r = link_as(file, file->temporary) == 0 ? 0 : copy_to_temporary(file);
    if (r == 0 && rename(file->temporary, file->path) < 0)
        r = -errno;
    if (r < 0)
        unlink(file->temporary);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    return r;
}

int spvd_new_file_finish(struct spvd_new_file *file, bool keep)
{
    int r = file->status;
    if (r == 0 && keep && file->temporary)
        r = put_in_place(file);
    if (file->fd >= 0 && close(file->fd) < 0 && r == 0)
        r = -errno;
    free(file->temporary);
    free(file->path);
    return r;
}

int spvd_file_write(const char *path, mode_t mode, struct spvd_bytes bytes)
{
    struct spvd_new_file file;
    spvd_new_file_begin(&file, path, mode);
    spvd_new_file_write(&file, bytes);
    return spvd_new_file_finish(&file, true);
}
