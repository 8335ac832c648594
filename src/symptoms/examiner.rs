//! Measures one run of poses, such as the moments of a clip.

use rayon::prelude::*;

use super::edges::{Edges, Reading};
use super::extent::extent_in;
use super::links::{Link, LinkKind, Turn, links, widest_holding};
use super::symptom::{Symptom, SymptomKind};
use crate::animation::{EngineView, PoseSource, PoseSpec};
use crate::geometry::median;
use crate::model::{NodeId, Scene, VertexId, bone_weight, sorted_set};
use crate::progress::Progress;

/// No spine, neck or tail holds one joint turned by more than this.
const FURTHEST_SPINE_DEGREES: f32 = 100.0;
/// No limb holds one joint twisted about its length by more than this.
const FURTHEST_TWIST_DEGREES: f32 = 150.0;
/// A bone whose skin lies nearer to its joint than this share of the size is a finger or the like,
/// which may curl any way.
const LEAST_WRUNG_REACH: f32 = 0.02;
/// A wide, soft blend may part two bones without harm. A border has parted only if its edges grow
/// to this many times their length, and a single moment of that counts this share of a lasting one.
const PARTED_STRAIN: f32 = 3.0;
const MOMENT_SHARE: f32 = 2.0 / 3.0;

pub(super) struct Examiner<'v> {
    view: &'v EngineView,
    /// `None` on a character of rigid parts.
    edges: Option<(Edges, Reading)>,
    links: Vec<Link>,
    /// The diagonal of the box round the skin at rest.
    size: f32,
}

/// What one pose does.
struct Measured {
    moment: PoseSpec,
    of_edges: Vec<Symptom>,
    /// By link, in metres.
    gaps: Vec<f32>,
    turns: Vec<Turn>,
    /// How much larger the whole character is than at rest. It is at least 1.
    swelling: f32,
}

impl<'v> Examiner<'v> {
    /// `None` if there is nothing of any size.
    pub fn new(view: &'v EngineView) -> Option<Self> {
        let scene = &view.scene;
        let rest = view.pose(PoseSource::Rest);
        let edges = Edges::new(scene)
            .map(|edges| {
                let at_rest = edges.read(scene, &rest);
                (edges, at_rest)
            })
            .filter(|(_, at_rest)| at_rest.extent.is_normal());
        let size = extent_in(scene, &rest).diagonal();
        size.is_normal().then(|| Self {
            view,
            edges,
            links: links(scene, size),
            size,
        })
    }

    /// The worst reading of each kind. `None` if cancelled.
    pub fn read(&self, run: &[PoseSpec], progress: &Progress) -> Option<Vec<Symptom>> {
        let measure = |moment| progress.is_wanted().map(|()| self.measure(moment));
        let run: Vec<Measured> = run.par_iter().map(measure).collect::<Option<_>>()?;
        let worst_of_kind = |kind: SymptomKind| {
            run.iter()
                .flat_map(|measured| &measured.of_edges)
                .filter(|symptom| symptom.kind == kind)
                .max_by(|a, b| a.amount.total_cmp(&b.amount))
                .cloned()
        };
        let mut worst: Vec<Symptom> = SymptomKind::ALL
            .into_iter()
            .filter_map(worst_of_kind)
            .collect();
        worst.extend(self.widest_gap(&run));
        worst.extend(self.furthest_turn(&run));
        Some(worst)
    }

    fn measure(&self, moment: &PoseSpec) -> Measured {
        let pose = self.view.pose(moment.clone());
        let mut measured = Measured {
            moment: moment.clone(),
            of_edges: Vec::new(),
            gaps: self.links.iter().map(|link| link.gap(&pose)).collect(),
            turns: self.links.iter().map(|link| link.turn(&pose)).collect(),
            swelling: 1.0,
        };
        if let Some((edges, at_rest)) = &self.edges {
            let reading = edges.read(&self.view.scene, &pose);
            measured.swelling = (reading.scale / at_rest.scale)
                .min(reading.extent / at_rest.extent)
                .max(1.0);
            measured.of_edges = self.edge_symptoms(&measured, &reading, at_rest);
        }
        for (link, gap) in self.links.iter().zip(&mut measured.gaps) {
            if link.kind == LinkKind::Border
                && link.strain(&self.view.scene, &pose) < PARTED_STRAIN * measured.swelling
            {
                *gap = 0.0;
            }
        }
        measured
    }

