//! Brings the `generated/` folders up to date: `cargo run -p ferrule-codegen`.

use std::fs;

fn main() -> anyhow::Result<()> {
    let root = ferrule_codegen::project_root();
    let wanted = ferrule_codegen::generate(&root)?;
    let present = ferrule_codegen::on_disk(&root)?;
    for path in present.keys().filter(|path| !wanted.contains_key(*path)) {
        fs::remove_file(root.join(path))?;
        println!("removed {}", path.display());
    }
    for (path, text) in wanted.iter().filter(|(path, text)| present.get(*path) != Some(text)) {
        let file = root.join(path);
        fs::create_dir_all(file.parent().unwrap_or(&root))?;
        fs::write(file, text)?;
        println!("wrote {}", path.display());
    }
    Ok(())
}
