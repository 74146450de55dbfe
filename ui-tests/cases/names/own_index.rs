use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(layout = [r; g])]
struct Tint {
    r: f32,
    g: f32,
}

impl std::ops::Index<usize> for Tint {
    type Output = f32;
    fn index(&self, k: usize) -> &f32 {
        [&self.g, &self.r][k]
    }
}

#[formula]
fn first(t: Tint) -> f32 {
    t[0]
}

fn main() {}
