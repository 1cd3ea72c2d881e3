// Neighbouring accesses share one test, yet each passes or fails alone, with its own address and
// path. A first read finds the range, so that the quick test decides. Unoptimised code loads the
// pointer and the index again for each, and they may have changed.
// build: --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
struct Node { uint a, b, c, d; };
layout(buffer_reference, buffer_reference_align = 4) buffer Nodes { Node n[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint x; };
layout(buffer_reference, buffer_reference_align = 16) buffer Strict { uint x; };
layout(buffer_reference, buffer_reference_align = 1) buffer Bytes { uint8_t v[]; };
layout(set = 0, binding = 0) buffer Dst { uint v[4]; } dst;
layout(push_constant) uniform Args { uint64_t raw; Nodes other; uint which; int first, i, j; } args;

int moved;
void move() { moved = args.j; }

void main() {
    Nodes p = Nodes(args.raw);
    int i = moved = args.i;
    dst.v[3] = uint(Bytes(args.raw).v[args.first]);
    if (args.which == 0) {
        dst.v[0] = Nodes(args.raw).n[i].c;
        dst.v[1] = Nodes(args.raw).n[i].a;
        Nodes(args.raw).n[i].d = 100u;
        dst.v[2] = Nodes(args.raw).n[i + 1].b;
    } else if (args.which == 1) {
        dst.v[0] = p.n[i].a;
        i = args.j;
        dst.v[1] = p.n[i].b;
        p = args.other;
        dst.v[2] = p.n[i].c;
    } else if (args.which == 2) {
        dst.v[0] = p.n[moved].a;
        move();
        dst.v[1] = p.n[moved].b;
    } else if (args.which == 3) {
        dst.v[0] = Word(args.raw + 4).x;
        dst.v[1] = Strict(args.raw + 16).x;
        dst.v[2] = Word(args.raw - 4).x;
    } else if (args.which == 4) {
        dst.v[0] = Strict(args.raw).x;
        dst.v[1] = Word(args.raw + 6).x;
    } else {
        dst.v[0] = uint(Bytes(args.raw).v[i]);
        dst.v[1] = uint(Bytes(args.raw).v[i + 1]);
    }
}
