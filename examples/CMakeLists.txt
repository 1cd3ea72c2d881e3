# These see what an outside program sees: the public headers and the shared library.
set_property(DIRECTORY PROPERTY INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)

add_executable(gles-driver gles_driver.c)
target_link_libraries(gles-driver PRIVATE libspvd)
