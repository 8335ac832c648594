//! How the commands grow with each kind of size.

use crate::measure::{header, rigscope, work_folder};
use crate::rig::Rig;

pub fn run() {
    with_vertices();
    println!();
    with_other_sizes();
}

fn with_vertices() {
    header(&["Command", "100,000 vertices", "1,000,000", "Time", "Memory"]);
    let files = [Rig::MEDIUM, Rig::LARGE].map(|rig| rig.file());
    let commands = [
        "info IN",
        "pose IN --clip 0 --json",
        "explain IN --vertex 5",
        "render IN -o OUT",
        "check IN",
        "fix IN -o OUT --all",
        "fix IN -o OUT --limit 3",
        "skeleton IN -o OUT --remove joint128",
        "skeleton IN -o OUT --max-joints 64",
        "diff IN IN",
        "transfer IN IN -o OUT",
    ];
    for words in commands {
        let [medium, large] = files.each_ref().map(|file| rigscope(3, words, file));
        let name = words.replace(" IN", "").replace(" -o OUT", "");
        println!(
            "| `{name}` | {medium} | {large} | {:.1} | {:.1} |",
            large.secs / medium.secs,
            large.peak_mib / medium.peak_mib
        );
    }
}

fn with_other_sizes() {
    header(&["At 100,000 vertices", "`check`", "`fix --all`"]);
    let base = Rig::MEDIUM;
    for (name, rig) in [
        ("256 joints, 4 influences, 1 primitive, 1 clip", base),
        (
            "1,000 joints",
            Rig {
                joints: 1000,
                ..base
            },
        ),
        (
            "16 influences",
            Rig {
                influences: 16,
                ..base
            },
        ),
        (
            "50 primitives",
            Rig {
                primitives: 50,
                ..base
            },
        ),
        (
            "500 primitives",
            Rig {
                primitives: 500,
                ..base
            },
        ),
        ("20 clips", Rig { clips: 20, ..base }),
        ("100 clips", Rig { clips: 100, ..base }),
        ("200 clips", Rig { clips: 200, ..base }),
        (
            "One vertex with 50 influences",
            Rig {
                outlier: 50,
                ..base
            },
        ),
    ] {
        let file = rig.file();
        println!(
            "| {name} | {} | {} |",
            rigscope(3, "check IN", &file),
            rigscope(3, "fix IN -o OUT --all", &file)
        );
    }
    let small_rig = Rig {
        joints: 64,
        ..Rig::SMALL
    };
    let small_file = small_rig.file();
    for count in [100, 1000] {
        let folder = tempfile::tempdir_in(work_folder()).unwrap();
        for at in 0..count {
            std::fs::hard_link(&small_file, folder.path().join(format!("{at}.glb"))).unwrap();
        }
        println!(
            "| A folder of {count} files of 10,000 vertices | {} | |",
            rigscope(1, "check IN", folder.path())
        );
    }
}
