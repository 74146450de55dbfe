use smallmatrix::*;

pub fn slope(x: f64, shape: fn(f64) -> f64) -> f64 {
    matrix! {
        let x: f64 = x;
        (x * shape(x)).gradient(x)
    }
}

fn main() {}
