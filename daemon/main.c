#include <jansson.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/command.h"
#include "common/files.h"
#include "daemon/log.h"
#include "daemon/server.h"
#include "daemon/worker.h"

/* Smaller frames reuse pages of the heap, and larger ones go back to the system when freed. */
#define OWN_MAPPING_FROM (1 << 20)
#define HEAP_SLACK (4 << 20)

static void prepare_process(void)
{
    /* A closed log and a file size limit are errors to handle, not reasons to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Workers could not be waited for, if our parent ignored this. */
    signal(SIGCHLD, SIG_DFL);
    /* A signal that our parent blocked stays blocked through exec, and libuv never unblocks it. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    umask(0077);
    /* Before there is a second thread to race for it. */
    json_object_seed(0);
    setenv("UV_THREADPOOL_SIZE", "1", 1);
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_FROM);
    mallopt(M_TRIM_THRESHOLD, HEAP_SLACK);
#endif
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], WORKER_FLAG) == 0)
        return worker_main(strtoull(argv[2], NULL, 10));

    spvd_reserve_standard_streams();
    struct config config;
    struct spvd_error error;
    if (config_load(argc, argv, &config, &error) < 0) {
        log_line(LOG_ERR, "%s", error.message);
        return SPVD_EXIT_USAGE;
    }
    if (config.only_prints) {
        config_print(&config, stdout);
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    log_set_level((int)config.log_level);
    prepare_process();
    return server_run(&config);
}
