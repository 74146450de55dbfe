use smallmatrix::*;

#[formula]
fn volume(r: f64) -> f64 {
    4 / 3 * r * r * r
}

fn main() {}
