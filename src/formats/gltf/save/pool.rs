//! Counts the users of accessors and of buffer views, and hands out the places of freed ones again.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::formats::gltf::json;

/// The name of a freed accessor or view that could not be removed. A later save uses it again.
pub const VACANT: &str = "vacant (Rigscope)";

pub fn is_vacant(entry: &Value) -> bool {
    entry.as_object().is_some_and(is_vacant_object)
}

pub fn is_vacant_object(entry: &Map<String, Value>) -> bool {
    entry.get("name").is_some_and(|name| name == VACANT)
}

/// The reference counts and the free list of one top-level array of the JSON.
pub struct Pool {
    key: &'static str,
    users: BTreeMap<usize, usize>,
    /// The entries that are stubs which nothing refers to.
    pub vacant: BTreeSet<usize>,
}

impl Pool {
    pub fn of_accessors(root: &Value) -> Self {
        Self::new(
            root,
            "accessors",
            accessor_references(root).filter_map(json::index),
        )
    }

    /// This changes nothing in `root`, but the walk over it takes it mutably.
    pub fn of_views(root: &mut Value) -> Self {
        let mut references = Vec::new();
        json::for_each_object(root, &mut |object| {
            if let Some(view) = object.get("bufferView").and_then(json::index)
                && !is_vacant_object(object)
            {
                references.push(view);
            }
        });
        Self::new(root, "bufferViews", references)
    }

    fn new(root: &Value, key: &'static str, references: impl IntoIterator<Item = usize>) -> Self {
        let mut users = BTreeMap::new();
        for at in references {
            *users.entry(at).or_default() += 1;
        }
        let vacant = json::list(&root[key])
            .iter()
            .enumerate()
            .filter(|(at, entry)| is_vacant(entry) && !users.contains_key(at))
            .map(|(at, _)| at)
            .collect();
        Self { key, users, vacant }
    }

    /// `None` for an entry that nothing refers to.
    pub fn users(&self, at: usize) -> Option<usize> {
        self.users.get(&at).copied()
    }

    /// Puts an entry in the first vacant place, or else at the end, and returns its index.
    pub fn add(&mut self, root: &mut Value, entry: Value, users: usize) -> usize {
        let at = match self.vacant.pop_first() {
            Some(at) => {
                root[self.key][at] = entry;
                at
            }
            None => {
                // A broken reference just past the end must not come to mean the new entry.
                while self.users.contains_key(&json::list(&root[self.key]).len()) {
                    json::push(root, self.key, json!({}));
                }
                json::push(root, self.key, entry)
            }
        };
        self.users.insert(at, users);
        at
    }

    pub fn share(&mut self, at: usize, more_users: usize) {
        *self.users.entry(at).or_default() += more_users;
    }

    /// Takes users from an entry. If they were its last, `stub` replaces it and it is returned.
    pub fn release(
        &mut self,
        root: &mut Value,
        at: usize,
        users: usize,
        stub: Value,
    ) -> Option<Value> {
        let remaining = self.users.get_mut(&at)?;
        *remaining = remaining.saturating_sub(users);
        if *remaining > 0 {
            return None;
        }
        let entry = root.get_mut(self.key)?.get_mut(at)?;
        self.users.remove(&at);
        self.vacant.insert(at);
        Some(std::mem::replace(entry, stub))
    }

    /// Stubs at the end of the array can go without renumbering anything.
    pub fn drop_vacant_tail(&mut self, root: &mut Value) {
        if let Some(Value::Array(entries)) = root.get_mut(self.key) {
            while !entries.is_empty() && self.vacant.remove(&(entries.len() - 1)) {
                entries.pop();
            }
        }
    }
}

fn accessor_references(root: &Value) -> impl Iterator<Item = &Value> {
    let entries = |key: &str| json::list(&root[key]).iter();
    let values = |object| json::members(object).map(|(_, value)| value);
    let primitives = entries("meshes").flat_map(|mesh| json::list(&mesh["primitives"]));
    let in_meshes = primitives.flat_map(move |primitive| {
        let targets = json::list(&primitive["targets"]).iter().flat_map(values);
        values(&primitive["attributes"])
            .chain(targets)
            .chain([&primitive["indices"]])
    });
    let samplers = entries("animations").flat_map(|clip| json::list(&clip["samplers"]));
    let instancing =
        entries("nodes").map(|node| &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]);
    in_meshes
        .chain(samplers.flat_map(|sampler| [&sampler["input"], &sampler["output"]]))
        .chain(entries("skins").map(|skin| &skin["inverseBindMatrices"]))
        .chain(instancing.flat_map(values))
}
