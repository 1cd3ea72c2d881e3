add_library(spvd_config STATIC config.c)
target_link_libraries(spvd_config PUBLIC spvd_common PkgConfig::INIH)
