//! One thing that a person would see go wrong, with its place and its moment.

use crate::animation::PoseSpec;
use crate::model::{ClipId, NodeId, Rig, VertexId};
use crate::text::length_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SymptomKind {
    /// The whole character grows to many times its size.
    Explodes,
    /// One connected piece grows by more than the size of the whole character.
    ShootsOut,
    /// One edge triples, and grows by much of the character's size.
    Tears,
    /// The skins of two bones, which met when they were bound, stay far apart.
    ComesApart,
    /// Many edges double or halve.
    Crumples,
    /// A joint stays turned farther than a body turns.
    Wrung,
}

impl SymptomKind {
    /// The worst kind comes first.
    pub const ALL: [Self; 6] = [
        Self::Explodes,
        Self::ShootsOut,
        Self::Tears,
        Self::ComesApart,
        Self::Crumples,
        Self::Wrung,
    ];

    /// The amount above which a person sees it at once.
    fn threshold(self) -> f32 {
        match self {
            Self::Explodes => 4.0,
            Self::ShootsOut => 1.0,
            Self::Tears => 0.12,
            Self::ComesApart => 0.08,
            Self::Crumples => 0.08,
            Self::Wrung => 1.0,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Symptom {
    pub kind: SymptomKind,
    /// By kind: the character's size over its size at rest, the growth or the gap over that size,
    /// the share of all the edges' length that doubles or halves, or the turn over the furthest
    /// that such a joint has.
    pub amount: f32,
    /// How far the skin is from where it would be without the symptom, roughly.
    pub metres: f32,
    pub moment: PoseSpec,
    /// The ends of the edge that grows most at that moment, or a vertex on each side of the joint.
    pub edge: [VertexId; 2],
    /// The one or two bones that pull those ends apart.
    pub bones: Vec<NodeId>,
}

impl Symptom {
    /// The amount, in units of what a person sees at once.
    pub fn severity(&self) -> f32 {
        self.amount / self.kind.threshold()
    }

    pub fn is_visible(&self) -> bool {
        self.severity() > 1.0
    }

    /// Whether it shows in a pose that Rigscope made up, and which may never be played.
    pub fn is_in_generated_pose(&self) -> bool {
        self.moment.motion.is_some()
    }

    /// `None` where it shows at rest or in a generated pose.
    pub fn clip(&self, rig: &Rig) -> Option<ClipId> {
        self.moment.played_clip().map(|clip| rig.clips[clip].id)
    }

    /// What happens, without its moment or a full stop.
    pub fn description(&self, rig: &Rig) -> String {
        let place = match self.bones[..] {
            [one, other] => format!(
                " between {} and {}",
                rig.nodes.label(one),
                rig.nodes.label(other)
            ),
            [only] => format!(" on {}", rig.nodes.label(only)),
            _ => String::new(),
        };
        match self.kind {
            SymptomKind::Explodes => {
                format!("The character grows to {:.0} times its size", self.amount)
            }
            SymptomKind::ShootsOut => {
                format!("The skin{place} shoots out by {}", length_text(self.metres))
            }
            SymptomKind::Tears => {
                format!("The skin{place} stretches by {}", length_text(self.metres))
            }
            SymptomKind::ComesApart => {
                format!(
                    "The body comes apart{place} by {}",
                    length_text(self.metres)
                )
            }
            SymptomKind::Wrung => {
                format!("The joint{place} stays turned farther than a body turns")
            }
            SymptomKind::Crumples => format!(
                "The skin crumples: {:.0}% of it doubles or halves in length, most of all{place}",
                self.amount * 100.0
            ),
        }
    }

    pub fn sentence(&self, rig: &Rig) -> String {
        format!("{}, {}.", self.description(rig), self.moment.describe(rig))
    }
}
