use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(layout = [r; g])]
struct Tint {
    r: f32,
    g: f32,
}

impl Tint {
    fn sum(&self) -> f32 {
        0.25 * self.r + 0.75 * self.g
    }
}

#[formula]
fn doubled(t: Tint) -> Tint {
    t + t
}

#[formula]
fn brightness(t: Tint) -> f32 {
    (-doubled(t) * 2.0).sum()
}

fn main() {}
