//! `Build` in the build script of a project, under the settings that real projects have.

#![cfg(unix)]

use smallmatrix_cuda::{Build, BuildError};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

/// A workspace whose program prints its PTX. That holds a number, which features of a dependency decide.
struct Project(String);

impl Project {
    fn new(name: &str) -> Self {
        let project = Self(format!("{SCRATCH}/builds/{name}"));
        let _ = fs::remove_dir_all(&project.0);
        let package = |name: &str, rest: &str| format!("[package]\nname = '{name}'\nedition = '2024'\n{rest}\n");
        project.write(
            "Cargo.toml",
            "[workspace]\nresolver = '3'\nmembers = ['program', 'kernels']\n\
             [workspace.dependencies]\nnumber = { path = 'number', features = [] }\n",
        );
        project.write("number/Cargo.toml", &package("number", "[features]\ndefault = []\nten = []\ntwo = []"));
        project.write(
            "number/src/lib.rs",
            "#![no_std] pub const N: u32 = 7700 + 10 * cfg!(feature = \"ten\") as u32 + 2 * cfg!(feature = \"two\") as u32;",
        );
        project
            .write("kernels/Cargo.toml", &package("kernels", "[dependencies]\nnumber.workspace = true\ncfg-if = '1'"));
        project.write(
            "kernels/src/lib.rs",
            "#![no_std] #![feature(abi_ptx)] #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
            #[unsafe(no_mangle)] extern \"ptx-kernel\" fn put(out: &mut u32) { *out = number::N }",
        );
        let builder =
            format!("[build-dependencies]\nsmallmatrix-cuda = {{ path = '{ROOT}/cuda', default-features = false }}");
        project.write("program/Cargo.toml", &package("program", &builder));
        project.write(
            "program/build.rs",
            "fn main() { smallmatrix_cuda::Build::new(\"../kernels\").target_directory(\"../a,b\").embed(\"kernels\").unwrap() }",
        );
        project.write(
            "program/src/main.rs",
            "fn main() { print!(\"{}\", include_str!(concat!(env!(\"OUT_DIR\"), \"/kernels.ptx\"))) }",
        );
        // A path with a comma, which shares `core` with the other tests.
        fs::create_dir_all(format!("{ROOT}/target/ptx")).unwrap();
        symlink(format!("{ROOT}/target/ptx"), format!("{}/a,b", project.0)).unwrap();
        project
    }

