//! A fault as data: its code, its place, its damage and its repair.

use super::{BindCause, CheckContext, Site};
use crate::animation::{PoseSource, PoseSpec};
use crate::geometry::Bounds;
use crate::model::{ClipId, Feature, NodeId, Rig, Scene, SkinId, VertexId, sorted_set};
use crate::ops::{AnyEdit, Context, Edit, EditError, Edited};
use crate::symptoms::{Suspect, Symptom};
use crate::text::length_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Who asks for a repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Plain `fix` makes it.
    Safe,
    /// `fix --all` and Fix All make it.
    All,
    /// `fix --engine` makes it.
    Engine,
    /// It is made only when it is asked for by name.
    Offered,
}

/// The picture that shows a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Territory,
    Blend,
    Distribution,
    Strain,
    EngineError,
    BothMethods,
    Skeletons,
    Boxes,
    /// Each mesh has a colour of its own.
    Layers,
    Normals,
    /// How far the morph of its moment moves each vertex.
    Morph,
    /// The view stays as it is, and the bone's curves are shown.
    Motion,
}

/// One kind of fault, with the way to find it and to repair it.
pub struct Check {
    pub code: &'static str,
    pub title: &'static str,
    pub severity: Severity,
    /// A finding starts with these two, and replaces them where they are not true of it.
    pub why: &'static str,
    pub cure: &'static str,
    pub view: View,
    pub(super) find: fn(&CheckContext) -> Vec<Finding>,
    pub repair: Option<Repair>,
}

/// Mends findings of its own check, all at once, and touches no vertex that they do not name.
type Mend = fn(&Scene, &Context, &[&Finding]) -> Result<Edited, EditError>;

pub struct Repair {
    pub tier: Tier,
    /// The label of the button that makes it.
    pub verb: &'static str,
    /// It guesses what was meant, so its result deserves a look.
    pub is_judgement: bool,
    /// It takes too long to be tried for every finding, and is judged when it is asked for.
    pub(super) is_slow: bool,
    pub(super) run: Mend,
}

impl Repair {
    /// A repair for which the data allows only one result.
    pub(super) const fn exact(tier: Tier, verb: &'static str, run: Mend) -> Option<Self> {
        Some(Self {
            tier,
            verb,
            is_judgement: false,
            is_slow: false,
            run,
        })
    }

    /// A repair that guesses what was meant.
    pub(super) const fn judged(tier: Tier, verb: &'static str, run: Mend) -> Option<Self> {
        Some(Self {
            tier,
            verb,
            is_judgement: true,
            is_slow: false,
            run,
        })
    }

    /// A repair that is fitted to every key of every clip.
    pub(super) const fn fitted(verb: &'static str, run: Mend) -> Option<Self> {
        Some(Self {
            tier: Tier::Offered,
            verb,
            is_judgement: true,
            is_slow: true,
            run,
        })
    }
}

#[derive(Clone)]
pub struct Finding {
    pub check: &'static Check,
    pub severity: Severity,
    /// What is wrong, and where.
    pub message: String,
    pub why: String,
    pub cure: String,
    /// The Khronos validator rejects it, so it is an error even where it moves nothing.
    pub breaks_rule: bool,
    /// It is `None` if its check's repair cannot mend this one.
    pub tier: Option<Tier>,
    /// The label of its button, where that is not the one of its check.
    pub verb: Option<String>,
    pub site: Option<Site>,
    pub joints: Vec<NodeId>,
    pub skin: Option<SkinId>,
    pub clip: Option<ClipId>,
    pub node: Option<NodeId>,
    pub cause: Option<BindCause>,
    /// The number of influences that the engine reads.
    pub limit: Option<usize>,
    pub bounds: Option<Bounds>,
    /// How many metres a vertex lies from where the repair would put it, at `worst`.
    pub damage: Option<f32>,
    pub worst: Option<PoseSpec>,
    /// The engine does not draw some of its vertices at all.
    pub vanishes: bool,
    /// It is false where the fault is not that of a vertex being in the wrong place, so that it has
    /// no damage.
    pub misplaces: bool,
    /// It is only a note if its damage is under this share of the size.
    pub visible_from: Option<f32>,
    /// Its repair, where that is an edit of the whole rig, which the window previews.
    pub edit: Option<AnyEdit>,
    /// What its repair stores plainly.
    pub features: Vec<Feature>,
    /// The required extensions that its repair makes optional.
    pub extensions: Vec<String>,
    /// The scene with every finding of its check repaired, where its damage was measured against
    /// that.
    pub repaired: Option<Scene>,
    /// For a distortion, what was seen and where it seems to come from.
    pub symptom: Option<(Symptom, Suspect)>,
}

