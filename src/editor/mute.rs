//! The findings that the user does not want to see or have repaired.

use std::collections::BTreeSet;

use crate::checks::Finding;
use crate::model::{ClipId, NodeId, SkinId, SurfaceId};

/// Names findings in a way that outlasts a new diagnosis.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mute {
    code: &'static str,
    /// Without a place, it stands for every finding of the code.
    place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    joints: Vec<NodeId>,
    surface: Option<SurfaceId>,
    skin: Option<SkinId>,
    clip: Option<ClipId>,
    node: Option<NodeId>,
}

impl Mute {
    pub fn one(finding: &Finding) -> Self {
        let Finding {
            joints,
            site,
            skin,
            clip,
            node,
            ..
        } = finding;
        let place = Place {
            joints: joints.clone(),
            surface: site.as_ref().map(|site| site.surface),
            skin: *skin,
            clip: *clip,
            node: *node,
        };
        Self {
            code: finding.check.code,
            place: Some(place),
        }
    }

    pub fn all_like(finding: &Finding) -> Self {
        Self {
            code: finding.check.code,
            place: None,
        }
    }

    pub fn covers(muted: &BTreeSet<Self>, finding: &Finding) -> bool {
        !muted.is_empty()
            && (muted.contains(&Self::all_like(finding)) || muted.contains(&Self::one(finding)))
    }
}
