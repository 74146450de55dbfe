use smallmatrix::*;

#[formula]
fn first<T: Real, const N: usize>(v: Vector<T, N>) -> T {
    v[0]
}

fn main() {}
