use smallmatrix::*;

mod library {
    #[smallmatrix::formula]
    pub fn half(x: f64) -> f64 {
        x / 2.0
    }
}
use library::*;

fn half(x: f64) -> f64 {
    (x / 2.0).floor()
}

#[formula]
fn quarter(x: f64) -> f64 {
    half(half(x))
}

fn main() {}
