//! Binding from the bones, beside Blender's automatic weights.

use crate::measure::{blender_figures, header, rigscope, time_text};
use crate::rig::Rig;

const BIND: &str = "bind IN -o OUT --mesh 0 --from bones";

pub fn run() {
    header(&[
        "Binding 256 bones",
        "Rigscope, with opening and saving",
        "Blender, without",
        "Times as fast",
    ]);
    let file = Rig::MEDIUM.file();
    let own = rigscope(3, BIND, &file);
    let peer = blender_figures("bind", &file)["bind"].as_f64().unwrap();
    println!(
        "| 100,000 vertices | {own} | {} | {:.1} |",
        time_text(peer),
        peer / own.secs
    );
    println!(
        "| 1,000,000 vertices | {} | | |",
        rigscope(1, BIND, &Rig::LARGE.file())
    );
}
