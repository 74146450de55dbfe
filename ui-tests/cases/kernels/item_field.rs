use smallmatrix::*;

#[derive(Clone, Copy, Item)]
struct Particle<T> {
    position: Vector<T, 3>,
    id: u64,
}

fn main() {}
