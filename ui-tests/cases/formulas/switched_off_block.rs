use smallmatrix::*;

pub fn raised(x: f64) -> f64 {
    matrix! {
        let mut y: f64 = x;
        #[cfg(any())]
        {
            y += 1;
        }
        y
    }
}

fn main() {}
