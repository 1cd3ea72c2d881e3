add_library(spvd_cache STATIC blobs.c connection.c entries.c eviction.c file.c listing.c open.c programs.c schema.c space.c)
target_link_libraries(spvd_cache PUBLIC spvd_common PkgConfig::SQLITE PRIVATE PkgConfig::LZ4)
