//! How each command grows on the shapes of real assets.

use std::path::Path;

use crate::measure::{Cost, header, rigscope, time_text};
use crate::shapes::Shape;

const COMMANDS: [&str; 9] = [
    "check IN",
    "fix IN -o OUT --all",
    "fix IN -o OUT --limit 2",
    "transfer IN OTHER -o OUT",
    "skeleton IN -o OUT --apply-scale --drop-unused --merge",
    "clips IN -o OUT --simplify 1",
    "bind IN -o OUT --mesh 0 --from bones",
    "convert IN -o OUT",
    "report IN -o OUT",
];

pub fn run() {
    type Make = fn(usize) -> Shape;
    let shapes: [(&str, &str, Make, [usize; 2]); 7] = [
        (
            "collapsed",
            "vertices at one point",
            Shape::collapsed,
            [2000, 20_000],
        ),
        ("crowd", "characters", Shape::crowd, [20, 200]),
        ("hair", "hair cards", Shape::with_hair, [500, 5000]),
        (
            "subdivided",
            "times the triangles",
            |times| Shape::subdivided(times.isqrt() as u32),
            [9, 100],
        ),
        (
            "soup",
            "times the triangles, as a soup",
            |times| Shape::soup(times.isqrt() as u32),
            [1, 9],
        ),
        ("morphs", "morph targets", Shape::with_morphs, [30, 300]),
        ("long", "seconds of clip", Shape::with_long_clip, [60, 600]),
    ];
    let made = shapes.map(|(name, unit, make, sizes)| {
        let files = sizes.map(|size| {
            let shape = make(size);
            shape
                .clone()
                .reordered()
                .file(&format!("{name}-{size}-reordered"));
            shape.file(&format!("{name}-{size}"))
        });
        (format!("{} and {} {unit}", sizes[0], sizes[1]), files)
    });
    header(&["Shape", "Command", "Smaller", "Larger", "Time"]);
    for (title, files) in made {
        for words in COMMANDS {
            let [small, large] = files.each_ref().map(|file| cost(words, file));
            let name = words
                .replace(" IN", "")
                .replace(" OTHER", "")
                .replace(" -o OUT", "");
            println!(
                "| {title} | `{name}` | {} | {large} | {:.1} |",
                time_text(small.secs),
                large.secs / small.secs
            );
        }
    }
}

/// The median of three runs, unless the first is too slow for noise to matter.
fn cost(words: &str, file: &Path) -> Cost {
    let first = rigscope(1, words, file);
    if first.secs > 1.0 {
        first
    } else {
        rigscope(3, words, file)
    }
}
