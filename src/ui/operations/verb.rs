//! The operations by name, and what each one does.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Verb {
    #[default]
    Normalize,
    Prune,
    Limit,
    Smooth,
    Hammer,
    Mirror,
    Move,
    Rigid,
    Unify,
    Paste,
    Transfer,
}

impl Verb {
    pub const ALL: [Self; 11] = [
        Self::Normalize,
        Self::Prune,
        Self::Limit,
        Self::Smooth,
        Self::Hammer,
        Self::Mirror,
        Self::Move,
        Self::Rigid,
        Self::Unify,
        Self::Paste,
        Self::Transfer,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Normalize => "Normalize",
            Self::Prune => "Prune",
            Self::Limit => "Limit",
            Self::Smooth => "Smooth",
            Self::Hammer => "Hammer",
            Self::Mirror => "Mirror",
            Self::Move => "Move weight",
            Self::Rigid => "Make rigid",
            Self::Unify => "Unify seams",
            Self::Paste => "Paste",
            Self::Transfer => "Transfer",
        }
    }

    /// Short enough to stand beside the name.
    pub const fn summary(self) -> &'static str {
        match self {
            Self::Normalize => "Make each vertex's weights total 1.",
            Self::Prune => "Remove weights that are too small to matter.",
            Self::Limit => "Cut the number of bones on each vertex.",
            Self::Smooth => "Blend each vertex with its neighbours.",
            Self::Hammer => "Replace weights with those around them.",
            Self::Mirror => "Copy one side's weights to the other.",
            Self::Move => "Hand one bone's weight to another.",
            Self::Rigid => "Put vertices wholly on one bone.",
            Self::Unify => "Close seams that tear when posed.",
            Self::Paste => "Give vertices the weights of another vertex.",
            Self::Transfer => "Copy weights from another file or mesh.",
        }
    }

    pub const fn tip(self) -> &'static str {
        match self {
            Self::Normalize => {
                "Scale the weights to total 1. A vertex with no weight takes that of the \
                 surface around it or, on a detached piece, of the nearest surface or bone"
            }
            Self::Prune => "Remove the weights below a threshold",
            Self::Limit => "Leave at most a given number of bones on each vertex",
            Self::Smooth => "Blend each vertex's weights with those of its neighbours",
            Self::Hammer => "Give the selection the weights that its neighbours suggest",
            Self::Mirror => "Copy the weights across the middle, onto the opposite bones",
            Self::Move => "Hand the selected bone's weight to another bone",
            Self::Rigid => {
                "Put the selection wholly on the selected bone or, without one, on the bone \
                 that is strongest there"
            }
            Self::Unify => "Give all copies of a vertex at a seam the same weights",
            Self::Paste => "Give the selection the copied weights",
            Self::Transfer => {
                "Copy weights from the nearest surface of another file or mesh, and fill in \
                 smoothly where it does not fit. Bones are matched by name"
            }
        }
    }
}
