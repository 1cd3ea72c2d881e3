add_library(spvd_client_objects OBJECT backoff.c client.c connection.c handover.c inlines.c
                                       notices.c result.c session.c status.c)
set(objects $<TARGET_OBJECTS:spvd_client_objects> $<TARGET_OBJECTS:spvd_shim>)

# For the layer and the tools, which also reach its inner headers.
add_library(spvd_client STATIC ${objects})
target_link_libraries(spvd_client PUBLIC spvd_ipc Threads::Threads)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/libspvd.map)
add_library(libspvd SHARED ${objects})
target_link_libraries(libspvd PRIVATE spvd_ipc Threads::Threads)
target_link_options(libspvd PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
set_target_properties(libspvd PROPERTIES OUTPUT_NAME spvd VERSION 1.0.0 SOVERSION 1
                                         EXPORT_NAME spvd LINK_DEPENDS ${exports})
