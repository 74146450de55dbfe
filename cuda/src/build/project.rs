//! What cargo is run on: the kernel crate, or a stand-in for it where it is someone else's dependency.
//!
//! Built alone, such a crate would take its own lock file and not the program's, and a vendored one would clash with the
//! workspace around it. The stand-in depends on it, and has the program's lock file and patches.

use super::error::BuildError;
use super::tools::{TARGET, at, of_outer_cargo, outer_arguments, run, tool};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const STAND_IN: &str = "smallmatrix-stand-in";

/// One line of `cargo tree`.
#[derive(Clone, Debug)]
pub struct Package {
    pub name: String,
    pub version: String,
    /// Its directory or its git URL, unless it is from a registry.
    pub source: Option<String>,
    pub features: BTreeSet<String>,
}

impl Package {
    fn parse(line: &str) -> Option<Self> {
        let (features, package) = line.split_once('|')?;
        let (name, rest) = package.trim_end_matches(" (*)").split_once(" v")?;
        let (version, source) =
            rest.split_once(" (").map_or((rest, None), |(version, source)| (version, source.strip_suffix(')')));
        let features = features.split_terminator(',').map(String::from).collect();
        Some(Self { name: name.into(), version: version.into(), source: source.map(String::from), features })
    }

    pub fn directory(&self) -> Option<PathBuf> {
        fs::canonicalize(self.source.as_ref()?).ok()
    }

    /// Where a manifest finds it.
    fn place(&self) -> String {
        match &self.source {
            None => format!("version = \"={}\"", self.version),
            Some(path) if self.directory().is_some() => format!("path = {path:?}"),
            Some(url) => {
                let url = url.split('#').next().unwrap_or(url);
                let reference = url.split_once('?').and_then(|(url, query)| Some((url, query.split_once('=')?)));
                reference
                    .map_or(format!("git = {url:?}"), |(url, (kind, name))| format!("git = {url:?}, {kind} = {name:?}"))
            }
        }
    }
}

/// The packages that are linked, from the root on.
pub fn tree(cargo: &mut Command) -> Result<Vec<Package>, BuildError> {
    tree_along("normal,no-proc-macro", cargo)
}

fn tree_along(edges: &str, cargo: &mut Command) -> Result<Vec<Package>, BuildError> {
    let lines = run(cargo.args(["--edges", edges, "--prefix=none", "--color=never", "--format={f}|{p}"]))?;
    Ok(lines.lines().filter_map(Package::parse).collect())
}

fn cargo(command: &str, manifest: &Path, may_be_locked: bool) -> Command {
    let (mut cargo, outer) = (tool("CARGO", "cargo"), outer_arguments());
    let has = |flag: &str| outer.iter().any(|word| word == flag || word == "--frozen");
    cargo.arg(command).arg("--manifest-path").arg(manifest);
    cargo.args(has("--offline").then_some("--offline")).args((may_be_locked && has("--locked")).then_some("--locked"));
    cargo
}

fn workspace_of(manifest: &Path) -> Option<PathBuf> {
    let root = run(cargo("locate-project", manifest, false).args(["--workspace", "--message-format=plain"])).ok()?;
    fs::canonicalize(Path::new(root.trim_end()).parent()?).ok()
}

/// The workspace that is being built, if the script's own package is not part of it.
fn outer_workspace(own: &Path, name: &str) -> Option<PathBuf> {
    let arguments = outer_arguments().join("\0").replace("--manifest-path\0", "--manifest-path=");
    let named = arguments.split('\0').find_map(|word| word.strip_prefix("--manifest-path="));
    let started = fs::read_link(of_outer_cargo("cwd")).ok().map(|directory| directory.join(named.unwrap_or("")));
    let hints = [started, env::var_os("OUT_DIR").map(PathBuf::from), env::var_os("PWD").map(PathBuf::from)];
    let lists_it = |directory: &&Path| {
        fs::read_to_string(directory.join("Cargo.lock")).is_ok_and(|lock| lock.contains(&format!("name = \"{name}\"")))
    };
    let root = hints.iter().flatten().find_map(|hint| fs::canonicalize(hint.ancestors().find(lists_it)?).ok())?;
    Some(root).filter(|root| workspace_of(&own.join("Cargo.toml")).as_ref() != Some(root))
}

#[derive(Debug)]
pub struct Project {
    pub kernels: PathBuf,
    /// What the program links, with the features that it has there.
    pub host: Vec<Package>,
    /// The program's workspace, and the stand-in's directory.
    stand_in: Option<[PathBuf; 2]>,
    /// Where the program finds each package that is not from a registry.
    patches: BTreeMap<String, String>,
    features: Vec<String>,
}

