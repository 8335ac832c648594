//! A bone that has weight where it has no business: on an island far from its territory, in the skeleton or in
//! space, or on a tongue that runs out from it.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

use crate::diagnostics::{Check, Finding, Repair, Severity, Study, Tier, View};
use crate::edit::{Rules, refill};
use crate::pose::MeshSkeleton;
use crate::scene::{
    Influence, JointSlot, Lists, NodeId, Point, Progress, Rig, Scene, VertexId, Weld, sorted_set,
};

pub static CHECK: Check = Check {
    code: "stray-weight",
    title: "Stray weights",
    severity: Severity::Warning,
    why: "They leave the surface around them whenever the two bones move apart, as a spike or a web.",
    cure: "Remove the stray bone, and fill from the surface around the patch.",
    view: View::Territory,
    find,
    repair: Repair::judged(Tier::All, "Remove and fill", repair),
};

/// A bone's islands are the connected stretches on which it has at least this share.
const PRESENT: f32 = 0.02;
/// A patch on which it never reaches this share is noise.
const NOTICEABLE: f32 = 0.1;
/// No falloff keeps this share on the skin of a far and unrelated bone.
const TRESPASS: f32 = 0.2;
/// Skin belongs to a bone that has this share of it.
const HOST: f32 = 0.25;
/// Bones at most this many steps apart in the skeleton share skin as a matter of course.
const RELATED_STEPS: usize = 2;
/// Far is this many times as far from the bone as from the bones that the surroundings follow.
const FAR: f32 = 2.5;
/// As a share of the mesh's size. Added to distances, so that thin bones do not make everything far.
const SLACK: f32 = 0.01;
/// A cliff is an edge along which a noticeable weight falls to under a quarter.
const CLIFF: f32 = 0.25;

pub struct Patch {
    pub skin: usize,
    pub joint: JointSlot,
    pub points: Vec<Point>,
}

fn find(study: &Study) -> Vec<Finding> {
    let weld = study.rig.weld();
    let findings_of = |patch: &Patch| {
        let bone = study.rig.skins[patch.skin].joints[patch.joint.index()];
        let mut vertices = weld.vertices_of(&patch.points);
        vertices.retain(|&vertex| study.scene.row(vertex).weight_of(patch.joint) > 0.0);
        study.sites(&vertices).into_iter().map(move |site| {
            let message =
                format!("{} {}", study.subject(&site, ["follows", "follow"]), study.rig.nodes.label(bone));
            Finding { site: Some(site), joints: vec![bone], ..CHECK.finding(message) }
        })
    };
    study.strays().iter().flat_map(findings_of).collect()
}

fn repair(scene: &Scene, rules: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let mut strays: BTreeMap<VertexId, Vec<NodeId>> = BTreeMap::new();
    findings.iter().for_each(|finding| {
        finding.vertices().for_each(|vertex| strays.entry(vertex).or_default().extend(&finding.joints))
    });
    let vertices: Vec<VertexId> = strays.keys().copied().collect();
    refill(scene, rules, &vertices, |vertex, bone| strays[&vertex].contains(&bone))
}

/// At most one for each joint of each skin.
pub fn patches(study: &Study) -> Vec<Patch> {
    let (rig, weld) = (study.rig, study.rig.weld());
    let (leading, skeletons, sizes) = (study.leading(), study.skeletons(), study.mesh_sizes());
    let joints: Vec<(usize, JointSlot)> = rig
        .skins
        .iter()
        .enumerate()
        .flat_map(|(at, skin)| (0..skin.joints.len()).map(move |slot| (at, JointSlot(slot as u16))))
        .collect();
    let firsts: Vec<usize> =
        (0..rig.skins.len()).map(|skin| joints.partition_point(|joint| joint.0 < skin)).collect();
    let support = Lists::gather(joints.len(), |sink| {
        for point in weld.all() {
            let (vertex, skin) = (weld.vertex(point), weld.skin(rig, point));
            let real = study
                .scene
                .influences(vertex.part())
                .slots(vertex.index())
                .filter(|each| each.weight > 0.0 && each.takes_effect(rig.skins[skin].joints.len()));
            let total: f32 = real.clone().map(|each| each.weight).sum();
            real.filter(|each| each.weight >= PRESENT * total)
                .for_each(|each| sink.push(firsts[skin] + each.joint.index(), (point, each.weight / total)));
        }
    });
    let patch = |shares: &mut Vec<f32>, (at, &(skin, joint)): (usize, &(usize, JointSlot))| {
        support.get(at).iter().for_each(|&(point, share)| shares[point.index()] += share);
        let mut bone = Bone {
            rig,
            weld,
            leading,
            skeleton: &skeletons[skin],
            joint,
            slack: sizes[skin] * SLACK,
            thickness: 0.0,
        };
        let islands: Vec<Island> =
            support.get(at).iter().filter_map(|&(seed, _)| bone.island(shares, seed)).collect();
        let points = bone.stray_points(shares, &islands);
        support.get(at).iter().for_each(|&(point, _)| shares[point.index()] = 0.0);
        let is_neutral = || super::unweighted::is_neutral(rig, rig.skins[skin].joints[joint.index()]);
        (!points.is_empty() && !is_neutral()).then_some(Patch { skin, joint, points })
    };
    let grain = joints.len() / (4 * rayon::current_num_threads()) + 1;
    joints
        .par_iter()
        .enumerate()
        .with_min_len(grain)
        .map_init(|| vec![0.0; weld.len()], patch)
        .flatten_iter()
        .collect()
}