    fn edge_symptoms(&self, measured: &Measured, now: &Reading, at_rest: &Reading) -> Vec<Symptom> {
        // On a character that swells evenly, a tear has to be larger to be seen.
        let size = self.size * measured.swelling;
        let pieces = now.piece_extents.iter().zip(&at_rest.piece_extents);
        let piece_growth = pieces
            .map(|(now, at_rest)| now - at_rest * measured.swelling)
            .fold(0.0, f32::max);
        let bones = bones_pulling(&self.view.scene, now.worst_edge);
        let symptom = |kind, amount, metres| Symptom {
            kind,
            amount,
            metres,
            moment: measured.moment.clone(),
            edge: now.worst_edge,
            bones: bones.clone(),
        };
        let growth = now.extent - at_rest.extent;
        vec![
            symptom(SymptomKind::Explodes, 1.0 + growth / self.size, growth),
            symptom(SymptomKind::ShootsOut, piece_growth / size, piece_growth),
            symptom(SymptomKind::Tears, now.tear / size, now.tear),
            symptom(SymptomKind::Crumples, now.strained_share, now.growth),
        ]
    }

    /// The gap between two rigid pieces counts by its median over the run, since a cartoon throws
    /// them apart for a few frames.
    fn widest_gap(&self, run: &[Measured]) -> Option<Symptom> {
        let is_clip = run.first()?.moment.played_clip().is_some();
        let counted_gap = |(at, link): (usize, &Link)| {
            let gaps = run.iter().map(|each| each.gaps[at] / each.swelling);
            match link.kind {
                LinkKind::Border => Some(MOMENT_SHARE * gaps.fold(0.0, f32::max)),
                LinkKind::Prop if is_clip => None,
                _ if link.has_border => None,
                _ => median(gaps.collect()),
            }
        };
        let gaps: Vec<_> = self.links.iter().enumerate().map(counted_gap).collect();
        let at = widest_holding(&self.view.scene.rig, &self.links, &gaps)?;
        let worst = run
            .iter()
            .max_by(|a, b| a.gaps[at].total_cmp(&b.gaps[at]))?;
        Some(Symptom {
            kind: SymptomKind::ComesApart,
            amount: gaps[at]? / self.size,
            metres: worst.gaps[at],
            moment: worst.moment.clone(),
            edge: self.links[at].vertices(),
            bones: self.links[at].bones().to_vec(),
        })
    }

    /// A turn counts by its least over the run, since a wheel or a trick comes round again.
    fn furthest_turn(&self, run: &[Measured]) -> Option<Symptom> {
        let symptom = |(at, link): (usize, &Link)| {
            let excess = |measured: &Measured| match link.kind {
                _ if link.reach < LEAST_WRUNG_REACH * self.size => 0.0,
                LinkKind::SpineJoint => measured.turns[at].degrees / FURTHEST_SPINE_DEGREES,
                LinkKind::LimbJoint => measured.turns[at].twist_degrees / FURTHEST_TWIST_DEGREES,
                LinkKind::Border | LinkKind::Prop => 0.0,
            };
            let least = run.iter().min_by(|a, b| excess(a).total_cmp(&excess(b)))?;
            Some((excess(least), at, least))
        };
        let all = self.links.iter().enumerate().filter_map(symptom);
        let (amount, at, least) = all.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let link = &self.links[at];
        Some(Symptom {
            kind: SymptomKind::Wrung,
            amount,
            metres: link.reach * least.turns[at].degrees.to_radians(),
            moment: least.moment.clone(),
            edge: link.vertices(),
            bones: link.bones().to_vec(),
        })
    }
}

/// For each end of an edge, the bone whose weight there exceeds its weight at the other end most.
fn bones_pulling(scene: &Scene, [from, to]: [VertexId; 2]) -> Vec<NodeId> {
    let pulling = |own: VertexId, other: VertexId| {
        let skin = scene.rig.skin_of(own.part())?;
        let excess = |bone| bone_weight(scene, bone, own) - bone_weight(scene, bone, other);
        let row = scene.tidy_row(own);
        let bones = row.used().filter_map(|each| skin.node(each.joint));
        bones.max_by(|&a, &b| excess(a).total_cmp(&excess(b)))
    };
    sorted_set(
        pulling(from, to)
            .into_iter()
            .chain(pulling(to, from))
            .collect(),
    )
}
