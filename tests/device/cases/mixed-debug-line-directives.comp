// A line is quoted only where its number can mean no other.
// build: --target-env vulkan1.1 -g
// build nonsemantic: --target-env vulkan1.1 -gVS
#version 450
#extension GL_GOOGLE_cpp_style_line_directive : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint i; } args;
/*
#line 12
*/
void plain() { dst.v[args.i] = 1; }
#line 2 1
void first() { dst.v[args.i] = 2; }
#line 2 2
void second() { dst.v[args.i] = 3; }
#line 12 "other.glsl"
void named() { dst.v[args.i] = 4; }
void main() { plain(); first(); second(); named(); }
