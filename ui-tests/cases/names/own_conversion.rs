use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(layout = [r; g])]
struct Tint {
    r: f32,
    g: f32,
}

impl Tint {
    fn to_matrix(self) -> Vector<f32, 2> {
        vector![self.g, self.r]
    }
}

#[formula]
fn first(t: Tint) -> f32 {
    t.to_matrix().x
}

fn main() {}
