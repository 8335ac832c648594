//! Finds the eye bones and their eyeballs. An eye bone takes its eyeball whole, and nothing of the
//! face round it.

use rustc_hash::FxHashMap;

use super::posed_character::PosedCharacter;
use crate::geometry::Bounds;
use crate::model::{JointSlot, NodeId, Rig, VertexId};
use crate::text::words_of;

/// No point of an eyeball is further from its joint than this share of the character's size.
const LARGEST_RADIUS: f32 = 0.06;
/// A piece that turns in place about a joint has no point nearer to it than this share of its
/// furthest.
const ROUNDNESS: f32 = 0.6;
/// A cornea or a highlight reaches at most this many times as far from the joint as the eyeball
/// does.
const OUTER_LAYER: f32 = 1.12;
/// Two eyes without names are at most this many radii apart.
const WIDEST_SET: f32 = 8.0;
/// A shell is a ball if its centre is within this share of its radius from the joint.
const CENTRED: f32 = 0.5;

const EYE_WORDS: [&str; 3] = ["eye", "eyes", "eyeball"];
/// With one of these, a name is that of something beside the eye.
const FACE_WORDS: [&str; 16] = [
    "lid", "lids", "lash", "lashes", "brow", "brows", "blink", "corner", "upper", "lower", "inner",
    "outer", "bag", "socket", "squint", "stalk",
];

/// The eye bones of a character, and the pieces that each takes.
#[derive(Default)]
pub struct Eyes {
    /// These include the end bones that hang from the eyes.
    pub joints: Vec<JointSlot>,
    /// The eye bone for each piece of the welded surface that is part of an eyeball.
    owners: FxHashMap<usize, JointSlot>,
}

/// A piece that lies round a joint, at much the same distance everywhere.
struct Shell {
    piece: usize,
    radius: f32,
    /// The joint is in its middle, and not behind it as it is behind a flat iris.
    is_ball: bool,
}

/// A piece of the welded surface that is small enough to be an eyeball.
struct SmallPiece {
    index: usize,
    bounds: Bounds,
    vertices: Vec<VertexId>,
}

impl Eyes {
    /// An eye is a bone that is named as one, or one of two last bones that each lie in the middle
    /// of a small ball.
    pub fn among(character: &PosedCharacter, joints: &[JointSlot]) -> Self {
        let rig = character.rig;
        let bone = |joint: JointSlot| character.bone(joint);
        let is_last = |joint: JointSlot| {
            !rig.nodes
                .children(bone(joint))
                .iter()
                .any(|&child| rig.is_bone(child))
        };
        let pieces = small_pieces(character);
        let candidates: Vec<(JointSlot, Vec<Shell>)> = joints
            .iter()
            .filter(|&&joint| is_last(joint) || is_named_eye(rig, bone(joint)))
            .map(|&joint| (joint, innermost_shells(character, &pieces, joint)))
            .collect();

        let mut eyes = Self::default();
        for (joint, shells) in &candidates {
            let parent = rig.parent_bone(bone(*joint));
            let is_other_eye = |(other, other_shells): &(JointSlot, Vec<Shell>)| {
                let apart = character.origin(*joint).distance(character.origin(*other));
                let is_beside = |radius: f32| (radius..WIDEST_SET * radius).contains(&apart);
                rig.parent_bone(bone(*other)) == parent
                    && ball_radius(other_shells).is_some_and(is_beside)
            };
            let is_one_of_a_pair =
                ball_radius(shells).is_some() && candidates.iter().any(is_other_eye);
            if !(is_named_eye(rig, bone(*joint)) || is_one_of_a_pair) {
                continue;
            }
            eyes.joints.push(*joint);
            // An end bone has its eye's name, and no eyeball of its own.
            if !parent.is_some_and(|parent| is_named_eye(rig, parent))
                || ball_radius(shells).is_some()
            {
                eyes.owners
                    .extend(shells.iter().map(|shell| (shell.piece, *joint)));
            }
        }
        eyes
    }

