//! Generates the sample character and its faulty twin: `cargo run --example make-sample`.

mod body;
mod clips;
mod clothes;
mod faults;
mod glb;
mod mesh;
mod skeleton;
mod weights;

use std::path::Path;

use glam::Vec3;
use glb::Piece;
use mesh::Mesh;

/// This cell size is fine enough to keep the fingers apart.
const SKIN_CELL: f32 = 0.007;
const SKIN_COLOUR: [f32; 3] = [0.62, 0.38, 0.26];
/// What lies this far inside another piece cannot be seen.
const COVERED: f32 = -0.002;
/// The skin below this height is left out. The soles of the feet are as thin as the boots' own, so
/// they would count as bare.
const ANKLE_HEIGHT: f32 = 0.1;
/// This many rings of covered quads are kept, to tuck a piece under what covers it.
const SKIN_TUCK: usize = 3;
const GARMENT_TUCK: usize = 2;

fn main() -> std::io::Result<()> {
    let skeleton = skeleton::Skeleton::new();
    let body = body::Body::new(&skeleton);
    let skin = Mesh::of(&|point| body.distance(point), SKIN_CELL);
    let field = weights::Field::diffuse(&skeleton, &body, &skin);
    let clothes = clothes::all(&skeleton, &body);
    let is_clothed = |point: Vec3, but: &str| {
        clothes
            .iter()
            .any(|each| each.name != but && (each.distance)(point) < COVERED)
    };
    let piece = |name, colour, mesh: Mesh| Piece {
        name,
        colour,
        rows: field.rows(&mesh),
        mesh,
    };

    let is_hidden = |point: Vec3| point.y < ANKLE_HEIGHT || is_clothed(point, "");
    let bare_skin = skin.without(is_hidden, SKIN_TUCK);
    let mut pieces = vec![piece("Body", SKIN_COLOUR, bare_skin)];
    for garment in &clothes {
        let is_covered = |point| body.distance(point) < COVERED || is_clothed(point, garment.name);
        let mesh = Mesh::of(&garment.distance, garment.cell).without(is_covered, GARMENT_TUCK);
        pieces.push(piece(garment.name, garment.colour, mesh));
    }
    let clips = clips::all(&skeleton);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    std::fs::write(
        folder.join("sample.glb"),
        glb::write(&skeleton, &pieces, &clips),
    )?;
    faults::plant(&skeleton, &mut pieces);
    std::fs::write(
        folder.join("sample-faulty.glb"),
        glb::write(&skeleton, &pieces, &clips),
    )?;
    for piece in &pieces {
        println!("{}: {} vertices", piece.name, piece.rows.len());
    }
    Ok(())
}
