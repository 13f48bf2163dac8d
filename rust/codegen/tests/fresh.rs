use std::collections::BTreeSet;

#[test]
fn committed_output_is_what_the_generator_writes() {
    let root = ferrule_codegen::project_root();
    let wanted = ferrule_codegen::generate(&root).unwrap();
    let present = ferrule_codegen::on_disk(&root).unwrap();
    let stale: BTreeSet<_> =
        wanted.keys().chain(present.keys()).filter(|path| wanted.get(*path) != present.get(*path)).collect();
    assert!(stale.is_empty(), "run `cargo run -p ferrule-codegen`; these are stale: {stale:#?}");
}
