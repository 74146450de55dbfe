use smallmatrix::*;

mod math {
    pub fn ln(x: f64) -> f64 {
        x.max(1e-9).ln()
    }
}

#[formula]
fn entropy(p: f64) -> f64 {
    -p * math::ln(p)
}

fn main() {}