impl Project {
    pub fn find(kernels: &Path, is_for_program: bool, scratch: &Path) -> Result<Self, BuildError> {
        let kernels = fs::canonicalize(kernels).map_err(at(kernels))?;
        let mut project =
            Self { kernels, host: Vec::new(), stand_in: None, patches: BTreeMap::new(), features: Vec::new() };
        let [own, name, version, features] =
            ["CARGO_MANIFEST_DIR", "CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CFG_FEATURE"]
                .map(|variable| env::var(variable).unwrap_or_default());
        if !is_for_program || own.is_empty() {
            return Ok(project);
        }
        let own = fs::canonicalize(&own).map_err(at(own.as_ref()))?;
        let Some(outer) = outer_workspace(&own, &name) else {
            let mut own = cargo("tree", &own.join("Cargo.toml"), true);
            project.host = tree(own.args(["--no-default-features", "--features", &features]))?;
            return Ok(project);
        };
        let everything = |edges: &str| {
            tree_along(edges, cargo("tree", &outer.join("Cargo.toml"), true).arg("--workspace").current_dir(&outer))
        };
        // Whatever the program takes from a path or from git may be a patch. One that is not stays unused.
        let local = everything("normal,build")?.into_iter().filter(|package| package.source.is_some());
        project.patches = local.map(|package| (package.name.clone(), package.place())).collect();
        // An optional dependency may be missing from this list, and then so are the features of what only it brings.
        project.host = everything("normal,no-proc-macro")?;
        project.host.retain(|package| package.name != name);
        let features = features.split_terminator(',').map(String::from).collect();
        project.host.push(Package { name, version, source: Some(own.display().to_string()), features });
        if project.kernel_package().is_some() {
            project.stand_in = Some([outer, scratch.join("stand-in")]);
        }
        Ok(project)
    }

    /// The kernel crate as the program has it.
    pub fn kernel_package(&self) -> Option<&Package> {
        self.host.iter().find(|package| package.directory().as_ref() == Some(&self.kernels))
    }

    /// The manifests whose settings apply.
    pub fn manifests(&self) -> Vec<PathBuf> {
        let own = self.kernels.join("Cargo.toml");
        let root = self.stand_in.as_ref().map(|[outer, _]| outer.clone()).or_else(|| workspace_of(&own));
        let program = env::var_os("CARGO_MANIFEST_PATH").map(PathBuf::from);
        [Some(own), root.map(|root| root.join("Cargo.toml")), program].into_iter().flatten().collect()
    }

    /// Each is the kernel crate's own, or `package/feature`.
    pub fn set_features(&mut self, features: Vec<String>) -> Result<(), BuildError> {
        self.features = features;
        let (Some([outer, directory]), Some(kernels)) = (&self.stand_in, self.kernel_package()) else { return Ok(()) };
        let features_of = |package: &Package| {
            let split = self.features.iter().map(|feature| feature.split_once('/').unwrap_or((&kernels.name, feature)));
            Vec::from_iter(split.filter(|(name, _)| *name == package.name).map(|(_, feature)| feature))
        };
        let dependency = |key: &str, package: &Package| {
            let (name, place, features) = (&package.name, package.place(), features_of(package));
            format!("{key} = {{ package = {name:?}, {place}, default-features = false, features = {features:?} }}\n")
        };
        let others = self.host.iter().filter(|package| package.name != kernels.name);
        let wanted = others.filter(|package| !features_of(package).is_empty());
        let wanted: BTreeSet<String> = wanted.map(|package| dependency(&package.name, package)).collect();
        let patches = self.patches.iter().filter(|(name, _)| **name != kernels.name);
        let patches = patches.map(|(name, place)| format!("{name} = {{ {place} }}\n"));
        let manifest = format!(
            "[workspace]\n[package]\nname = '{STAND_IN}'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[dependencies]\n{}{}[patch.crates-io]\n{}",
            dependency("__kernels", kernels),
            String::from_iter(wanted),
            String::from_iter(patches),
        );
        fs::create_dir_all(directory)
            .and_then(|()| fs::write(directory.join("Cargo.toml"), manifest))
            .and_then(|()| fs::write(directory.join("lib.rs"), "#![no_std] extern crate __kernels;"))
            .and_then(|()| fs::write(directory.join("Cargo.lock"), fs::read(outer.join("Cargo.lock"))?))
            .map_err(at(directory))
    }

    /// A command of cargo's for the GPU's build.
    pub fn cargo(&self, command: &str) -> Command {
        let mut cargo = match &self.stand_in {
            // Its lock file only loses packages, and the program's directory has the settings for vendored sources.
            Some([outer, directory]) => {
                let mut cargo = cargo(command, &directory.join("Cargo.toml"), false);
                cargo.current_dir(outer);
                cargo
            }
            None => {
                let mut cargo = cargo(command, &self.kernels.join("Cargo.toml"), true);
                cargo
                    .args(self.kernel_package().map(|_| "--no-default-features"))
                    .arg("--features")
                    .arg(self.features.join(","));
                cargo
            }
        };
        cargo.args(["--target", TARGET]);
        cargo
    }
}
