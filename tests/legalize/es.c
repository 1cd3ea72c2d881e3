/* Takes shaders through spirv-cross into Mesa's GLSL ES compiler. It must refuse each original for
 * its index, and compile and link what legalize makes of it. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/corpus/corpus.h"

static const char *const shaders[] = {
    "legalize-storage-block-read-write.comp",
    "legalize-image-loop-nest.comp",
    "legalize-buffer-operations.comp",
    "legalize-buffer-operations.comp.storage-class",
    "legalize-image-operations.comp",
    "legalize-counted-loops.comp",
    "legalize-loop-headers.spvasm",
    "legalize-image-parameter.spvasm",
    "legalize-budget.comp",
};

static EGLDisplay open_context(void)
{
    static const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2,
                                      EGL_NONE };
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_ES_API))
        test_skip("EGL has no surfaceless display: error 0x%x", eglGetError());
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        test_skip("EGL has no context for OpenGL ES 3.2: error 0x%x", eglGetError());
    printf("%s\n", (const char *)glGetString(GL_VERSION));
    return display;
}

static char *translate(const char *folder, const uint32_t *code, size_t size)
{
    char *module = test_format("%s/in.spv", folder), *source = test_format("%s/out.comp", folder);
    test_write_file(module, code, size);
    if (test_run((const char *[]){ "spirv-cross", "--es", "--version", "320", module, "--output",
                                   source, NULL }) != 0)
        test_fail("spirv-cross failed");
    char *text = test_read_file(source, NULL);
    free(source);
    free(module);
    return text;
}

static bool compiles(const char *folder, const uint32_t *code, size_t size, char *log, int capacity)
{
    char *source = translate(folder, code, size);
    GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, (const char *[]){ source });
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, capacity, NULL, log);
    glDeleteProgram(program);
    free(source);
    return linked;
}

static bool passes(const char *folder, const char *name)
{
    struct corpus one = { .path = name, .arena = { .limit = (size_t)1 << 28 } };
    one.code = test_read_shader(name, &one.code_size);
    struct spvd_product out;
    char log[4096] = "";
    const char *problem = NULL;
    if (compiles(folder, one.code, one.code_size, log, sizeof(log)))
        problem = "the original compiles";
    else if (!strstr(log, "array index must be constant") &&
             !strstr(log, "indexed with non-constant expressions"))
        problem = "the original is refused, but not for its index";
    else if (!corpus_instrument(&one, *SPVD_REQUEST(.passes = "legalize"), &out) ||
             !compiles(folder, out.code, out.code_size, log, sizeof(log)))
        problem = "the output is refused";
    printf("%s: %s\n%s", name, problem ? problem : "refused before, linked after",
           problem ? log : "");
    spvd_arena_free(&one.arena);
    free(one.code);
    return !problem;
}

int main(void)
{
    EGLDisplay display = open_context();
    char *folder = test_make_folder();
    bool all_pass = true;
    for (size_t i = 0; i < ARRAY_LEN(shaders); i++)
        all_pass &= passes(folder, shaders[i]);
    test_remove_folder(folder);
    free(folder);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
    return all_pass ? EXIT_SUCCESS : EXIT_FAILURE;
}