    /// The eye bone, if the vertex is on an eyeball.
    pub fn owner_of(&self, rig: &Rig, vertex: VertexId) -> Option<JointSlot> {
        if self.owners.is_empty() {
            return None;
        }
        self.owners.get(&rig.weld().piece(vertex)?).copied()
    }
}

fn ball_radius(shells: &[Shell]) -> Option<f32> {
    let ball = shells.iter().find(|shell| shell.is_ball)?;
    Some(ball.radius)
}

fn is_named_eye(rig: &Rig, bone: NodeId) -> bool {
    let name = &rig.nodes[bone].name;
    let words = words_of(name);
    let has_any = |listed: &[&str]| words.iter().any(|word| listed.contains(&word.as_str()));
    let mut roles = rig.humanoid.iter().flat_map(|humanoid| &humanoid.bones);
    has_any(&EYE_WORDS) && !has_any(&FACE_WORDS)
        || ["左目", "右目"].contains(&name.as_str())
        || roles.any(|role| role.node == Some(bone) && role.role.ends_with("Eye"))
}

/// The pieces of the character that are small enough to be an eyeball.
fn small_pieces(character: &PosedCharacter) -> Vec<SmallPiece> {
    let weld = character.rig.weld();
    let vertices = || {
        let all = character
            .parts
            .iter()
            .flat_map(|&part| character.rig.vertices_of(part));
        all.filter_map(|vertex| Some((weld.piece(vertex)?, vertex)))
    };
    let blank = |index| SmallPiece {
        index,
        bounds: Bounds::EMPTY,
        vertices: Vec::new(),
    };
    let mut pieces: Vec<SmallPiece> = (0..weld.pieces().count).map(blank).collect();
    for (piece, vertex) in vertices() {
        pieces[piece].bounds = pieces[piece]
            .bounds
            .union(Bounds::of([character.posed.at(vertex)]));
    }
    let widest = 2.0 * LARGEST_RADIUS * character.size();
    for (piece, vertex) in vertices() {
        if (pieces[piece].bounds.max - pieces[piece].bounds.min).max_element() <= widest {
            pieces[piece].vertices.push(vertex);
        }
    }
    pieces.retain(|piece| piece.vertices.len() >= 3);
    pieces
}

/// The shell that lies closest round a joint, and those that lie on that one.
fn innermost_shells(
    character: &PosedCharacter,
    pieces: &[SmallPiece],
    joint: JointSlot,
) -> Vec<Shell> {
    let origin = character.origin(joint);
    let largest = LARGEST_RADIUS * character.size();
    let mut shells = Vec::new();
    let is_near = |piece: &&SmallPiece| piece.bounds.centre().distance(origin) < largest;
    for piece in pieces.iter().filter(is_near) {
        let distances = piece
            .vertices
            .iter()
            .map(|&vertex| character.posed.at(vertex).distance(origin));
        let radius = distances.clone().fold(0.0, f32::max);
        if radius <= largest && distances.fold(f32::MAX, f32::min) >= ROUNDNESS * radius {
            let is_ball = piece.bounds.centre().distance(origin) < CENTRED * radius;
            shells.push(Shell {
                piece: piece.index,
                radius,
                is_ball,
            });
        }
    }
    // A tear duct may lie nearer than the front of the eyeball, so a ball goes before any other
    // shell.
    let has_ball = shells.iter().any(|shell| shell.is_ball);
    let innermost = shells
        .iter()
        .filter(|shell| shell.is_ball == has_ball)
        .map(|shell| shell.radius)
        .fold(f32::MAX, f32::min);
    shells.retain(|shell| {
        let allowance = if shell.is_ball == has_ball {
            OUTER_LAYER
        } else {
            1.0
        };
        shell.radius <= innermost * allowance
    });
    shells
}
