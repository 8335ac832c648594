//! One scene under examination, with what several checks need, each made once when it is first
//! asked for.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::bind_faults;
use super::bind_faults::Fault;
use super::strays;
use super::{Finding, Site};
use crate::animation::{
    EngineView, MeshSkeleton, Pose, PoseSource, damage_moments, most_moments, sweeps,
};
use crate::engines::Engine;
use crate::geometry::Bounds;
use crate::model::{
    Defect, DefectKind, Influence, JointSlot, Point, Revision, Rig, Scene, Skin, VertexId,
    WeightsRevision, sorted_set,
};
use crate::ops::clips::{ClipChange, Cycle, SampledSkin};
use crate::progress::Progress;
use crate::text::{count_vertices, listed};

/// The lazy parts are made in parallel under a lock. Ask for them before a parallel loop, never
/// first inside one.
pub struct CheckContext<'s> {
    pub scene: &'s Scene,
    pub rig: &'s Rig,
    pub engine: Engine,
    pub progress: &'s Progress,
    /// For each surface, the skinned part with the fewest joints.
    pub holders: Vec<Option<usize>>,
    view: OnceLock<EngineView>,
    poses: OnceLock<Vec<Pose>>,
    sweeps: OnceLock<Vec<Pose>>,
    sampled_skin: OnceLock<SampledSkin<'s>>,
    cycles: OnceLock<Vec<Option<Cycle>>>,
    analysis: WeightAnalysis,
}

/// The costly part of a study, which reads no clip.
#[derive(Clone, Default)]
pub struct WeightAnalysis {
    /// The weights and the nodes that it was made from.
    made_from: Option<(WeightsRevision, Revision)>,
    bind_faults: OnceLock<Arc<[Option<Fault>]>>,
    skeletons: OnceLock<Arc<[MeshSkeleton]>>,
    leading: OnceLock<Arc<Vec<[Influence; 2]>>>,
    strays: OnceLock<Arc<[strays::Patch]>>,
}

#[cfg(test)]
impl WeightAnalysis {
    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.strays
            .get()
            .zip(other.strays.get())
            .is_some_and(|(own, other)| Arc::ptr_eq(own, other))
    }
}

impl<'s> CheckContext<'s> {
    pub fn new(scene: &'s Scene, engine: Engine, progress: &'s Progress) -> Self {
        let (rig, mut holders) = (&*scene.rig, vec![None; scene.weights.len()]);
        for part in rig.skinned_parts() {
            let holder: &mut Option<usize> = &mut holders[rig.parts[part].surface];
            *holder = holder
                .iter()
                .copied()
                .chain([part])
                .min_by_key(|&part| rig.skin_of(part).map(|skin| skin.joints.len()));
        }
        let analysis = WeightAnalysis {
            made_from: Some((scene.weights_revision(), rig.nodes.revision())),
            ..Default::default()
        };
        Self {
            scene,
            rig,
            engine,
            progress,
            holders,
            view: OnceLock::new(),
            poses: OnceLock::new(),
            sweeps: OnceLock::new(),
            sampled_skin: OnceLock::new(),
            cycles: OnceLock::new(),
            analysis,
        }
    }

    pub fn reusing(mut self, earlier: &WeightAnalysis) -> Self {
        if earlier.made_from == self.analysis.made_from {
            self.analysis = earlier.clone();
        }
        self
    }

    pub fn into_analysis(self) -> WeightAnalysis {
        self.analysis
    }

    pub fn view(&self) -> &EngineView {
        self.view
            .get_or_init(|| EngineView::new(self.engine, self.scene))
    }

    /// The moments at which damage is measured, as the engine plays them.
    pub fn poses(&self) -> &[Pose] {
        self.poses.get_or_init(|| {
            damage_moments(self.rig)
                .into_par_iter()
                .map(|spec| Pose::in_engine(self.rig, spec, self.engine))
                .collect()
        })
    }

    /// For a fault on bones that the clips leave still.
    pub fn sweeps(&self) -> &[Pose] {
        self.sweeps.get_or_init(|| {
            sweeps(self.rig, most_moments(self.rig))
                .into_par_iter()
                .map(|spec| Pose::in_engine(self.rig, spec, self.engine))
                .collect()
        })
    }

