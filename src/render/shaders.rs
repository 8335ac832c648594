//! Puts each WGSL module together from files in `shaders/`.

macro_rules! module {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../../shaders/", $file, ".wgsl"))),+)
    };
}

pub const SKIN: &str = module!("posed", "skin");
pub const SURFACE: &str = module!("posed", "view", "part", "surface", "material");
pub const MARKS: &str = module!("posed", "view", "part", "marks");
pub const STAGE: &str = module!("view", "stage");
pub const COMPOSITE: &str = module!("composite");

pub fn compile(device: &wgpu::Device, source: &'static str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    #[test]
    fn every_module_is_valid_wgsl() {
        for source in [SKIN, SURFACE, MARKS, STAGE, COMPOSITE] {
            let module = naga::front::wgsl::parse_str(source)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
            let checked =
                Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
            assert!(
                checked.is_ok(),
                "{}",
                checked.unwrap_err().emit_to_string(source)
            );
        }
    }
}
