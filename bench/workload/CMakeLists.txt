find_program(SPVD_SPIRV_OPT spirv-opt HINTS ${stack_bin} REQUIRED)

# Each shader twice: as glslang leaves it, and as FILE.opt.spv.
file(GLOB sources CONFIGURE_DEPENDS shaders/bench-*)
file(GLOB includes CONFIGURE_DEPENDS shaders/*.glsl)
spvd_add_shaders(workload-shaders ${sources})
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME)
  set(stem ${SPVD_SHADER_DIR}/${name})
  add_custom_command(OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.stamp APPEND DEPENDS ${includes})
  add_custom_command(OUTPUT ${stem}.opt.spv
                     COMMAND ${SPVD_SPIRV_OPT} -O ${stem}.spv -o ${stem}.opt.spv
                     DEPENDS workload-shaders ${source} ${includes} VERBATIM)
  list(APPEND optimised ${stem}.opt.spv)
endforeach()
add_custom_target(workload-optimised-shaders DEPENDS ${optimised})

add_executable(workload binding.c draws.c kernels.c main.c memory.c random.c raster.c scene.c timing.c
               engine/blur.c engine/bvh.c engine/cull.c engine/deferred.c engine/engine.c
               engine/meshes.c engine/particles.c engine/radix.c engine/sets.c engine/sphere.c
               engine/tiny.c)
target_link_libraries(workload PRIVATE spvd_test_gpu m)
add_dependencies(workload workload-optimised-shaders)
