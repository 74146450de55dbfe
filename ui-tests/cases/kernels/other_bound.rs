use smallmatrix::*;

#[kernel]
fn f<T: Real + PartialOrd>(x: T) -> T {
    x
}

fn main() {}
