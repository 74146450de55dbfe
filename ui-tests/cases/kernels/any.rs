use smallmatrix::*;

#[kernel]
fn halve_until_small<T: Real>(mut x: T) -> T {
    while x.greater(T::ONE).any() {
        x *= T::HALF;
    }
    x
}

fn main() {}
