//! What an edit says about itself. Menus, tooltips, previews and flags are all made from this.

use crate::model::Rig;

/// What an edit changes. It decides the edit's scope, and which command has its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The weights of the vertices in scope. The window makes it at once, and lets the user amend
    /// it.
    Weights,
    Skeleton,
    /// The clips in scope.
    Clips,
    /// Morph targets, normals and tangents.
    Shapes,
    /// Whatever its own parameters name.
    Other,
}

/// A run of items in a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    TidyWeights,
    ChangeWeights,
    Clipboard,
    ByHand,
    RestPose,
    SkeletonRepairs,
    FewerBones,
    BoneNames,
    BorrowedClips,
    ClipRepairs,
    Motion,
    ClipTiming,
    ClipList,
    ChangeMorph,
    MorphList,
    Normals,
}

#[derive(Debug)]
pub struct Declaration {
    pub subject: Subject,
    /// Its name in a menu.
    pub name: &'static str,
    /// What it does, without a full stop. It is the tooltip, and the help of its flag.
    pub sentence: &'static str,
    /// `None` for an edit that a tool or a finding starts.
    pub section: Option<Section>,
    /// Its heading in the Operations tab, which has little room.
    pub short_name: &'static str,
    /// The few words that stand beside that heading.
    pub summary: &'static str,
    pub flags: &'static [Flag],
    /// Whether its menu item is enabled for a rig.
    pub applies_to: fn(&Rig) -> bool,
    /// It would spoil a whole character, so it needs some vertices to be chosen.
    pub needs_selection: bool,
    /// The window shows its result, and waits for Apply.
    pub is_previewed: bool,
    /// Its menu item takes every clip, and not just the chosen one.
    pub takes_all_clips: bool,
    /// It only adds, removes or retimes poses, so no vertex can move.
    pub keeps_poses: bool,
    /// It is made to get a smaller file, so its report gives the sizes.
    pub saves_room: bool,
}

impl Declaration {
    pub const fn new(subject: Subject, name: &'static str, sentence: &'static str) -> Self {
        Self {
            subject,
            name,
            sentence,
            section: None,
            short_name: name,
            summary: sentence,
            flags: &[],
            applies_to: match subject {
                Subject::Skeleton => |rig| !rig.skins.is_empty(),
                Subject::Clips => |rig| !rig.clips.is_empty(),
                Subject::Shapes => |rig| rig.meshes.iter().any(|mesh| !mesh.morph_names.is_empty()),
                Subject::Weights | Subject::Other => |_| true,
            },
            needs_selection: false,
            is_previewed: !matches!(subject, Subject::Weights),
            takes_all_clips: false,
            keeps_poses: false,
            saves_room: false,
        }
    }
}

/// A flag of the command for the edit's subject.
#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub long: &'static str,
    /// The form of its value, such as `FROM=TO`. Each word is the placeholder of a parameter. It
    /// is empty for a flag without a value.
    pub pattern: &'static str,
    /// A value to show when the user's does not have that form.
    pub example: &'static str,
    pub repeat: Repeat,
    /// The flags that cannot be given with it.
    pub conflicts: &'static [&'static str],
}

/// What it means to give a flag more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Never,
    /// Each value makes an edit of its own.
    Separately,
    /// The values make up the list of one edit.
    Together,
}

impl Flag {
    pub const fn switch(long: &'static str) -> Self {
        Self::with_value(long, "", "")
    }

    pub const fn with_value(
        long: &'static str,
        pattern: &'static str,
        example: &'static str,
    ) -> Self {
        Self {
            long,
            pattern,
            example,
            repeat: Repeat::Never,
            conflicts: &[],
        }
    }

    pub const fn repeated(self, repeat: Repeat) -> Self {
        Self { repeat, ..self }
    }

    pub const fn conflicting(self, conflicts: &'static [&'static str]) -> Self {
        Self { conflicts, ..self }
    }
}
