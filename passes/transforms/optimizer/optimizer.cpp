#include "passes/transforms/optimizer/optimizer.h"

#include <algorithm>
#include <cstdio>
#include <new>
#include <spirv-tools/optimizer.hpp>
#include <vector>

static bool run(spvd_optimization optimization, const uint32_t *code, size_t size,
                std::vector<uint32_t> *output, spvd_error *error)
{
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    optimizer.SetMessageConsumer(
        [error](spv_message_level_t level, const char *, const spv_position_t &, const char *text) {
            if (level <= SPV_MSG_ERROR && !error->message[0])
                std::snprintf(error->message, sizeof(error->message), "%s", text);
        });
    optimizer.RegisterPass(optimization == SPVD_OPTIMIZE_AMD_TO_KHR
                               ? spvtools::CreateAmdExtToKhrPass()
                               : spvtools::CreateEliminateDeadInputComponentsSafePass());

    /* The optimizer trusts its input, so the validator runs first. Layouts depend on features. */
    spvtools::ValidatorOptions validation;
    validation.SetSkipBlockLayout(true);
    return optimizer.Run(code, size / sizeof(*code), output, validation, false);
}

int spvd_optimize(spvd_optimization optimization, spvd_arena *arena, const uint32_t **code,
                  size_t *size, spvd_error *error)
try {
    std::vector<uint32_t> output;
    error->message[0] = 0;
    if (!run(optimization, *code, *size, &output, error))
        return SPVD_ERROR_MODULE;
    auto *words = static_cast<uint32_t *>(spvd_arena_alloc(arena, output.size(), sizeof(uint32_t)));
    if (!words)
        return SPVD_ERROR_LIMIT;
    std::copy(output.begin(), output.end(), words);
    *code = words;
    *size = output.size() * sizeof(uint32_t);
    return SPVD_OK;
} catch (const std::bad_alloc &) {
    return SPVD_ERROR_LIMIT;
}
