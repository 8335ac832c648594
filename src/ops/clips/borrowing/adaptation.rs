//! How the clips of one file are adapted to the character: copied, carried over or retargeted.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};

use super::contact::Contact;
use super::figure::Figure;
use super::fit::measure_fit;
use super::lender::Lender;
use super::pair_map::PairMap;
use super::pairs::Pairing;
use super::reference::Reference;
use super::retarget::Retargeting;
use super::same_build::{SameBuild, has_same_build};
use super::same_rig::{copied_channels, morph_channels, same_nodes};
use crate::animation::{Pose, PoseSource};
use crate::model::{Channel, Clip, NodeId, Rig};
use crate::ops::clips::ClipError;
use crate::ops::clips::playthrough::Playthrough;
use crate::ops::clips::span::set_channels_within;
use crate::symptoms::{Fit, Footing, Verdict};
use crate::text::counted;

enum Method {
    /// For each node of the source, the character's.
    Copy(BTreeMap<NodeId, NodeId>),
    SameBuild,
    Retarget,
}

pub(super) struct Adaptation<'r> {
    lender: &'r Lender,
    target: &'r Figure,
    pairing: Pairing,
    reference: Reference,
    method: Method,
    contact: Option<Contact<'r>>,
}

impl<'r> Adaptation<'r> {
    /// The pairs and the reference pose are those that the user gave. `footing` is the character's.
    pub fn new(
        (given, reference): (&PairMap, Option<&Rig>),
        lender: &'r Lender,
        target: &'r Figure,
        footing: Option<&'r Footing>,
    ) -> Self {
        let source = &*lender.figure;
        let pairing = lender.pairing(target.rig(), given);
        let pairs = &pairing.pairs;
        let reference = Reference::of(source, target, pairs, reference);
        let method = if let Some(same) = same_nodes(source.rig(), target.rig(), pairs) {
            Method::Copy(same)
        } else if has_same_build(source, target, pairs) {
            Method::SameBuild
        } else {
            Method::Retarget
        };
        let contact = footing
            .and_then(|footing| Contact::new(source, &reference.pose, target, footing, pairs));
        Self {
            lender,
            target,
            pairing,
            reference,
            method,
            contact,
        }
    }

    fn source(&self) -> &Figure {
        &self.lender.figure
    }