    fn write(&self, path: &str, text: &str) {
        let path = std::path::Path::new(&self.0).join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn edit(&self, path: &str, old: &str, new: &str) {
        self.write(path, &fs::read_to_string(format!("{}/{path}", self.0)).unwrap().replace(old, new));
    }

    fn cargo(&self, arguments: &str, variables: &[(&str, &str)]) -> Result<String, String> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments.split(' ')).current_dir(&self.0).env("CARGO_TARGET_DIR", format!("{}/c,d", self.0));
        let output = cargo.envs(variables.iter().copied()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

#[test]
#[ignore = "needs rust-src"]
fn the_ptx_follows_manifests_and_the_lock_file() {
    let project = Project::new("stale");
    let ptx = || project.cargo("run -p program", &[]).unwrap();
    assert!(ptx().contains(" 7700;"));
    project.edit("Cargo.toml", "features = []", "features = ['ten']");
    assert!(ptx().contains(" 7710;"));
    project.edit("number/Cargo.toml", "default = []", "default = ['two']");
    assert!(ptx().contains(" 7712;"));
    let is_fresh =
        || !project.cargo("build -p program --message-format=json", &[]).unwrap().contains("\"fresh\":false");
    assert!(is_fresh());
    project.cargo("update cfg-if --precise 1.0.0", &[]).unwrap();
    assert!(!is_fresh());
}

#[test]
#[ignore = "needs rust-src"]
fn the_ptx_has_the_programs_features_flags_and_variables() {
    let project = Project::new("same");
    let extra =
        "100 * cfg!(fancy) as u32 + option_env!(\"EXTRA\").is_some() as u32 + 1000 * cfg!(feature = \"own\") as u32";
    project.edit("kernels/src/lib.rs", "number::N }", &format!("N }} pub const N: u32 = number::N + {extra};"));
    project.edit(
        "kernels/src/lib.rs",
        "#![feature(abi_ptx)] #[panic",
        "#![cfg_attr(target_os = \"cuda\", feature(abi_ptx))] #[cfg(target_os = \"cuda\")] #[panic",
    );
    project.edit("kernels/src/lib.rs", "#[unsafe(no", "#[cfg(target_os = \"cuda\")] #[unsafe(no");
    project.edit("kernels/Cargo.toml", "[dependencies]", "[features]\nown = []\n[dependencies]");
    let uses = "[features]\nmore = ['kernels/own', 'number/ten']\n[dependencies]\nkernels.path = '../kernels'\nnumber.workspace = true";
    project.edit("program/Cargo.toml", "[build-dependencies]", &format!("{uses}\n[build-dependencies]"));
    project.edit("program/src/main.rs", "print!(\"{}\", ", "print!(\"host {}, {}\", kernels::N, ");
    for (arguments, variables, expected) in [
        ("", &[][..], 7700),
        (" --features more", &[], 8710),
        ("", &[("EXTRA", "1")], 7701),
        ("", &[("RUSTFLAGS", "--cfg fancy")], 7800),
    ] {
        let output = project.cargo(&format!("run -p program{arguments}"), variables).unwrap();
        assert!(
            output.starts_with(&format!("host {expected},")) && output.contains(&format!(" {expected};")),
            "{output}"
        );
    }
}

/// As published, it has a lock file of its own, and here that cannot be used.
#[test]
#[ignore = "needs rust-src and the registry"]
fn a_packaged_kernel_crate_builds_as_a_vendored_dependency() {
    let project = Project::new("packaged");
    let builder = format!("smallmatrix-cuda = {{ path = '{ROOT}/cuda', default-features = false }}");
    let manifest = format!(
        "[package]\nname = 'packaged'\nversion = '1.0.0'\nedition = '2024'\n[dependencies]\ncfg-if = '1'\n[build-dependencies]\n{builder}"
    );
    project.write("vendor/packaged/Cargo.toml", &manifest);
    project.write(
        "vendor/packaged/Cargo.lock",
        "version = 4\n[[package]]\nname = 'cfg-if'\nversion = '1.0.0'\nsource = 'unknown'",
    );
    project.write("vendor/packaged/.cargo-checksum.json", "{\"files\": {}}");
    project.write("vendor/packaged/build.rs", &format!("fn main() {{ smallmatrix_cuda::Build::new(\".\").target_directory(\"{ROOT}/target/ptx\").embed(\"own\").unwrap() }}"));
    project.write(
        "vendor/packaged/src/lib.rs",
        "#![no_std] #![cfg_attr(target_os = \"cuda\", feature(abi_ptx))]
        pub const PTX: &str = include_str!(concat!(env!(\"OUT_DIR\"), \"/own.ptx\"));
        #[cfg(target_os = \"cuda\")] #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
        #[cfg(target_os = \"cuda\")] #[unsafe(no_mangle)] extern \"ptx-kernel\" fn put(out: &mut u32) { *out = 7733 }",
    );
    project.write(".cargo/config.toml", &project.cargo("vendor --respect-source-config --no-delete", &[]).unwrap());
    project.write(
        "program/Cargo.toml",
        "[package]\nname = 'program'\nedition = '2024'\nbuild = false\n[dependencies]\npackaged = '1'",
    );
    project.write("program/src/main.rs", "fn main() { print!(\"{}\", packaged::PTX) }");
    project.edit(
        "Cargo.toml",
        "[workspace.dependencies]",
        &format!("[patch.crates-io]\n{builder}\n[workspace.dependencies]"),
    );
    project.edit("vendor/packaged/Cargo.toml", &format!("path = '{ROOT}/cuda'"), "version = '*'");
    let empty = format!("{}/home", project.0);
    assert!(project.cargo("run -p program --offline", &[("CARGO_HOME", &empty)]).unwrap().contains(" 7733;"));
}

#[test]
#[ignore = "needs rust-src and the registry"]
fn vendored_offline_and_under_a_coverage_tool() {
    let project = Project::new("vendored");
    let sources = project.cargo("vendor --respect-source-config", &[]).unwrap();
    project.write(".cargo/config.toml", &sources);
    // Such a tool adds a flag that GPUs do not support.
    project.write("wrapper", "#!/bin/sh\ncase \"$*\" in *nvptx64*) exit 1;; esac\nexec \"$@\"\n");
    let (wrapper, empty) = (format!("{}/wrapper", project.0), format!("{}/home", project.0));
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let ptx =
        project.cargo("run -p program --offline --locked", &[("RUSTC_WRAPPER", &wrapper), ("CARGO_HOME", &empty)]);
    assert!(ptx.unwrap().contains(" 7700;"));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs rust-src"]
fn locked_reaches_a_kernel_crate_with_its_own_lock_file() {
    let project = Project::new("locked");
    project.edit("Cargo.toml", ", 'kernels']", "]\nexclude = ['kernels']");
    project.edit("kernels/Cargo.toml", "number.workspace = true", "number.path = '../number'");
    project.edit("kernels/Cargo.toml", "[dependencies]", "[workspace]\n[dependencies]");
    project.cargo("generate-lockfile", &[]).unwrap();
    let error = project.cargo("run -p program --locked", &[]).unwrap_err();
    assert!(error.contains("--locked") && error.contains("cargo fetch") && !error.contains("no_std"), "{error}");
    assert!(!fs::exists(format!("{}/kernels/Cargo.lock", project.0)).unwrap());
}

#[test]
#[ignore = "needs rust-src"]
fn newer_gpus_keep_the_instructions_of_sm_80() {
    let project = Project::new("newer");
    project.edit("kernels/src/lib.rs", "number::N", "7700 + cfg!(target_feature = \"sm_80\") as u32");
    for sm in [75, 80, 88, 103, 110, 121] {
        let build = Build::new(format!("{}/kernels", project.0)).target_directory(format!("{ROOT}/target/ptx"));
        assert_eq!(build.sm(sm).compile().unwrap().contains(" 7701;"), sm >= 80, "sm_{sm}");
    }
}

#[test]
fn an_unknown_sm_is_refused() {
    for sm in [0, 61, 85, 130] {
        let error = Build::new(env!("CARGO_MANIFEST_DIR")).sm(sm).compile().unwrap_err();
        assert!(matches!(error, BuildError::UnknownSm(_)) && error.to_string().contains("75, 80, 86"), "{error}");
    }
}
