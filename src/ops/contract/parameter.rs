//! Describes the fields of an edit, so that forms, flags and tests can set them without knowing
//! the edit.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use crate::animation::{BodySide, PoseSpec};
use crate::model::{NodeId, Rig, VertexId};

/// The weights of a vertex by bone, which mean the same in any skin.
pub type NamedRow = SmallVec<[(NodeId, f32); 8]>;

/// No place, turn or size that is given by hand is larger than this.
const LARGEST: f32 = 1e6;

pub struct Parameter<'a> {
    /// The words before its control.
    pub label: &'static str,
    /// Its tooltip, and its part of a flag's help.
    pub tip: &'static str,
    /// The words after its control.
    pub note: &'static str,
    /// The word that stands for it in a flag's pattern. A switch has the name of its flag here.
    pub placeholder: &'static str,
    /// What to tell a user who has left it empty. `None` if it may be empty.
    pub if_missing: Option<&'static str>,
    /// How a bone that the user selects in the window gets into it.
    pub picking: Picking,
    pub value: Value<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Picking {
    Never,
    /// It starts as the selected bone.
    AtStart,
    /// While the edit is previewed, it becomes each bone that the user clicks.
    ByClick,
}

/// A pose that can become the rest pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum RestTarget {
    #[default]
    T,
    A,
    /// Only the nodes move, so this one is exact.
    Bind,
    /// A moment of a clip, or what was posed by hand.
    Pose(PoseSpec),
}

/// Changes to a VRM's map of bones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoleChanges {
    /// The roles that are empty or wrong are filled in from the shape of the body.
    pub fills_in: bool,
    /// The roles that the user chose a node for, or none, as VRM spells them.
    pub given: BTreeMap<String, Option<NodeId>>,
}

