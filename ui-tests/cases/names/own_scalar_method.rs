use smallmatrix::{Tf32, formula};

trait Safe {
    fn ln(self) -> Self;
}

impl Safe for Tf32 {
    fn ln(self) -> Self {
        Tf32::ZERO
    }
}

#[formula]
fn logarithm(x: Tf32) -> Tf32 {
    x.ln()
}

fn main() {}
