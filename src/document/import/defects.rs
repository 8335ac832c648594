//! Faults in how a file declares its skins and clips. The rig is built round them, so only the source shows them.

use glam::Quat;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::document::accessor::Accessor;
use crate::document::json::{self, describe, index, list};
use crate::document::source::Source;
use crate::document::{Reading, draco};
use crate::scene::{Defect, DefectKind, Influences, NodeId, Rig, SET_WIDTH, UNIT_TOLERANCE};

const FLOAT: usize = 5126;

pub fn all(source: &Source, rig: &Rig, weights: &[Influences]) -> Vec<Defect> {
    let mut audit = Audit { source, rig, found: Vec::new() };
    for (key, kind) in [("skins", DefectKind::Skin(None)), ("animations", DefectKind::Clip(None))] {
        if source.json[key].as_array().is_some_and(Vec::is_empty) {
            audit.add(kind, format!("The file has an empty list of {key}"));
        }
    }
    audit.nodes();
    audit.sets(weights);
    source.list("skins").iter().enumerate().for_each(|(at, skin)| audit.skin(at, skin));
    let loaded: FxHashMap<usize, _> = rig.clips.iter().map(|clip| (clip.file_index, clip)).collect();
    source
        .list("animations")
        .iter()
        .enumerate()
        .for_each(|(at, clip)| audit.clip(at, clip, loaded.get(&at).copied()));
    audit.found
}

struct Audit<'s> {
    source: &'s Source,
    rig: &'s Rig,
    found: Vec<Defect>,
}

impl<'s> Audit<'s> {
    fn add(&mut self, kind: DefectKind, mut message: String) {
        message[..1].make_ascii_uppercase();
        self.found.push(Defect { kind, message });
    }

