//! Faults in how meshes face, follow the skeleton and lie on one another.

pub mod bounds;
pub mod distortion;
pub mod inside_out;
pub mod mesh_off_skeleton;
pub mod mesh_transform;
pub mod poke_through;
pub mod prop_adrift;
pub mod unbound_mesh;
