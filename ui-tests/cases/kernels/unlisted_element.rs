use smallmatrix::*;

#[kernel]
fn f<T: Real>(x: T) -> T {
    x
}

fn main() {
    let _ = f::entry::<f64>().symbol();
}
