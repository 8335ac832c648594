//! The list of edits that need nothing but their parameters.
//!
//! An edit in this list gets its menu item, its form and its flags, and joins the property tests.
//! The other edits need a second file, an engine or a tool of their own: binding, borrowing clips,
//! transferring weights, and the edits of single weights and keys.

use super::clips::edits as clips;
use super::contract::{AnyEdit, Declaration, Edit, Subject};
use super::morphs::edits as morphs;
use super::move_joint::MoveJoint;
use super::shading;
use super::skeleton::edits as skeleton;
use super::weights::edits as weights;

/// A command makes its edits in this order, and a section of a menu lists them in it.
pub static EDITS: &[Listed] = &[
    listed::<weights::Normalize>(),
    listed::<weights::MoveWeight>(),
    listed::<weights::Smooth>(),
    listed::<weights::Hammer>(),
    listed::<weights::MakeRigid>(),
    listed::<weights::Paste>(),
    listed::<weights::Prune>(),
    listed::<weights::Limit>(),
    listed::<weights::UnifySeams>(),
    listed::<weights::Mirror>(),
    listed::<skeleton::TurnRightSideOut>(),
    listed::<skeleton::MergeDuplicates>(),
    listed::<skeleton::ApplyScale>(),
    listed::<MoveJoint>(),
    listed::<skeleton::AddBone>(),
    listed::<skeleton::AddRoot>(),
    listed::<skeleton::Reparent>(),
    listed::<skeleton::JoinChain>(),
    listed::<skeleton::MapHumanoid>(),
    listed::<skeleton::SetRestPose>(),
    listed::<skeleton::RemoveBones>(),
    listed::<skeleton::DropUnused>(),
    listed::<skeleton::Reduce>(),
    listed::<skeleton::RenameBones>(),
    listed::<skeleton::RenameByRule>(),
    // Those that keep every pose come first, so that the movement of the rest can be measured.
    listed::<clips::KeepBorrowed>(),
    listed::<clips::DuplicateClip>(),
    listed::<clips::Trim>(),
    listed::<clips::StartAtZero>(),
    listed::<clips::ChangeSpeed>(),
    listed::<clips::SetRotationKey>(),
    listed::<clips::MergeClips>(),
    listed::<clips::RescaleKeys>(),
    listed::<clips::ReplaceSpikes>(),
    listed::<clips::TurnUpright>(),
    listed::<clips::SmoothJitter>(),
    listed::<clips::FollowTarget>(),
    listed::<clips::PutOnFloor>(),
    listed::<clips::PlantFeet>(),
    listed::<clips::PlayInPlace>(),
    listed::<clips::CloseLoop>(),
    listed::<clips::Simplify>(),
    listed::<clips::CompleteClips>(),
    listed::<clips::RenameClip>(),
    listed::<clips::DeleteClip>(),
    // Those that change a morph's name come last, since every flag names it as the input does.
    listed::<morphs::MaskMorph>(),
    listed::<morphs::ScaleMorph>(),
    listed::<morphs::MirrorMorph>(),
    listed::<morphs::SetDefaultWeight>(),
    listed::<morphs::TransferMorphs>(),
    listed::<shading::RecomputeNormals>(),
    listed::<shading::SmoothByAngle>(),
    listed::<shading::RecomputeTangents>(),
    listed::<morphs::AddCorrective>(),
    listed::<morphs::SplitMorph>(),
    listed::<morphs::BakeMorph>(),
    listed::<morphs::RenameMorph>(),
    listed::<morphs::DeleteMorph>(),
    listed::<morphs::CompactMorphs>(),
];

pub struct Listed {
    pub declaration: &'static Declaration,
    /// Returns the edit with its usual parameters.
    pub usual: fn() -> AnyEdit,
}

pub const fn listed<T: Edit + Default>() -> Listed {
    Listed {
        declaration: const { &T::DECLARATION },
        usual: || T::default().into(),
    }
}

pub fn edits_of(subject: Subject) -> impl Iterator<Item = &'static Listed> {
    EDITS
        .iter()
        .filter(move |listed| listed.declaration.subject == subject)
}
