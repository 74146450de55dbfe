use smallmatrix::*;

#[formula]
fn power(mut x: f64, n: f64) -> f64 {
    for _ in 0..n {
        x *= x;
    }
    x
}

fn main() {}
