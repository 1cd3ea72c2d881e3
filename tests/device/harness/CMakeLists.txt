spvd_add_shaders(harness-shaders triangle.vert)
add_executable(run-case binding_model.c catalogue.c compare.c descriptor_buffer.c descriptors.c
                        execute.c geometry.c graphics.c heaps.c layouts.c main.c proofs.c rays.c
                        resources.c root.c sets.c spec.c stages.c)
target_link_libraries(run-case PRIVATE spvd_test_service spvd_test_gpu SpirvHeaders PkgConfig::JANSSON)
