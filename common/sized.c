#include "common/sized.h"

#include <string.h>

#include "common/error.h"

#define MAX_STRUCT_SIZE 4096

int spvd_read_sized(const void *in, size_t least_size, void *out, size_t size,
                    struct spvd_error *error)
{
    const uint32_t given = *(const uint32_t *)in;
    if (given < least_size || given > MAX_STRUCT_SIZE)
        return SPVD_FAIL(error, SPVD_ERROR_ARGUMENT, "struct_size is %u, but should be %zu", given,
                         size);
    for (size_t i = size; i < given; i++)
        if (((const uint8_t *)in)[i] != 0)
            return SPVD_FAIL(error, SPVD_ERROR_UNSUPPORTED,
                             "a field is set that libspvd " SPVD_VERSION " does not know");
    memset(out, 0, size);
    memcpy(out, in, MIN(given, size));
    return SPVD_OK;
}
