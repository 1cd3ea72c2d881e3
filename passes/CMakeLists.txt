# By pattern, so that no source can be left out of the identity.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
file(GLOB public_headers ${PROJECT_SOURCE_DIR}/include/spvd/*)
set(grammar ${SpirvHeaders_INCLUDE}/spirv/unified1/spirv.core.grammar.json)
set(opcodes ${CMAKE_CURRENT_BINARY_DIR}/opcodes.c)
set(identity ${CMAKE_CURRENT_BINARY_DIR}/identity.c)

add_custom_command(
  OUTPUT ${opcodes}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/ir/grammar.py ${grammar} ${opcodes}
  DEPENDS ir/grammar.py ${grammar}
  COMMENT "Reading the SPIR-V grammar"
  VERBATIM)

# The compiler is in it because C leaves the order of a call's arguments, and so of ids, to it.
set(inputs ${sources} ${headers} ${public_headers} ${PROJECT_SOURCE_DIR}/common/needs.h ${opcodes})
add_custom_command(
  OUTPUT ${identity}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/identity.py ${identity}
          "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${CMAKE_SYSTEM_PROCESSOR}" ${inputs}
  DEPENDS identity.py ${inputs}
  COMMENT "Hashing the passes"
  VERBATIM)

add_library(spvd_passes STATIC ${sources} ${opcodes} ${identity})
target_link_libraries(spvd_passes PUBLIC spvd_common SpirvHeaders PRIVATE SpirvOptimizer)
