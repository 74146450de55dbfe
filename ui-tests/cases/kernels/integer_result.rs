use smallmatrix::*;

#[kernel]
fn f<T: Real>(x: T) -> (T, u32) {
    (x, 1)
}

fn main() {}
