//! Running cargo and rustc, and the `core` that kernels are built against.

use super::error::BuildError;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

pub const TARGET: &str = "nvptx64-nvidia-cuda";

/// rustc demands this crate. PTX is not linked, so nothing in the real one could be called.
const BUILTINS: &str = "#![feature(compiler_builtins)] #![compiler_builtins] #![no_builtins] #![no_std]";

pub fn at(path: &Path) -> impl Fn(io::Error) -> BuildError {
    move |error| BuildError::Io(path.into(), error)
}

pub fn tool(variable: &str, name: &str) -> Command {
    let mut command = Command::new(env::var_os(variable).unwrap_or(name.into()));
    command.env("RUSTC_BOOTSTRAP", "1");
    command
}

pub fn run(command: &mut Command) -> Result<String, BuildError> {
    let output = command.output().map_err(at(command.get_program().as_ref()))?;
    if !output.status.success() {
        return Err(BuildError::Compile(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn files_under(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let within = |path: PathBuf| if path.is_dir() { files_under(&path, extension) } else { vec![path] };
    paths.flat_map(within).filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// A file about the cargo that runs this script. Only Linux has those.
pub fn of_outer_cargo(file: &str) -> PathBuf {
    cfg_select! {
        target_os = "linux" => format!("/proc/{}/{file}", std::os::unix::process::parent_id()).into(),
        _ => Path::new("/proc").join(file),
    }
}

/// Cargo does not tell a build script its command line.
pub fn outer_arguments() -> Vec<String> {
    let line = fs::read(of_outer_cargo("cmdline")).unwrap_or_default();
    String::from_utf8_lossy(&line).split('\0').take_while(|word| *word != "--").map(String::from).collect()
}

/// The `--cfg` flags of the host's build. Its other flags are about its own processor.
pub fn host_cfgs() -> Vec<String> {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().replace("--cfg\x1f", "--cfg=");
    flags.split('\x1f').filter(|flag| flag.starts_with("--cfg=")).map(String::from).collect()
}

/// Builds `core` for GPUs, once for each compiler and SM. Cargo's `build-std` would need all of the standard library's
/// dependencies, which `cargo fetch` and `cargo vendor` do not bring.
pub fn sysroot(directory: &Path, sm: u32) -> Result<PathBuf, BuildError> {
    let rustc = || tool("RUSTC", "rustc");
    let source = Path::new(run(rustc().args(["--print", "sysroot"]))?.trim()).join("lib/rustlib/src/rust/library");
    if !source.is_dir() {
        return Err(BuildError::NoRustSource(source));
    }
    let mut version = DefaultHasher::new();
    run(rustc().arg("-vV"))?.hash(&mut version);
    let root = directory.join(format!("sysroot-{:016x}-sm_{sm}", version.finish()));
    let (libraries, finished) = (root.join("lib/rustlib").join(TARGET).join("lib"), root.join("finished"));
    if !finished.exists() {
        let builtins = libraries.join("builtins.rs");
        fs::create_dir_all(&libraries).and_then(|()| fs::write(&builtins, BUILTINS)).map_err(at(&libraries))?;
        for (name, path) in [("core", source.join("core/src/lib.rs")), ("compiler_builtins", builtins)] {
            let mut build = rustc();
            build.args([
                "--crate-name",
                name,
                "--crate-type=rlib",
                "--edition=2024",
                "--target",
                TARGET,
                "--cap-lints=allow",
            ]);
            // The link is of bitcode, so machine code for all of `core` would be wasted.
            build.arg("-Clinker-plugin-lto");
            // From Rust 1.99 on, all crates must be built for one SM.
            build.arg(format!("-Ctarget-cpu=sm_{sm}"));
            build.args(["-Copt-level=3", "-Cpanic=abort", "-Ccodegen-units=1", "-Zforce-unstable-if-unmarked"]);
            run(build.arg("--sysroot").arg(&root).arg("--out-dir").arg(&libraries).arg(path))?;
        }
        fs::write(&finished, "").map_err(at(&finished))?;
    }
    Ok(root)
}
