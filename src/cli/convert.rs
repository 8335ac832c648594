//! `rigscope convert` writes a file as glTF or GLB.

use std::path::PathBuf;

use super::edit_run::{Destination, Run};
use super::error::Outcome;
use super::files;
use super::status::Status;
use crate::model::Feature;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .fbx, .bvh, .glb, .gltf or .vrm file
    file: PathBuf,
    /// Store meshes, numbers and textures plainly, without Draco, meshopt, quantization, KTX2 or
    /// WebP
    #[arg(long)]
    decompress: bool,
    #[command(flatten)]
    destination: Destination,
}

pub fn run(arguments: &Arguments) -> Outcome<Status> {
    let opened = files::open(&arguments.file)?;
    let mut run = Run::new(&arguments.file, &opened);
    if let Some(format) = opened.document.converted_from() {
        run.say(format!("Converted from {format}, to metres and Y up."));
    }
    if arguments.decompress {
        let used = opened.scene.rig.storage.features.iter().copied();
        let packed: Vec<Feature> = used
            .filter(|feature| feature.extension().is_some())
            .collect();
        if packed.is_empty() {
            run.say("Nothing in it is compressed.".to_owned());
        }
        run.store_plainly(&packed);
    }
    run.finish(&arguments.destination, ())
}
