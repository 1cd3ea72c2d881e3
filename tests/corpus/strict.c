#include "tests/corpus/strict.h"

#include <spirv-tools/libspirv.h>

#include "common/error.h"

bool strict_accepts(enum layout_rules rules, const uint32_t *code, size_t size,
                    struct spvd_error *objection)
{
    spv_target_env environment = rules == RULES_STANDARD ? SPV_ENV_VULKAN_1_0 : SPV_ENV_VULKAN_1_3;
    spv_context context = spvContextCreate(environment);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetUniformBufferStandardLayout(options, rules >= RULES_UNIFORM_STD430);
    spvValidatorOptionsSetScalarBlockLayout(options, rules == RULES_SCALAR);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, rules == RULES_SCALAR);
    spv_const_binary_t binary = { code, size / sizeof(*code) };
    spv_diagnostic diagnostic = NULL;
    bool accepts = spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    if (!accepts)
        spvd_error_format(objection, "%s", diagnostic ? diagnostic->error : "it gave no reason");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return accepts;
}
