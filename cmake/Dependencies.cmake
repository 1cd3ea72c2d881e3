# Every outside library, as an imported target. Only the Khronos ones come from SPVD_STACK.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)

if(SPVD_STACK)
  set(stack_include ${SPVD_STACK}/include)
  set(stack_lib ${SPVD_STACK}/lib)
endif()

function(spvd_import_headers target header)
  find_path(${target}_INCLUDE ${header} HINTS ${stack_include} REQUIRED)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${target}_INCLUDE})
endfunction()

spvd_import_headers(SpirvHeaders spirv/unified1/spirv.core.grammar.json)
spvd_import_headers(VulkanHeaders vulkan/vulkan.h)

# libspvd and the layer need only the headers above, which serve every architecture.
if(SPVD_CLIENT_ONLY)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)

# Debian ships a static archive, whose pkg-config file omits the C++ runtime.
spvd_import_headers(SpirvTools spirv-tools/libspirv.h)
find_library(SpirvTools_LIBRARY SPIRV-Tools HINTS ${stack_lib} REQUIRED)
target_link_libraries(SpirvTools INTERFACE ${SpirvTools_LIBRARY})
if(SpirvTools_LIBRARY MATCHES "\\.a$")
  target_link_libraries(SpirvTools INTERFACE stdc++ m)
endif()
add_library(SpirvOptimizer INTERFACE IMPORTED)
find_library(SpirvOptimizer_LIBRARY SPIRV-Tools-opt HINTS ${stack_lib} REQUIRED)
target_link_libraries(SpirvOptimizer INTERFACE ${SpirvOptimizer_LIBRARY} SpirvTools)
# Debian 12's header defines a global constant, which in C then clashes between files.
file(STRINGS ${SpirvTools_INCLUDE}/spirv-tools/libspirv.h clash REGEX "^const uint32_t kDefault")
if(clash)
  target_compile_options(SpirvTools INTERFACE
                         "$<$<COMPILE_LANGUAGE:C>:-DkDefaultMaxIdBound=__attribute__((weak))kDefaultMaxIdBound>")
endif()

if(BUILD_TESTING)
  pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
  spvd_import_headers(VulkanLoader vulkan/vulkan.h)
  find_library(VulkanLoader_LIBRARY vulkan HINTS ${stack_lib} REQUIRED)
  target_link_libraries(VulkanLoader INTERFACE ${VulkanLoader_LIBRARY})
endif()
