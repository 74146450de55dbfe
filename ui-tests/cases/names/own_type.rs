use smallmatrix::*;

struct Quaternion {
    w: f64,
}

impl Quaternion {
    fn new(w: f64, _: f64, _: f64, _: f64) -> Self {
        Self { w }
    }
}

#[formula]
fn real_part(x: f64) -> f64 {
    Quaternion::new(x, 0.0, 0.0, 1.0).w
}

fn main() {}
