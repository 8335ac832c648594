//! The column headers of the weight table. Each line of a header sorts by the line of the cells
//! beneath it.

use egui::{Align2, Id, Rect, Ui, vec2};

use super::row::{Columns, ROW_HEIGHT};
use crate::editor::{Character, SortBy, TableQuery};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, VirtualList, cut_right};

pub fn show(ui: &mut Ui, columns: &Columns, character: &Character, query: &mut TableQuery) {
    let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
    cut_right(&mut rect, VirtualList::GUTTER);
    ui.painter().rect_filled(rect, theme::RADIUS, theme::bar());
    let cells = columns.cut(rect);
    let mut header = |rect, sort_by, title: &str, meaning: &str| {
        sorter(ui, rect, query, sort_by, title, meaning)
    };
    header(
        cells.vertex.upper.union(cells.vertex.lower),
        SortBy::Vertex,
        "Vertex",
        "vertex",
    );
    let has_own_column = character.view.selection.bone.is_some();
    for (column, cell) in cells.slots.iter().enumerate() {
        let place = column + usize::from(!has_own_column);
        let (title, meaning) = match place {
            0 => ("Selected".to_owned(), "the selected bone".to_owned()),
            _ if has_own_column => (format!("Other {place}"), format!("other bone {place}")),
            _ => (format!("Bone {place}"), format!("bone {place}")),
        };
        header(
            cell.upper,
            SortBy::Bone(column),
            &title,
            &format!("the name of {meaning}"),
        );
        header(
            cell.lower,
            SortBy::Weight(column),
            "Weight",
            &format!("the weight of {meaning}"),
        );
    }
    header(
        cells.sum.upper,
        SortBy::InfluenceCount,
        "Count",
        "the number of bones",
    );
    header(
        cells.sum.lower,
        SortBy::Sum,
        "Sum",
        "the sum of the weights",
    );
    for cell in cells.slots.iter().chain([&cells.sum]) {
        ui.painter().vline(
            cell.upper.left() - 1.5,
            rect.y_range().shrink(3.0),
            (1.0, theme::control_hover()),
        );
    }
}

/// One line of a header, which sorts the table when it is clicked.
fn sorter(
    ui: &Ui,
    mut rect: Rect,
    query: &mut TableQuery,
    sort_by: SortBy,
    title: &str,
    meaning: &str,
) {
    let is_sorted = query.sort_by == sort_by;
    let label = format!("Sort by {meaning}");
    if widgets::row(ui, rect, Id::unique(&label), &label, None)
        .on_hover_text(&label)
        .clicked()
    {
        // The heaviest weights and the fullest vertices are the ones that are looked for.
        let starts_descending = matches!(sort_by, SortBy::Weight(_) | SortBy::InfluenceCount);
        query.descending = if is_sorted {
            !query.descending
        } else {
            starts_descending
        };
        query.sort_by = sort_by;
    }
    let colour = if is_sorted {
        theme::strong()
    } else {
        theme::weak()
    };
    if is_sorted {
        let arrow = if query.descending {
            Icon::Unfolded
        } else {
            Icon::Ascending
        };
        arrow.paint(
            ui.painter(),
            cut_right(&mut rect, 10.0).center(),
            theme::accent(),
        );
    }
    ui.painter().text(
        rect.left_center() + vec2(2.0, 0.0),
        Align2::LEFT_CENTER,
        title,
        theme::SMALL,
        colour,
    );
}
