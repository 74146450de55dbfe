use smallmatrix::*;

#[kernel]
fn f<T: Real>(x: T, #[uniform] table: &[f32]) -> T {
    x * T::from_f64(table[0].into())
}

fn main() {}
