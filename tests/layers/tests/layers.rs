//! The order of the layers, as docs/architecture.md gives it.

use layers::{circular, imports, imports_of, upward};

fn check(root: &str, layers: &str) {
    let imports = imports(root.as_ref());
    assert!(imports.values().flatten().count() > 100);
    let faults = [upward(&imports, &Vec::from_iter(layers.split(' '))), circular(&imports)];
    assert!(faults.concat().is_empty(), "upward, and then in circles: {faults:#?}");
}

#[test]
fn the_runtime_runs_one_way() {
    let algorithms = "grid arch number math dense matrix factor";
    check(
        "../../runtime/src",
        &format!(
            "{algorithms} element functional random expansion constants geometry item batch gpu sparse wgsl integrations"
        ),
    );
}

#[test]
fn the_macros_run_one_way() {
    check(
        "../../macros/src",
        "limits graph linear passes model syntax emit formula literal item derive kernel entry fuzz",
    );
}

#[test]
fn faults_are_found_through_re_exports() {
    let files = [
        ("", "pub use high::Top;"),
        ("low", "fn f(_: crate::Top) {}"),
        ("high", "pub use {a::*, b::Other};"),
        ("high/a", "use super::Other; pub struct Top;"),
        ("high/b", "use crate::{low::f, Top}; pub struct Other;"),
    ];
    let name = |path: &str| path.split_terminator('/').map(String::from).collect();
    let imports = imports_of(&files.map(|(path, text)| (name(path), text.to_owned())).into());
    assert_eq!(upward(&imports, &["low", "high"]), ["low imports high/a"]);
    assert_eq!(
        circular(&imports),
        ["high/a imports high/b", "high/b imports high/a", "high/b imports low", "low imports high/a"]
    );
}
