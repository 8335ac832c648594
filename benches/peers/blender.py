"""Blender's side of the benchmark: `round-trip IN OUT.glb`, or `operators IN OUT.json` for the seconds of each job."""

import json
import os
import statistics
import sys
import time

import bpy


def seconds(job, runs=1):
    def once(run):
        started = time.perf_counter()
        job(run)
        return time.perf_counter() - started

    return statistics.median(once(run) for run in range(runs))


def pose(run):
    bpy.context.scene.frame_set(run + 2)


def normalize(_):
    bpy.ops.object.vertex_group_normalize_all(group_select_mode="ALL", lock_active=False)


task, source, destination = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
figures = {"import": seconds(lambda _: bpy.ops.import_scene.gltf(filepath=source))}
bpy.context.view_layer.objects.active = next(each for each in bpy.data.objects if each.vertex_groups)
if task == "round-trip":
    normalize(0)
    bpy.ops.export_scene.gltf(filepath=destination)
else:
    figures["frame"] = seconds(pose, 15)
    figures["normalize"] = seconds(normalize, 3)
    # Limiting changes the data, so it is timed once, on the weights as they were imported.
    figures["limit"] = seconds(lambda _: bpy.ops.object.vertex_group_limit_total(group_select_mode="ALL", limit=3))
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    figures["smooth"] = seconds(lambda _: bpy.ops.object.vertex_group_smooth(group_select_mode="ALL", factor=0.5))
    with open(destination, "w") as file:
        json.dump(figures, file)
# Tearing the scene down is no part of either job.
os._exit(0)
