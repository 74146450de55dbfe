use smallmatrix::*;

#[formula]
fn square(x: f64) -> f64 {
    x * x
}

#[formula]
fn caller<T: Real>(x: T) -> T {
    square(x)
}

fn main() {}
