"""The installed library serves C, C++ and languages that bind it."""

import ctypes
import re
from pathlib import Path

from installed import Installed, main

DOCS = Path(__file__).parents[2] / "docs"
FUNCTION = re.compile(r"^static .*?^}$", re.MULTILINE | re.DOTALL)
# What the manual's examples leave to their reader.
SURROUNDINGS = """
#include <poll.h>
#include <spvd/shim.h>
#include <stdio.h>
extern const void *code;
extern void *memory;
extern size_t size, binding_count;
extern uint64_t root_address, output_address, range_head_address, scratch_address;
extern uint64_t state_addresses[2];
extern const struct spvd_binding *bindings;
extern const struct spvd_site_table *stage_tables[2];
extern const struct shader { const void *code; size_t size; } shaders[];
extern const uint64_t shader_count;
int use_original(const char *reason);
void create_shader(const uint32_t *words, size_t bytes);
const struct spvd_site_table *find_table(void *user, uint64_t shader_id, uint32_t command);
"""
KEPT_REQUESTS = """
#include <spvd/spvd.h>
int main()
{
    const spvd_request *first = SPVD_REQUEST(.code_size = 4);
    const spvd_request *second = SPVD_REQUEST(.code_size = 8, .timeout_ms = 5);
    const spvd_client_options *options = SPVD_CLIENT_OPTIONS();
    return !(first->code_size == 4 && first->timeout_ms == 0 && second->code_size == 8 &&
             second->struct_size == sizeof(*second) && options->struct_size == sizeof(*options));
}
"""
C = ["cc", "-xc", "-std=c11"]
CXX = ["c++", "-xc++", "-std=c++20"]


class Library(Installed):
    def compile(self, compiler, source, *options):
        (self.home / "source").write_text(source)
        strict = ["-Wall", "-Wpedantic", "-Werror"]
        self.output(*compiler, *strict, f"-I{self.prefix}/include", *options, "source")

    def library(self):
        return ctypes.CDLL(str(next(self.prefix.rglob("libspvd.so"))))

    def test_the_examples_compile_as_c_and_as_cxx(self):
        for page in ["library.md", "shim.md"]:
            examples = re.findall(r"^```c\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
            self.assertTrue(examples, page)
            for example in examples:
                functions = "\n".join(FUNCTION.findall(example))
                statements = FUNCTION.sub("", example)
                source = (
                    f"{SURROUNDINGS}{functions}\nint example(void) {{{statements} return 0;}}\n"
                )
                for compiler in (C, CXX):
                    self.compile(compiler, source, "-fsyntax-only")

    def test_a_request_outlives_its_expression_in_cxx(self):
        self.compile(CXX, KEPT_REQUESTS, "-O2", "-o", "kept")
        self.output("./kept")

    def test_every_function_of_the_headers_is_exported(self):
        headers = "".join(f"#include <spvd/{name}.h>\n" for name in ("heaps", "proofs", "shim"))
        self.compile(C, headers, "-E", "-o", "declared")
        functions = set(re.findall(r"\b(spvd_\w+)\(", (self.home / "declared").read_text()))
        self.assertLessEqual({"spvd_instrument", "spvd_state_sized"}, functions)
        library = self.library()
        self.assertEqual({name for name in functions if not hasattr(library, name)}, set())

    def test_another_language_calls_it(self):
        library = self.library()
        library.spvd_version.restype = ctypes.c_char_p
        version = self.output("spvctl", "--version").split()[1]
        self.assertEqual(library.spvd_version().decode(), version)
        self.assertEqual(library.spvd_state_sized(ctypes.c_uint64(16)), 18)


if __name__ == "__main__":
    main()