/// A field of an edit, by the kind of thing that it holds.
pub enum Value<'a> {
    Number {
        number: &'a mut f32,
        limits: Limits,
        control: Control,
    },
    /// A whole number from 1 to `most`.
    Count {
        count: &'a mut usize,
        most: usize,
    },
    Switch(&'a mut bool),
    /// One of two ways, each with its name and its tooltip. The first stands for `true`.
    Either {
        is_first: &'a mut bool,
        ways: [(&'static str, &'static str); 2],
    },
    Text(&'a mut String),
    /// A time in seconds. `None` stands for that end of the clip.
    ClipTime {
        secs: &'a mut Option<f32>,
        end: ClipEnd,
    },
    /// The side of the body to copy from.
    Side(&'a mut BodySide),
    /// 0, 1 or 2 for X, Y or Z. `None` stands for the axis that runs across the body.
    Axis(&'a mut Option<usize>),
    /// A bone that the user chooses from a list.
    Bone(&'a mut Option<NodeId>),
    /// Any node, such as an IK target that is no bone.
    Node(&'a mut Option<NodeId>),
    /// The window fills in its selected bone, and shows `without` while there is none.
    SelectedBone {
        bone: &'a mut Option<NodeId>,
        without: &'static str,
    },
    /// The window fills in its selected bones.
    SelectedBones(&'a mut Vec<NodeId>),
    /// The bones that must stay, besides the locked ones. `--keep` fills them in.
    KeptBones(&'a mut BTreeSet<NodeId>),
    /// How many of the character's bones to leave.
    BoneCount(&'a mut usize),
    NewNames(&'a mut Vec<(NodeId, String)>),
    /// The window fills in the weights that were last copied.
    CopiedWeights(&'a mut NamedRow),
    /// A place in the rest pose, in metres. The viewport has arrows for it. `None` stands for where
    /// the edit would put the thing by itself.
    Place(&'a mut Option<Vec3>),
    /// Degrees about the X, Y and Z of the world, in that order. The viewport has rings for it.
    Turn(&'a mut Vec3),
    /// A factor above zero. The viewport has a knob for it.
    Size(&'a mut f32),
    RestPose(&'a mut RestTarget),
    Roles(&'a mut RoleChanges),
    /// Morphs by name. The window fills in its selected one, and the command line those of
    /// `--morph`.
    Morphs(&'a mut Vec<String>),
    /// A node that holds a mesh. `without` stands in its menu for none.
    Mesh {
        node: &'a mut Option<NodeId>,
        without: &'static str,
    },
    /// The window fills in its selected vertices, which are sorted.
    SelectedVertices(&'a mut Arc<[VertexId]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClipEnd {
    First,
    Last,
}

/// The numbers that a parameter accepts. All of them are finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limits {
    Any,
    Positive,
    NotNegative,
    Between(f32, f32),
    /// A whole number from 1 to this.
    CountTo(usize),
}

/// How the window offers a number.
#[derive(Clone, Copy)]
pub enum Control {
    /// A logarithmic slider over the numbers that are usually wanted, beside a field.
    Slider {
        least: f32,
        most: f32,
        step: f32,
        decimals: usize,
        unit: &'static str,
    },
    /// A field that can be dragged by `step` for each point.
    Field {
        step: f32,
        decimals: usize,
        unit: &'static str,
    },
    /// A share of 1, shown as a percentage.
    Percent,
}

impl Limits {
    pub fn allow(self, number: f32) -> bool {
        let (least, most) = self.ends();
        (least..=most).contains(&number)
    }

    /// The least and the greatest number that is allowed.
    pub fn ends(self) -> (f32, f32) {
        match self {
            Self::Any => (f32::MIN, f32::MAX),
            Self::Positive => (f32::MIN_POSITIVE, f32::MAX),
            Self::NotNegative => (0.0, f32::MAX),
            Self::Between(least, most) => (least, most),
            Self::CountTo(most) => (1.0, most as f32),
        }
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => write!(formatter, "a number, such as 0.5"),
            Self::Positive => write!(formatter, "a number above zero"),
            Self::NotNegative => write!(formatter, "a number that is not negative"),
            Self::Between(least, most) => write!(formatter, "a number from {least} to {most}"),
            Self::CountTo(usize::MAX) => write!(formatter, "a whole number above zero"),
            Self::CountTo(most) => write!(formatter, "a whole number from 1 to {most}"),
        }
    }
}

impl<'a> Parameter<'a> {
    pub fn new(label: &'static str, tip: &'static str, value: Value<'a>) -> Self {
        Self {
            label,
            tip,
            note: "",
            placeholder: "",
            if_missing: None,
            picking: Picking::Never,
            value,
        }
    }

    pub fn note(self, note: &'static str) -> Self {
        Self { note, ..self }
    }

    pub fn placeholder(self, placeholder: &'static str) -> Self {
        Self {
            placeholder,
            ..self
        }
    }

    pub fn picked(self, picking: Picking) -> Self {
        Self { picking, ..self }
    }

    pub fn required(self, advice: &'static str) -> Self {
        Self {
            if_missing: Some(advice),
            ..self
        }
    }
}

impl Value<'_> {
    /// Whether it holds nothing, or a bone that this rig does not have.
    pub(super) fn is_missing(&self, rig: &Rig) -> bool {
        match self {
            Self::Bone(bone) | Self::SelectedBone { bone, .. } => {
                bone.is_none_or(|bone| !rig.bones().any(|own| own == bone))
            }
            Self::Node(node) => node.is_none(),
            Self::Morphs(names) => names.is_empty(),
            Self::SelectedVertices(vertices) => vertices.is_empty(),
            Self::SelectedBones(bones) => bones.is_empty(),
            Self::CopiedWeights(weights) => weights.is_empty(),
            _ => false,
        }
    }

    /// The limits that it breaks, if it is a number outside them.
    pub fn broken_limits(&self) -> Option<Limits> {
        let (number, limits) = match self {
            Self::Number { number, limits, .. } => (**number, *limits),
            Self::Count { count, most } => (**count as f32, Limits::CountTo(*most)),
            Self::BoneCount(count) => (**count as f32, Limits::CountTo(usize::MAX)),
            Self::ClipTime {
                secs: Some(secs), ..
            } => (*secs, Limits::Any),
            Self::Size(factor) => (**factor, Limits::Between(1.0 / LARGEST, LARGEST)),
            Self::Place(Some(vector)) => (
                vector.abs().element_sum(),
                Limits::Between(-LARGEST, LARGEST),
            ),
            Self::Turn(vector) => (
                vector.abs().element_sum(),
                Limits::Between(-LARGEST, LARGEST),
            ),
            _ => return None,
        };
        if limits.allow(number) {
            None
        } else {
            Some(limits)
        }
    }
}
