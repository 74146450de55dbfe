use smallmatrix::batch::{Buffer, Cpu, Device, InPlace};
use smallmatrix::{Real, kernel};

#[kernel]
fn plus<T: Real>(x: T, y: T) -> T {
    x + y
}

fn step<D: Device>(device: &D, x: &mut Buffer<f32, D>, y: &Buffer<f32, Cpu>) -> Result<(), D::Error> {
    device.run(plus::entry::<f32>(), (InPlace, y), x)
}

fn main() {
    let _ = step::<Cpu>;
}
