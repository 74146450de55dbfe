use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(rows = 2, triangular = lower)]
struct Lower([f32; 3]);

#[formula]
fn gram(l: Lower) -> Lower {
    l * l.transpose()
}

fn main() {}
