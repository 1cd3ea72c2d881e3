#include <spvd/spvd.h>

#include "common/macros.h"

const char *spvd_version(void)
{
    return SPVD_VERSION;
}

const char *spvd_status_string(int status)
{
    static const char *const phrases[] = {
        [SPVD_OK] = "success",
        [-SPVD_ERROR_ARGUMENT] = "wrong argument",
        [-SPVD_ERROR_MEMORY] = "out of memory",
        [-SPVD_ERROR_NO_DAEMON] = "no daemon is running",
        [-SPVD_ERROR_TIMEOUT] = "timed out",
        [-SPVD_ERROR_CONNECTION] = "the connection to the daemon failed",
        [-SPVD_ERROR_PERMISSION] = "the other end belongs to another user",
        [-SPVD_ERROR_UNSUPPORTED] = "not supported",
        [-SPVD_ERROR_MODULE] = "not a usable Vulkan SPIR-V module",
        [-SPVD_ERROR_LAYOUT] = "the layout does not fit the module",
        [-SPVD_ERROR_INVALID] = "refused by strict validation",
        [-SPVD_ERROR_LIMIT] = "beyond a limit",
        [-SPVD_ERROR_INTERNAL] = "a fault in spvd",
        [-SPVD_ERROR_PENDING] = "the result is not ready yet",
    };
    return status <= 0 && status > -(int)ARRAY_LEN(phrases) ? phrases[-status] : "unknown status";
}
