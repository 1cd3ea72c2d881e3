// Which loops must report as they go: passes-loops reads that from each function's name.
// build: --target-env vulkan1.2
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint STEP = 2u;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint n; int m; uint step; } args;
#define USE dst.v[0] += 1u

void bounded_up() { for (uint i = 0u; i < args.n; i++) USE; }
void bounded_inclusive() { for (int i = -args.m; i <= args.m; i++) USE; }
void bounded_down() { for (int i = args.m - 1; i >= 0; i--) USE; }
void bounded_to_zero() { for (uint i = args.n; i > 0u; i--) USE; }
void bounded_specialized() { for (uint i = 0u; i < args.n; i += STEP) USE; }
void bounded_by_group() { for (uint i = 0u; i < args.n; i += gl_WorkGroupSize.x) USE; }
void bounded_rounded_up() { for (uint i = 0u; i < (args.n + STEP - 1u) / STEP; i++) USE; }
void bounded_halving() { for (uint i = args.n; i > 0u; i >>= 1) USE; }
void bounded_doubling() { for (uint i = 1u; i < 8u; i <<= 1) USE; }
void bounded_march() { for (int i = 0; i < 4 && dst.v[0] < 1000u; i++) USE; }
void bounded_march_second() { for (int i = 0; dst.v[0] < 1000u && i < 4; i++) USE; }
void bounded_by_break() {
    uint i = 0u;
    while (true) {
        if (dst.v[0] > 1000u) break;
        if (i >= args.n) break;
        USE;
        i++;
    }
}
void bounded_with_continue() {
    for (uint i = 0u; i < args.n; i++) {
        if (i == 1u) continue;
        if (i == 9u) break;
        USE;
    }
}
void bounded_do() { uint i = 0u; do USE; while (++i < args.n); }
void bounded_once() { do USE; while (false); }
void bounded_highest_bit() {
    uint mask = args.n;
    while (mask != 0u) {
        uint bit = findMSB(mask);
        mask &= ~(1u << bit);
        if (bit == 9u) continue;
        USE;
    }
}
void bounded_lowest_bit() { for (uint m = args.n; m > 0u; m ^= 1u << findLSB(m)) USE; }
void bounded_less_bit() { for (int m = args.m; m != 0; m -= 1 << findLSB(m)) USE; }
void bounded_less_one() { for (uint m = args.n; m != 0u; m &= m - 1u) USE; }

void endless_other_bit() { for (uint m = args.n; m != 0u; m &= ~(1u << findMSB(args.n))) USE; }
void endless_signed_bit() { for (int m = args.m; m != 0; m &= ~(1 << findMSB(m))) USE; }
void endless_less_two() { for (uint m = args.n; m != 0u; m &= m - 2u) USE; }
void endless_stale_bit() {
    uint mask = args.n, bit = 1u;
    while (mask != 0u) {
        uint before = mask;
        mask ^= 1u << bit;
        bit = findLSB(before);
        USE;
    }
}
void endless_step() { for (uint i = 0u; i < args.n; i += args.step) USE; }
void endless_inclusive() { for (uint i = 0u; i <= args.n; i++) USE; }
void endless_below_zero() { uint last = args.n - 1u; for (uint i = 0u; i < last; i++) USE; }
void endless_unsigned_down() { for (uint i = args.n; i >= args.step; i--) USE; }
void endless_unequal() { for (uint i = 0u; i != args.n; i += 2u) USE; }
void endless_wrong_way() { for (int i = 0; i > args.m; i++) USE; }
void endless_doubling() { for (uint i = args.step; i < 8u; i <<= 1) USE; }
void endless_either() { for (uint i = 0u; i < 2u || dst.v[0] == 0u; i++) USE; }
void endless_reset() { for (uint i = 0u; i < args.n; i++) if (dst.v[0] == 0u) i = 0u; }
void endless_growing() { uint end = 1u; for (uint i = 0u; i < end; i++) end += dst.v[0] >> 20; }
void endless_skipped_step() {
    uint i = 0u;
    while (i < args.n) {
        if (dst.v[0] == 0u) continue;
        i++;
    }
}
void endless_skipped_test() {
    for (uint i = 0u;; i++) {
        if (dst.v[0] == 0u) continue;
        if (i >= args.n) break;
    }
}

void main() {
    bounded_up(); bounded_inclusive(); bounded_down(); bounded_to_zero(); bounded_specialized();
    bounded_by_group(); bounded_rounded_up(); bounded_halving(); bounded_doubling();
    bounded_march(); bounded_march_second(); bounded_by_break(); bounded_with_continue();
    bounded_do(); bounded_once(); bounded_highest_bit(); bounded_lowest_bit(); bounded_less_bit();
    bounded_less_one();
    endless_other_bit(); endless_signed_bit(); endless_less_two(); endless_stale_bit();
    endless_step(); endless_inclusive(); endless_below_zero(); endless_unsigned_down();
    endless_unequal(); endless_wrong_way(); endless_doubling(); endless_either(); endless_reset();
    endless_growing(); endless_skipped_step(); endless_skipped_test();
}
