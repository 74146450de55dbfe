//! What can go wrong on the way to PTX.

use super::SMS;
use std::path::PathBuf;
use std::{fmt, io};

/// Why there is no PTX. `Debug` prints the same advice as `Display`, since `main` reports by it.
#[non_exhaustive]
pub enum BuildError {
    /// The toolchain lacks the source of the standard library, which was looked for here.
    NoRustSource(PathBuf),
    /// This directory has no `Cargo.toml`.
    NoCrate(PathBuf),
    /// The kernel crate does not compile; this is what cargo printed.
    Compile(String),
    /// A program could not be run, or a file could not be read or written.
    Io(PathBuf, io::Error),
    /// [`Build::sm`](super::Build::sm) was given this, which is no GPU that we can build for.
    UnknownSm(u32),
    /// The program turns on this feature of a crate that the kernels use, and the GPU's build cannot reach it.
    Feature(String),
}

impl BuildError {
    /// Says which of the program's features a build had.
    pub(super) fn with_features(self, inherited: &[String]) -> Self {
        match self {
            Self::Compile(log) if !inherited.is_empty() => Self::Compile(format!(
                "{log}\nit was built with the program's features {inherited:?}; give `Build::host_only` any that a GPU cannot have"
            )),
            other => other,
        }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRustSource(path) => {
                write!(
                    formatter,
                    "GPU code needs the standard library's source at {}; run `rustup component add rust-src`",
                    path.display()
                )
            }
            Self::NoCrate(path) => write!(
                formatter,
                "{} has no Cargo.toml; give `Build::new` the kernel crate's directory",
                path.display()
            ),
            Self::Feature(feature) => write!(
                formatter,
                "the program has the feature `{feature}` and its kernels would not; turn it on in the kernel crate's dependencies, \
                 or give it to `Build::host_only` if it changes no kernel"
            ),
            Self::UnknownSm(sm) => {
                write!(formatter, "cannot build for sm_{sm}; give `Build::sm` one of {:?}", SMS.map(|(sm, _)| sm))
            }
            Self::Compile(log) if !log.contains("could not compile") => write!(
                formatter,
                "{log}\ncargo stopped before it compiled the kernel crate. If its dependencies or its lock file are missing, run \
                 `cargo fetch` in its directory while online, and then `cargo vendor` again if you use that"
            ),
            Self::Compile(log) if !log.contains("`std`") && !log.contains("#[panic_handler]") => {
                write!(formatter, "{log}\nthe kernel crate does not compile for the GPU; fix the errors above")
            }
            Self::Compile(log) => write!(
                formatter,
                "{log}\nthe kernel crate does not compile for the GPU; fix the errors above. It must be `#![no_std]`, call \
                 `smallmatrix::gpu_panic_handler!()`, and depend on smallmatrix with `default-features = false`"
            ),
            Self::Io(path, error) => write!(formatter, "{}: {error}", path.display()),
        }
    }
}

impl fmt::Debug for BuildError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for BuildError {}
