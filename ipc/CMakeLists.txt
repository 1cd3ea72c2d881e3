add_library(spvd_ipc STATIC fields.c hit_table.c hotmap.c message.c request.c result.c socket.c)
target_include_directories(spvd_ipc SYSTEM PRIVATE ${MSGPACK_INCLUDE_DIRS})
target_link_libraries(spvd_ipc PUBLIC spvd_common)
