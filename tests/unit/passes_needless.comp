// Each function's name says what the passes must make of it. None is run.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(set = 0, binding = 0) buffer Data { uint v; float f; } data;
layout(constant_id = 0) const uint ROUNDS = 4u;
layout(constant_id = 1) const int LENGTH = 4;
shared uint tile[8], rows[ROUNDS], cells[LENGTH];

void grow(inout uint i) { i += 8u; }

uint proven_specialized(uint x) { uint i = x; return i < ROUNDS ? rows[i] : 0u; }
uint proven_specialized_loop(uint x) {
    uint s = x; for (int i = 0; i < LENGTH; i++) s += cells[i]; return s;
}
uint checked_specialized_start(uint x) {
    uint s = x; for (int i = int(x); i < LENGTH; i++) s += cells[i]; return s;
}
uint checked_other_constant(uint x) { uint i = x; return i < ROUNDS ? cells[i] : 0u; }
uint checked_specialized_end(uint x) { uint i = x; return i <= ROUNDS ? rows[i] : 0u; }
uint checked_specialized_sign(uint x) { int i = int(x); return i < LENGTH ? cells[i] : 0u; }
uint proven_by_mask(uint x) { return tile[x & 7u]; }
uint proven_by_remainder(uint x) { return tile[x % 8u]; }
uint proven_by_shift(uint x) { return tile[x >> 29u]; }
uint proven_by_minimum(uint x) { return tile[min(x, 7u)]; }
uint proven_by_clamp(uint x) { return tile[clamp(int(x), 0, 7)]; }
uint proven_by_sum(uint x) { return tile[(x & 1u) * 4u + (x >> 30u)]; }
uint proven_by_select(uint x) { uint i = x & 3u; return tile[x > 9u ? i : 7u]; }
uint proven_by_test(uint x) { uint i = x; return i < 8u ? tile[i] : 0u; }
uint proven_by_two_tests(uint x) { int i = int(x); if (i < 0 || i >= 8) return 0u; return tile[i]; }
uint proven_by_workgroup(uint x) {
    return tile[gl_LocalInvocationIndex] + tile[gl_LocalInvocationID.x + 4u];
}
uint proven_rising(uint x) { uint s = x; for (int i = 0; i < 8; i++) s += tile[i]; return s; }
uint proven_falling(uint x) { uint s = x; for (int i = 7; i >= 0; i--) s += tile[i]; return s; }
uint proven_tested_last(uint x) {
    uint s = x; int i = 0; do s += tile[i]; while (++i < 8); return s;
}
uint proven_nested(uint x) {
    uint s = x; for (int i = 0; i < 2; i++) for (int k = 0; k < 4; k++) s += tile[4 * i + k]; return
    s;
}
uint proven_reduction(uint x) {
    uint s = x, t = gl_LocalInvocationID.x; for (uint d = 4u; d > 0u; d >>= 1) if (t < d) s +=
    tile[t + d]; return s;
}
uint proven_divisor(uint x) { uint d = x; return d != 0u ? 9u / d : 1u << (d & 31u); }
uint checked_wide_mask(uint x) { return tile[x & 8u]; }
uint checked_signed_remainder(uint x) { return tile[int(x) % 8]; }
uint checked_unknown_divisor(uint x) { return tile[x % (x & 7u)]; }
uint checked_signed_minimum(uint x) { return tile[min(int(x), 7)]; }
uint checked_signed_test(uint x) { int i = int(x); return i < 8 ? tile[i] : 0u; }
uint checked_inclusive_test(uint x) { uint i = x; return i <= 8u ? tile[i] : 0u; }
uint checked_other_branch(uint x) { uint i = x; return i < 8u ? 0u : tile[i]; }
uint checked_either_test(uint x) {
    uint i = x, k = x >> 4u; return i < 8u || k < 8u ? tile[i] : 0u;
}
uint checked_after_the_branch(uint x) { uint i = x, s = 0u; if (i < 8u) s++; return tile[i] + s; }
uint checked_changed_since(uint x) { uint i = x & 7u; if (x > 99u) i = x; return tile[i]; }
uint checked_changed_by_call(uint x) { uint i = x & 7u; grow(i); return tile[i]; }
uint checked_changed_next_round(uint x) {
    uint i = 0u, s = 0u; for (uint k = 0u; k < 2u; k++) { s += tile[i]; i = x; } return s;
}
uint checked_workgroup(uint x) { return tile[gl_LocalInvocationIndex + 1u]; }
uint checked_one_round_more(uint x) {
    uint s = x; for (int i = 0; i <= 8; i++) s += tile[i]; return s;
}
uint checked_wrong_way(uint x) { uint s = x; for (int i = 0; i < 8; i--) s += tile[i]; return s; }
uint checked_first_round(uint x) {
    uint s = 0u, i = x; do s += tile[i]; while (++i < 8u); return s;
}
uint checked_after_the_loop(uint x) { int i = 0; while (i < 8) i++; return tile[i]; }
uint checked_on_a_forced_exit(uint x) { uint i = x; for (;; i--) if (i < 8u) return tile[i]; }
uint checked_divisor(uint x) { return 9u / (x & 7u); }
uint checked_shift(uint x) { return 1u << (x & 32u); }
uint short_constant(uint x) { uint s = x; for (int i = 0; i < 4096; i++) s += s; return s; }
uint short_from_anywhere(uint x) {
    uint s = x; for (uint i = x; i < 256u; i += 64u) s += s; return s;
}
uint short_capped(uint x) { uint s = x; for (uint i = 0u; i < min(x, 16u); i++) s += s; return s; }
uint short_doubling(uint x) { uint s = x; for (uint i = 1u; i < 256u; i <<= 1) s += s; return s; }
uint short_halving(uint x) { uint s = x; for (uint i = x; i > 0u; i /= 2u) s += s; return s; }
uint short_never_back(uint x) {
    uint s = x; do { if (x == 3u) break; s++; } while (false); return s;
}
uint short_always_left(uint x) { for (;;) { if (x == 3u) return 1u; break; } return x; }
uint counted_long(uint x) { uint s = x; for (int i = 0; i < 4097; i++) s += s; return s; }
uint counted_input(uint x) { uint s = x; for (uint i = 0u; i < x; i++) s += s; return s; }
uint counted_signed_start(uint x) { uint s = x; for (int i = int(x); i < 8; i++) s += s; return s; }
uint counted_step_may_be_zero(uint x) {
    uint s = x; for (uint i = 0u; i < 8u; i += x & 3u) s += s; return s;
}
uint counted_step_is_skipped(uint x) {
    uint s = x, i = 0u; while (i < 8u) { if (s++ < x) continue; i++; } return s;
}
uint counted_doubling_zero(uint x) {
    uint s = x; for (uint i = x & 1u; i < 256u; i <<= 1) s += s; return s;
}
uint counted_unsigned_fall(uint x) { uint s = x; for (uint i = 7u; i >= 0u; i--) s += s; return s; }
uint counted_specialized(uint x) {
    uint s = x; for (uint i = 0u; i < ROUNDS; i++) s += s; return s;
}
uint proven_power(uint x) { return floatBitsToUint(pow(max(float(x), 0.0), 8.0)); }
uint proven_fresnel(uint x) { return floatBitsToUint(pow(1.0 - clamp(float(x), 0.0, 1.0), 5.0)); }
uint proven_angle(uint x) { return floatBitsToUint(atan(float(x), 1.0)); }
uint proven_float_divisor(uint x) { return floatBitsToUint(mod(float(x), 2.0)); }
uint proven_number(uint x) { return floatBitsToUint(max(data.f, 0.0) + float(x)); }
uint checked_exponent(uint x) { return floatBitsToUint(pow(abs(data.f), float(x))); }
uint checked_base(uint x) { return floatBitsToUint(pow(1.0 - max(float(x), 0.0), 5.0)); }
uint checked_angle(uint x) { return floatBitsToUint(atan(float(x), 0.0)); }
uint checked_float_divisor(uint x) { return floatBitsToUint(mod(2.0, abs(float(x)))); }
uint checked_number(uint x) { return floatBitsToUint(max(data.f, float(x))); }

