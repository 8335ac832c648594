//! How each command grows on the shapes of real assets.

use std::path::{Path, PathBuf};

use crate::measure::{Cost, header, rigscope, time_text};
use crate::shapes::Shape;

const COMMANDS: [&str; 10] = [
    "check IN",
    "fix IN -o OUT --all",
    "fix IN -o OUT --limit 2",
    "transfer IN OTHER -o OUT",
    "skeleton IN -o OUT --apply-scale --drop-unused --merge",
    "clips IN -o OUT --simplify 1",
    "bind IN -o OUT --mesh 0 --from bones",
    "morphs IN -o OUT --normals",
    "convert IN -o OUT",
    "report IN -o OUT",
];

/// One shape of asset, at a smaller and a larger size.
struct Series {
    name: &'static str,
    /// What the sizes count.
    unit: &'static str,
    make: fn(usize) -> Shape,
    sizes: [usize; 2],
}

const SERIES: [Series; 7] = [
    Series {
        name: "collapsed",
        unit: "vertices at one point",
        make: Shape::collapsed,
        sizes: [2000, 20_000],
    },
    Series {
        name: "crowd",
        unit: "characters",
        make: Shape::crowd,
        sizes: [20, 200],
    },
    Series {
        name: "hair",
        unit: "hair cards",
        make: Shape::with_hair,
        sizes: [500, 5000],
    },
    Series {
        name: "subdivided",
        unit: "times the triangles",
        make: |times| Shape::subdivided(times.isqrt() as u32),
        sizes: [9, 100],
    },
    Series {
        name: "soup",
        unit: "times the triangles, as a soup",
        make: |times| Shape::soup(times.isqrt() as u32),
        sizes: [1, 9],
    },
    Series {
        name: "morphs",
        unit: "morph targets",
        make: Shape::with_morphs,
        sizes: [30, 300],
    },
    Series {
        name: "long",
        unit: "seconds of clip",
        make: Shape::with_long_clip,
        sizes: [60, 600],
    },
];

impl Series {
    /// Writes the shape at one size, with its reordered twin beside it.
    fn file(&self, size: usize) -> PathBuf {
        let name = format!("{}-{size}", self.name);
        let shape = (self.make)(size);
        shape.clone().reordered().file(&format!("{name}-reordered"));
        shape.file(&name)
    }

    fn title(&self) -> String {
        format!("{} and {} {}", self.sizes[0], self.sizes[1], self.unit)
    }
}

pub fn run() {
    let made = SERIES.map(|series| (series.title(), series.sizes.map(|size| series.file(size))));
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
