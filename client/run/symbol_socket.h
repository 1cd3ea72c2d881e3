/* How the layer asks `spvctl run` for the names of a frame, so that no debug info is read inside
 * the program. The socket lies in the tally folder, and a connection carries one question.
 *
 * A question is a packet with the address in hex, a space, and the object's path. Its answer has
 * three strings for each function at that address, the innermost inlined one first: its name, a
 * file and a line. Each ends with a zero, and is empty if it is not known. */
#ifndef SPVD_RUN_SYMBOL_SOCKET_H
#define SPVD_RUN_SYMBOL_SOCKET_H

#include <stddef.h>
#include <stdint.h>

enum { SYMBOL_PACKET_SIZE = 16384 };

#define SYMBOL_SOCKET_FILE ".symbols"

/* Returns a descriptor that listens, or -1. */
int symbol_socket_listen(const char *folder);
/* Bounds each wait on a connection. */
void symbol_socket_limit_waits(int fd);

/* Returns the size of the answer, or 0 if none came. It leaves errno alone. */
size_t symbol_socket_ask(const char *folder, const char *object, uint64_t address,
                         char answer[SYMBOL_PACKET_SIZE]);

#endif
