//! `TRYBUILD=overwrite cargo test -p ui-tests` records the messages again.

#[test]
fn each_mistake_gives_one_error_under_cargo_check() {
    // Without any passing case, trybuild runs `cargo check`. It runs when it is dropped.
    trybuild::TestCases::new().compile_fail("cases/*/*.rs");

    let folders = std::fs::read_dir("cases").unwrap().map(|folder| folder.unwrap().path());
    for case in folders.flat_map(|folder| std::fs::read_dir(folder).unwrap()).map(|case| case.unwrap().path()) {
        let messages = std::fs::read_to_string(case.with_extension("stderr")).unwrap();
        assert_eq!(
            messages.lines().filter(|line| line.starts_with("error") || line.starts_with("warning")).count(),
            // The compiler's own error for this has no room for advice, so a second brings it.
            if case.with_extension("").ends_with("variable_named_as_identity") { 2 } else { 1 },
            "{}",
            case.display()
        );
    }
}
