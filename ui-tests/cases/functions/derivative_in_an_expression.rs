use smallmatrix::*;

#[formula]
fn slope(x: f64) -> f64 {
    (x * x).sin().gradient(x * x)
}

fn main() {}
