use my_program::transform;
use smallmatrix::batch::{Device, InPlace, Threads};
use smallmatrix::{Vector, matrix, vector};
use smallmatrix_cuda::{Gpu, include_ptx};

/// The whole program, for any device.
fn turn<D: Device>(device: &D) -> Result<(), D::Error> {
    let points: Vec<Vector<f32, 3>> = (0..1000_u16).map(|k| vector![k.into(), 1.0, 0.0]).collect();
    let quarter_turn = matrix![<f32> 0, -1, 0; 1, 0, 0; 0, 0, 1];

    let mut buffer = device.upload(&points)?;
    device.run(transform::entry(), (InPlace, quarter_turn), &mut buffer)?;
    println!("{} becomes {}", points[999].transpose(), device.download(&buffer)?[999].transpose());
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match Gpu::open(0) {
        Ok(gpu) => {
            println!("running on {}", gpu.name()?);
            Ok(turn(&gpu.load(include_ptx!("kernels"))?)?)
        }
        Err(reason) => {
            println!("running on the CPU's threads: {reason}");
            Ok(turn(&Threads)?)
        }
    }
}