    fn entry(&self, key: &str, reference: &Value) -> Option<&'s Value> {
        self.source.list(key).get(index(reference)?)
    }

    fn has_stride(&self, accessor: &Value) -> bool {
        self.entry("bufferViews", &accessor["bufferView"]).is_some_and(|view| !view["byteStride"].is_null())
    }

    fn nodes(&mut self) {
        let is_weighted = |primitive: &Value| !primitive["attributes"]["JOINTS_0"].is_null();
        for (at, node) in self.source.list("nodes").iter().enumerate() {
            let rotation = json::numbers(&node["rotation"]).map_or(Quat::IDENTITY, Quat::from_array);
            let length = rotation.length();
            if (length - 1.0).abs() > UNIT_TOLERANCE {
                self.add(
                    DefectKind::RestRotationLength(NodeId(at as u32), rotation),
                    format!("{} has a rotation of length {length:.3}", describe("node", at, node)),
                );
            }
            let primitives = self.entry("meshes", &node["mesh"]).map(|mesh| list(&mesh["primitives"]));
            let fault = match (self.entry("skins", &node["skin"]), primitives) {
                (None, _) if !node["skin"].is_null() => "names a skin that does not exist",
                (None, Some(primitives)) if primitives.iter().any(is_weighted) => {
                    "has a weighted mesh but no skin, so the mesh stays rigid"
                }
                (Some(_), None) => "has a skin but no mesh",
                (Some(_), Some(primitives)) if !primitives.iter().all(is_weighted) => {
                    "has a skin, but a primitive of its mesh has no weights"
                }
                _ => continue,
            };
            self.add(
                DefectKind::Skin(self.rig.nodes[NodeId(at as u32)].skin),
                format!("{} {fault}", describe("node", at, node)),
            );
        }
    }

    fn sets(&mut self, weights: &[Influences]) {
        let surfaces = self.rig.surfaces.iter().zip(weights);
        let loaded = surfaces.flat_map(|(surface, weights)| {
            surface
                .primitives
                .iter()
                .map(|each| ((surface.mesh, each.file_index), weights.width() / SET_WIDTH))
        });
        let loaded: FxHashMap<_, _> = loaded.collect();
        for (mesh_at, mesh) in self.source.list("meshes").iter().enumerate() {
            for (at, primitive) in list(&mesh["primitives"]).iter().enumerate() {
                let named = |prefix| {
                    json::members(&primitive["attributes"]).filter(move |(name, _)| name.starts_with(prefix))
                };
                let [joints, sets] = ["JOINTS_", "WEIGHTS_"].map(|prefix| named(prefix).count());
                let accessors =
                    |prefix| named(prefix).filter_map(|(_, reference)| self.entry("accessors", reference));
                let is_plain_integer = |accessor: &Value| {
                    matches!(index(&accessor["componentType"]), Some(5121 | 5123))
                        && accessor["normalized"] != true
                };
                let fault = match loaded.get(&(mesh_at, at)) {
                    _ if joints != sets => format!("has {joints} sets of joints and {sets} of weights"),
                    Some(&read) if read < sets => {
                        format!("declares {sets} influence sets, of which {read} can be read")
                    }
                    None if sets > 0 && primitive["extensions"][draco::NAME].is_null() => {
                        "is skinned, but its vertices cannot be read".to_owned()
                    }
                    None if sets > 0 => "is skinned, but its Draco data cannot be read".to_owned(),
                    _ if !accessors("JOINTS_").all(is_plain_integer) => {
                        "stores its joints as something other than u8 or u16".to_owned()
                    }
                    _ if accessors("WEIGHTS_").any(is_plain_integer) => {
                        "stores integer weights without `normalized`".to_owned()
                    }
                    _ => continue,
                };
                self.add(
                    DefectKind::Skin(None),
                    format!("{}, primitive {at} {fault}", describe("mesh", mesh_at, mesh)),
                );
            }
        }
    }

    fn skin(&mut self, at: usize, skin: &Value) {
        let (joints, nodes) = (&self.rig.skins[at].joints, &self.rig.nodes);
        let mut faults = Vec::new();
        faults.extend(joints.is_empty().then(|| "has no joints".to_owned()));
        faults.extend(
            list(&skin["joints"])
                .iter()
                .find(|joint| self.entry("nodes", joint).is_none())
                .map(|joint| format!("has node {joint} as a joint, which does not exist")),
        );
        faults.extend(
            (joints.iter().collect::<FxHashSet<_>>().len() < joints.len())
                .then(|| "lists a joint twice".to_owned()),
        );
        match index(&skin["skeleton"]).filter(|&root| root < self.source.list("nodes").len()) {
            None if !skin["skeleton"].is_null() => {
                faults.push("names a skeleton root that does not exist".to_owned())
            }
            Some(root) => {
                let mut below = FxHashSet::from_iter([NodeId(root as u32)]);
                let outside = joints.iter().find(|&&joint| {
                    let way: Vec<NodeId> =
                        nodes.lineage(joint).take_while(|node| !below.contains(node)).collect();
                    below.extend(&way);
                    way.last().is_some_and(|&top| nodes[top].parent.is_none())
                });
                faults.extend(outside.map(|&joint| {
                    format!("names a skeleton root that is not above its joint {}", nodes.label(joint))
                }));
            }
            None => {}
        }
        if !skin["inverseBindMatrices"].is_null() {
            match self.bind_matrices(&skin["inverseBindMatrices"], joints.len()) {
                Ok(numbers) if numbers.iter().all(|number| number.is_finite()) => {}
                Ok(_) => self.add(
                    DefectKind::NonFiniteBindMatrix(at),
                    format!(
                        "{} has NaN or infinite numbers in its bind matrices",
                        describe("skin", at, skin)
                    ),
                ),
                Err(fault) => self.add(
                    DefectKind::MissingBindMatrices(at),
                    format!("{} {fault}", describe("skin", at, skin)),
                ),
            }
        }
        faults.into_iter().for_each(|fault| {
            self.add(DefectKind::Skin(Some(at)), format!("{} {fault}", describe("skin", at, skin)))
        });
    }

    fn bind_matrices(&self, reference: &Value, joint_count: usize) -> Reading<Vec<f32>> {
        let declared = self.entry("accessors", reference).ok_or("names bind matrices that do not exist")?;
        let count = index(&declared["count"]).unwrap_or(0);
        match () {
            () if declared["type"] != "MAT4" || index(&declared["componentType"]) != Some(FLOAT) => {
                Err("has bind matrices that are not 4 by 4 floats".to_owned())
            }
            () if count < joint_count => Err(format!("has {count} bind matrices for {joint_count} joints")),
            () if self.has_stride(declared) => {
                Err("has its bind matrices in a buffer view with a stride".to_owned())
            }
            () => Accessor::read(self.source, index(reference).unwrap_or_default())
                .map(|read| read.floats())
                .map_err(|cause| format!("has unreadable bind matrices: {cause}")),
        }
    }

    fn clip(&mut self, at: usize, declared: &Value, loaded: Option<&crate::scene::Clip>) {
        let name = describe("clip", at, declared);
        let channels = loaded.map_or(&[][..], |clip| &clip.channels);
        let unordered =
            channels.iter().filter(|channel| channel.sampler.is_none() || channel.times_secs[0] < 0.0);
        let nodes: Vec<&str> = unordered.map(|channel| self.rig.nodes.label(channel.node)).collect();
        if !nodes.is_empty() {
            self.add(
                DefectKind::KeyOrder(at),
                format!(
                    "{name} has key times that are negative or do not increase, on {}",
                    crate::scene::listed(nodes.into_iter())
                ),
            );
        }
        let mut targets = FxHashSet::default();
        let in_channel = list(&declared["channels"]).iter().enumerate().find_map(|(at, channel)| {
            let repeats = !channel["target"]["node"].is_null()
                && !targets.insert((index(&channel["target"]["node"]), channel["target"]["path"].as_str()));
            let fault = self
                .channel(declared, channel)
                .err()
                .or(repeats.then_some("animates the same target as an earlier one"))?;
            Some(format!("channel {at} {fault}"))
        });
        let in_sampler = || {
            list(&declared["samplers"])
                .iter()
                .enumerate()
                .find_map(|(at, sampler)| Some(format!("sampler {at} {}", self.sampler(sampler).err()?)))
        };
        let as_whole = match () {
            () if list(&declared["channels"]).is_empty() => Some("it has no channels"),
            () if loaded.is_none() => Some("its keys cannot be read, or do not fit its channels"),
            () => channels
                .iter()
                .any(|channel| !channel.values.iter().all(|value| value.is_finite()))
                .then_some("it has NaN or infinite key values"),
        };
        if let Some(fault) = in_channel.or_else(in_sampler).or(as_whole.map(str::to_owned)) {
            self.add(DefectKind::Clip(Some(at)), format!("{name}: {fault}"));
        }
    }

    fn channel(&self, clip: &Value, channel: &Value) -> Result<(), &'static str> {
        let sampler = index(&channel["sampler"])
            .and_then(|at| clip["samplers"].get(at))
            .ok_or("names no sampler that exists")?;
        let (target, path) =
            (&channel["target"]["node"], channel["target"]["path"].as_str().ok_or("has no target")?);
        // Without a node, an extension says what is animated.
        if target.is_null() {
            return Ok(());
        }
        let node = self.entry("nodes", target).ok_or("animates a node that does not exist")?;
        let has_morphs =
            index(target).is_some_and(|at| !self.rig.nodes[NodeId(at as u32)].morph_weights.is_empty());
        let Some(values) = self.entry("accessors", &sampler["output"]) else { return Ok(()) };
        let is_float = index(&values["componentType"]) == Some(FLOAT);
        let fits = match path {
            "weights" if !has_morphs => return Err("animates morph targets that its node does not have"),
            "translation" | "rotation" | "scale" if !node["matrix"].is_null() => {
                return Err("animates a node that has a matrix");
            }
            "translation" | "scale" => values["type"] == "VEC3" && is_float,
            "rotation" => values["type"] == "VEC4" && (is_float || values["normalized"] == true),
            _ => true,
        };
        fits.then_some(()).ok_or("has key values of the wrong type")
    }

    fn sampler(&self, sampler: &Value) -> Result<(), &'static str> {
        let [Some(times), Some(values)] =
            ["input", "output"].map(|key| self.entry("accessors", &sampler[key]))
        else {
            return Err("names no keys that exist");
        };
        Err(match () {
            () if times["type"] != "SCALAR" || index(&times["componentType"]) != Some(FLOAT) => {
                "has key times that are not single floats"
            }
            () if times["min"].is_null() || times["max"].is_null() => "has key times without `min` and `max`",
            () if sampler["interpolation"] == "CUBICSPLINE" && index(&times["count"]) < Some(2) => {
                "is cubic, but has only one key"
            }
            () if self.has_stride(times) || self.has_stride(values) => {
                "has its keys in a buffer view with a stride"
            }
            () => return Ok(()),
        })
    }
}
