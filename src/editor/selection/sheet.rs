//! Weights as a spreadsheet: a row for each vertex, and a column for each bone that moves one of
//! them.

use std::sync::Arc;

use crate::model::{NodeId, Scene, VertexId, bone_weight};

#[derive(Clone, Default)]
pub struct Sheet {
    pub vertices: Arc<[VertexId]>,
    /// The columns, in the order of the bone tree.
    pub bones: Vec<NodeId>,
}

impl Sheet {
    pub fn new(scene: &Scene, vertices: &[VertexId]) -> Self {
        let rig = &scene.rig;
        let vertices: Arc<[VertexId]> = vertices
            .iter()
            .copied()
            .filter(|vertex| rig.parts[vertex.part()].skin.is_some())
            .collect();
        let mut is_used = vec![false; rig.nodes.len()];
        for vertex in vertices.iter() {
            let Some(skin) = rig.skin_of(vertex.part()) else {
                continue;
            };
            for influence in scene.influences(vertex.part()).slots(vertex.in_surface()) {
                if influence.weight != 0.0
                    && let Some(bone) = skin.node(influence.joint)
                {
                    is_used[bone.index()] = true;
                }
            }
        }
        Self {
            bones: rig.bones().filter(|bone| is_used[bone.index()]).collect(),
            vertices,
        }
    }

    /// Writes a header and a line for each vertex. The weights keep all their digits.
    pub fn write(&self, scene: &Scene, delimiter: u8, out: impl std::io::Write) -> csv::Result<()> {
        let rig = &scene.rig;
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .from_writer(out);
        let names = self
            .bones
            .iter()
            .map(|&bone| as_text(rig.nodes.label(bone)));
        writer.write_record(
            ["mesh", "vertex"]
                .map(str::to_owned)
                .into_iter()
                .chain(names),
        )?;
        for same_part in self.vertices.chunk_by(|a, b| a.part() == b.part()) {
            let mesh = as_text(&rig.part_label(same_part[0].part()));
            for &vertex in same_part {
                let weights = self
                    .bones
                    .iter()
                    .map(|&bone| bone_weight(scene, bone, vertex).to_string());
                writer.write_record(
                    [mesh.clone(), vertex.index().to_string()]
                        .into_iter()
                        .chain(weights),
                )?;
            }
        }
        Ok(writer.flush()?)
    }

    pub fn tab_separated(&self, scene: &Scene) -> String {
        let mut bytes = Vec::new();
        match self.write(scene, b'\t', &mut bytes) {
            Ok(()) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) => error.to_string(),
        }
    }
}

/// A spreadsheet runs a cell that starts like a formula, and shows one after an apostrophe as it
/// is. Some split cells at semicolons whatever the file says, so a start after one counts too.
fn as_text(name: &str) -> String {
    let is_formula = |piece: &str| {
        piece
            .trim_start_matches(|each: char| each.is_whitespace() || each == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let name = name.replace(char::is_control, " ");
    name.split_inclusive([';', ','])
        .map(|piece| {
            if is_formula(piece) {
                format!("'{piece}")
            } else {
                piece.to_owned()
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Hierarchy;
    use crate::model::fixtures::{tube_vertex, tube_with};

    #[test]
    fn names_stay_text_and_weights_keep_their_digits() {
        let scene = tube_with(3, |rig| {
            let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
            nodes[0].name = "=cmd|' /C calc'!A0".into();
            nodes[1].name = "\t@a,\"b\";+1".into();
            nodes[3].name = "-body".into();
            rig.nodes = Hierarchy::new(nodes).unwrap().into();
        });
        let mut bytes = Vec::new();
        Sheet::new(&scene, &[tube_vertex(3, 0)])
            .write(&scene, b',', &mut bytes)
            .unwrap();
        assert_eq!(
            String::from_utf8(bytes).unwrap(),
            "mesh,vertex,'=cmd|' /C calc'!A0,\"' @a,\"\"b\"\";'+1\"\n'-body,51,0.75,0.25\n"
        );
    }
}
