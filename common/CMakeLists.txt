add_library(spvd_common STATIC arena.c buffer.c command.c error.c fd.c file_paths.c files.c hash.c
                               memory_file.c module_names.c new_file.c option.c program.c sized.c
                               text.c)
target_link_libraries(spvd_common PRIVATE SpirvHeaders)
target_include_directories(spvd_common SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|i.86)$")
  target_sources(spvd_common PRIVATE xxh3.c)
  target_compile_definitions(spvd_common PRIVATE SPVD_HASH_AVX2)
  set_source_files_properties(xxh3.c PROPERTIES COMPILE_OPTIONS "-mavx2;-O3")
endif()
