//! `conformance` builds the PTX for each SM and compares it with the host.
//!
//! Where the GPU's machine has no cargo, use `conformance build DIR` here and `conformance run DIR`
//! there. `conformance sanitize DIR` is the part that is worth running under compute-sanitizer.

use conformance::{IS_REPRODUCIBLE, Outcome, SMS, compile, launches, operations, runs};
use smallmatrix_cuda::Gpu;
use std::fs;

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let path = |directory: &str, sm: u32| {
        format!("{directory}/sm_{sm}{}.ptx", if IS_REPRODUCIBLE { "_reproducible" } else { "" })
    };
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => run(&SMS, |sm| Ok(compile(sm)?)),
        ["run", directory] => run(&SMS, |sm| Ok(fs::read_to_string(path(directory, sm))?)),
        ["run", directory, only] => run(&[only.parse()?], |sm| Ok(fs::read_to_string(path(directory, sm))?)),
        ["build", directory] => {
            fs::create_dir_all(directory)?;
            SMS.into_iter().try_for_each(|sm| Ok(fs::write(path(directory, sm), compile(sm)?)?))
        }
        ["sanitize", directory] => {
            let gpu = Gpu::open(0)?;
            let module = gpu.load(&fs::read_to_string(path(directory, 90))?)?;
            println!(
                "{} launches and {} runs agree",
                launches::check_shapes(&gpu, &module)?,
                runs::check_sinks(&gpu, &module)?
            );
            Ok(())
        }
        _ => Err("usage: conformance [build DIR | run DIR [SM] | sanitize DIR]".into()),
    }
}

fn run(sms: &[u32], ptx: impl Fn(u32) -> Outcome<String>) -> Outcome {
    let (gpu, mut mismatches) = (Gpu::open(0)?, 0);
    println!("{}, reproducible: {IS_REPRODUCIBLE}", gpu.name()?);
    let (major, minor) = gpu.stream().context().compute_capability()?;
    for sm in sms.iter().copied().filter(|&sm| i64::from(sm) <= i64::from(10 * major + minor)) {
        let module = gpu.load(&ptx(sm)?)?;
        let counts = operations::compare(&gpu, &module, sm)?;
        println!("sm_{sm}: {} cases, {} values, {} mismatches", counts.cases, counts.values, counts.mismatches);
        mismatches += counts.mismatches;
        println!(
            "sm_{sm}: {} launches of every item size, length and alignment agree",
            launches::check_shapes(&gpu, &module)?
        );
        println!(
            "sm_{sm}: {} gathers, scatters and sums agree",
            runs::check_sinks(&gpu, &module)? + runs::check_large(&gpu, &module)?
        );
        launches::check_limits(&gpu, &module)?;
        println!("sm_{sm}: buffers past 4 GiB, unequal lengths and a full device behave");
    }
    if mismatches == 0 { Ok(()) } else { Err("the GPU disagrees with the host".into()) }
}
