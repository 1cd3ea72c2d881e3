#version 450
// Counts one score, from 0 to 100, in a histogram.

layout(set = 0, binding = 0) readonly buffer Score { uint percent; } score;
layout(set = 0, binding = 1) buffer Histogram { uint bins[]; } histogram;

void main()
{
    // The planted bug: a score of 100 lands one past the last bin.
    uint bin = score.percent * histogram.bins.length() / 100;
    atomicAdd(histogram.bins[bin], 1);
}
