// What assert.glsl and assert.hlsl define.
//
//     SPVD_ASSERT(count > 0);
//     SPVD_ASSERT_2(index < count, "light %u of %u", index, count);
//
// The digit is the number of values, which may have six 32-bit words in all. Under spvd a false
// condition is an `assertion` error, and the shader goes on. Elsewhere nothing happens, though the
// device needs Vulkan 1.3 or VK_KHR_shader_non_semantic_info. With SPVD_NO_ASSERTS defined, no code
// is made, and no condition is evaluated.

// A shader's preprocessor cannot join strings, so a second message marks the first.
#ifdef SPVD_NO_ASSERTS
#define SPVD_UNLESS(holds, print)
#else
#define SPVD_UNLESS(holds, print) if (holds) {} else print, SPVD_PRINTF("spvd: assertion failed")
#endif

#define SPVD_ASSERT(holds) SPVD_UNLESS(holds, SPVD_PRINTF(""))
#define SPVD_ASSERT_0(holds, text) SPVD_UNLESS(holds, SPVD_PRINTF(text))
#define SPVD_ASSERT_1(holds, text, a) SPVD_UNLESS(holds, SPVD_PRINTF(text, a))
#define SPVD_ASSERT_2(holds, text, a, b) SPVD_UNLESS(holds, SPVD_PRINTF(text, a, b))
#define SPVD_ASSERT_3(holds, text, a, b, c) SPVD_UNLESS(holds, SPVD_PRINTF(text, a, b, c))
#define SPVD_ASSERT_4(holds, text, a, b, c, d) SPVD_UNLESS(holds, SPVD_PRINTF(text, a, b, c, d))
