use smallmatrix::*;

#[formula]
fn f<T: Real>(x: T, is_doubled: bool) -> T {
    if is_doubled { x + x } else { x }
}

fn main() {}