void main() {
    uint x = data.v;
    x = proven_by_mask(x);
    x = proven_by_remainder(x);
    x = proven_by_shift(x);
    x = proven_by_minimum(x);
    x = proven_by_clamp(x);
    x = proven_by_sum(x);
    x = proven_by_select(x);
    x = proven_by_test(x);
    x = proven_by_two_tests(x);
    x = proven_by_workgroup(x);
    x = proven_rising(x);
    x = proven_falling(x);
    x = proven_tested_last(x);
    x = proven_nested(x);
    x = proven_reduction(x);
    x = proven_divisor(x);
    x = checked_wide_mask(x);
    x = checked_signed_remainder(x);
    x = checked_unknown_divisor(x);
    x = checked_signed_minimum(x);
    x = checked_signed_test(x);
    x = checked_inclusive_test(x);
    x = checked_other_branch(x);
    x = checked_either_test(x);
    x = checked_after_the_branch(x);
    x = checked_changed_since(x);
    x = checked_changed_by_call(x);
    x = checked_changed_next_round(x);
    x = checked_workgroup(x);
    x = checked_one_round_more(x);
    x = checked_wrong_way(x);
    x = checked_first_round(x);
    x = checked_after_the_loop(x);
    x = checked_on_a_forced_exit(x);
    x = checked_divisor(x);
    x = checked_specialized_start(x);
    x = proven_specialized(x);
    x = proven_specialized_loop(x);
    x = checked_other_constant(x);
    x = checked_specialized_end(x);
    x = checked_specialized_sign(x);
    x = checked_shift(x);
    x = proven_power(x);
    x = proven_fresnel(x);
    x = proven_angle(x);
    x = proven_float_divisor(x);
    x = proven_number(x);
    x = checked_exponent(x);
    x = checked_base(x);
    x = checked_angle(x);
    x = checked_float_divisor(x);
    x = checked_number(x);
    x = short_constant(x);
    x = short_from_anywhere(x);
    x = short_capped(x);
    x = short_doubling(x);
    x = short_halving(x);
    x = short_never_back(x);
    x = short_always_left(x);
    x = counted_long(x);
    x = counted_input(x);
    x = counted_signed_start(x);
    x = counted_step_may_be_zero(x);
    x = counted_step_is_skipped(x);
    x = counted_doubling_zero(x);
    x = counted_unsigned_fall(x);
    x = counted_specialized(x);
    data.v = x;
}
