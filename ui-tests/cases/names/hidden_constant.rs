use smallmatrix::*;

#[formula]
const WEIGHTS: [f64; 2] = [1.0, 2.0];

fn main() {
    const WEIGHTS: [f64; 2] = [1.0, 3.0];

    #[formula]
    fn weighted(x: f64) -> f64 {
        x * WEIGHTS[1]
    }
}
