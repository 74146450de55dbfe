// The peers. Results that are no whole vectors pass through the workgroup's memory, so that neighbours store neighbouring numbers.

@group(0) @binding(0) var<storage> first: array<f32>;
@group(0) @binding(1) var<storage> second: array<f32>;
@group(0) @binding(2) var<storage, read_write> results: array<f32>;
@group(0) @binding(0) var<storage> left: array<vec4f>;
@group(0) @binding(1) var<storage> right: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> rows: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> totals: array<atomic<u32>>;
@group(0) @binding(3) var<storage> corners: array<vec4u>;

var<workgroup> staged: array<f32, 128 * 27>;

fn first3(at: u32) -> vec3f { return vec3(first[at], first[at + 1], first[at + 2]); }
fn second3(at: u32) -> vec3f { return vec3(second[at], second[at + 1], second[at + 2]); }
fn stage(at: u32, v: vec3f) { staged[at] = v.x; staged[at + 1] = v.y; staged[at + 2] = v.z; }
fn diagonal(v: vec3f) -> mat3x3f { return mat3x3(v.x, 0, 0, 0, v.y, 0, 0, 0, v.z); }
fn cofactors(m: mat3x3f) -> mat3x3f { return mat3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])); }

fn flush(item: u32, words: u32) {
    workgroupBarrier();
    for (var k = 0u; k < words; k++) { results[(item - item % 128) * words + 128 * k + item % 128] = staged[128 * k + item % 128]; }
}

// A thread makes two rows, 32 bytes.
@compute @workgroup_size(128)
fn product(@builtin(global_invocation_id) id: vec3u) {
    let at = id.x / 2 * 4;
    let b = mat4x4(right[at], right[at + 1], right[at + 2], right[at + 3]);
    rows[2 * id.x] = b * left[2 * id.x];
    rows[2 * id.x + 1] = b * left[2 * id.x + 1];
}

// The covariance is [a, b; transpose(b), c].
@compute @workgroup_size(128)
fn kalman(@builtin(global_invocation_id) id: vec3u) {
    let at = 27 * id.x;
    let dt = 0.1;
    let a0 = mat3x3(first3(at + 6), vec3(first[at + 7], first[at + 12], first[at + 13]), vec3(first[at + 8], first[at + 13], first[at + 17]));
    let b0 = transpose(mat3x3(first3(at + 9), first3(at + 14), first3(at + 18)));
    let c0 = mat3x3(first3(at + 21), vec3(first[at + 22], first[at + 24], first[at + 25]), vec3(first[at + 23], first[at + 25], first[at + 26]));
    let b = b0 + dt * c0 + diagonal(vec3(0.02));
    let a = a0 + dt * (b0 + transpose(b0) + dt * c0) + diagonal(vec3(0.01));
    let s = a + diagonal(vec3(0.5, 0.6, 0.7));
    let inverse = cofactors(s) * (1 / determinant(s));
    let upper = a * inverse;
    let lower = transpose(b) * inverse;
    let x = first3(at) + dt * first3(at + 3);
    let surprise = second3(3 * id.x) - x;
    let new_a = a - upper * a;
    let new_b = transpose(b - upper * b);
    let new_c = c0 + diagonal(vec3(0.3)) - lower * b;
    let to = id.x % 128 * 27;
    stage(to, x + upper * surprise);
    stage(to + 3, first3(at + 3) + lower * surprise);
    stage(to + 6, new_a[0]);
    stage(to + 9, new_b[0]);
    stage(to + 12, vec3(new_a[1].yz, new_b[1].x));
    stage(to + 15, vec3(new_b[1].yz, new_a[2].z));
    stage(to + 18, new_b[2]);
    stage(to + 21, new_c[0]);
    stage(to + 24, vec3(new_c[1].yz, new_c[2].z));
    flush(id.x, 27);
}

// The view is a constant here, which spares the peer some work.
@compute @workgroup_size(128)
fn splat(@builtin(global_invocation_id) id: vec3u) {
    let raw = vec4(first3(10 * id.x), first[10 * id.x + 3]);
    let scales = first3(10 * id.x + 4);
    let mean = first3(10 * id.x + 7);
    let pull = second3(3 * id.x);
    let shrink = inverseSqrt(dot(raw, raw));
    let q = raw * shrink;
    let depth = 1 / mean.z;
    let zoom = vec2(2.0, 3.0) * depth;
    let slope = mean.xy * depth;
    let axis = vec3(0, 0.6, 0.8);
    let b0 = unturned(q, vec3(1, 0, 0) - axis * slope.x) * zoom.x;
    let b1 = unturned(q, vec3(0, 0.8, -0.6) - axis * slope.y) * zoom.y;
    let a0 = b0 * scales;
    let a1 = b1 * scales;
    let d0 = 2 * pull.x * a0 + pull.y * a1;
    let d1 = pull.y * a0 + 2 * pull.z * a1;
    let d_scales = d0 * b0 + d1 * b1;
    let torque = (cross(d0 * scales, b0) + cross(d1 * scales, b1)) * (2 * shrink);
    let ahead = unturned(q, axis) * scales;
    let d_flat = -vec2(dot(d0, ahead), dot(d1, ahead)) * zoom * depth;
    let to = id.x % 128 * 13;
    stage(to, vec3(dot(a0, a0), dot(a0, a1), dot(a1, a1)));
    stage(to + 3, q.w * torque + cross(q.xyz, torque));
    staged[to + 6] = -dot(q.xyz, torque);
    stage(to + 7, d_scales);
    stage(to + 10, vec3(d_flat, -dot(d_scales, scales) * depth - dot(d_flat, slope)));
    flush(id.x, 13);
}

fn unturned(q: vec4f, v: vec3f) -> vec3f {
    return v + 2 * cross(q.xyz, cross(q.xyz, v) - q.w * v);
}

// WGSL has no atomic sum of floats, so shaders add in fixed point.
fn push(node: u32, force: vec3f) {
    let steps = bitcast<vec3u>(vec3i(force * 65536));
    atomicAdd(&totals[3 * node], steps.x);
    atomicAdd(&totals[3 * node + 1], steps.y);
    atomicAdd(&totals[3 * node + 2], steps.z);
}

@compute @workgroup_size(128)
fn forces(@builtin(global_invocation_id) id: vec3u) {
    let own = corners[id.x];
    let origin = first3(3 * own.x);
    let rest = mat3x3(second3(10 * id.x), second3(10 * id.x + 3), second3(10 * id.x + 6));
    let f = mat3x3(first3(3 * own.y) - origin, first3(3 * own.z) - origin, first3(3 * own.w) - origin) * transpose(rest);
    let h = (f + (4 * (determinant(f) - 1) - 1) * cofactors(f)) * rest * -second[10 * id.x + 9];
    push(own.x, -h[0] - h[1] - h[2]);
    push(own.y, h[0]);
    push(own.z, h[1]);
    push(own.w, h[2]);
}
