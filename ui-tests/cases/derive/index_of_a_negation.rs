use smallmatrix::SmallMatrix;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(layout = [0, -w; w, 0], index)]
struct Skew {
    w: f32,
}

fn main() {}
