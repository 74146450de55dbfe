use smallmatrix::{f16, formula};

trait Safe {
    fn ln(self) -> Self;
}

impl Safe for f16 {
    fn ln(self) -> Self {
        f16::ZERO
    }
}

#[formula]
fn logarithm(x: f16) -> f16 {
    x.ln()
}

fn main() {}
