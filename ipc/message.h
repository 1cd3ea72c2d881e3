/* What clients, the daemon and its workers say to each other; docs/protocol.md has the meanings.
 * A frame is a little-endian 32-bit length, then that many bytes of one message. */
#ifndef SPVD_IPC_MESSAGE_H
#define SPVD_IPC_MESSAGE_H

#include <spvd/spvd.h>

#include "common/hash.h"

/* Raised only by a change that an older peer cannot ignore. New tags and types are not that. A
 * connection speaks the older of its two ends' versions. */
#define SPVD_PROTOCOL_VERSION 1

#define SPVD_FRAME_PREFIX_SIZE sizeof(uint32_t)
#define SPVD_MAX_RESULT_SIZE ((size_t)192 << 20)
#define SPVD_MAX_REQUEST_FRAME (SPVD_MAX_CODE_SIZE + ((size_t)4 << 20))
#define SPVD_MAX_REPLY_FRAME (SPVD_MAX_RESULT_SIZE + ((size_t)1 << 20))
#define SPVD_MAX_HITS_SIZE ((size_t)256 << 10)

enum spvd_message_type {
    SPVD_MESSAGE_REPLY = 1,
    SPVD_MESSAGE_HELLO = 2,
    SPVD_MESSAGE_INSTRUMENT = 3,
    SPVD_MESSAGE_HITS = 4,
    SPVD_MESSAGE_STATS = 5,
    SPVD_MESSAGE_STOP = 6,
    SPVD_MESSAGE_LIST = 7,
    SPVD_MESSAGE_FETCH = 8,
    SPVD_MESSAGE_FORGET = 9,
    SPVD_MESSAGE_VERIFY = 10,
    SPVD_MESSAGE_CLEAR = 11,
    /* From a worker, a result that is yet to be validated. To a worker, that result's code. */
    SPVD_MESSAGE_PRODUCT = 12,
    SPVD_MESSAGE_FETCH_RESULT = 13,
    /* To a worker, after a product: the request that it was made of. */
    SPVD_MESSAGE_VALIDATE = 14,
    /* As SPVD_MESSAGE_INSTRUMENT, but its reply never waits for a job. */
    SPVD_MESSAGE_QUEUE = 15,
    SPVD_MESSAGE_WATCH = 16,
    SPVD_MESSAGE_SETTINGS = 17,
    SPVD_MESSAGE_PROGRAMS = 18,
    SPVD_MESSAGE_FORGET_PROGRAM = 19,
    SPVD_MESSAGE_SUPERSEDE = 20,
};

/* In a request's flags. */
enum spvd_ask_flag {
    /* The client has been told that this is pending, and was counted then. */
    SPVD_ASK_AGAIN = 0x1,
    /* It is made so that the store has it, for the programs named, and is no use of the entry. */
    SPVD_ASK_RESTORE = 0x2,
};

/* In a request's map field: the client would take a hot map, and has none. */
#define SPVD_NO_HOT_MAP 1
/* In place of a module, it asks whether a worker answers. Its refusal is not counted as an error.
 */
#define SPVD_PROBE "ping"

struct spvd_message {
    uint32_t type;
    uint32_t version;
    uint32_t failure; /* an enum spvd_status, negated */
    uint32_t flags;   /* enum spvd_ask_flag, or in a reply enum spvd_result_flag */
    uint64_t id;      /* a reply repeats its request's; 0 is about the whole connection */
    uint64_t map;     /* the id of the client's hot map; 0 if it wants none */
    uint64_t cursor;
    uint64_t used_us;     /* of the entry that a restored one succeeds, since 1970 */
    uint32_t patience_ms; /* how long the reply may be held back for the validator */
    struct spvd_bytes key;
    struct spvd_bytes identity;
    struct spvd_bytes text;
    struct spvd_bytes programs; /* a list, as in common/program.h */
    struct spvd_bytes parameters;
    struct spvd_bytes body;
};

/* The body of SPVD_MESSAGE_HITS is an array of these. */
struct spvd_hit_count {
    struct spvd_hash key;
    uint32_t count;
};

/* A frame is head, then tail. The tail is the message's body, which is large and so not copied. */
struct spvd_frame {
    struct spvd_buffer head;
    struct spvd_bytes tail;
};

/* False if memory ran out. Free the head either way. */
bool spvd_frame_encode(const struct spvd_message *message, struct spvd_frame *out);
/* The length of the frame that starts here, with its prefix, which is all that this reads. */
uint64_t spvd_frame_size(const void *prefix);
/* Takes one whole frame, which the message then points into. */
bool spvd_frame_decode(struct spvd_bytes frame, struct spvd_message *out);

bool spvd_module_is_probe(struct spvd_bytes module);

/* The status that a reply carries, with its text in error. */
int spvd_reply_status(const struct spvd_message *reply, struct spvd_error *error);
/* A reply that carries a failure, and points into reason. */
struct spvd_message spvd_reply_failure(int status, const char *reason);

#endif
