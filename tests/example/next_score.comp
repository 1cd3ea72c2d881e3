#version 450
// Reads one word past the range of a dynamic buffer, where the buffer itself goes on.

layout(set = 0, binding = 0) readonly buffer Score { uint percent[2]; } score;
layout(set = 0, binding = 1) buffer Histogram { uint bins[]; } histogram;

void main()
{
    histogram.bins[0] += score.percent[0] + score.percent[1];
}
