//! The counts, rows and columns that the weight panels list.

use std::sync::Arc;

use super::{Character, SMALL_VERTEX_COUNT};
use crate::editor::background::cache::{BackgroundCache, Schedule};
use crate::editor::background::job::Workers;
use crate::editor::{Sheet, SortBy, TableQuery};
use crate::model::{NodeId, Revision, Territories, VertexId, WeightsRevision};
use crate::progress::Progress;

#[derive(Default)]
pub(super) struct TableCaches {
    territories: BackgroundCache<WeightsRevision, Territories>,
    /// The key is the revision of the selection and the state of the history.
    sheet: BackgroundCache<(Revision, Revision), SheetOfSelection>,
    rows: BackgroundCache<RowsKey, Vec<VertexId>>,
}

struct SheetOfSelection {
    selection: Revision,
    sheet: Arc<Sheet>,
}

/// What the table's rows depend on. A field is `None` where they do not depend on it.
#[derive(PartialEq)]
struct RowsKey {
    weights: Option<WeightsRevision>,
    query: TableQuery,
    bone: Option<NodeId>,
    selection: Option<Revision>,
}

impl Character {
    /// The bones' territories as of the last finished gesture.
    pub fn territories(&self, workers: &Workers) -> Option<Arc<Territories>> {
        let key = self.history.settled(&self.scene).weights_revision();
        let cache = &self.derived.caches.tables.territories;
        let current = cache.get(self.later_if_large(workers), "Counting", key, || {
            let scene = self.scene.clone();
            move |_: &Progress| Some(Territories::count(&scene))
        });
        current.or_else(|| cache.latest())
    }

    /// The selection as a sheet. After an edit, a large one keeps its columns until it has been
    /// read again.
    pub fn sheet(&self, workers: &Workers) -> Option<Arc<Sheet>> {
        let vertices = &self.view.selection.vertices;
        let selection = self.view.selection.revision;
        let schedule = if vertices.len() > SMALL_VERTEX_COUNT {
            self.soon(workers)
        } else {
            Schedule::Now
        };
        let key = (selection, self.history.state());
        let cache = &self.derived.caches.tables.sheet;
        cache.get(schedule, "Reading the selection", key, || {
            let scene = self.scene.clone();
            let vertices = vertices.clone();
            move |_: &Progress| {
                let sheet = Arc::new(Sheet::new(&scene, &vertices));
                Some(SheetOfSelection { selection, sheet })
            }
        });
        let latest = cache.latest()?;
        (latest.selection == selection).then(|| latest.sheet.clone())
    }

    /// The vertices that the table lists. Their order holds still during a gesture, so that a
    /// dragged row stays under the pointer.
    pub fn table_rows(&self, workers: &Workers, query: TableQuery) -> Arc<Vec<VertexId>> {
        let selection = &self.view.selection;
        let is_sorted = query.sort_by != SortBy::Vertex;
        let bone = if query.only_bone || is_sorted {
            selection.bone
        } else {
            None
        };
        let follows_weights = bone.is_some() || query.only_bad_sums || is_sorted;
        let key = RowsKey {
            weights: follows_weights.then(|| self.history.settled(&self.scene).weights_revision()),
            query,
            bone,
            selection: query.only_selection.then_some(selection.revision),
        };
        let cache = &self.derived.caches.tables.rows;
        let current = cache.get(self.later_if_large(workers), "Sorting", key, || {
            let scene = self.scene.clone();
            let selected = selection.vertices.clone();
            move |_: &Progress| Some(query.rows(&scene, bone, &selected))
        });
        current.or_else(|| cache.latest()).unwrap_or_default()
    }
}
