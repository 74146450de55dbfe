use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(layout = [r; g], no_operators)]
struct Tint {
    r: f32,
    g: f32,
}

impl std::ops::Add for Tint {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { r: self.r.max(other.r), g: self.g.max(other.g) }
    }
}

#[formula]
fn blend(a: Tint, b: Tint) -> Tint {
    a + b
}

fn main() {}
