// Four warnings take every slot of an invocation before its error comes.
// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(location = 0) out vec4 colour;

void main() {
    float late;
    if (gl_FragCoord.x > 9.0) { late = 1.0; discard; }
    colour = vec4(1.0);
    if (gl_FragCoord.x > 1.0 || gl_FragCoord.y > 1.0) return;
    float slope = dFdx(gl_FragCoord.x);
    dst.v[0] = gl_FragCoord.z > 9.0 ? 0.0 : slope;
    dst.v[1] = gl_FragCoord.z > 8.0 ? 0.0 : slope;
    dst.v[2] = gl_FragCoord.z > 7.0 ? 0.0 : slope;
    dst.v[3] = gl_FragCoord.z > 6.0 ? 0.0 : slope;
    dst.v[4] = 5.0 * late;
}
