use smallmatrix::*;

#[formula]
fn power(mut x: f64) -> f64 {
    for _ in 0..1000000000 {
        x *= x;
    }
    x
}

#[formula]
fn caller(x: f64) -> f64 {
    power(x)
}

fn main() {}
