use smallmatrix::*;

#[formula]
fn power<T: Real>(x: T) -> T {
    x * power(x)
}

fn main() {}