    fn retargeting(&self) -> Retargeting<'_> {
        Retargeting::new(
            self.source(),
            &self.reference.pose,
            self.target,
            &self.pairing,
        )
    }

    /// The character's channels for the source's clip at this place. There are none if the clip
    /// drives nothing of the character's.
    pub fn channels(&self, clip: usize) -> Vec<Channel> {
        let source = self.source();
        let played = &source.rig().clips[clip];
        let mut channels = match &self.method {
            Method::Copy(same) => copied_channels(played, same),
            _ if !self.is_driven_by(played) => Vec::new(),
            Method::SameBuild => {
                let same = SameBuild::new(
                    source,
                    &self.reference.pose,
                    self.target,
                    &self.pairing.pairs,
                );
                self.as_long_as(played, same.channels(clip))
            }
            Method::Retarget => self.as_long_as(played, self.retargeted(clip)),
        };
        channels.extend(morph_channels(source.rig(), self.target.rig(), played));
        channels
    }

    fn is_driven_by(&self, played: &Clip) -> bool {
        let nodes = &self.source().rig().nodes;
        let drives = |channel: &Channel| {
            let mut drivers = self.pairing.pairs.values();
            channel.property.is_transform()
                && drivers.any(|&driver| nodes.lineage(driver).any(|node| node == channel.node))
        };
        played.channels.iter().any(drives)
    }

    fn as_long_as(&self, played: &Clip, channels: Vec<Channel>) -> Vec<Channel> {
        let mut clip = played.clone();
        set_channels_within(&mut clip, channels, &self.target.rig().nodes);
        clip.channels
    }

    fn retargeted(&self, clip: usize) -> Vec<Channel> {
        let retargeting = self.retargeting();
        let mut theirs = Playthrough::of(self.source().rig(), clip);
        let their_poses = std::mem::take(&mut theirs.poses);
        let mut ours = theirs.with_poses(retargeting.poses(&their_poses));
        if let Some(contact) = &self.contact {
            contact.keep(
                &mut ours,
                &their_poses,
                &retargeting.carriers,
                retargeting.ratio,
            );
        }
        let blank = Clip::new(0, String::new(), Vec::new());
        ours.keyed(
            self.target.rig(),
            &blank,
            &retargeting.keyed_nodes(),
            self.target.size,
        )
        .channels
    }

    /// `source` is the place of the lender and of its clip, and `clip` that of the result in `rig`.
    pub fn verdict(
        &self,
        source: (usize, usize),
        rig: &Rig,
        clip: usize,
        strain: Option<String>,
    ) -> Verdict {
        let pairs = &self.pairing.pairs;
        let measure = |contact| {
            measure_fit(
                (self.source(), source.1),
                (self.target, rig, clip),
                contact,
                pairs,
            )
        };
        let unpaired = self.unpaired_bones().into_iter();
        let is_retargeted = matches!(self.method, Method::Retarget);
        let mut verdict = Verdict {
            clip: rig.clips[clip].id,
            source,
            world_from_source: self.world_from_source(source.1),
            good: false,
            paired: rig.bones().filter(|bone| pairs.contains_key(bone)).count(),
            unpaired: unpaired
                .map(|bone| rig.nodes.label(bone).to_owned())
                .collect(),
            // A skeleton's soles are a guess, which says nothing against the same character's own.
            fit: self
                .contact
                .as_ref()
                .filter(|_| is_retargeted || !self.source().rig().parts.is_empty())
                .and_then(measure),
            strain,
        };
        let mut limbs = self
            .target
            .anatomy
            .iter()
            .flat_map(|anatomy| &anatomy.limbs);
        verdict.good = verdict.strain.is_none()
            && verdict.fit.as_ref().is_none_or(Fit::is_good)
            && limbs.all(|limb| pairs.contains_key(&limb.upper));
        verdict
    }

    /// The bones of the body, or of the rig if it has none, that nothing drives.
    fn unpaired_bones(&self) -> Vec<NodeId> {
        let mut bones = match &self.target.anatomy {
            Some(anatomy) => anatomy.bones.clone(),
            None => self.target.rig().bones().collect(),
        };
        bones.retain(|bone| !self.pairing.pairs.contains_key(bone));
        bones
    }

    fn world_from_source(&self, clip: usize) -> Mat4 {
        let rig = self.source().rig();
        let first = Pose::new(
            rig,
            PoseSource::Clip {
                clip,
                time_secs: rig.clips[clip].start_secs,
            },
        );
        let placed = self
            .retargeting()
            .world_from_source(&[first.world_from_node]);
        // Both stand on one floor.
        let sunk = self.contact.as_ref().map_or(0.0, |contact| {
            contact.own.floor - placed.transform_point3(Vec3::Y * contact.other.floor).y
        });
        Mat4::from_translation(Vec3::Y * sunk) * placed
    }

    /// Ends a sentence on the clips that were added.
    pub fn method(&self) -> String {
        match self.method {
            Method::Copy(_) => "with their keys as they are".to_owned(),
            _ => format!("retargeted from {}", self.reference.origin),
        }
    }

    pub fn pairs_sentence(&self) -> String {
        let rig = self.target.rig();
        let pairs = &self.pairing.pairs;
        let unpaired = self.unpaired_bones();
        let paired = rig.bones().filter(|bone| pairs.contains_key(bone)).count();
        let paired = counted(paired, "bone is", "bones are");
        match unpaired[..] {
            _ if rig.bones().all(|bone| pairs.contains_key(&bone)) => {
                "Every bone is paired.".to_owned()
            }
            [] => format!("{paired} paired, which is the whole body."),
            _ => format!(
                "{paired} paired. These only follow their parents: {}.",
                rig.listed(&unpaired)
            ),
        }
    }

    /// Why none of its clips gives the character a key.
    pub fn refusal(&self) -> ClipError {
        let file = self.lender.name.clone();
        let legs = |figure: &Figure| figure.anatomy.as_ref().map(|anatomy| anatomy.legs().len());
        match (legs(self.source()), legs(self.target)) {
            (Some(theirs), Some(ours)) if theirs != ours => {
                ClipError::OtherKind { file, theirs, ours }
            }
            _ => ClipError::NoBoneInCommon(file),
        }
    }
}
