use smallmatrix::*;

pub fn limited<T: Real>(x: T, mut note: impl FnMut() -> T) -> T {
    matrix! {
        let x: T = x;
        if x > 1 { note() } else { x }
    }
}

fn main() {}