struct Bone<'a> {
    rig: &'a Rig,
    weld: &'a Weld,
    leading: &'a [[Influence; 2]],
    skeleton: &'a MeshSkeleton,
    joint: JointSlot,
    slack: f32,
    /// How far its own skin typically lies from it: a chest is thick, and a last bone may be longer than guessed.
    thickness: f32,
}

struct Island {
    points: Vec<Point>,
    /// The edges that leave it for weighted skin: from the inside, and to the outside.
    rim: Vec<[Point; 2]>,
    /// The other bones that lead on and round it.
    hosts: Vec<JointSlot>,
    peak: f32,
}

impl Bone<'_> {
    /// `shares` holds the bone's share of each point. Those of an island are negated, to mark them as found.
    fn island(&self, shares: &mut [f32], seed: Point) -> Option<Island> {
        let mut island = Island {
            points: vec![seed],
            rim: Vec::new(),
            hosts: Vec::new(),
            peak: Some(shares[seed.index()]).filter(|&share| share > 0.0)?,
        };
        shares[seed.index()] *= -1.0;
        let mut done = 0;
        while let Some(&point) = island.points.get(done) {
            done += 1;
            for &other in self.weld.neighbours(point) {
                let share = shares[other.index()];
                if share > 0.0 {
                    (shares[other.index()], island.peak) = (-share, island.peak.max(share));
                    island.points.push(other);
                } else if share == 0.0 && self.leading[other.index()][0].weight > 0.0 {
                    island.rim.push([point, other]);
                }
            }
        }
        let hosts = island
            .rim
            .iter()
            .flatten()
            .flat_map(|point| self.leading[point.index()])
            .filter(|each| each.weight >= HOST && each.joint != self.joint);
        hosts.for_each(|each| {
            island.hosts.extend((!island.hosts.contains(&each.joint)).then_some(each.joint))
        });
        Some(island)
    }

    fn distance(&self, joint: JointSlot, point: Point) -> f32 {
        self.skeleton.distance(joint, self.weld.position(self.rig, point)) + self.slack
    }

    /// How many times as far the point lies from this bone as from the nearest of `hosts`, or as its own skin does.
    fn farness(&self, point: Point, hosts: &[JointSlot]) -> f32 {
        self.distance(self.joint, point)
            / hosts
                .iter()
                .map(|&host| self.distance(host, point))
                .fold(f32::INFINITY, f32::min)
                .max(self.thickness)
    }

    fn is_far(&self, island: &Island) -> bool {
        island.points.iter().all(|&point| self.farness(point, &island.hosts) > FAR)
    }

    fn is_related(&self, island: &Island) -> bool {
        island.rim.is_empty() || island.hosts.iter().any(|&host| self.is_kin(host))
    }

    fn is_kin(&self, other: JointSlot) -> bool {
        self.skeleton.is_within(self.joint, other, RELATED_STEPS) || self.skeleton.meet(self.joint, other)
    }

    /// As a breastplate is of its own piece of mesh, whichever bones its edges follow.
    fn is_much_of_its_piece(&self, island: &Island) -> bool {
        let mut budget = 2 * island.points.len();
        self.weld.flood(&island.points, |_| budget.checked_sub(1).map(|left| budget = left).is_some());
        budget > 0
    }

    fn stray_points(&mut self, shares: &[f32], islands: &[Island]) -> Vec<Point> {
        let share = |point: Point| shares[point.index()].abs();
        let is_cliff = |&[inside, outside]: &[Point; 2]| {
            share(inside) >= NOTICEABLE && share(outside) < CLIFF * share(inside)
        };

        // The bone's home is its weightiest island close by. It may be hemmed in by unrelated bones: an IK foot is.
        let claim = |island: &Island| {
            let closeness: f32 = island
                .points
                .iter()
                .map(|&point| share(point) / self.distance(self.joint, point).powi(2))
                .sum();
            (closeness * if self.is_related(island) { 1.0 } else { 0.02 }).to_bits()
        };
        let near: Vec<&Island> = islands.iter().filter(|island| !self.is_far(island)).collect();
        let home = if near.len() > 1 { near.iter().max_by_key(|island| claim(island)) } else { near.first() };
        let sample = home
            .iter()
            .flat_map(|home| home.points.iter().step_by(home.points.len() / 256 + 1))
            .filter(|&&point| share(point) >= 0.5);
        let distances = sorted_set(sample.map(|&point| self.distance(self.joint, point).to_bits()).collect());
        self.thickness = distances.get(distances.len() / 2).map_or(0.0, |&bits| f32::from_bits(bits));
        let mut points = Vec::new();
        for island in islands.iter().filter(|island| island.peak >= NOTICEABLE && !island.rim.is_empty()) {
            let is_home = home.is_some_and(|&home| std::ptr::eq(home, island));
            let is_expected = self.is_related(island)
                || home.is_some_and(|home| island.hosts.iter().any(|host| home.hosts.contains(host)));
            let is_sheer = 2 * island.rim.iter().filter(|edge| is_cliff(edge)).count() > island.rim.len();
            let is_stray = !is_home
                && if self.is_far(island) {
                    !is_expected || is_sheer
                } else {
                    !is_expected && !self.is_much_of_its_piece(island)
                };
            if is_stray {
                points.extend(&island.points);
            } else {
                points.extend(self.bleeds(island, share, is_cliff));
                points.extend(self.trespasses(island, share, is_home));
            }
        }
        sorted_set(points)
    }

    /// Stretches of an island that hold a good share of an unrelated bone's skin, far from this one, however they end.
    fn trespasses(&self, island: &Island, share: impl Fn(Point) -> f32, is_home: bool) -> Vec<Point> {
        let trespass = |&point: &Point| {
            let host = self.leading[point.index()].into_iter().find(|each| each.joint != self.joint)?;
            let is_held = share(point) >= TRESPASS && host.weight >= HOST;
            let is_foreign = || !self.skeleton.is_within(self.joint, host.joint, RELATED_STEPS);
            // A membrane that runs out from the bone's home has a weight of 1 / (1 + farness) at the most. An island
            // of its own has no such excuse, and need not be as far.
            let least = if is_home { FAR.max(1.5 / share(point) - 1.0) } else { 0.8 * FAR };
            let is_far = || self.farness(point, &[host.joint]) > least;
            (is_held && is_foreign() && is_far() && !self.is_kin(host.joint)).then_some((point, host.joint))
        };
        let (seeds, hosts): (Vec<Point>, Vec<JointSlot>) = island.points.iter().filter_map(trespass).unzip();
        self.outlying(&seeds, &sorted_set(hosts), share)
    }

    /// From `seeds` back toward the bone, until it is within reach.
    fn outlying(&self, seeds: &[Point], hosts: &[JointSlot], share: impl Fn(Point) -> f32) -> Vec<Point> {
        self.weld.flood(seeds, |point| share(point) > 0.0 && self.farness(point, hosts) > 0.6 * FAR)
    }

    /// Stretches of an island that run far from the bone and end in cliffs. A true falloff that reaches so far fades.
    fn bleeds(
        &self,
        island: &Island,
        share: impl Fn(Point) -> f32,
        is_cliff: impl Fn(&[Point; 2]) -> bool,
    ) -> Vec<Point> {
        let host_of = |outside: Point| [self.leading[outside.index()][0].joint];
        let is_sheer_and_far = |edge: &&[Point; 2]| {
            let [inside, outside] = **edge;
            let length =
                || self.weld.position(self.rig, inside).distance(self.weld.position(self.rig, outside));
            let is_next_bone = || self.skeleton.is_within(self.joint, host_of(outside)[0], 1);
            is_cliff(edge)
                && !is_next_bone()
                && self.farness(inside, &host_of(outside)) > FAR
                && length() < 0.3 * self.distance(self.joint, inside)
        };
        let cliffs: Vec<&[Point; 2]> = island.rim.iter().filter(is_sheer_and_far).collect();
        let hosts = sorted_set(cliffs.iter().flat_map(|edge| host_of(edge[1])).collect());
        let seeds: Vec<Point> = cliffs.iter().map(|edge| edge[0]).collect();
        let outlying = self.outlying(&seeds, &hosts, &share);
        let seeds: FxHashSet<Point> = seeds.into_iter().collect();
        let is_bleed = |patch: &Vec<Point>| {
            let on_rim = patch
                .iter()
                .filter(|&&point| self.weld.neighbours(point).iter().any(|&other| share(other) == 0.0));
            let (sheer, rim) = on_rim
                .fold((0, 0), |(sheer, rim), point| (sheer + usize::from(seeds.contains(point)), rim + 1));
            2 * sheer >= rim
        };
        self.weld.patches(&outlying).into_iter().filter(is_bleed).flatten().collect()
    }
}
