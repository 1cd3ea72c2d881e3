# The functions of shim.h and sites.h. They need libc alone.
add_library(spvd_shim OBJECT decode.c fields.c json.c kinds.c output.c path.c printf.c ranges.c set.c
                             sites.c text.c writer.c)
