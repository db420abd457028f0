//! Loquat's chores.

use std::path::Path;

fn main() -> anyhow::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let target = root.join("target");
    let web = loquat_build::build(root, &target, &target.join("web/bindgen"))?;
    loquat_build::write_tree(&root.join("dist/web"), &web.files)?;
    loquat_build::write_tree(&root.join("target/web/types"), &web.types)?;
    for file in &web.files {
        println!("{:>9}  dist/web/{}", file.bytes.len(), file.path);
    }
    Ok(())
}
