//! Gives the GPU's build the features that the program has, so that both run the same kernels.

use super::error::BuildError;
use super::project::{Package, Project, tree};

/// Whether a feature may change a kernel. Those of a registry's crates only add to their interfaces.
fn matters(package: &Package, feature: &str) -> bool {
    if package.name == "smallmatrix" { feature == "reproducible" } else { package.source.is_some() && feature != "std" }
}

/// Sets the project's features, and returns those that come from the program. One that needs `std` stays the host's.
pub fn inherit(project: &mut Project, given: &[String], host_only: &[String]) -> Result<Vec<String>, BuildError> {
    project.set_features(given.to_vec())?;
    let Some(kernels) = project.kernel_package().map(|package| package.name.clone()) else { return Ok(Vec::new()) };
    let spelling = |package: &Package, feature: &String| {
        if package.name == kernels { feature.clone() } else { format!("{}/{feature}", package.name) }
    };
    let (host, mut inherited, mut tried) = (project.host.clone(), Vec::new(), host_only.to_vec());
    let with = |project: &mut Project, inherited: &[String]| {
        project.set_features([given, inherited].concat())?;
        tree(&mut project.cargo("tree"))
    };
    let with_std = |packages: &[Package]| packages.iter().filter(|package| package.features.contains("std")).count();
    let mut own = with(project, &[])?;
    loop {
        let mut missing = own.iter().flat_map(|own| {
            let theirs = host.iter().filter(move |theirs| (&theirs.name, &theirs.version) == (&own.name, &own.version));
            theirs
                .flat_map(|theirs| &theirs.features - &own.features)
                .filter(|feature| matters(own, feature))
                .map(|feature| spelling(own, &feature))
        });
        let Some(feature) = missing.find(|feature| !tried.contains(feature)) else { break };
        drop(missing);
        tried.push(feature.clone());
        inherited.push(feature.clone());
        match with(project, &inherited) {
            Ok(wider) if with_std(&wider) <= with_std(&own) => own = wider,
            Ok(_) => _ = inherited.pop(),
            Err(_) => return Err(BuildError::Feature(feature)),
        }
    }
    project.set_features([given, &inherited].concat())?;
    inherited.retain(|feature| feature != "default");
    Ok(inherited)
}
