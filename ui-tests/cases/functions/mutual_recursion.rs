use smallmatrix::*;

#[formula]
fn caller(x: f64) -> f64 {
    even(x)
}

#[formula]
fn even(x: f64) -> f64 {
    odd(x - 1.0)
}

#[formula]
fn odd(x: f64) -> f64 {
    even(x - 1.0)
}

fn main() {}
