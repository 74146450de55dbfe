//! The elementary functions under `map` on AVX2, and singly, beside a plain loop over the standard library's.

use harness::{Contender, compare, items};
use smallmatrix::batch::Level;
use smallmatrix::{Real, kernel, math};

#[kernel]
fn exp<T: Real>(x: T) -> [T; 1] {
    [math::exp(x)]
}

#[kernel]
fn ln<T: Real>(x: T) -> [T; 1] {
    [math::ln(x)]
}

#[kernel]
fn sin_cos<T: Real>(x: T) -> [T; 2] {
    math::sin_cos(x).into()
}

pub fn compare_all() {
    macro_rules! rows {
        ($float:ident: $($name:ident $range:expr, $standard:expr;)*) => {$(
            compare(concat!("map on AVX2: ", stringify!($name), " ", stringify!($float)), 4.0 * f64::from($float::EPSILON), || {
                Level::Avx2.set_limit();
                let inputs: Vec<$float> = items(|| $range.start + ($range.end - $range.start) * fastrand::$float());
                let (singly, blank) = ((inputs.clone(), items(|| ())), items(Default::default));
                let read = |results: [$float; _]| results.map(f64::from).to_vec();
                vec![
                    Contender::new("ours", blank, move |out| $name::map(&inputs, out).unwrap(), |out| out.iter().copied().map(read).collect()),
                    Contender::each("std", singly.clone(), |&x, ()| $standard(x), read),
                    Contender::each("ours, singly*", singly, |&x, ()| $name(x), read),
                ]
            });
        )*};
        ($($float:ident)*) => {$(
            rows! { $float:
                exp -20.0..20.0, |x: $float| [x.exp()];
                ln 0.01..100.0, |x: $float| [x.ln()];
                sin_cos -10.0..10.0, |x: $float| <[$float; 2]>::from(x.sin_cos());
            }
        )*};
    }
    rows!(f32 f64);
}
