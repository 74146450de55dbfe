use smallmatrix::*;

const GRAVITY: f64 = 9.81;

#[formula]
fn weight(mass: f64) -> f64 {
    mass * GRAVITY
}

fn main() {}
