//! Converting an FBX file, beside Blender's import and export.

use crate::measure::{blender, header, in_corpus, rigscope, work_folder};

pub fn run() {
    let file = in_corpus("fbx/maya_kenney_character_7700_binary.fbx");
    if !file.exists() {
        println!("Not run: there is no {}.", file.display());
        return;
    }
    let mut runs = [0; 3].map(|_| blender("convert", &file, &work_folder().join("peer.glb")));
    runs.sort_by(|a, b| a.secs.total_cmp(&b.secs));
    let peer = &runs[1];
    let own = rigscope(9, "convert IN -o OUT", &file);
    header(&["Job", "Rigscope", "Blender", "Times as fast"]);
    println!(
        "| `convert` on the Kenney character | {own} | {peer} | {:.0} |",
        peer.secs / own.secs
    );
}
