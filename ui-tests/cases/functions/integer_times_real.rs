use smallmatrix::*;

#[formula]
fn scaled<T: Real>(x: T, count: u32) -> T {
    x * count
}

fn main() {}