    pub fn sampled_skin(&self) -> &SampledSkin<'s> {
        self.sampled_skin
            .get_or_init(|| SampledSkin::new(self.scene))
    }

    /// The clips that are meant to loop and do not do so on the spot, each with its place.
    pub fn cycles(&self) -> impl Iterator<Item = (usize, &Cycle)> {
        let sampled_skin = self.sampled_skin();
        let all = || {
            (0..self.rig.clips.len())
                .into_par_iter()
                .map(|clip| Cycle::of(sampled_skin, clip))
                .collect()
        };
        self.cycles
            .get_or_init(all)
            .iter()
            .enumerate()
            .filter_map(|(clip, cycle)| Some((clip, cycle.as_ref()?)))
    }

    /// A finding on the clip at this place, with its damage at one time and its repair.
    pub fn about_clip(
        &self,
        finding: Finding,
        clip: usize,
        time_secs: f32,
        damage: f32,
        cure: ClipChange,
    ) -> Finding {
        let id = self.rig.clips[clip].id;
        let worst = Some(PoseSource::Clip { clip, time_secs }.into());
        Finding {
            clip: Some(id),
            worst,
            damage: Some(damage),
            rework: Some(cure.of(id).into()),
            ..finding
        }
    }

    /// For each skin.
    pub fn bind_faults(&self) -> &[Option<Fault>] {
        self.analysis
            .bind_faults
            .get_or_init(|| bind_faults::faults(self.scene).into())
    }

    /// For each skin. Where its bind matrices are wrong in a known way, from the right ones.
    pub fn skeletons(&self) -> &[MeshSkeleton] {
        let skeleton = |(skin, fault): (&Skin, &Option<Fault>)| match fault
            .as_ref()
            .and_then(|fault| fault.mended.clone())
        {
            Some(joint_from_mesh) => MeshSkeleton::new(
                self.rig,
                &Skin {
                    joint_from_mesh,
                    ..skin.clone()
                },
            ),
            None => MeshSkeleton::new(self.rig, skin),
        };
        self.analysis.skeletons.get_or_init(|| {
            self.rig
                .skins
                .iter()
                .zip(self.bind_faults())
                .map(skeleton)
                .collect()
        })
    }

    /// For each welded point, its two heaviest joints with their shares of its total; weights of 0
    /// where it has fewer.
    pub fn leading(&self) -> &[[Influence; 2]] {
        let weld = self.rig.weld();
        let two = |point| {
            let row = self.scene.tidy_row(weld.vertex(point));
            [0, 1].map(|at| {
                row.slots()
                    .get(at)
                    .map_or(Influence::default(), |each| Influence {
                        weight: each.weight / row.total(),
                        ..*each
                    })
            })
        };
        self.analysis
            .leading
            .get_or_init(|| Arc::new(weld.par_all().map(two).collect()))
    }

    pub fn strays(&self) -> &[strays::Patch] {
        self.analysis
            .strays
            .get_or_init(|| strays::patches(self).into())
    }

    pub fn stray_points(&self) -> FxHashSet<Point> {
        self.strays()
            .iter()
            .flat_map(|patch| &patch.points)
            .copied()
            .collect()
    }

    pub fn defects<T>(
        &self,
        wanted: impl Fn(DefectKind) -> Option<T>,
    ) -> impl Iterator<Item = (T, &Defect)> {
        self.rig
            .defects
            .iter()
            .filter_map(move |defect| Some((wanted(defect.kind)?, defect)))
    }

    /// For each skin, the diagonal of its meshes in their own space.
    pub fn mesh_sizes(&self) -> Vec<f32> {
        let (weld, mut bounds) = (self.rig.weld(), vec![Bounds::EMPTY; self.rig.skins.len()]);
        for part in self.rig.skinned_parts() {
            let skin = weld
                .point(VertexId::new(part, 0))
                .map_or(0, |point| weld.skin(self.rig, point));
            bounds[skin] = bounds[skin].union(Bounds::of(
                self.rig.surface_of(part).positions.iter().copied(),
            ));
        }
        bounds.iter().map(Bounds::size).collect()
    }

    /// Splits sorted vertices by surface. A surface under several nodes is named once.
    pub fn sites(&self, vertices: &[VertexId]) -> Vec<Site> {
        let site = |same: &[VertexId]| Site {
            surface: self.rig.parts[same[0].part()].surface,
            part: Some(same[0].part()),
            indices: same.iter().map(|vertex| vertex.index() as u32).collect(),
        };
        let mut seen = FxHashSet::default();
        vertices
            .chunk_by(|a, b| a.part() == b.part())
            .map(site)
            .filter(|site| seen.insert(site.surface))
            .collect()
    }

    pub fn sites_of(&self, points: &[Point]) -> Vec<Site> {
        self.sites(&self.rig.weld().vertices_of(points))
    }

    /// "9 vertices near Hand.L have": the start of a message, with the verb for one or for several.
    pub fn subject(&self, site: &Site, [singular, plural]: [&str; 2]) -> String {
        const SAMPLES: usize = 64;
        let (count, verb) = (
            count_vertices(site.indices.len()),
            if site.indices.len() == 1 {
                singular
            } else {
                plural
            },
        );
        let Some((part, skin)) = site
            .part
            .and_then(|part| Some((part, self.rig.parts[part].skin?)))
        else {
            return format!(
                "{count} of mesh {} {verb}",
                self.rig.surfaces[site.surface].mesh
            );
        };
        let sample = site.vertices().step_by(site.indices.len() / SAMPLES + 1);
        let nearest: Vec<JointSlot> = sample
            .map(|vertex| self.skeletons()[skin].nearest(self.rig.position(vertex)))
            .collect();
        let mut bones = sorted_set(nearest.clone());
        bones.sort_by_key(|bone| {
            std::cmp::Reverse(nearest.iter().filter(|&each| each == bone).count())
        });
        let near = match bones.len() {
            ..=3 => format!(
                " near {}",
                listed(bones.iter().map(|bone| {
                    self.rig
                        .nodes
                        .label(self.rig.skins[skin].joints[bone.index()])
                }))
            ),
            _ => String::new(),
        };
        let mesh = if self.rig.parts.len() > 1 {
            format!(" of {}", self.rig.part_label(part))
        } else {
            String::new()
        };
        format!("{count}{mesh}{near} {verb}")
    }
}
