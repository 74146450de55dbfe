use smallmatrix::*;

#[formula]
type Point<T> = Vector<T, 3>;

#[formula]
fn height<T: Real>(point: Point<T>) -> T {
    point[3]
}

fn main() {}
