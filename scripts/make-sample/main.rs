//! Generates the sample character and its faulty twin: `cargo run --example make-sample`.

mod body;
mod clips;
mod glb;
mod mesh;
mod skeleton;
mod weights;

use std::path::Path;

fn main() -> std::io::Result<()> {
    let skeleton = skeleton::Skeleton::new();
    let body = body::Body::new(&skeleton);
    let mesh = mesh::Mesh::of(&body);
    let clean = weights::diffuse(&skeleton, &body, &mesh);
    let faulty = weights::with_faults(&skeleton, &mesh, clean.clone());
    let clips = clips::all(&skeleton);
    for (name, weights) in [("sample.glb", clean), ("sample-faulty.glb", faulty)] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(name);
        std::fs::write(&path, glb::write(&skeleton, &mesh, &weights, &clips))?;
        println!("{}: {} vertices, {} bones", path.display(), mesh.positions.len(), skeleton.bones.len());
    }
    Ok(())
}
