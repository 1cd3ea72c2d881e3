add_library(spvd_common STATIC arena.c buffer.c error.c files.c hash.c)
target_include_directories(spvd_common SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
