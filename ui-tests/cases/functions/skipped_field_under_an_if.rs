use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(layout = [x])]
struct Marker {
    x: f32,
    #[matrix(skip)]
    id: u32,
}

#[formula]
fn nearer(a: Marker, b: Marker) -> Marker {
    if a.x < b.x { a } else { b }
}

fn main() {}
