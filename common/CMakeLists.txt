add_library(spvd_common STATIC arena.c)
