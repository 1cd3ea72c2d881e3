add_library(spvd_cache STATIC blobs.c connection.c entries.c file.c open.c schema.c space.c)
target_link_libraries(spvd_cache PUBLIC spvd_common PkgConfig::SQLITE PRIVATE PkgConfig::LZ4)
