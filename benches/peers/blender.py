"""Blender's side of the benchmark: `TASK IN OUT`. OUT is a .glb file, or a .json file for the seconds of each step."""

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


def open_gltf(source):
    bpy.ops.import_scene.gltf(filepath=source)
    bpy.context.view_layer.objects.active = next(each for each in bpy.data.objects if each.vertex_groups)


def write(figures, destination):
    with open(destination, "w") as file:
        json.dump(figures, file)


def round_trip(source, destination):
    open_gltf(source)
    normalize(0)
    bpy.ops.export_scene.gltf(filepath=destination)


def convert(source, destination):
    bpy.ops.import_scene.fbx(filepath=source)
    bpy.ops.export_scene.gltf(filepath=destination)


def operators(source, destination):
    figures = {"import": seconds(lambda _: open_gltf(source))}
    figures["frame"] = seconds(pose, 15)
    figures["normalize"] = seconds(normalize, 3)
    # Limiting changes the data, so it is timed once, on the weights as they were imported.
    figures["limit"] = seconds(lambda _: bpy.ops.object.vertex_group_limit_total(group_select_mode="ALL", limit=3))
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    figures["smooth"] = seconds(lambda _: bpy.ops.object.vertex_group_smooth(group_select_mode="ALL", factor=0.5))
    write(figures, destination)


def bind(source, destination):
    open_gltf(source)
    mesh = bpy.context.view_layer.objects.active
    armature = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    mesh.vertex_groups.clear()
    mesh.modifiers.clear()
    mesh.select_set(True)
    bpy.context.view_layer.objects.active = armature
    write({"bind": seconds(lambda _: bpy.ops.object.parent_set(type="ARMATURE_AUTO"))}, destination)


def import_armature(source):
    bpy.ops.import_scene.gltf(filepath=source)
    return next(each for each in bpy.context.selected_objects if each.type == "ARMATURE")


def borrow(source, destination):
    lender = import_armature(source)
    first, last = map(int, lender.animation_data.action.frame_range)
    character = import_armature("assets/sample.glb")
    # Skinning on every frame is no part of the job.
    for mesh in [each for each in bpy.data.objects if each.type == "MESH"]:
        bpy.data.objects.remove(mesh)
    bpy.context.view_layer.objects.active = character

    def constrain_and_bake():
        for bone in character.pose.bones:
            kinds = ["COPY_ROTATION"] if bone.parent else ["COPY_ROTATION", "COPY_LOCATION"]
            for kind in kinds if bone.name in lender.pose.bones else []:
                constraint = bone.constraints.new(kind)
                constraint.target, constraint.subtarget = lender, bone.name
        bpy.ops.nla.bake(
            frame_start=first, frame_end=last, only_selected=False, visual_keying=True, clear_constraints=True
        )

    write({"borrow": seconds(lambda _: [constrain_and_bake() for _ in range(100)])}, destination)


task, *files = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
tasks = {"round-trip": round_trip, "convert": convert, "operators": operators, "bind": bind, "borrow": borrow}
tasks[task](*files)
# Tearing the scene down is no part of any job.
os._exit(0)
