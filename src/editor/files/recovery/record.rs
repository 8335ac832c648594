//! The recovery format, which `docs/files.md` describes. Every later release must read it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::first_version;
use crate::editor::{Origin, Unsaved};
use crate::formats::{
    ChangeSet, Document, OpenError, Opened, RigChanges, SideFile, SourceCopy, WeightChange,
};
use crate::model::storage::packed;
use crate::model::{Bytes, Influence, Influences, JointSlot, Row, Scene, WeightFormat};

const VERSION: u32 = 3;

#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    #[error("the file has changed since they were made, and they could land on the wrong vertices")]
    FileChanged,
    #[error("their recovery file is damaged")]
    Damaged,
    #[error(transparent)]
    Original(#[from] OpenError),
}

/// A length and a CRC-32.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Digest(usize, u32);

impl Digest {
    fn of(bytes: &[u8]) -> Self {
        Self(bytes.len(), crc32fast::hash(bytes))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub origin: Origin,
    /// Of the model on disk, and of each buffer beside it.
    contents: Vec<Digest>,
    /// Where the model was saved since it was opened: the file that the changes are to.
    #[serde(default)]
    pub original: Option<Original>,
    /// `Changes`, whose numbers are trusted once their text matches its digest. Version 1 has
    /// neither.
    changes: Option<Box<RawValue>>,
    changes_digest: Option<Digest>,
    #[serde(skip)]
    first_version: Option<first_version::Edits>,
}

/// Lists what the `.original` file holds, one after the other.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Original {
    path: PathBuf,
    on_disk: bool,
    model: Digest,
    side_files: Vec<OriginalSideFile>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct OriginalSideFile {
    uri: String,
    relative: PathBuf,
    digest: Digest,
}

#[derive(Serialize, Deserialize)]
struct Changes {
    rig: RigChanges,
    weights: Vec<RecordedWeights>,
}

#[derive(Serialize, Deserialize)]
struct RecordedWeights {
    surface: usize,
    /// Where the weights are new. They start out blank.
    shape: Option<Shape>,
    #[serde(with = "packed")]
    vertices: Vec<u32>,
    /// For each vertex, how many of the joints and weights below are its own.
    #[serde(with = "packed")]
    slot_counts: Vec<u32>,
    #[serde(with = "packed")]
    joints: Vec<u16>,
    #[serde(with = "packed")]
    weights: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Shape {
    vertex_count: usize,
    width: usize,
    format: WeightFormat,
}

impl Record {
    /// With the pieces of the `.original` file, if it needs one.
    pub fn new(
        Unsaved {
            origin,
            file,
            scene,
        }: &Unsaved,
    ) -> std::io::Result<(Self, Vec<Bytes>)> {
        let document = &file.0;
        let ChangeSet { rig, weights } =
            ChangeSet::between(document.stored(), scene).map_err(std::io::Error::other)?;
        let changes = serde_json::value::to_raw_value(&Changes {
            rig,
            weights: weights.iter().map(RecordedWeights::of).collect(),
        })?;
        let (original, pieces) = document.original_in_memory().map(Original::of).unzip();
        let record = Self {
            version: VERSION,
            origin: origin.clone(),
            contents: document.contents().map(Digest::of).collect(),
            original,
            changes_digest: Some(Digest::of(changes.get().as_bytes())),
            changes: Some(changes),
            first_version: None,
        };
        Ok((record, pieces.unwrap_or_default()))
    }

    /// `None` if it is unreadable, or of a later release.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let record: Self = serde_json::from_slice(text).ok()?;
        match record.version {
            ..=1 => Some(Self {
                first_version: Some(serde_json::from_slice(text).ok()?),
                ..record
            }),
            2..=VERSION => Some(record),
            _ => None,
        }
    }

