//! A fault as data: its code, its place, its damage and its repair.

use super::Study;
use crate::edit::Rules;
use crate::pose::PoseSpec;
use crate::scene::{Bounds, NodeId, Progress, Rig, Scene, VertexId, length_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["info", "warning", "error"][self as usize]
    }
}

/// How much judgement a repair takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// None: plain `fix` makes it.
    Safe,
    /// `fix --all` and Fix All make it.
    All,
    /// Made only when it is asked for by name.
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
}

pub struct Check {
    pub code: &'static str,
    pub title: &'static str,
    pub severity: Severity,
    pub why: &'static str,
    pub cure: &'static str,
    pub view: View,
    pub(super) find: fn(&Study) -> Vec<Finding>,
    pub repair: Option<Repair>,
}

pub struct Repair {
    pub tier: Tier,
    /// For a button.
    pub verb: &'static str,
    /// Mends findings of its own check, all at once, and touches no vertex that they do not name.
    pub(super) run: fn(&Scene, &Rules, &[&Finding], &Progress) -> Scene,
}

/// Vertices of one surface.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub surface: usize,
    /// `None` where no node skins the surface.
    pub part: Option<usize>,
    /// Sorted, and never empty.
    pub indices: Vec<u32>,
}

impl Site {
    pub fn vertices(&self) -> impl Iterator<Item = VertexId> {
        self.part
            .into_iter()
            .flat_map(|part| self.indices.iter().map(move |&index| VertexId::new(part, index as usize)))
    }

    pub fn contains(&self, rig: &Rig, vertex: VertexId) -> bool {
        rig.parts[vertex.part()].surface == self.surface
            && self.indices.binary_search(&(vertex.index() as u32)).is_ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BindCause {
    Transposed,
    NotInverted,
    Permuted,
    UnitScale,
    Singular,
    Malformed,
}

#[derive(Clone)]
pub struct Finding {
    pub check: &'static Check,
    pub severity: Severity,
    /// What is wrong, and where.
    pub message: String,
    /// `None` if its check's repair cannot mend this one.
    pub tier: Option<Tier>,
    pub site: Option<Site>,
    pub joints: Vec<NodeId>,
    pub skin: Option<usize>,
    /// The file's index.
    pub clip: Option<usize>,
    pub node: Option<NodeId>,
    pub cause: Option<BindCause>,
    /// The number of influences that the engine reads.
    pub limit: Option<usize>,
    pub bounds: Option<Bounds>,
    /// In metres: how far a vertex lies from where the repair would put it, at `worst`.
    pub damage: Option<f32>,
    pub worst: Option<PoseSpec>,
}

impl Check {
    pub(super) fn run(&self, study: &Study) -> Vec<Finding> {
        let mut findings = (self.find)(study);
        // A repair would work from part of a vertex's weights, and leave the rest in the file on top of it.
        let is_partial = |site: &Site| study.rig.surfaces[site.surface].has_unread_sets;
        findings
            .iter_mut()
            .filter(|each| each.site.as_ref().is_some_and(is_partial))
            .for_each(|each| each.tier = None);
        findings
    }

    pub(super) fn finding(&'static self, message: String) -> Finding {
        Finding {
            check: self,
            severity: self.severity,
            message,
            tier: self.repair.as_ref().map(|repair| repair.tier),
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
        }
    }
}

impl Finding {
    /// To a hundredth, so that rounding noise does not outrank a fault that has no distance.
    pub fn damage_mm(&self) -> Option<f64> {
        self.damage.map(|metres| (f64::from(metres) * 1e5).round() / 100.0)
    }

    /// The message with the damage and its moment.
    pub fn sentence(&self, rig: &Rig) -> String {
        match (self.damage.zip(self.damage_mm()), &self.worst) {
            (Some((_, 0.0)), _) => format!("{}, with no visible effect.", self.message),
            (Some((metres, _)), Some(worst)) => {
                format!("{}, {} off {}.", self.message, length_text(metres), worst.describe(rig))
            }
            (None, Some(worst)) => format!("{}, worst {}.", self.message, worst.describe(rig)),
            (_, None) => format!("{}.", self.message),
        }
    }

    pub fn vertices(&self) -> impl Iterator<Item = VertexId> {
        self.site.iter().flat_map(Site::vertices)
    }
}

/// Sorted, each once.
pub fn vertices_of(findings: &[&Finding]) -> Vec<VertexId> {
    crate::scene::sorted_set(findings.iter().flat_map(|finding| finding.vertices()).collect())
}
