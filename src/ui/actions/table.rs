//! The menus in the order of the menu bar, and what the pointer does.

use std::sync::LazyLock;

use super::action::{Action, Menu};
use super::clip::CLIP;
use super::edit::EDIT;
use super::file::FILE;
use super::findings::FINDINGS;
use super::help::HELP;
use super::pose::POSE;
use super::select::SELECT;
use super::shapes::SHAPES;
use super::skeleton::SKELETON;
use super::view::VIEW;
use super::weights::WEIGHTS;

type Groups = Vec<Vec<Action>>;

/// The title of each menu, and its groups of actions with the listed edits in their places.
pub static MENUS: LazyLock<[(&str, Groups); 11]> = LazyLock::new(|| {
    let expanded = |group: &&[Action]| group.iter().flat_map(Action::expanded).collect();
    LAYOUT.map(|(title, groups)| (title, groups.iter().map(expanded).collect()))
});

const LAYOUT: [(&str, Menu); 11] = [
    ("File", FILE),
    ("Edit", EDIT),
    ("Select", SELECT),
    ("Weights", WEIGHTS),
    ("Skeleton", SKELETON),
    ("Clip", CLIP),
    ("Shapes", SHAPES),
    ("Findings", FINDINGS),
    ("Pose", POSE),
    ("View", VIEW),
    ("Help", HELP),
];

/// What can be done with the pointer, and how, for the shortcut sheet.
pub const POINTER: [(&str, &str); 15] = [
    ("Orbit", "Middle drag; Alt+drag"),
    ("Pan", "Right drag; Shift+middle drag"),
    ("Zoom to the pointer", "Wheel; pinch"),
    ("Pick a bone or vertex", "Click"),
    ("Select many", "Drag"),
    ("Add to the selection", "Shift"),
    ("Take from the selection", "Ctrl"),
    ("Pick the strongest bone", "S+click"),
    ("Smooth while painting", "Shift"),
    ("Invert while painting", "Ctrl"),
    ("Plot another bone too", "Ctrl+click in the tree"),
    ("Add a key", "Double-click a curve"),
    ("Drag keys along one axis", "Shift"),
    ("Drag keys between frames", "Ctrl"),
    ("Drag one side of a tangent", "Alt"),
];
