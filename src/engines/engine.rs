//! The ways in which engines differ when they load, play and skin a character.

use crate::model::Feature;

/// Which weights an engine keeps of a vertex that has too many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeps {
    First,
    Largest,
}

/// What an engine divides a vertex's weights by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rescales {
    Never,
    /// The sum of their absolute values.
    Absolute,
    /// The sum of their absolute values, after which integer weights are rounded to integers again.
    AbsoluteRounded,
    /// Their sum, sign and all.
    Signed,
    /// Their signed sum, if they are floats. Integer weights are left as they are.
    SignedFloats,
    /// Their sum if it is positive, after which each is clamped between 0 and 1.
    PositiveClamped,
}

/// What becomes of a vertex whose weights total nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unweighted {
    /// It goes wholly to the [`Anchor`].
    Collapses,
    FollowsFirstSlot,
    FollowsJointZero,
    /// Rescaling divides by zero, and its triangles are not drawn.
    Vanishes,
}

/// Where the share that a vertex's weights leave short of 1 pulls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    World,
    /// The origin of the file's scene, wherever the game puts that.
    Model,
    MeshNode,
    /// The node that the skin's top joint hangs from.
    Skeleton,
}

/// How rotation keys are played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rotations {
    /// Normalized, and then blended as glTF specifies.
    Slerp,
    /// Blended as they are, so that a key's length distorts the bone. Close keys are blended in a
    /// straight line.
    RawSlerp { normalizes_close_keys: bool },
    /// Blended in a straight line and normalized, which runs slow near the keys and fast between
    /// them.
    NormalizedLerp,
    /// Every channel is sampled at this rate on import, and cubic rotations lose their tangents.
    Baked { frames_per_second: u8 },
}

/// The most joints that an engine takes in one skin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JointLimit {
    pub most: usize,
    pub beyond: BeyondLimit,
}

/// What happens to a skin that has more joints than the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BeyondLimit {
    Aborts,
    FailsOnWebGl,
    CannotBeDrawn,
}

/// What stops a file from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loader {
    pub lacks: &'static [Feature],
    /// The loader refuses a file that requires any other extension, apart from those of the
    /// features that it has.
    pub known_extensions: Option<&'static [&'static str]>,
    /// The loader runs the `gltf` crate's validation.
    pub is_strict: bool,
    pub most_morph_targets: Option<usize>,
    pub hangs_on_zero_floats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Engine {
    /// The name that `--engine` takes.
    pub name: &'static str,
    pub label: &'static str,
    /// How many weights of a vertex it reads. `None` stands for any number.
    pub influences: Option<usize>,
    pub keeps: Keeps,
    pub rescales: Rescales,
    pub unweighted: Unweighted,
    pub anchor: Anchor,
    pub rotations: Rotations,
    /// It is a real engine that skins on a GPU, so it neither normalizes a node's rotation nor
    /// passes over a NaN weight.
    pub is_real: bool,
    /// Whether it plays `KHR_animation_pointer` and `KHR_node_visibility`.
    pub plays_extensions: bool,
    /// What a clip has no keys for stays as the clip before it left it.
    pub resets_nothing: bool,
    /// It culls a mesh by a box that does not follow the animation.
    pub culls_by_fixed_box: bool,
    /// A clip finds a node by the names from the root down to it, and nothing makes those unique.
    pub finds_nodes_by_name: bool,
    pub forbids_root_weights: bool,
    pub joints: Option<JointLimit>,
    pub loader: Loader,
    /// The parts of the profile that are assumed, in words.
    pub unconfirmed: Option<&'static str>,
}
