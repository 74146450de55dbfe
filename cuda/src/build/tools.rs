//! Running cargo and rustc, and the `core` that kernels are built against.

use super::{BuildError, TARGET};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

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

/// Cargo does not tell a build script of `--locked` and `--offline`, but Linux shows its command line.
pub fn outer_flags() -> Vec<&'static str> {
    let line = cfg_select! {
        target_os = "linux" => fs::read(format!("/proc/{}/cmdline", std::os::unix::process::parent_id())).unwrap_or_default(),
        _ => Vec::<u8>::new(),
    };
    let has = |flag: &&str| {
        line.split(|&byte| byte == 0).take_while(|word| word != b"--").any(|word| word == flag.as_bytes())
    };
    ["--locked", "--offline", "--frozen"].into_iter().filter(has).collect()
}

/// Builds `core` for GPUs, once for each compiler. Cargo's `build-std` would need all of the standard library's
/// dependencies, which `cargo fetch` and `cargo vendor` do not bring.
pub fn sysroot(directory: &Path) -> Result<PathBuf, BuildError> {
    let rustc = || tool("RUSTC", "rustc");
    let source = Path::new(run(rustc().args(["--print", "sysroot"]))?.trim()).join("lib/rustlib/src/rust/library");
    if !source.is_dir() {
        return Err(BuildError::NoRustSource(source));
    }
    let mut version = DefaultHasher::new();
    run(rustc().arg("-vV"))?.hash(&mut version);
    let root = directory.join(format!("sysroot-{:016x}", version.finish()));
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
            build.args(["-Copt-level=3", "-Cpanic=abort", "-Ccodegen-units=1", "-Zforce-unstable-if-unmarked"]);
            run(build.arg("--sysroot").arg(&root).arg("--out-dir").arg(&libraries).arg(path))?;
        }
        fs::write(&finished, "").map_err(at(&finished))?;
    }
    Ok(root)
}
