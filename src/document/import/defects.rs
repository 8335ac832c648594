//! Faults in how a file declares its skins and clips. The rig is built round them, so only the source shows them.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::document::accessor::Accessor;
use crate::document::json::{self, describe, index, list};
use crate::document::source::Source;
use crate::document::{draco, pointer};
use crate::scene::{
    Channel, Clip, Defect, DefectKind, Effect, Influences, NodeId, Property, Rig, SET_WIDTH, listed,
};

const FLOAT: usize = 5126;

pub fn all(source: &Source, rig: &Rig, weights: &[Influences]) -> Vec<Defect> {
    let mut audit = Audit { source, rig, found: Vec::new() };
    for (key, kind) in [("skins", DefectKind::Skin(None)), ("animations", DefectKind::Clip(None))] {
        if source.json[key].as_array().is_some_and(Vec::is_empty) {
            audit.add(kind, Effect::RuleOnly, format!("The file has an empty list of {key}"));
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
    fn add(&mut self, kind: DefectKind, effect: Effect, message: String) {
        self.add_on(Vec::new(), kind, effect, message);
    }

    fn add_on(&mut self, nodes: Vec<NodeId>, kind: DefectKind, effect: Effect, mut message: String) {
        message[..1].make_ascii_uppercase();
        self.found.push(Defect { kind, effect, nodes, message });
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
            let primitives = self.entry("meshes", &node["mesh"]).map(|mesh| list(&mesh["primitives"]));
            let (effect, fault) = match (self.entry("skins", &node["skin"]), primitives) {
                (None, _) if !node["skin"].is_null() => {
                    (Effect::DataLost, "names a skin that does not exist")
                }
                (None, Some(primitives)) if primitives.iter().any(is_weighted) => {
                    (Effect::DataLost, "has a weighted mesh but no skin, so the mesh stays rigid")
                }
                (Some(_), None) => (Effect::RuleOnly, "has a skin but no mesh"),
                (Some(_), Some(primitives)) if !primitives.iter().all(is_weighted) => {
                    (Effect::DataLost, "has a skin, but a primitive of its mesh has no weights")
                }
                _ => continue,
            };
            let kind = DefectKind::Skin(self.rig.nodes[NodeId(at as u32)].skin);
            self.add(kind, effect, format!("{} {fault}", describe("node", at, node)));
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
                let lost = |fault: String| (Effect::DataLost, fault);
                let misdeclared = |fault: &str| (Effect::Ambiguous, fault.to_owned());
                let (effect, fault) = match loaded.get(&(mesh_at, at)) {
                    _ if joints != sets => {
                        lost(format!("has {joints} sets of bone numbers and {sets} of weights"))
                    }
                    Some(&read) if read < sets => {
                        lost(format!("declares {sets} influence sets, of which {read} can be read"))
                    }
                    None if sets > 0 && primitive["extensions"][draco::NAME].is_null() => {
                        lost("is skinned, but its vertices cannot be read".to_owned())
                    }
                    None if sets > 0 => lost("is skinned, but its Draco data cannot be read".to_owned()),
                    _ if !accessors("JOINTS_").all(is_plain_integer) => {
                        misdeclared("stores its bone numbers as something other than u8 or u16")
                    }
                    _ if accessors("WEIGHTS_").any(is_plain_integer) => {
                        misdeclared("stores integer weights without `normalized`")
                    }
                    _ => continue,
                };
                let message = format!("{}, primitive {at} {fault}", describe("mesh", mesh_at, mesh));
                self.add(DefectKind::Skin(None), effect, message);
            }
        }
    }

    fn skin(&mut self, at: usize, skin: &Value) {
        let rig = self.rig;
        let joints = &rig.skins[at].joints;
        let name = describe("skin", at, skin);
        if let Some((kind, effect, fault)) = self.bind_fault(at, &skin["inverseBindMatrices"], joints.len()) {
            self.add(kind, effect, format!("{name} {fault}"));
        }
        let kind = DefectKind::Skin(Some(at));
        if joints.is_empty() {
            self.add(kind, Effect::DataLost, format!("{name} has no bones"));
        }
        if let Some(joint) = list(&skin["joints"]).iter().find(|joint| self.entry("nodes", joint).is_none()) {
            self.add(
                kind,
                Effect::DataLost,
                format!("{name} has node {joint} as a bone, which does not exist"),
            );
        }
        if joints.iter().collect::<FxHashSet<_>>().len() < joints.len() {
            self.add(kind, Effect::RuleOnly, format!("{name} lists a bone twice"));
        }
        if let Some(fault) = self.skeleton_fault(&skin["skeleton"], joints) {
            self.add(kind, Effect::RuleOnly, format!("{name} {fault}"));
        }
    }

    fn skeleton_fault(&self, skeleton: &Value, joints: &[NodeId]) -> Option<String> {
        let nodes = &self.rig.nodes;
        let Some(root) = index(skeleton).filter(|&root| root < self.source.list("nodes").len()) else {
            return (!skeleton.is_null()).then(|| "names a skeleton root that does not exist".to_owned());
        };
        let mut below = FxHashSet::from_iter([NodeId(root as u32)]);
        let outside = joints.iter().find(|&&joint| {
            let way: Vec<NodeId> = nodes.lineage(joint).take_while(|node| !below.contains(node)).collect();
            below.extend(&way);
            way.last().is_some_and(|&top| nodes[top].parent.is_none())
        })?;
        Some(format!("names a skeleton root that is not above its bone {}", nodes.label(*outside)))
    }

    fn bind_fault(
        &self,
        skin: usize,
        reference: &Value,
        joint_count: usize,
    ) -> Option<(DefectKind, Effect, String)> {
        let missing = |fault: String| Some((DefectKind::MissingBindMatrices(skin), Effect::DataLost, fault));
        if reference.is_null() {
            return None;
        }
        let (Some(at), Some(declared)) = (index(reference), self.entry("accessors", reference)) else {
            return missing("names bind matrices that do not exist".to_owned());
        };
        if declared["type"] != "MAT4" || index(&declared["componentType"]) != Some(FLOAT) {
            return missing("has bind matrices that are not 4 by 4 floats".to_owned());
        }
        let count = index(&declared["count"]).unwrap_or(0);
        if count < joint_count {
            return missing(format!("has {count} bind matrices for {joint_count} bones"));
        }
        let numbers = match Accessor::read(self.source, at) {
            Ok(accessor) => accessor.floats(),
            Err(cause) => return missing(format!("has unreadable bind matrices: {cause}")),
        };
        if !numbers.iter().all(|number| number.is_finite()) {
            let fault = "has NaN or infinite numbers in its bind matrices".to_owned();
            return Some((DefectKind::NonFiniteBindMatrix(skin), Effect::DataLost, fault));
        }
        let fault = "has its bind matrices in a buffer view with a stride".to_owned();
        self.has_stride(declared).then_some((DefectKind::Skin(Some(skin)), Effect::RuleOnly, fault))
    }

    fn key_order(&mut self, at: usize, name: &str, clip: &Clip) {
        let nodes_where = |is_faulty: fn(&Channel) -> bool| -> Vec<NodeId> {
            clip.channels.iter().filter(|each| is_faulty(each)).map(|each| each.node).collect()
        };
        let unordered = nodes_where(|channel| channel.sampler.is_none());
        let early = nodes_where(|channel| channel.times_secs[0] < 0.0);
        let (nodes, effect, fault) = match unordered.is_empty() {
            false => (unordered, Effect::Ambiguous, "do not increase"),
            true if !early.is_empty() => (early, Effect::RuleOnly, "are negative"),
            true => return,
        };
        let names = listed(nodes.iter().map(|&node| self.rig.nodes.label(node)));
        let message = format!("{name} has key times that {fault}, on {names}");
        self.add_on(nodes, DefectKind::KeyOrder(at), effect, message);
    }

    /// Reports the clip's first fault of each effect, so that a harmless one hides none that matters.
    fn clip(&mut self, at: usize, declared: &Value, loaded: Option<&Clip>) {
        let name = describe("clip", at, declared);
        if let Some(clip) = loaded {
            self.key_order(at, &name, clip);
        }
        let mut faults = self.channel_faults(declared);
        for (at, sampler) in list(&declared["samplers"]).iter().enumerate() {
            if let Some((effect, fault)) = self.sampler_fault(sampler) {
                faults.push(ClipFault { effect, node: None, words: format!("sampler {at} {fault}") });
            }
        }
        let whole = |effect, node, words: &str| ClipFault { effect, node, words: words.to_owned() };
        match loaded {
            _ if list(&declared["channels"]).is_empty() => {
                faults.push(whole(Effect::RuleOnly, None, "it has no channels"));
            }
            None => faults.push(whole(
                Effect::DataLost,
                None,
                "its keys cannot be read, or do not fit its channels",
            )),
            Some(clip) => {
                let broken =
                    clip.channels.iter().filter(|each| !each.values.iter().all(|value| value.is_finite()));
                faults.extend(broken.map(|each| {
                    whole(Effect::DataLost, Some(each.node), "it has NaN or infinite key values")
                }));
            }
        }
        faults.sort_by_key(|fault| std::cmp::Reverse(fault.effect));
        for alike in faults.chunk_by(|a, b| a.effect == b.effect) {
            let nodes = alike.iter().filter_map(|fault| fault.node).collect();
            self.add_on(
                nodes,
                DefectKind::Clip(Some(at)),
                alike[0].effect,
                format!("{name}: {}", alike[0].words),
            );
        }
    }

    fn channel_faults(&self, clip: &Value) -> Vec<ClipFault> {
        let mut targets = FxHashSet::default();
        let mut faults = Vec::new();
        for (at, channel) in list(&clip["channels"]).iter().enumerate() {
            let target = pointer::target_of(channel);
            let repeats = target.is_some_and(|target| !targets.insert((target.node, target.property)));
            let repeated =
                repeats.then_some((Effect::Ambiguous, "animates the same target as an earlier one"));
            if let Some((effect, fault)) = self.channel_fault(clip, channel).or(repeated) {
                let moved =
                    target.filter(|each| each.property.is_transform() && each.node < self.rig.nodes.len());
                let node = moved.map(|target| NodeId(target.node as u32));
                faults.push(ClipFault { effect, node, words: format!("channel {at} {fault}") });
            }
        }
        faults
    }

    fn channel_fault(&self, clip: &Value, channel: &Value) -> Option<(Effect, &'static str)> {
        let Some(sampler) = index(&channel["sampler"]).and_then(|at| clip["samplers"].get(at)) else {
            return Some((Effect::DataLost, "names no sampler that exists"));
        };
        if !channel["target"]["path"].is_string() {
            return Some((Effect::DataLost, "has no target"));
        }
        let named = &channel["target"]["node"];
        if !named.is_null() && self.entry("nodes", named).is_none() {
            return Some((Effect::DataLost, "animates a node that does not exist"));
        }
        let target = pointer::target_of(channel)?;
        let Some(node) = self.source.list("nodes").get(target.node) else {
            return Some((Effect::DataLost, "animates a node that does not exist"));
        };
        let values = self.entry("accessors", &sampler["output"])?;
        let is_float = index(&values["componentType"]) == Some(FLOAT);
        let has_morphs = !self.rig.nodes[NodeId(target.node as u32)].morph_weights.is_empty();
        let fits = match target.property {
            Property::MorphWeights if !has_morphs => {
                return Some((Effect::RuleOnly, "animates morph targets that its node does not have"));
            }
            property if property.is_transform() && !node["matrix"].is_null() => {
                return Some((Effect::Ambiguous, "animates a node that has a matrix"));
            }
            Property::Translation | Property::Scale => {
                values["type"] == "VEC3" && (is_float || target.by_pointer)
            }
            Property::Rotation => values["type"] == "VEC4" && (is_float || values["normalized"] == true),
            _ => true,
        };
        (!fits).then_some((Effect::Ambiguous, "has key values of the wrong type"))
    }

    fn sampler_fault(&self, sampler: &Value) -> Option<(Effect, &'static str)> {
        let [Some(times), Some(values)] =
            ["input", "output"].map(|key| self.entry("accessors", &sampler[key]))
        else {
            return Some((Effect::DataLost, "names no keys that exist"));
        };
        if times["type"] != "SCALAR" || index(&times["componentType"]) != Some(FLOAT) {
            Some((Effect::Ambiguous, "has key times that are not single floats"))
        } else if times["min"].is_null() || times["max"].is_null() {
            Some((Effect::RuleOnly, "has key times without `min` and `max`"))
        } else if sampler["interpolation"] == "CUBICSPLINE" && index(&times["count"]) < Some(2) {
            Some((Effect::RuleOnly, "is cubic, but has only one key"))
        } else if self.has_stride(times) || self.has_stride(values) {
            Some((Effect::RuleOnly, "has its keys in a buffer view with a stride"))
        } else {
            None
        }
    }
}

struct ClipFault {
    effect: Effect,
    /// The node that it moves.
    node: Option<NodeId>,
    words: String,
}
