//! Faults in the weights of vertices.

pub mod collapse;
pub mod hard_boundary;
pub mod joint_duplicate;
pub mod joint_range;
pub mod noisy_weights;
pub mod seam_split;
pub mod single_bone;
pub mod stray_weight;
pub mod unweighted;
pub mod weight_invalid;
pub mod weight_sum;
