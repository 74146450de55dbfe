//! `conformance` builds the PTX for each SM and compares it with the host.
//!
//! Where the GPU's machine has no cargo, use `conformance build DIR` here and `conformance run DIR`
//! there. `conformance sanitize DIR` is the part that is worth running under compute-sanitizer.

use conformance::{
    IS_REPRODUCIBLE, Outcome, SMS, batched, compile, compile_batched, devices, launches, operations, runs,
};
use smallmatrix_cuda::{BuildError, Gpu, Module};
use std::fs;

const USAGE: &str = "usage: conformance [build DIR | run DIR | sanitize DIR] [75 | 80 | 90] [kernels | batched]";

/// A crate of kernels, and the checks on it. They are told the SM, and whether to keep to what a sanitizer can bear.
struct Part {
    name: &'static str,
    compile: fn(u32) -> Result<String, BuildError>,
    check: fn(&Gpu, &Module, u32, bool) -> Outcome,
}

const PARTS: [Part; 2] = [
    Part { name: "batched", compile: compile_batched, check: batched::check },
    Part { name: "kernels", compile, check: check_kernels },
];

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (command, directory, filters) = match &arguments[..] {
        [command, directory, filters @ ..] if ["build", "run", "sanitize"].contains(&&**command) => {
            (&**command, &**directory, filters)
        }
        filters => ("", "", filters),
    };
    let (sms, names): (Vec<&String>, Vec<&String>) = filters.iter().partition(|word| word.parse::<u32>().is_ok());
    let wants = |list: &[&String], own: &str| list.is_empty() || list.iter().any(|word| *word == own);
    let jobs = SMS.into_iter().filter(|sm| wants(&sms, &sm.to_string()));
    let jobs: Vec<_> =
        jobs.flat_map(|sm| PARTS.iter().filter(|part| wants(&names, part.name)).map(move |part| (sm, part))).collect();
    if jobs.is_empty() {
        return Err(USAGE.into());
    }
    let mut last = None;
    for (sm, part) in jobs {
        let path =
            format!("{directory}/{}_sm_{sm}{}.ptx", part.name, if IS_REPRODUCIBLE { "_reproducible" } else { "" });
        let about = |error: std::io::Error| format!("{path}: {error}");
        if command == "build" {
            fs::create_dir_all(directory).map_err(about)?;
            fs::write(&path, (part.compile)(sm)?).map_err(about)?;
            continue;
        }
        let gpu = Gpu::open(0)?;
        let (major, minor) = gpu.stream().context().compute_capability()?;
        if i64::from(sm) <= i64::from(10 * major + minor) {
            println!("{} for sm_{sm} on {}, reproducible: {IS_REPRODUCIBLE}", part.name, gpu.name()?);
            let ptx =
                if command.is_empty() { (part.compile)(sm)? } else { fs::read_to_string(&path).map_err(about)? };
            let module = gpu.load(&ptx)?;
            (part.check)(&gpu, &module, sm, command == "sanitize")?;
            last = Some(module).filter(|_| part.name == "kernels" && command != "sanitize");
        }
    }
    if let Some(module) = last {
        devices::check_panic(&module)?;
        println!("a panic is reported as one");
    }
    Ok(())
}

fn check_kernels(gpu: &Gpu, module: &Module, sm: u32, is_brief: bool) -> Outcome {
    println!("{} launches of every item size, length and alignment agree", launches::check_shapes(gpu, module)?);
    println!("{} gathers, scatters and sums agree", runs::check_sinks(gpu, module)?);
    println!("{} programs agree on all three devices", devices::check_programs(module)?);
    if is_brief {
        return Ok(());
    }
    let counts = operations::compare(gpu, module, sm)?;
    println!("{} cases, {} values, {} mismatches", counts.cases, counts.values, counts.mismatches);
    println!("{} large gathers, scatters and sums agree", runs::check_large(gpu, module)?);
    devices::check_streams(gpu, module)?;
    println!("streams and threads stay in order");
    launches::check_limits(gpu, module)?;
    println!("buffers past 4 GiB, unequal lengths and a full device behave");
    if counts.mismatches == 0 { Ok(()) } else { Err("the GPU disagrees with the host".into()) }
}
