/* A daemon that lies cannot hang or crash a client. It is a thread here. */
#include <fcntl.h>
#include <pthread.h>
#include <spvd/sites.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "ipc/hotmap.h"
#include "ipc/request.h"
#include "ipc/result.h"
#include "tests/system/fixture.h"

#define MAP_SIZE SPVD_HOTMAP_MIN_SIZE

enum lie {
    HONEST,
    SILENT,
    HANGS_UP,
    DRIPS,
    HUGE_FRAME,
    GARBAGE,
    NEWER_VERSION,
    WRONG_ID,
    WRONG_KEY,
    NO_RESULT,
    SHORT_RESULT,
    WILD_TABLE,
    CONTROL_TEXT,
    SHRINKING_MAP,
    WRITABLE_MAP,
};

static int outcome_of(enum lie lie)
{
    switch (lie) {
    case HONEST:
        return SPVD_OK;
    case SILENT:
    case DRIPS:
        return SPVD_ERROR_TIMEOUT;
    case NEWER_VERSION:
        return SPVD_ERROR_UNSUPPORTED;
    case CONTROL_TEXT:
        return SPVD_ERROR_MODULE;
    default:
        return SPVD_ERROR_CONNECTION;
    }
}

static struct {
    enum lie lie;
    int listener;
    int map_fd;
    pthread_t thread;
    struct spvd_hash identity;
    struct spvd_buffer result;
} liar;

static void make_result(void)
{
    struct spvd_site_table table = { .magic = SPVD_SITE_TABLE_MAGIC,
                                     .version = SPVD_SITE_TABLE_VERSION,
                                     .header_size = sizeof(table),
                                     .size = sizeof(table) };
    if (liar.lie == WILD_TABLE)
        table.sites = (struct spvd_section){ sizeof(table), 1000, sizeof(struct spvd_site) };
    const struct spvd_result_parts parts = { .sites = { &table, sizeof(table) },
                                             .code = { shader.code, shader.size } };
    spvd_result_encode(&parts, &liar.result);
}

/* False if the connection is to be closed. */
static bool send_raw_lie(int fd)
{
    static const uint8_t garbage[] = { 5, 0, 0, 0, 0xdd, 4, 0, 0, 0 };
    if (liar.lie == HUGE_FRAME)
        send(fd, &(uint32_t){ UINT32_MAX }, sizeof(uint32_t), MSG_NOSIGNAL);
    if (liar.lie == GARBAGE)
        send(fd, garbage, sizeof(garbage), MSG_NOSIGNAL);
    while (liar.lie == DRIPS && send(fd, "\x01", 1, MSG_NOSIGNAL) == 1)
        spvd_sleep_ms(5);
    return liar.lie != HANGS_UP;
}

static bool answer(int fd, const struct spvd_message *request)
{
    struct spvd_hash key =
        spvd_request_key(liar.identity, spvd_request_digest(request->parameters, request->body));
    key.bytes[0] ^= liar.lie == WRONG_KEY;
    struct spvd_message reply = { .type = SPVD_MESSAGE_REPLY,
                                  .id = request->id,
                                  .version = SPVD_PROTOCOL_VERSION + (liar.lie == NEWER_VERSION),
                                  .identity = spvd_hash_bytes(&liar.identity) };
    if (request->type == SPVD_MESSAGE_HITS)
        return true;
    if (request->type == SPVD_MESSAGE_INSTRUMENT) {
        if (liar.lie >= SILENT && liar.lie <= GARBAGE)
            return send_raw_lie(fd);
        reply.id += liar.lie == WRONG_ID;
        reply.key = spvd_hash_bytes(&key);
        if (liar.lie != NO_RESULT)
            reply.body = spvd_buffer_bytes(&liar.result);
        reply.body.size -= liar.lie == SHORT_RESULT ? 4 : 0;
        reply.failure = liar.lie == CONTROL_TEXT ? -SPVD_ERROR_MODULE : 0;
        reply.text = (struct spvd_bytes){ "\033[2J", 4 };
    }
    struct spvd_frame frame;
    spvd_frame_encode(&reply, &frame);
    spvd_socket_send_some(fd, &frame, 0, liar.map_fd);
    spvd_buffer_free(&frame.head);
    return true;
}

static void *serve(void *unused)
{
    for (int fd; (fd = accept(liar.listener, NULL, NULL)) >= 0; close(fd)) {
        struct spvd_received request = SPVD_RECEIVED_INIT;
        while (spvd_socket_receive(fd, &request, SPVD_NO_DEADLINE) == 0 &&
               answer(fd, &request.message))
            continue;
        spvd_received_free(&request);
    }
    return unused;
}

