#include "daemon/validator.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/error.h"

#define NEWEST_CONCEIVABLE_MINOR 9

struct validator {
    spv_context context;
    spv_validator_options options;
};

const char *validator_version(void)
{
    return spvSoftwareVersionDetailsString();
}

/* By name, as the library that is loaded may be newer than its header was. */
static spv_target_env newest_vulkan(void)
{
    spv_target_env environment;
    for (int minor = NEWEST_CONCEIVABLE_MINOR; minor > 0; minor--) {
        char name[24];
        snprintf(name, sizeof(name), "vulkan1.%d", minor);
        if (spvParseTargetEnv(name, &environment))
            return environment;
    }
    return SPV_ENV_VULKAN_1_0;
}

struct validator *validator_create(void)
{
    struct validator *validator = malloc(sizeof(*validator));
    if (!validator)
        return NULL;
    spv_validator_options options = spvValidatorOptionsCreate();
    *validator = (struct validator){ spvContextCreate(newest_vulkan()), options };
    spvValidatorOptionsSetRelaxBlockLayout(options, true);
    spvValidatorOptionsSetUniformBufferStandardLayout(options, true);
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
#ifdef HAVE_AllowOffsetTextureOperand
    spvValidatorOptionsSetAllowOffsetTextureOperand(options, true);
#endif
#ifdef HAVE_AllowVulkan32BitBitwise
    spvValidatorOptionsSetAllowVulkan32BitBitwise(options, true);
#endif
    /* Naming every id costs a parse of its own, for the sake of messages that are rarely made. */
    spvValidatorOptionsSetFriendlyNames(options, false);
    return validator;
}

void validator_destroy(struct validator *validator)
{
    if (!validator)
        return;
    spvValidatorOptionsDestroy(validator->options);
    spvContextDestroy(validator->context);
    free(validator);
}

bool validator_accepts(struct validator *validator, const uint32_t *code, size_t size,
                       struct spvd_error *objection)
{
    spv_const_binary_t binary = { code, size / sizeof(*code) };
    spv_diagnostic diagnostic = NULL;
    spv_result_t verdict =
        spvValidateWithOptions(validator->context, validator->options, &binary, &diagnostic);
    if (verdict != SPV_SUCCESS)
        spvd_error_format(objection, "%s", diagnostic ? diagnostic->error : "it gave no reason");
    spvDiagnosticDestroy(diagnostic);
    return verdict == SPV_SUCCESS;
}

/* A string can hold a whole source file. */
static void join_lines_of_strings(char *text, size_t length)
{
    bool quoted = false, escaped = false;
    for (char *at = text; at < text + length; at++) {
        if (quoted && *at == '\n')
            *at = ' ';
        quoted ^= *at == '"' && !escaped;
        escaped = *at == '\\' && !escaped;
    }
}

int validator_disassemble(struct validator *validator, const uint32_t *code, size_t size,
                          struct spvd_buffer *out, struct spvd_error *error)
{
    static const char zeros[sizeof(*code)];
    const uint32_t style = SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_INDENT |
                           SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_text text = NULL;
    spv_diagnostic diagnostic = NULL;
    int status = SPVD_OK;
    if (spvBinaryToText(validator->context, code, size / sizeof(*code), style, &text,
                        &diagnostic) != SPV_SUCCESS)
        status = SPVD_FAIL(error, SPVD_ERROR_MODULE, "cannot disassemble it: %s",
                           diagnostic ? diagnostic->error : "no reason");
    else if (spvd_buffer_append(out, text->str, text->length) &&
             spvd_buffer_append(out, zeros, sizeof(zeros) - text->length % sizeof(zeros)))
        join_lines_of_strings((char *)out->data, out->size);
    else
        status = SPVD_FAIL(error, SPVD_ERROR_LIMIT, "the text does not fit a worker's memory");
    spvTextDestroy(text);
    spvDiagnosticDestroy(diagnostic);
    return status;
}
