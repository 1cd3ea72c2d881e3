// What the stages of the scenario `contents` share.
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(push_constant) uniform Push { uint verb, first, second; Words address; };
layout(binding = 0) buffer Fresh { uint words[]; };
layout(binding = 1) buffer Results { uint results[]; };
layout(binding = 2) uniform sampler2DArray sampled;