/* Every reply carries the map's file, wanted or not. */
static void start_liar(enum lie lie)
{
    liar.lie = lie;
    make_result();
    liar.map_fd = memfd_create("lie", MFD_ALLOW_SEALING);
    ck_assert_int_eq(ftruncate(liar.map_fd, MAP_SIZE), 0);
    if (lie == WRITABLE_MAP)
        ck_assert_int_eq(fcntl(liar.map_fd, F_ADD_SEALS, F_SEAL_SHRINK), 0);

    struct sockaddr_un address;
    spvd_socket_address(service.socket, &address, NULL);
    liar.listener = socket(AF_UNIX, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(liar.listener, (struct sockaddr *)&address, sizeof(address)), 0);
    ck_assert_int_eq(listen(liar.listener, 8), 0);
    ck_assert_int_eq(pthread_create(&liar.thread, NULL, serve, NULL), 0);
}

static void stop_liar(void)
{
    spvd_client_destroy(client);
    client = NULL;
    shutdown(liar.listener, SHUT_RDWR);
    pthread_join(liar.thread, NULL);
    close(liar.listener);
    close(liar.map_fd);
    spvd_buffer_free(&liar.result);
}

START_TEST(a_lie_is_an_error)
{
    const enum lie lie = (enum lie)_i;
    start_liar(lie);
    struct spvd_request request = shader_variant(&shader, 0);
    request.timeout_ms = outcome_of(lie) == SPVD_ERROR_TIMEOUT ? 100 : 0;
    struct spvd_result *result = NULL;
    struct spvd_error error = { "" };
    ck_assert_int_eq(spvd_instrument(client, &request, &result, &error), outcome_of(lie));
    ck_assert_ptr_null(strchr(error.message, '\033'));
    spvd_result_free(result);
    stop_liar();
}
END_TEST

/* Writes a sound map that holds the result for variant 0 into the liar's file. */
static void write_map(void)
{
    const struct spvd_request request = shader_variant(&shader, 0);
    struct spvd_buffer parameters = { 0 };
    spvd_parameters_encode(&request, &parameters, NULL);
    const struct spvd_hash key = spvd_request_key(
        liar.identity, spvd_request_digest(spvd_buffer_bytes(&parameters),
                                           (struct spvd_bytes){ shader.code, shader.size }));
    struct spvd_hotmap map;
    ck_assert_int_eq(spvd_hotmap_create(MAP_SIZE, 2, liar.identity, &map), 0);
    ck_assert(spvd_hotmap_publish(&map, &key, spvd_buffer_bytes(&liar.result)));
    ck_assert_int_eq(pwrite(liar.map_fd, map.header, MAP_SIZE, 0), MAP_SIZE);
    spvd_hotmap_close(&map);
    spvd_buffer_free(&parameters);
}

START_TEST(a_map_that_can_shrink_is_not_used)
{
    start_liar(SHRINKING_MAP);
    write_map();
    ask(0);
    ck_assert(!(ask(0) & SPVD_RESULT_HOT));
    ck_assert_int_eq(ftruncate(liar.map_fd, 0), 0);
    ck_assert(!(ask(0) & SPVD_RESULT_HOT));
    stop_liar();
}
END_TEST

/* Each word of the header, the slots, the record and the result's headers is spoiled in turn. */
START_TEST(a_scribbled_map_is_survived)
{
    static const uint32_t scribbles[] = { UINT32_MAX, MAP_SIZE - 64, 0 };
    start_liar(WRITABLE_MAP);
    size_t hot = 0, cold = 0;
    for (off_t at = 0; at < 1400; at += 4) {
        for (size_t i = 0; i < ARRAY_LEN(scribbles); i++) {
            write_map();
            ck_assert_int_eq(pwrite(liar.map_fd, &scribbles[i], 4, at), 4);
            ask(0);
            ++*(ask(0) & SPVD_RESULT_HOT ? &hot : &cold);
        }
    }
    ck_assert_uint_gt(hot, 500);
    ck_assert_uint_gt(cold, 20);
    stop_liar();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("liar");
    TCase *tests = add_case(suite, "lies");
    tcase_add_loop_test(tests, a_lie_is_an_error, HONEST, CONTROL_TEXT + 1);
    tcase_add_test(tests, a_map_that_can_shrink_is_not_used);
    tcase_add_test(tests, a_scribbled_map_is_survived);
    return suite;
}
