/* File descriptors for code that is a guest in somebody's process. The host may have closed a
 * standard stream, and may close a descriptor of ours and open a file of its own under its number.
 */
#ifndef SPVD_COMMON_FD_H
#define SPVD_COMMON_FD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes the result of open() or the like, and moves it off the numbers of the standard streams.
 * Returns a close-on-exec descriptor above 2, or -1 with errno set. */
int spvd_fd_above_streams(int fd);

/* Which file or socket a descriptor was open on. */
struct spvd_fd_identity {
    uint64_t device, inode;
};

/* All zeros if fd is not open. */
struct spvd_fd_identity spvd_fd_identify(int fd);
bool spvd_fd_is_still(int fd, struct spvd_fd_identity identity);

/* How long a write waits for a full non-blocking pipe to take another byte. */
enum { SPVD_GUEST_PATIENCE_MS = 10000, SPVD_ENDLESS_PATIENCE = -1 };

/* Writes all of it, and raises no signal. Returns 0 or an errno, which is EAGAIN if patience ran
 * out. It leaves errno itself alone. */
int spvd_fd_write(int fd, const void *bytes, size_t size, int patience_ms);

#endif
