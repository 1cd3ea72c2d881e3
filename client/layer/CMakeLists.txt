# The library stays loaded once a program has used it, so that one summary covers every instance.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/layer.map)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(spvd_layer MODULE ${sources})
add_subdirectory(vk)
add_subdirectory(meta)
target_link_libraries(spvd_layer PRIVATE spvd_run spvd_common SpirvHeaders VulkanHeaders
                                         ${CMAKE_DL_LIBS})
target_compile_options(spvd_layer PRIVATE -fno-semantic-interposition)
target_link_options(spvd_layer PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
                                       LINKER:--as-needed)
set_target_properties(spvd_layer PROPERTIES OUTPUT_NAME VkLayer_spvd LINK_DEPENDS ${exports})

# A path that is relative to the manifest lets the build tree and the installed one be moved.
set(manifest_dir vulkan/implicit_layer.d)
math(EXPR LAYER_BITS "8 * ${CMAKE_SIZEOF_VOID_P}")
set(manifest VkLayer_spvd.${LAYER_BITS}.json)
set(LAYER_FOLDER ../../../lib)
configure_file(manifest.json.in ${PROJECT_BINARY_DIR}/share/${manifest_dir}/${manifest} @ONLY)

file(RELATIVE_PATH LAYER_FOLDER ${CMAKE_INSTALL_FULL_DATADIR}/${manifest_dir}
     ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(manifest.json.in ${manifest} @ONLY)
install(TARGETS spvd_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${manifest}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/${manifest_dir})
