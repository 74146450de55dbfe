use smallmatrix::*;

#[formula]
fn slope(x: f64) -> f64 {
    let y = x * x;
    y.sin().gradient(y)
}

fn main() {}