impl Check {
    /// Whether its findings are weights that can leave an engine nothing to divide by.
    pub(super) fn is_about_weights(&self) -> bool {
        matches!(
            self.code,
            "unweighted" | "weight-invalid" | "influence-limit"
        )
    }

    /// Whether its repair bends skin that did not bend at all, and so had no stretch to compare
    /// with.
    pub(super) fn frees_rigid_skin(&self) -> bool {
        matches!(self.code, "unbound-mesh" | "single-bone" | "seam-split")
    }

    pub(super) fn run(&self, context: &CheckContext) -> Vec<Finding> {
        let mut findings = (self.find)(context);
        // A repair would work from part of a vertex's weights, and leave the rest in the file on
        // top of it.
        let is_partial = |site: &Site| context.rig.surfaces[site.surface].has_unread_sets;
        for finding in &mut findings {
            if finding.site.as_ref().is_some_and(is_partial) {
                finding.tier = None;
            }
        }
        findings
    }

    pub(super) fn finding(&'static self, message: String) -> Finding {
        Finding {
            check: self,
            severity: self.severity,
            message,
            why: self.why.to_owned(),
            cure: self.cure.to_owned(),
            breaks_rule: self.severity == Severity::Error,
            tier: self.repair.as_ref().map(|repair| repair.tier),
            verb: None,
            site: None,
            joints: Vec::new(),
            skin: None,
            clip: None,
            node: None,
            cause: None,
            limit: None,
            bounds: None,
            damage: None,
            worst: None,
            vanishes: false,
            misplaces: true,
            visible_from: None,
            edit: None,
            features: Vec::new(),
            extensions: Vec::new(),
            repaired: None,
            symptom: None,
        }
    }
}

impl Finding {
    /// Gives the finding this repair, unless something stands in its way. The cure then says what.
    pub(super) fn mended_by(
        self,
        edit: impl Into<AnyEdit>,
        obstacle: Option<impl std::fmt::Display>,
    ) -> Self {
        match obstacle {
            None => Self {
                edit: Some(edit.into()),
                ..self
            },
            Some(obstacle) => Self {
                tier: None,
                cure: format!("Rigscope {obstacle}."),
                ..self
            },
        }
    }

    /// The damage, rounded to a hundredth of a millimetre so that rounding noise does not outrank a
    /// fault that has no distance.
    pub fn damage_mm(&self) -> Option<f64> {
        self.damage
            .map(|metres| (f64::from(metres) * 1e5).round() / 100.0)
    }

    pub fn moves_nothing(&self) -> bool {
        !self.vanishes && self.damage_mm() == Some(0.0)
    }

    pub fn is_judgement(&self) -> bool {
        let is_guess = self
            .check
            .repair
            .as_ref()
            .is_some_and(|repair| repair.is_judgement);
        is_guess && self.cause != Some(BindCause::Malformed)
    }

    /// The message with the damage and its moment.
    pub fn sentence(&self, rig: &Rig) -> String {
        if self.vanishes {
            return format!(
                "{}, and the engine does not draw their triangles.",
                self.message
            );
        }
        if self.moves_nothing() {
            return format!("{}, with no visible effect.", self.message);
        }
        match (self.damage, &self.worst) {
            (Some(metres), Some(worst)) => {
                let sense = if self.check.view == View::Layers {
                    "deep"
                } else {
                    "off"
                };
                format!(
                    "{}, {} {sense} {}.",
                    self.message,
                    length_text(metres),
                    worst.describe(rig)
                )
            }
            (None, Some(worst)) => format!("{}, worst {}.", self.message, worst.describe(rig)),
            (_, None) => format!("{}.", self.message),
        }
    }

    pub fn vertices(&self) -> impl Iterator<Item = VertexId> {
        self.site.iter().flat_map(Site::vertices)
    }
}

/// The vertices of all the findings, sorted and each once.
pub fn vertices_of(findings: &[&Finding]) -> Vec<VertexId> {
    sorted_set(
        findings
            .iter()
            .flat_map(|finding| finding.vertices())
            .collect(),
    )
}

impl CheckContext<'_> {
    /// A finding on the clip at this place, with its damage at one time and its repair.
    pub fn about_clip(
        &self,
        finding: Finding,
        clip: usize,
        time_secs: f32,
        damage: f32,
        cure: impl Edit,
    ) -> Finding {
        let id = self.rig.clips[clip].id;
        let worst = Some(PoseSource::Clip { clip, time_secs }.into());
        Finding {
            clip: Some(id),
            worst,
            damage: Some(damage),
            edit: Some(AnyEdit::from(cure).of_clips([id])),
            ..finding
        }
    }
}
