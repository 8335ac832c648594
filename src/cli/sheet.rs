//! Lays the frames of a clip out in one picture, in rows from the top left.

use image::RgbImage;

use crate::model::Clip;

/// A standing character fits a tile of about this width over height.
const BEST_TILE_ASPECT: f32 = 0.75;

pub struct Sheet {
    size_px: [u32; 2],
    columns: u32,
    rows: u32,
}

impl Sheet {
    /// Chooses the grid in which the tiles show the character largest.
    pub fn new(count: u32, size_px: [u32; 2]) -> Self {
        let with_columns = |columns: u32| Self {
            size_px,
            columns,
            rows: count.div_ceil(columns),
        };
        let figure_height = |sheet: &Self| {
            let [width, height] = sheet.tile_px();
            height.min((width as f32 / BEST_TILE_ASPECT) as u32)
        };
        (1..=count)
            .rev()
            .map(with_columns)
            .max_by_key(figure_height)
            .unwrap_or(with_columns(1))
    }

    pub fn tile_px(&self) -> [u32; 2] {
        [
            (self.size_px[0] / self.columns).max(1),
            (self.size_px[1] / self.rows).max(1),
        ]
    }

    /// What the tiles leave over takes the colour of the first one's corner.
    pub fn assemble(&self, tiles: &[RgbImage]) -> RgbImage {
        let background = tiles
            .first()
            .map_or(image::Rgb([0; 3]), |tile| *tile.get_pixel(0, 0));
        let mut picture = RgbImage::from_pixel(self.size_px[0], self.size_px[1], background);
        let [width, height] = self.tile_px();
        for (at, tile) in (0..).zip(tiles) {
            let left = at % self.columns * width;
            let top = at / self.columns * height;
            image::imageops::replace(&mut picture, tile, left.into(), top.into());
        }
        picture
    }
}

/// Evenly spaced times, from the clip's first frame to its last.
pub fn times(clip: &Clip, count: u32) -> impl Iterator<Item = f32> {
    let steps = count.saturating_sub(1).max(1) as f32;
    (0..count).map(move |at| clip.start_secs + clip.length_secs() * at as f32 / steps)
}
