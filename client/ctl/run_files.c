#include "client/ctl/run_files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "client/run/lcov_file.h"
#include "client/run/report_file.h"
#include "client/run/settings.h"
#include "common/command.h"
#include "common/files.h"

/* code is that of opening it. */
static int claim(struct run_file *claimed, const char *path, int code)
{
    if (code != 0) {
        spvd_complain("cannot write %s: %s", path, shared_file_error_text(code));
        return code == SHARED_FILE_FOREIGN ? SPVD_EXIT_USAGE : EXIT_FAILURE;
    }
    if (claimed->file.is_stream)
        return EXIT_SUCCESS;
    claimed->is_alone = shared_file_lock(claimed->file.fd, SHARED_FILE_ALONE) == 0;
    if (!claimed->is_alone)
        shared_file_lock(claimed->file.fd, SHARED_FILE_IN_USE);
    return EXIT_SUCCESS;
}

int run_files_open(struct run_files *files)
{
    const char *report = settings.report_path, *coverage = settings.coverage_path;
    *files = (struct run_files){ 0 };
    int status = EXIT_SUCCESS;
    if (report)
        status = claim(&files->report, report, report_file_open(&files->report.file));
    if (status != EXIT_SUCCESS || !coverage)
        return status;
    if (report && !files->report.file.is_stream && spvd_paths_match(report, coverage))
        return SPVD_WRONG_CALL("--report and --coverage name the same file");
    return claim(&files->coverage, coverage, lcov_file_open(coverage, 0, &files->coverage.file));
}

static int remove_our_records(int fd)
{
    struct spvd_buffer ours = { 0 }, others = { 0 };
    int code = lcov_file_read(fd, &ours, &others);
    if (code == 0 && ours.size > 1)
        code = lcov_file_replace(fd, &others);
    spvd_buffer_free(&ours);
    spvd_buffer_free(&others);
    return code;
}

static void share(int fd, const char *path, int code)
{
    if (code != 0)
        spvd_complain("cannot empty %s: %s", path, strerror(code));
    shared_file_lock(fd, SHARED_FILE_IN_USE);
    shared_file_unlock_rewriting(fd);
}

void run_files_empty(const struct run_files *files)
{
    const int report = files->report.file.fd, coverage = files->coverage.file.fd;
    if (files->report.is_alone)
        share(report, settings.report_path, ftruncate(report, 0) < 0 ? errno : 0);
    if (files->coverage.is_alone)
        share(coverage, settings.coverage_path, remove_our_records(coverage));
}
