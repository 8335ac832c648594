//! Rigscope beside its peers, on rigs that it generates. `scripts/bench.sh` installs the peers and
//! runs this.

mod assets;
mod binding;
mod borrowing;
mod driver;
mod fbx;
mod glb;
mod gpu;
mod growth;
mod jobs;
mod measure;
mod rig;
mod shapes;
mod simplify;
mod window;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let sections: [(&str, fn()); 9] = [
        ("jobs", jobs::run),
        ("binding", binding::run),
        ("borrowing", borrowing::run),
        ("growth", growth::run),
        ("assets", assets::run),
        ("fbx", fbx::run),
        ("window", window::run),
        ("gpu", gpu::run),
        ("simplify", simplify::run),
    ];
    for (name, run) in sections {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}
