//! Compiles a kernel crate to PTX.

mod error;
mod features;
mod project;
mod tools;

pub use error::BuildError;

use project::Project;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};
use tools::{TARGET, at, files_under, host_cfgs, run, sysroot};

/// Each SM, and the one that its PTX is written for. rustc does not know which instructions some of the newest have, so
/// they get the PTX of an older one, which they run too.
const SMS: [(u32, u32); 15] = [
    (70, 70),
    (72, 72),
    (75, 75),
    (80, 80),
    (86, 86),
    (87, 87),
    (88, 86),
    (89, 89),
    (90, 90),
    (100, 100),
    (101, 100),
    (103, 100),
    (110, 100),
    (120, 120),
    (121, 120),
];

/// The files that decide how the crates in a directory, and below it, are built.
const SETTINGS: [&str; 4] = ["Cargo.toml", "Cargo.lock", ".cargo/config.toml", ".cargo/config"];

/// Starts the text that [`Build::embed_if_possible`] stores in place of PTX.
pub(crate) const NOT_BUILT: &str = "// not built: ";

/// How to compile a `no_std` crate of kernels for the GPU.
///
/// ```no_run
/// // In build.rs; the program then loads `include_ptx!("kernels")`.
/// smallmatrix_cuda::Build::new("kernels").sm(80).embed("kernels")?;
/// # Ok::<(), smallmatrix_cuda::BuildError>(())
/// ```
#[derive(Clone, Debug, Hash)]
#[must_use]
pub struct Build {
    directory: PathBuf,
    sm: u32,
    features: Vec<String>,
    host_only: Vec<String>,
    target_directory: Option<PathBuf>,
}

impl Build {
    /// Builds the library crate in `directory`.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self {
            directory: directory.into(),
            sm: 75,
            features: Vec::new(),
            host_only: Vec::new(),
            target_directory: None,
        }
    }

    /// The oldest GPU to run on: 75 (the default), 80, 90 and so on. Newer ones run the same PTX,
    /// but packed `bf16` arithmetic and packed minimum and maximum need 80.
    pub fn sm(self, sm: u32) -> Self {
        Self { sm, ..self }
    }

    /// Turns on a feature of the kernel crate, or of a dependency: `"smallmatrix/reproducible"`. [`embed`](Self::embed) needs
    /// this only for one that the program does not turn on itself.
    pub fn feature(mut self, feature: impl Into<String>) -> Self {
        self.features.push(feature.into());
        self
    }

    /// Keeps a feature that the program turns on out of the GPU's build. It is spelt as for [`feature`](Self::feature), and
    /// must not change what a kernel computes.
    pub fn host_only(mut self, feature: impl Into<String>) -> Self {
        self.host_only.push(feature.into());
        self
    }

    /// Where to keep intermediate files, to share them between profiles. The default is in
    /// `OUT_DIR`, or outside a build script in the kernel crate's `target`.
    pub fn target_directory(self, directory: impl Into<PathBuf>) -> Self {
        Self { target_directory: Some(directory.into()), ..self }
    }

    /// Compiles the crate and returns the PTX.
    ///
    /// # Errors
    /// If `rust-src` is missing, the SM is unknown, or the crate does not compile.
    pub fn compile(&self) -> Result<String, BuildError> {
        Ok(self.built(false)?.ptx)
    }

    /// In a build script: compiles the crate for [`include_ptx!`](crate::include_ptx), with the program's features, `--cfg`
    /// flags and versions of dependencies. It asks cargo to do so again when one of those or a source changes. The crate
    /// may be the one that the script belongs to.
    ///
    /// # Errors
    /// As for [`compile`](Self::compile).
    pub fn embed(&self, name: &str) -> Result<(), BuildError> {
        // This is the script of the crate that is being built for the GPU, which must not start again.
        if env::var_os("TARGET").is_some_and(|target| target == TARGET) {
            println!("cargo::rerun-if-env-changed=TARGET");
            return store(name, "");
        }
        let Built { ptx, inputs, variables } = self.built(true)?;
        inputs.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
        variables.iter().for_each(|variable| println!("cargo::rerun-if-env-changed={variable}"));
        store(name, &ptx)
    }

    /// Like [`embed`](Self::embed), but without `rust-src` the program still builds, and loading
    /// the PTX reports the problem. For programs that can fall back to the CPU.
    ///
    /// # Errors
    /// If the crate does not compile.
    pub fn embed_if_possible(&self, name: &str) -> Result<(), BuildError> {
        match self.embed(name) {
            Err(ref missing @ BuildError::NoRustSource(ref source)) => {
                println!("cargo::warning=building without GPU code: {missing}");
                println!("cargo::rerun-if-changed={}", source.display());
                store(name, &format!("{NOT_BUILT}{missing}"))
            }
            outcome => outcome,
        }
    }

    fn built(&self, is_for_program: bool) -> Result<Built, BuildError> {
        let manifest = self.directory.join("Cargo.toml");
        if !manifest.is_file() {
            return Err(BuildError::NoCrate(self.directory.clone()));
        }
        let &(_, sm) = SMS.iter().find(|(sm, _)| *sm == self.sm).ok_or(BuildError::UnknownSm(self.sm))?;
        let default = || env::var_os("OUT_DIR").map_or(self.directory.join("target"), PathBuf::from).join("ptx");
        let directory = self.target_directory.clone().unwrap_or_else(default);
        let directory = std::path::absolute(&directory).map_err(at(&directory))?;
        let artifacts = directory.join(TARGET).join("ptx");
        fs::create_dir_all(&artifacts).map_err(at(&artifacts))?;
        let lock = File::create(directory.join("lock")).map_err(at(&directory))?;
        lock.lock().map_err(at(&directory))?;

        // Cargo puts these back for the crate that it builds, even one that is fresh, which tells its files from others'.
        let results = |extension: &'static str| {
            files_under(&artifacts, extension).into_iter().filter(|path| path.parent() == Some(&artifacts))
        };
        results("a").chain(results("d")).try_for_each(|path| fs::remove_file(&path).map_err(at(&path)))?;
        let sysroot = sysroot(&directory, sm)?;
        let mut project = Project::find(&self.directory, is_for_program, &directory)?;
        let inherited = features::inherit(&mut project, &self.features, &self.host_only)?;
        run(&mut cargo(&project, &directory, sm, &sysroot)).map_err(|error| error.with_features(&inherited))?;
        let missing = || at(&artifacts)(io::Error::other("cargo left no assembly here"));
        let library = results("a").next().ok_or_else(missing)?;
        let bytes = fs::read(&library).map_err(at(&library))?;
        // The assembly lies beside the library's original. Naming a path for it would fail on a comma.
        let is_ours = |assembly: &PathBuf| {
            let original =
                assembly.with_file_name(format!("lib{}.a", assembly.file_stem().unwrap_or_default().display()));
            fs::read(original).is_ok_and(|original| original == bytes)
        };
        let assembly = files_under(&artifacts, "s").into_iter().find(is_ours).ok_or_else(missing)?;
        let [ptx, rule] =
            [assembly, library.with_extension("d")].map(|path| fs::read_to_string(&path).map_err(at(&path)));
        // A makefile rule: the target, then its sources, with their spaces escaped.
        let sources: Vec<PathBuf> =
            rule?.replace("\\ ", "\0").split_whitespace().skip(1).map(|path| path.replace('\0', " ").into()).collect();
        let manifests = project.manifests();
        let directories = sources.iter().chain(&manifests).flat_map(|path| path.ancestors().skip(1));
        let settings = directories.flat_map(|directory| SETTINGS.map(|file| directory.join(file)));
        let is_input = |path: &PathBuf| path.is_file() && !path.starts_with(&directory);
        let inputs = settings.chain(sources.iter().cloned()).filter(is_input).collect();
        Ok(Built { ptx: ptx?, inputs, variables: variables(&artifacts) })
    }
}