    /// Takes the model as it is on disk. Gives the file that the work began with, and the scene
    /// with the edits.
    pub fn restore(
        &self,
        on_disk: Opened,
        original_bytes: Bytes,
    ) -> Result<(Opened, Scene), RestoreError> {
        if !on_disk
            .document
            .contents()
            .map(Digest::of)
            .eq(self.contents.iter().copied())
        {
            return Err(RestoreError::FileChanged);
        }
        let opened = match &self.original {
            Some(original) => on_disk.document.resume(
                original
                    .read(&original_bytes)
                    .ok_or(RestoreError::Damaged)?,
            )?,
            None => on_disk,
        };
        let scene = self
            .applied_to(&opened.document)
            .ok_or(RestoreError::Damaged)?;
        Ok((opened, scene))
    }

    fn applied_to(&self, document: &Document) -> Option<Scene> {
        if let Some(edits) = &self.first_version {
            return edits.applied_to(document);
        }
        let text = self.changes.as_ref()?.get();
        let changes: Changes = serde_json::from_str(text)
            .ok()
            .filter(|_| Some(Digest::of(text.as_bytes())) == self.changes_digest)?;
        Some(document.stored().with_rig_and_weights(|rig, weights| {
            changes.rig.apply(rig);
            weights.resize(rig.surfaces.len(), Arc::default());
            for recorded in &changes.weights {
                recorded.apply(Arc::make_mut(&mut weights[recorded.surface]));
            }
        }))
    }
}

impl Original {
    fn of(
        SourceCopy {
            path,
            on_disk,
            model,
            side_files,
        }: SourceCopy,
    ) -> (Self, Vec<Bytes>) {
        let listed = side_files.iter().map(|file| OriginalSideFile {
            uri: file.uri.clone(),
            relative: file.relative.clone(),
            digest: Digest::of(&file.bytes),
        });
        let original = Self {
            path,
            on_disk,
            model: Digest::of(&model),
            side_files: listed.collect(),
        };
        (
            original,
            [model]
                .into_iter()
                .chain(side_files.into_iter().map(|file| file.bytes))
                .collect(),
        )
    }

    fn read(&self, bytes: &Bytes) -> Option<SourceCopy> {
        let mut offset = 0;
        let mut next = |digest: Digest| {
            let piece = bytes
                .slice(offset, digest.0)
                .filter(|piece| Digest::of(piece) == digest)?;
            offset += piece.len();
            Some(piece)
        };
        let model = next(self.model)?;
        let side_files = self.side_files.iter().map(|file| {
            Some(SideFile {
                uri: file.uri.clone(),
                relative: file.relative.clone(),
                bytes: next(file.digest)?,
            })
        });
        Some(SourceCopy {
            path: self.path.clone(),
            on_disk: self.on_disk,
            model,
            side_files: side_files.collect::<Option<_>>()?,
        })
    }
}

impl RecordedWeights {
    fn of(
        WeightChange {
            surface,
            edited,
            rows,
        }: &WeightChange,
    ) -> Self {
        let shape = Shape {
            vertex_count: edited.vertex_count(),
            width: edited.width(),
            format: edited.format(),
        };
        let mut recorded = Self {
            surface: *surface,
            vertices: rows
                .clone()
                .unwrap_or_else(|| (0..shape.vertex_count as u32).collect()),
            shape: rows.is_none().then_some(shape),
            slot_counts: Vec::new(),
            joints: Vec::new(),
            weights: Vec::new(),
        };
        for &vertex in &recorded.vertices {
            let row = edited.row(vertex as usize);
            recorded.slot_counts.push(row.slots().len() as u32);
            recorded
                .joints
                .extend(row.slots().iter().map(|each| each.joint.0));
            recorded
                .weights
                .extend(row.slots().iter().map(|each| each.weight));
        }
        recorded
    }

    fn apply(&self, influences: &mut Influences) {
        if let Some(Shape {
            vertex_count,
            width,
            format,
        }) = self.shape
        {
            *influences = Influences::blank(vertex_count, width, format);
        }
        let mut slots = self
            .joints
            .iter()
            .zip(&self.weights)
            .map(|(&joint, &weight)| Influence {
                joint: JointSlot(joint),
                weight,
            });
        for (&vertex, &count) in self.vertices.iter().zip(&self.slot_counts) {
            influences.set_row(
                vertex as usize,
                &slots.by_ref().take(count as usize).collect::<Row>(),
            );
        }
    }
}
