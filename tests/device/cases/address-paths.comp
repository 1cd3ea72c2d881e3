// A path goes through pointers as the source does, and a null pointer is called null.
// build: --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint x; };
layout(buffer_reference, buffer_reference_align = 8) buffer List { Cell first; uint tail[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Grid { uint at[2][2][2]; };
layout(set = 0, binding = 0) buffer Dst { uint v; } dst;
layout(push_constant) uniform Args { List lists[2]; uint64_t raw; uint which; int j; int i; } args;

uint last_of(List list) { return list.tail[args.i]; }

void main() {
    Cell cells = Cell(args.raw);
    switch (args.which) {
    case 0: dst.v = args.lists[1].tail[args.i]; break;
    case 1: dst.v = args.lists[args.j].tail[args.i]; break;
    case 2: dst.v = args.lists[0].first.x; break;
    case 3: dst.v = List(args.raw).tail[args.i]; break;
    case 4: dst.v = cells[args.i].x; break;
    case 5: dst.v = Cell(args.raw + 12).x; break;
    case 6: dst.v = last_of(args.lists[0]); break;
    case 7: dst.v = Grid(args.raw).at[args.which - 7][args.j][args.i]; break;
    }
}
