//! Converting an FBX file, beside Blender's import and export.

use crate::measure::{blender, header, rigscope, work_folder};
use rigscope::formats::tests::corpus::corpus;

pub fn run() {
    let file = corpus().join("fbx/maya_kenney_character_7700_binary.fbx");
    if !file.exists() {
        return println!("Not run: there is no {}.", file.display());
    }
    let mut runs = [0; 3].map(|_| blender("convert", &file, &work_folder().join("peer.glb")));
    runs.sort_by(|a, b| a.secs.total_cmp(&b.secs));
    let (own, peer) = (rigscope(9, "convert IN -o OUT", &file), &runs[1]);
    header(&["Job", "Rigscope", "Blender", "Times as fast"]);
    println!(
        "| `convert` on the Kenney character | {own} | {peer} | {:.0} |",
        peer.secs / own.secs
    );
}
