//! A step of each particle method. `particles.cu` times the peers on the same problems.

use crate::timing::milliseconds;
use bench_mesh::particles::{Jelly, Water, jelly, water};
use smallmatrix::batch::{Cpu, Device};
use smallmatrix_cuda::cudarc::driver::result::mem_get_info;
use smallmatrix_cuda::{Error, Gpu, Module};

/// It gives its times, and the memory that is free while it holds its buffers.
type Work<'a> = &'a dyn Fn(&Module) -> Result<(String, usize), Error>;

pub fn print_rows(module: &Module) -> Result<(), Error> {
    for count in [1_000_000, 10_000_000] {
        // A queue of its own starts without scratch space, so all its memory is counted.
        let measure = |title: &str, work: Work<'_>| {
            let module = module.on(&Gpu::from(module.gpu().stream().clone()))?;
            module.gpu().stream().synchronize()?;
            let (free, (times, left)) = (mem_get_info()?.0, work(&module)?);
            println!("| {title} | {count} | {times} | {} bytes each |", free.saturating_sub(left) / count);
            Ok::<(), Error>(())
        };
        measure("pairs, densities and forces; pairs alone", &|module| {
            let (motion, gpu) = (water(count), module.gpu());
            let mut ours = Water::new(module, &motion)?;
            let times = [milliseconds(gpu, || ours.step(module))?, milliseconds(gpu, || ours.search(module))?];
            if count <= 1_000_000 {
                let mut host = Water::new(&Cpu, &motion)?;
                host.step(&Cpu)?;
                assert!(
                    module
                        .download(&ours.pushes)?
                        .iter()
                        .zip(&host.pushes)
                        .all(|(a, &b)| a.distance(b) < 0.01 * (1.0 + b.magnitude()))
                );
            }
            Ok((format!("{times:.3?}"), mem_get_info()?.0))
        })?;
        measure("a material point step; its five parts", &|module| {
            let (given, gpu) = (jelly(count), module.gpu());
            let mut ours = Jelly::new(module, &given)?;
            let whole = milliseconds(gpu, || ours.step(module))?;
            let parts =
                (0..5).map(|part| milliseconds(gpu, || ours.part(module, part))).collect::<Result<Vec<_>, _>>()?;
            if count <= 1_000_000 {
                let mut host = Jelly::new(&Cpu, &given)?;
                host.step(&Cpu)?;
                ours.step(module)?;
                assert!(
                    module
                        .download(&ours.moved)?
                        .iter()
                        .zip(&host.moved)
                        .all(|(a, b)| a.velocity.distance(b.velocity) < 1e-3)
                );
            }
            Ok((format!("{whole:.3} {parts:.3?}"), mem_get_info()?.0))
        })?;
    }
    Ok(())
}
