use smallmatrix::*;

#[formula]
fn ones(x: f64) -> Vector<f64, 2> {
    other::vector![x, x]
}

mod other {
    #[allow(unused_macros)]
    macro_rules! twice {
        ($a:expr, $b:expr) => {
            smallmatrix::vector![$a * 2.0, $b * 2.0]
        };
    }
    pub(crate) use twice as vector;
}

fn main() {}
