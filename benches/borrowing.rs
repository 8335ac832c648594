//! Putting a library of clips on a character, beside Blender's constraints and bake.

use crate::measure::{blender_figures, header, in_project, rigscope, time_text, work_folder};

pub fn run() {
    header(&[
        "Borrowing a walk from",
        "Rigscope, with opening and saving",
        "Blender, without",
        "Times as fast",
    ]);
    let lender = in_project("assets/first-sample.glb");
    let own = |count: usize| {
        let folder = tempfile::tempdir_in(work_folder()).unwrap();
        for at in 0..count {
            std::fs::copy(&lender, folder.path().join(format!("{at}.glb"))).unwrap();
        }
        rigscope(
            3,
            "clips assets/sample.glb -o OUT --take 0 --add IN",
            folder.path(),
        )
    };
    let hundred = own(100);
    let peer = blender_figures("borrow", &lender)["borrow"]
        .as_f64()
        .unwrap();
    println!(
        "| 100 files | {hundred} | {} | {:.1} |",
        time_text(peer),
        peer / hundred.secs
    );
    println!("| 200 files | {} | | |", own(200));
}
