use smallmatrix::*;

type Point<T> = Vector<T, 3>;

#[formula]
fn height<T: Real>(point: Point<T>) -> T {
    point[2]
}

fn main() {}
