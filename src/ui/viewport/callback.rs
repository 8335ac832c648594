//! The bridge to the renderer: it draws off screen in `prepare`, and the result is copied in
//! `paint`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use egui_wgpu::{CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};

use crate::render::{Compositor, Frame, Renderer, Work};

/// What the renderer could not draw in the last frame, and its work so far.
#[derive(Clone, Default)]
pub struct RenderReport {
    pub problems: Vec<String>,
    pub work: Work,
}

/// Carries the renderer's report back to the viewport.
#[derive(Clone, Default)]
pub struct Feedback(Arc<Mutex<RenderReport>>);

impl Feedback {
    pub fn read(&self) -> RenderReport {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, RenderReport> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Resources {
    renderer: Renderer,
    compositor: Compositor,
    feedback: Feedback,
}

pub fn install(state: &RenderState) -> Feedback {
    let feedback = Feedback::default();
    state.renderer.write().callback_resources.insert(Resources {
        renderer: Renderer::new(&state.adapter, &state.device, &state.queue),
        compositor: Compositor::new(&state.device, state.target_format),
        feedback: feedback.clone(),
    });
    feedback
}

pub fn shape(rect: egui::Rect, pane: usize, frame: Frame) -> egui::PaintCallback {
    egui_wgpu::Callback::new_paint_callback(rect, Draw { pane, frame })
}

struct Draw {
    pane: usize,
    frame: Frame,
}

impl CallbackTrait for Draw {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let Some(Resources {
            renderer, feedback, ..
        }) = resources.get_mut()
        {
            renderer.draw(encoder, self.pane, &self.frame);
            *feedback.lock() = RenderReport {
                problems: renderer.problems(),
                work: renderer.work(),
            };
        }
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(Resources {
            renderer,
            compositor,
            ..
        }) = resources.get()
        {
            compositor.paint(renderer, self.pane, pass);
        }
    }
}
