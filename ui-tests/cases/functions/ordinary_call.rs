use smallmatrix::*;

fn double(x: f32) -> f32 {
    x + x
}

#[formula]
fn inner(x: f32) -> f32 {
    double(x) + 1.0
}

#[formula]
fn outer(x: f32) -> f32 {
    inner(x)
}

fn main() {}