/// PTX, with the files and the environment variables that it was made from.
struct Built {
    ptx: String,
    inputs: BTreeSet<PathBuf>,
    variables: BTreeSet<String>,
}

/// Those that `env!` and `option_env!` have read, which only rustc's own lists of dependencies name.
fn variables(artifacts: &Path) -> BTreeSet<String> {
    let lists =
        String::from_iter(files_under(artifacts, "d").into_iter().filter_map(|path| fs::read_to_string(path).ok()));
    let names = lists.lines().filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next());
    names.filter(|name| !name.starts_with("CARGO") && *name != "OUT_DIR").map(String::from).collect()
}

fn cargo(project: &Project, directory: &Path, sm: u32, sysroot: &Path) -> Command {
    let mut cargo = project.cargo("rustc");
    cargo.args(["--lib", "--crate-type=staticlib", "--profile=ptx"]);
    // One fat module makes the assembly of the last crate the whole PTX.
    let profile = "inherits='release' lto='fat' codegen-units=1 panic='abort' opt-level=3 debug=false debug-assertions=false incremental=false";
    for setting in profile.split(' ') {
        cargo.arg("--config").arg(format!("profile.ptx.{setting}"));
    }
    cargo.arg("--target-dir").arg(directory).args(["--", "--emit=asm"]);
    // The host's wrappers, such as clippy and coverage tools, are not meant for this build. Empty overrides a config file.
    cargo.envs([("RUSTC_WRAPPER", ""), ("RUSTC_WORKSPACE_WRAPPER", "")]).env("CARGO_BUILD_BUILD_DIR", directory);
    // Aliasing notes on thousands of inlined calls are slow to build, and no use to code in registers.
    let own = [format!("-Ctarget-cpu=sm_{sm}"), "-Cllvm-args=-enable-noalias-to-md-conversion=false".into()];
    let mut flags =
        OsString::from([&own[..], &host_cfgs(), &["--sysroot".into(), String::new()]].concat().join("\x1f"));
    flags.push(sysroot);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags);
    cargo
}

fn store(name: &str, ptx: &str) -> Result<(), BuildError> {
    let unset = || BuildError::Io("OUT_DIR".into(), io::Error::other("not set; outside a build script, use `compile`"));
    let path = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(unset)?).join(format!("{name}.ptx"));
    fs::write(&path, ptx).map_err(at(&path))
}
