use smallmatrix::{Item, Vector};

#[derive(Clone, Copy, Item)]
struct Particle<T> {
    position: Vector<T, 3>,
    id: u32,
}

fn main() {}
