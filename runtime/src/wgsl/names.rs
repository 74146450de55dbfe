//! Makes a name one that WGSL allows, and that hides nothing.

use std::string::String;

/// The keywords and the reserved words.
const RESERVED: &str = "alias break case const const_assert continue continuing default diagnostic discard else enable false fn for \
    if let loop override requires return struct switch true var while NULL Self abstract active alignas alignof as asm asm_fragment \
    async attribute auto await become binding_array cast catch class co_await co_return co_yield coherent column_major common compile \
    compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do \
    dynamic_cast enum explicit export extends extern external fallthrough filter final finally friend from fxgroup get goto \
    groupshared highp impl implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module \
    move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of \
    operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public readonly ref \
    regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static static_assert \
    static_cast std subroutine super target template this thread_local throw trait try type typedef typeid typename typeof union \
    unless unorm unsafe unsized use using varying virtual volatile wgsl where with writeonly yield";

/// What generated text uses.
const USED: &str = "abs array bitcast bool countLeadingZeros countOneBits countTrailingZeros f16 f32 f64 floor fma frexp i32 ldexp \
    max min round select sqrt u32";

/// What else a shader may use, so that a function must not take its name.
const PREDECLARED: &str = "acos acosh all any asin asinh atan atan2 atanh atomic ceil clamp cos cosh cross degrees determinant distance \
    dot dpdx dpdy exp exp2 fract function fwidth handle length log log2 mix modf normalize pow private ptr radians read read_write \
    reflect refract sampler saturate sign sin sinh smoothstep step storage tan tanh transpose trunc uniform workgroup write";

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Field,
    Parameter,
    Module,
}

/// Whatever else it holds becomes an underscore, so a name stays one.
pub fn allowed(name: &str, scope: Scope) -> String {
    let letters = name.trim_matches('`').trim_start_matches("r#").chars();
    let mut name = String::from_iter(letters.map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }));
    if name.starts_with("__")
        || name.starts_with(|letter: char| letter.is_ascii_digit())
        || name.len() <= usize::from(name == "_")
    {
        name.insert_str(0, "item");
    }
    let is_among = |list: &str| list.split_whitespace().any(|word| word == name.trim_end_matches('_'));
    let is_numbered = |start: &str| {
        name.strip_prefix(start).is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
    };
    let is_used = is_among(USED) || ["v", "vec", "mat"].into_iter().any(is_numbered);
    let is_taken =
        is_among(RESERVED) || scope != Scope::Field && is_used || scope == Scope::Module && is_among(PREDECLARED);
    if is_taken { name + "_" } else { name }
}
