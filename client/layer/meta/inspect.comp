// Holds what commands are about to read to the rules of `draw`. job.h explains the structs.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_GOOGLE_include_directive : require
#include "job_words.h"

layout(local_size_x = INSPECTOR_WIDTH) in;

struct job_finding { uint fault, entry, value, limit; };
struct job_part { uvec2 job; uint number, count; };
struct build_digest { uint description, indices, activity, inactive_count, is_lost; };

layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint word; };
layout(buffer_reference, buffer_reference_align = 16) coherent buffer Job {
    uvec2 entries, count, condition, alarm, buffers, structures, operand, digest;
    uint entry_size, geometry;
    uvec2 reserved;
    uint kind, flags, most, stride;
    uvec4 limits;
    uint available, most_draws, faults, finding_count;
    job_finding findings[JOB_FINDINGS];
    uint guarded[];
};
layout(buffer_reference, buffer_reference_align = 4) coherent buffer Digests { build_digest at[]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Parts { job_part at[]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer List {
    uvec3 groups;
    uint part_count;
    Parts parts;
};
// The two of <spvd/shader.h>. An entry is a start and a reach.
layout(buffer_reference, buffer_reference_align = 16) coherent readonly buffer RangeHead { uvec2 table; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer RangeTable {
    uint count, height;
    uvec4 entries[];
};
layout(push_constant) uniform Arguments { layout(offset = INSPECTOR_PUSH_OFFSET) List list; };

const uint ONE = 0x3f800000u, INFINITY = 0x7f800000u, SIGN = 0x80000000u;

Job job;
// The first four words of a build_digest, for this invocation and for its workgroup. Until the sums
// are handed on, the first counts the entries that could not be read.
uvec4 own_sums = uvec4(0u);
shared uint group_sums[4];
bool is_entry_bad = false;

uvec2 add(uvec2 left, uvec2 right)
{
    uint carry, low = uaddCarry(left.x, right.x, carry);
    return uvec2(low, left.y + right.y + carry);
}

uvec2 times(uint left, uint right)
{
    uvec2 product;
    umulExtended(left, right, product.y, product.x);
    return product;
}

uint saturated(uvec2 number) { return number.y == 0u ? number.x : ~0u; }
bool is_below(uvec2 left, uvec2 right) { return left.y < right.y || (left.y == right.y && left.x < right.x); }
uint word_at(uvec2 address, uint index) { return Word(add(address, uvec2(4u * index, 0u))).word; }
uvec2 pair_at(uvec2 address, uint index) { return uvec2(word_at(address, index), word_at(address, index + 1u)); }
// lavapipe may perform a load that no invocation reaches, if its address is the same for all. So a
// null address gets a stand-in, and this is called outside any branch.
uint word_or(uvec2 address, uint otherwise)
{
    bool is_null = address == uvec2(0u);
    uint word = Word(mix(address, job.alarm, bvec2(is_null))).word;
    return is_null ? otherwise : word;
}

// By its bits, since a driver may assume that there is no NaN.
bool is_nan(uint bits) { return (bits & ~SIGN) > INFINITY; }

// A VkTraceRaysIndirectCommand2KHR has eleven addresses and sizes before it.
uint first_of_launch() { return (job.flags & JOB_GUARDS_ENTRY) != 0u && job.stride > 12u ? 22u : 0u; }

void skip_command()
{
    uint first = first_of_launch();
    job.guarded[first] = 0u;
    if ((job.flags & JOB_GUARDS_ENTRY) != 0u)
        job.guarded[first + 1u] = job.guarded[first + 2u] = 0u;
}

void find(uint fault, uint entry, uint value, uint limit)
{
    is_entry_bad = true;
    if (fault <= FOUND_LAUNCH_TOTAL)
        skip_command();
    if ((atomicOr(job.faults, 1u << fault) & 1u << fault) != 0u)
        return;
    uint at = atomicAdd(job.finding_count, 1u);
    if (at >= JOB_FINDINGS)
        return;
    job.findings[at].entry = entry;
    job.findings[at].value = value;
    job.findings[at].limit = limit;
    memoryBarrierBuffer();
    job.findings[at].fault = fault;
    Word(job.alarm).word = 1u;
}

// Whether one of the ranges holds all of those bytes.
bool is_live(uvec2 ranges, uvec2 address, uvec2 size)
{
    uvec2 found = RangeHead(ranges).table, end = add(address, size);
    for (bool is_leaf = false; !is_leaf;) {
        RangeTable table = RangeTable(found);
        uint first = 0u;
        for (uint count = table.count; count > 1u; count -= count / 2u)
            if (!is_below(address, table.entries[first + count / 2u].xy))
                first += count / 2u;
        found = table.entries[first].zw;
        is_leaf = table.height == 0u;
    }
    return !is_below(end, address) && !is_below(found, end);
}

void inspect_draw(uint entry, uvec2 at)
{
    bool is_indexed = job.kind == JOB_INDEXED_DRAWS;
    uint count = word_at(at, 0u), first_instance = word_at(at, is_indexed ? 4u : 3u);
    if (count == 0u || word_at(at, 1u) == 0u)
        return;
    if ((job.flags & JOB_FORBIDS_FIRST_INSTANCE) != 0u && first_instance != 0u)
        find(FOUND_FIRST_INSTANCE, entry, first_instance, 0u);
    uint end = saturated(add(uvec2(word_at(at, 2u), 0u), uvec2(count, 0u)));
    if (is_indexed && end > job.limits.x)
        find(FOUND_PAST_INDICES, entry, end, job.limits.x);
}

void inspect_launch(uint entry, uvec2 at)
{
    uint first = first_of_launch();
    uvec3 sides = uvec3(pair_at(at, first), word_at(at, first + 2u));
    uint total = saturated(times(saturated(times(sides.x, sides.y)), sides.z));
    uint axis = sides.x > job.limits.x ? 0u : sides.y > job.limits.y ? 1u : sides.z > job.limits.z ? 2u : 3u;
    if (total > 0u && axis < 3u)
        find(FOUND_LAUNCH_X + axis, entry, sides[axis], job.limits[axis]);
    else if (job.limits.w > 0u && total > job.limits.w)
        find(FOUND_LAUNCH_TOTAL, entry, total, job.limits.w);
}

bool can_read(uint entry, uvec2 address, uint size, uint fault)
{
    bool is_held = is_live(job.buffers, address, uvec2(size, 0u));
    if (!is_held) {
        find(fault, entry, address.x, address.y);
        own_sums.x++;
    }
    return is_held;
}

// One to one in each argument, so that a single change always shows in a sum.
uint hash(uint seed, uint word)
{
    uint bits = (seed ^ word) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15u) * 0x85ebca6bu;
    return bits ^ bits >> 13u;
}

uint hash_of_primitive(uint entry) { return hash(hash(0x80000000u, job.geometry), entry); }

void sum_activity(uint entry, bool is_inactive)
{
    if (is_inactive)
        own_sums.zw += uvec2(hash_of_primitive(entry), 1u);
}

uint half_at(uvec2 address) { return bitfieldExtract(Word(uvec2(address.x & ~3u, address.y)).word, int(address.x & 2u) * 8, 16); }

bool starts_with_nan(uvec2 vertex)
{
    if ((job.flags & JOB_HAS_HALVES) != 0u)
        return (half_at(vertex) & 0x7fffu) > 0x7c00u;
    if ((job.flags & JOB_HAS_DOUBLES) != 0u)
        return is_below(uvec2(0u, 0x7ff00000u), pair_at(vertex, 0u) & uvec2(~0u, ~SIGN));
    return (job.flags & JOB_HAS_FLOATS) != 0u && is_nan(word_at(vertex, 0u));
}

// One is inactive if any of its vertices starts with a NaN, no matter which.
void inspect_triangle(uint entry, uvec2 at)
{
    uint indices = hash_of_primitive(entry);
    bool is_inactive = false;
    for (uint corner = 0u; corner < 3u; corner++) {
        uint number = 3u * entry + corner, index = number;
        if (job.stride > 0u)
            index = job.stride == 12u ? word_at(at, corner) : half_at(add(at, uvec2(2u * corner, 0u)));
        indices = hash(indices, index);
        uint vertex = saturated(add(uvec2(index, 0u), uvec2(job.limits.y, 0u)));
        uvec2 address = add(job.operand, times(vertex, job.limits.z));
        if (job.stride > 0u && vertex > job.limits.x)
            find(FOUND_BUILD_INDEX, number, vertex, job.limits.x);
        else if (can_read(number, address, job.limits.w, FOUND_DEAD_VERTEX) && starts_with_nan(address))
            is_inactive = true;
    }
    own_sums.y += indices;
    sum_activity(entry, is_inactive);
}

// One whose first word is NaN is inactive.
void inspect_box(uint entry, uvec2 at)
{
    bool is_inactive = is_nan(word_at(at, 0u));
    sum_activity(entry, is_inactive);
    for (uint axis = 0u; axis < 3u && !is_inactive; axis++) {
        uint least = word_at(at, axis), greatest = word_at(at, axis + 3u);
        if (uintBitsToFloat(least) > uintBitsToFloat(greatest))
            find(FOUND_BUILD_BOX, entry, least, greatest);
    }
}

// Each row is scaled, so that a tiny determinant is not taken for none.
void inspect_transform(uint entry, uvec2 at)
{
    mat3 rows;
    for (uint i = 0u; i < 3u; i++) {
        vec3 row = uintBitsToFloat(uvec3(pair_at(at, 4u * i), word_at(at, 4u * i + 2u)));
        float size = max(abs(row.x), max(abs(row.y), abs(row.z)));
        rows[i] = size > 0.0 ? row / size : row;
    }
    if (determinant(rows) == 0.0)
        find(FOUND_BUILD_TRANSFORM, entry, 0u, 0u);
}

// One with a null reference is inactive.
void inspect_instance(uint entry, uvec2 at)
{
    if ((job.flags & JOB_HAS_POINTERS) != 0u) {
        at = pair_at(at, 0u);
        if (!can_read(entry, at, 64u, FOUND_DEAD_ENTRY))
            return;
    }
    uvec2 reference = pair_at(at, 14u);
    bool is_inactive = reference == uvec2(0u);
    sum_activity(entry, is_inactive);
    if (!is_inactive && (job.flags & JOB_ALLOWS_ANY_REFERENCE) == 0u && !is_live(job.structures, reference, uvec2(1u, 0u)))
        find(FOUND_BUILD_REFERENCE, entry, reference.x, reference.y);
}

uvec4 read_digest(uvec2 digests, uint entry)
{
    build_digest digest = Digests(digests).at[entry];
    return digest.is_lost != 0u ? uvec4(0u) : uvec4(digest.description, digest.indices, digest.activity, digest.inactive_count);
}

void write_digest(uvec2 digests, uint entry, uvec4 words)
{
    Digests(digests).at[entry].description = words.x;
    Digests(digests).at[entry].indices = words.y;
    Digests(digests).at[entry].activity = words.z;
    Digests(digests).at[entry].inactive_count = words.w;
}

void compare_digests(uint entry, uvec4 updated, uvec4 built)
{
    if (updated.x == 0u || built.x == 0u)
        find(FOUND_NOTHING_TO_COMPARE, entry, 0u, 0u);
    else if (updated.x != built.x)
        find(FOUND_UPDATE_DESCRIPTION, entry, 0u, 0u);
    else if (updated.y != built.y)
        find(FOUND_UPDATE_INDICES, entry, 0u, 0u);
    else if (updated.zw != built.zw)
        find(FOUND_UPDATE_ACTIVITY, entry, updated.w, built.w);
}

// The target keeps the build's digest after a bad update too, so that a good one is not blamed.
void inspect_digest(uint entry)
{
    uvec4 sums = read_digest(job.entries, entry), built = uvec4(0u);
    write_digest(job.entries, entry, uvec4(0u));
    sums.x = sums.x == 0u ? job.limits.x : 0u;
    if (job.operand != uvec2(0u))
        built = read_digest(job.operand, entry);
    if (job.operand != uvec2(0u) && job.limits.x != 0u)
        compare_digests(entry, sums, built);
    write_digest(job.digest, entry, built.x != 0u ? built : sums);
}

void inspect_address(uint entry, uvec2 address, uvec2 size, uint fault)
{
    if (!is_live(job.buffers, address, size))
        find(fault, entry, address.x, address.y);
    else if (job.kind == JOB_COPIES && address.x % 4u != 0u)
        find(FOUND_COPY_ALIGNMENT, entry, address.x, address.y);
}

void inspect_copy(uint entry, uvec2 at)
{
    uvec2 size = pair_at(at, 4u);
    if (size == uvec2(0u))
        return;
    inspect_address(entry, pair_at(at, 0u), size, FOUND_COPY_SOURCE);
    inspect_address(entry, pair_at(at, 2u), size, FOUND_COPY_DESTINATION);
    if (size.x % 4u != 0u)
        find(FOUND_COPY_ALIGNMENT, entry, size.x, size.y);
}

void inspect_image_copy(uint entry, uvec2 at)
{
    uvec2 source = pair_at(at, 0u), pitch = pair_at(at, 2u), extent = pair_at(at, 11u);
    if (extent.x == 0u || extent.y == 0u)
        return;
    inspect_address(entry, source, uvec2(1u, 0u), FOUND_COPY_SOURCE);
    if (source.x % 4u != 0u)
        find(FOUND_COPY_ALIGNMENT, entry, source.x, source.y);
    for (uint axis = 0u; axis < 2u; axis++)
        if (pitch[axis] != 0u && pitch[axis] < extent[axis])
            find(FOUND_COPY_ROW_LENGTH + axis, entry, pitch[axis], extent[axis]);
}

// An empty copy still has live addresses, and the subresource that its command names.
void guard_copy(uint entry, uvec2 at)
{
    uint words = WORDS_OF_COPY(job.kind), address_words = job.kind == JOB_COPIES ? 4u : 2u;
    for (uint i = 0u; i < words; i++) {
        uint word = word_at(at, i);
        bool is_subresource = job.kind == JOB_IMAGE_COPIES && i >= 4u && i < 8u;
        uint empty = i < address_words ? job.alarm[i % 2u] : is_subresource ? word : 0u;
        job.guarded[entry * words + i] = is_entry_bad ? empty : word;
    }
}

void inspect_depth(uint entry)
{
    uint column = entry % job.limits.x, row = entry / job.limits.x;
    row = row / job.limits.y * job.limits.w + row % job.limits.y;
    uint bits = word_at(add(job.entries, times(row, 4u * job.limits.z)), column);
    if (bits > ONE && bits != SIGN)
        find(FOUND_DEPTH, entry, bits, 0u);
}

void inspect(uint entry)
{
    uvec2 at = add(job.entries, times(entry, job.stride));
    if (job.entry_size > 0u && !can_read(entry, at, job.entry_size, FOUND_DEAD_ENTRY))
        return;
    is_entry_bad = false;
    switch (job.kind) {
    case JOB_DRAWS:
    case JOB_INDEXED_DRAWS: inspect_draw(entry, at); break;
    case JOB_LAUNCHES: inspect_launch(entry, at); break;
    case JOB_TRIANGLES: inspect_triangle(entry, at); break;
    case JOB_BOXES: inspect_box(entry, at); break;
    case JOB_TRANSFORMS: inspect_transform(entry, at); break;
    case JOB_INSTANCES: inspect_instance(entry, at); break;
    case JOB_COPIES: inspect_copy(entry, at); break;
    case JOB_IMAGE_COPIES: inspect_image_copy(entry, at); break;
    case JOB_DEPTHS: inspect_depth(entry); break;
    case JOB_DIGESTS: inspect_digest(entry); break;
    }
    if ((job.flags & JOB_GUARDS_COPIES) != 0u)
        guard_copy(entry, at);
}

// Of the entries that the command would read, those that may be looked at.
uint count_entries(bool is_first)
{
    bool is_inverted = (job.flags & JOB_IS_INVERTED) != 0u;
    bool is_discarded = (word_or(job.condition, is_inverted ? 0u : 1u) == 0u) != is_inverted;
    uint stored = word_or(job.count, job.most), count = min(stored, job.most);
    if (is_discarded)
        return 0u;
    if (stored <= job.most_draws && count <= job.available)
        return count;
    if (is_first && stored > job.most_draws)
        find(FOUND_DRAW_COUNT, 0u, stored, job.most_draws);
    else if (is_first)
        find(FOUND_PAST_BUFFER, 0u, count, job.available);
    return 0u;
}

// Each invocation has one word.
void guard(uint word, uint count)
{
    if ((job.flags & JOB_GUARDS_COUNT) != 0u && word == 0u)
        job.guarded[word] = count;
    if ((job.flags & JOB_GUARDS_ENTRY) != 0u && word < job.stride / 4u)
        job.guarded[word] = count == 0u ? 0u : word_at(job.entries, word);
}

// The digest may lie in the host's memory, so each workgroup adds to it only once.
void add_sums()
{
    for (uint i = 0u; i < 4u; i++)
        if (own_sums[i] != 0u)
            atomicAdd(group_sums[i], own_sums[i]);
    barrier();
    uint word = gl_LocalInvocationIndex;
    if (word < 4u && job.digest != uvec2(0u) && group_sums[word] != 0u)
        atomicAdd(Word(add(job.digest, uvec2(4u * word, 0u))).word, group_sums[word]);
}

// A job whose entries can skip its command has one part. The last row may have spare workgroups.
void main()
{
    uint number = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    job_part part = list.parts.at[min(number, list.part_count - 1u)];
    job = Job(part.job);
    bool is_spare = number >= list.part_count;
    bool is_first = gl_LocalInvocationIndex == 0u && part.number == 0u && !is_spare;
    uint count = count_entries(is_first), step = part.count * INSPECTOR_WIDTH;
    // The guard comes first, and a fault then clears it: lavapipe 22 skips what follows the loop.
    if (part.number == 0u && !is_spare)
        guard(gl_LocalInvocationIndex, count);
    if (gl_LocalInvocationIndex < 4u)
        group_sums[gl_LocalInvocationIndex] = 0u;
    memoryBarrierBuffer();
    barrier();
    for (uint entry = part.number * INSPECTOR_WIDTH + gl_LocalInvocationIndex; entry < count && !is_spare;
         entry += min(step, count - entry))
        inspect(entry);
    add_sums();
}
