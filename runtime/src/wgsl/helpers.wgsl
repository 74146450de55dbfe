// Helpers, with a blank line between them. `{T}` is the element. An `f64` is tested as an `f32`, which keeps its sign, and whether it is NaN.

fn $from_bits(bits: u32) -> {T} {
    return {T}(bitcast<f32>(bits));
}

fn $is_nan(x: {T}) -> bool {
    return (bitcast<u32>(f32(x)) & 0x7fffffffu) > 0x7f800000u;
}

fn $is_finite(x: {T}) -> bool {
    return (bitcast<u32>(f32(x{down})) & 0x7f800000u) != 0x7f800000u;
}

fn $has_sign(x: {T}) -> bool {
    return bitcast<i32>(f32(x)) < 0;
}

fn $less(a: {T}, b: {T}) -> bool {
    return (a < b) & !$is_nan(a) & !$is_nan(b);
}

fn $less_equal(a: {T}, b: {T}) -> bool {
    return (a <= b) & !$is_nan(a) & !$is_nan(b);
}

fn $equal(a: {T}, b: {T}) -> bool {
    return (a == b) & !$is_nan(a) & !$is_nan(b);
}

fn $minimum(a: {T}, b: {T}) -> {T} {
    return select(b, a, $less(a, b) | $is_nan(b));
}

fn $maximum(a: {T}, b: {T}) -> {T} {
    return select(b, a, $less(b, a) | $is_nan(b));
}

fn $pinned(x: {T}) -> {T} {
    return select(x, $from_bits(0x7fc00000u), $is_nan(x));
}

fn $times_zero(x: {T}) -> {T} {
    return $from_bits(select(0x7fc00000u, 0u, $is_finite(x)));
}

fn $doubled(x: {T}, times: {T}) -> {T} {
    return x * ldexp({T}(1), i32(times));
}

fn $exponent_part_f32(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) & 0x7f800000u);
}

fn $exponent_part_f64(x: f64) -> f64 {
    return select($from_bits(0x7f800000u), select(ldexp(0.5lf, $exponent_f64(x)), 0.0lf, x == 0.0lf), $is_finite(x));
}

fn $exponent_f32(x: f32) -> i32 {
    return frexp(x).exp;
}

fn $exponent_f64(x: f64) -> i32 {
    // naga's `frexp` is wrong for this type.
    var size = abs(x);
    var exponent = 0;
    for (var k = 0; k < 11; k++) {
        let shift = select(select(0, -100, size < 0x1p-100lf), 100, size > 0x1p100lf);
        size = ldexp(size, -shift);
        exponent += shift;
    }
    let rest = frexp(f32(size)).exp;
    return exponent + rest - i32(size < ldexp(0.5lf, rest));
}

fn $signed(bits: u32) -> i32 {
    return bitcast<i32>(bits);
}

fn $to_unsigned(x: {T}) -> u32 {
    return select(select(0u, u32(x), $less({T}(0), x)), 0xffffffffu, $less_equal({T}(4294967296.0), x));
}

fn $to_signed(x: {T}) -> u32 {
    let size = $to_unsigned(abs(x));
    return select(min(size, 0x7fffffffu), 0u - min(size, 0x80000000u), $has_sign(x));
}

fn $multiply_high(a: u32, b: u32) -> u32 {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let middle = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

fn $far_turns(x: f32) -> vec2<f32> {
    // The nearest quarter turn, of four, and the angle from it. These are the bits of 2/pi.
    var table = array(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);
    let digits = (bitcast<u32>(x) & 0x7fffffu) | 0x800000u;
    let start = max((bitcast<u32>(x) >> 23u) & 255u, 120u) - 120u;
    let word = start / 32u;
    let upper = vec3(table[word], table[word + 1u], table[word + 2u]) << vec3(start % 32u);
    let window = upper | ((vec3(table[word + 1u], table[word + 2u], table[word + 3u]) >> vec3(1u)) >> vec3(31u - start % 32u));
    let low = digits * window.y + $multiply_high(digits, window.z);
    let high = digits * window.x + $multiply_high(digits, window.y) + u32(low < digits * window.y);
    let rest = f32(bitcast<i32>((high << 2u) | (low >> 30u))) + f32(low << 2u) * 0x1p-32f;
    return sign(x) * vec2(f32((high + 0x20000000u) >> 30u), rest * 3.6572952e-10f);
}
