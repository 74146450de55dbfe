use smallmatrix::*;

#[formula]
fn shrink(mut x: f32) -> f32 {
    while x > 1.0 {
        x /= 2.0;
    }
    x
}

fn main() {}
