use smallmatrix::*;

type Point = Vector<f32, 3>;

#[formula]
fn height(point: Point) -> f32 {
    point[2]
}

fn main() {}
