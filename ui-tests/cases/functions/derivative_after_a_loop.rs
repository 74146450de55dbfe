use smallmatrix::*;

#[formula]
fn slope(start: f64) -> f64 {
    let (mut x, mut slope) = (start, 0.0);
    while x < 100 {
        x *= x;
        slope += x.gradient(start);
    }
    slope
}

fn main() {}
